package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/changes"
	"minder/engine/event"
	"minder/tools/kit/text"
)

func init() {
	register(groupSessions, newUndo)
	register(groupSessions, newRedo)
}

func newUndo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo [N]",
		Short: "Take back the file changes of the last turn, or of the last N",
		Long: "Takes back what the last N turns in this workspace changed, by file tool,\n" +
			"command or subagent. Your own edits are kept, git's index and history are left\n" +
			"alone, and `minder redo` reverses it.",
		Args: cobra.MaximumNArgs(1),
	}
	preview := addDryRunFlag(cmd)
	cmd.RunE = withEngine(func(_ *cobra.Command, args []string, e *engine.Engine) error {
		n := 1
		if len(args) == 1 {
			var err error
			if n, err = strconv.Atoi(args[0]); err != nil || n < 1 {
				return engine.Usagef("undo takes a number of turns, 1 or more, not %q", args[0])
			}
		}
		plan, err := e.Undo(n, *preview)
		if err != nil {
			return err
		}
		return printPlan(plan, *preview)
	})
	return cmd
}

func newRedo() *cobra.Command {
	cmd := &cobra.Command{Use: "redo", Short: "Put back what the last undo took", Args: cobra.NoArgs}
	preview := addDryRunFlag(cmd)
	cmd.RunE = withEngine(func(_ *cobra.Command, _ []string, e *engine.Engine) error {
		plan, err := e.Redo(*preview)
		if err != nil {
			return err
		}
		return printPlan(plan, *preview)
	})
	return cmd
}

func addDryRunFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().BoolP("dry-run", "n", false, "say what would change, and change nothing")
}

func printPlan(plan *changes.Plan, preview bool) error {
	verb := map[event.Cause]string{event.ByUndo: "Undid", event.ByRedo: "Redid"}[plan.Cause]
	if preview {
		verb = "Would " + string(plan.Cause)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s %s", verb, plan.Subject())
	for _, step := range plan.Steps {
		if len(plan.Steps) > 1 {
			fmt.Fprintf(&out, "\n  “%s”", step.Label)
		}
	}
	out.WriteString("\n")
	for _, file := range plan.Files {
		path := file.Path
		if quoted := strconv.Quote(path); quoted != `"`+path+`"` {
			path = quoted
		}
		fmt.Fprintf(&out, "  %-9s %s", file.Fate(plan.Cause), path)
		if detail := file.Detail(); detail != "" {
			fmt.Fprintf(&out, " (%s)", detail)
		}
		out.WriteString("\n")
	}
	if len(plan.Files) == 0 {
		out.WriteString("  No file needs to change.\n")
	}
	for _, caveat := range plan.Caveats() {
		fmt.Fprintln(&out, caveat)
	}
	if _, err := os.Stdout.WriteString(text.Printable(out.String())); err != nil {
		return err
	}
	return plan.Failure()
}
