package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/checklist"
	"minder/engine/event"
	"minder/ui/cells"
	"minder/ui/headless"
)

func init() { register(groupWork, newLoop) }

func newLoop() *cobra.Command {
	var options checklist.Options
	cmd := &cobra.Command{
		Use:   "loop FILE [GOAL]",
		Short: "Work a Markdown checklist unattended, then wait for new items",
		Long: "Works a Markdown checklist unattended. Each turn takes the first open item of\n" +
			"FILE, and its tick stands only if the project's checks do not fail. The same\n" +
			"command resumes the same session.",
		Example: "  minder loop TODO.md --once --allow 'go test *'\n  minder loop TODO.md \"port the CLI to cobra\" --keep-going --approve all",
		Args:    cobra.MinimumNArgs(1),
	}
	cmd.Flags().BoolVar(&options.Once, "once", false, "exit when the list is done")
	cmd.Flags().BoolVar(&options.KeepGoing, "keep-going", false, "set a stuck item's changes aside as a patch, and take the next")
	addRunFlags(cmd)
	cmd.RunE = withEngine(func(cmd *cobra.Command, args []string, e *engine.Engine) error {
		options.Name, options.Goal = args[0], strings.Join(args[1:], " ")
		list, s, err := e.OpenChecklist(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		follower := headless.Follow(s, headless.Text)
		items, err := s.WorkChecklist(cmd.Context(), list, options)
		follower.Close()
		printed := printItems(items)
		switch {
		case errors.Is(err, checklist.ErrTurnFailed):
			return exitFailed
		case err != nil:
			return err
		case printed != nil:
			return printed
		}
		return exitForItems(items)
	})
	return cmd
}

func printItems(items []event.ItemEnded) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, item := range items {
		line := cells.Line(item.Item)
		if item.Patch != "" {
			line += " → " + cells.Line(item.Patch)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", strings.ReplaceAll(string(item.State), "_", " "), item.Verdict, cells.Dollars(item.Cost), line)
	}
	return table.Flush()
}

// exitForItems keeps a list with items set aside from passing for done.
func exitForItems(items []event.ItemEnded) (err error) {
	for _, item := range items {
		if item.State == event.ItemSetAside && item.Verdict == event.VerdictFailed {
			err = exitUnverified
		} else if item.State == event.ItemSetAside {
			return exitFailed
		}
	}
	return err
}
