package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/tools/kit/safefile"
	"minder/ui/export"
)

func init() { register(groupSessions, newExport) }

func newExport() *cobra.Command {
	cmd := &cobra.Command{
		Use: "export [ID]", Short: "Write a session as Markdown, or as one HTML page", Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: completeSessions,
		Example:           "  minder export > session.md\n  minder export 3f9a -o session.html",
	}
	format := cmd.Flags().String("format", "", "write `markdown|html` (default: by the file's name, else markdown)")
	asHTML := cmd.Flags().Bool("html", false, "the same as --format html")
	path := cmd.Flags().StringP("out", "o", "", "write to this `FILE` instead of stdout")
	cmd.RunE = withEngine(func(_ *cobra.Command, args []string, e *engine.Engine) error {
		if *asHTML || export.NamesPage(*path) {
			*format = cmp.Or(*format, "html")
		}
		write := map[string]func(*export.Document) string{
			"": (*export.Document).Markdown, "md": (*export.Document).Markdown, "markdown": (*export.Document).Markdown,
			"html": (*export.Document).HTML,
		}[strings.ToLower(*format)]
		if write == nil {
			return engine.Usagef("--format must be markdown or html, not %q", *format)
		}
		s, err := openGuest(e, append(args, "")[0])
		if err != nil {
			return err
		}
		defer s.Close()
		page := write(export.New(<-s.Events(), s.Unified))
		if *path != "" {
			return safefile.Write(safefile.Resolve(e.Project.Dir, *path), []byte(page), 0o644)
		}
		_, err = fmt.Print(page)
		return err
	})
	return cmd
}
