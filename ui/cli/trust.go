package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"minder/engine"
	content "minder/policy/trust"
	"minder/tools/kit/text"
	"minder/ui/trust"
)

func init() { register(groupSetup, newTrust) }

// settleTrust opens the engine for the full screen, first asking about any content that needs trust.
func settleTrust(ctx context.Context, options engine.Options) (*engine.Engine, error) {
	e, err := engine.Open(options)
	if err != nil || e.Trusted() {
		return e, err
	}
	trusted, err := trust.Ask(ctx, e)
	if err == nil && !trusted {
		e.DeclineTrust()
		return e, nil
	}
	if e.Close(); err == nil {
		err = e.Review().Grant()
	}
	if err != nil {
		return nil, err
	}
	return settleTrust(ctx, options) // which asks again if the content changed meanwhile
}

func newTrust() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review the project's hooks, servers and settings; let them load",
		Long: "Shows the project's hooks, servers, plugins, agents and settings that can run\n" +
			"code or change what minder allows, and trusts them as they stand. Any change to\n" +
			"them asks again. On a terminal you are asked first.",
		Args: cobra.NoArgs,
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "trust it without asking")
	show := cmd.Flags().Bool("show", false, "only print it, and whether it is trusted")
	revoke := cmd.Flags().Bool("revoke", false, "stop trusting it")
	cmd.MarkFlagsMutuallyExclusive("yes", "show", "revoke")
	cmd.RunE = withEngine(func(cmd *cobra.Command, _ []string, e *engine.Engine) (err error) {
		review := e.Review()
		switch {
		case *revoke:
			err = review.Revoke()
		case *show:
			printContent(review)
		case review.Trusted:
		case *yes || !onTerminal():
			printContent(review)
			err = review.Grant()
		default:
			if *yes, err = trust.Ask(cmd.Context(), e); *yes {
				err = review.Grant()
			}
		}
		if err != nil {
			return err
		}
		_, err = fmt.Println(text.Printable(trustStanding(review)))
		return err
	})
	return cmd
}

func trustStanding(review *content.Review) string {
	switch {
	case len(review.Items) == 0:
		return "This project has nothing that needs trust."
	case review.Trusted:
		return "Trusted: " + review.Summary() + "."
	}
	return "Not trusted: " + review.Summary() + "."
}

func printContent(review *content.Review) {
	for _, item := range review.Items {
		about := strings.TrimSuffix(string(item.Kind)+", "+item.Change, ", ")
		body := strings.ReplaceAll(strings.TrimSpace(item.Text), "\n", "\n    ")
		fmt.Print(text.Printable(fmt.Sprintf("%s (%s)\n    %s\n\n", item.Name, about, body)))
	}
	for _, name := range review.Removed {
		fmt.Print(text.Printable(name + " (removed)\n\n"))
	}
}
