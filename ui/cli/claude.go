package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/claude"
	"minder/engine/correct"
	"minder/gauges"
	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/gaugepanel"
	"minder/ui/pane"
)

func init() { register(groupSetup, newClaude) }

func newClaude() *cobra.Command {
	cmd := &cobra.Command{Use: "claude", Short: "Give Claude Code the gauges and their corrections"}
	cmd.AddCommand(newClaudeInstall(), newClaudeHook(), newClaudeStatusLine())
	return cmd
}

func newClaudeInstall() *cobra.Command {
	cmd := &cobra.Command{Use: "install", Short: "Add the hooks, the status line and five slash commands", Args: cobra.NoArgs}
	var parts claude.Parts
	cmd.Flags().BoolVar(&parts.Hooks, "hooks", false, "only the hooks")
	cmd.Flags().BoolVar(&parts.StatusLine, "statusline", false, "only the status line")
	uninstall := cmd.Flags().Bool("uninstall", false, "take them out, and put back what was there")
	cmd.RunE = func(*cobra.Command, []string) error {
		if parts == (claude.Parts{}) {
			parts = claude.Parts{Hooks: true, StatusLine: true, Commands: true}
		}
		dir, err := claude.ConfigDir()
		if err != nil {
			return err
		}
		program, err := stablePath()
		if err != nil {
			return err
		}
		if err := claude.Install(dir, program, parts, !*uninstall); err != nil {
			return err
		}
		_, err = fmt.Print(installReport(parts, dir, *uninstall))
		return err
	}
	return cmd
}

// stablePath prefers the link on the PATH to the file behind it, which an upgrade may move.
func stablePath() (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	if link, err := exec.LookPath("minder"); err == nil && filepath.IsAbs(link) {
		if target, _ := filepath.EvalSymlinks(link); target == program {
			return link, nil
		}
	}
	return program, nil
}

func installReport(parts claude.Parts, dir string, removed bool) string {
	var b strings.Builder
	verb := "Installed in "
	if removed {
		verb = "Removed from "
	}
	b.WriteString(verb + text.Printable(dir) + ":\n")
	if parts.Hooks {
		b.WriteString("  " + text.Count(len(claude.Events()), "hook") + "\n")
	}
	if parts.StatusLine {
		b.WriteString("  the status line\n")
	}
	if parts.Commands {
		b.WriteString("  /minder-repair, /minder-verify, /minder-split, /minder-loop-stop and /minder-loop-release\n")
	}
	return b.String() + "Restart Claude Code for it to take effect.\n"
}

func newClaudeHook() *cobra.Command {
	return &cobra.Command{
		Use: "hook EVENT", Short: "Record one hook event from stdin; Claude Code calls this", ValidArgs: claude.Events(),
		// Exit code 2 would block the agent's call, so no fault of minder's is an error.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(cmd *cobra.Command, args []string) {
			forClaude(func(e *engine.Engine, in claude.Input) error {
				out, err := e.ClaudeHook(cmd.Context(), strings.Join(args, " "), in)
				if out != (claude.Output{}) {
					err = cmp.Or(err, json.NewEncoder(os.Stdout).Encode(out))
				}
				return err
			})
		},
	}
}

// forClaude opens the project that stdin names. Whatever goes wrong is only said, on stderr.
func forClaude(run func(*engine.Engine, claude.Input) error) (in claude.Input) {
	collectRarely()
	var err error
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("%v", fault)
		}
		_ = report(err)
	}()
	if in, err = claude.ReadInput(os.Stdin); err != nil {
		return in
	}
	e, err := engine.Open(engine.Options{Dir: in.ProjectDir()})
	if err == nil {
		defer e.Close()
		err = run(e, in)
	}
	return in
}

func newClaudeStatusLine() *cobra.Command {
	return &cobra.Command{
		Use: "statusline", Short: "Draw the four gauges for the session on stdin; Claude Code calls this",
		Run: func(cmd *cobra.Command, _ []string) {
			now := new(correct.Meter).Snapshot()
			in := forClaude(func(e *engine.Engine, in claude.Input) (err error) {
				now, err = e.ClaudeStatus(in)
				return err
			})
			width, _ := strconv.Atoi(os.Getenv("COLUMNS"))
			c := pane.Canvas{Theme: themes.Bundled(themes.Terminal), Width: cmp.Or(max(width, 0), 90) - 4}
			ours := strings.Join(statusLineRows(c, now), "\n")
			header := claude.TheirStatusLine(cmd.Context(), in)
			if header == "" {
				ours = strings.TrimPrefix(statusLineHeader(c, in)+"\n"+ours, "\n")
			} else {
				fmt.Println(header)
			}
			if os.Getenv("NO_COLOR") != "" {
				ours = cells.Plain(ours)
			}
			fmt.Println(ours)
		},
	}
}

// statusLineHeader stands where the user has no status line of their own.
func statusLineHeader(c pane.Canvas, in claude.Input) string {
	var project, used string
	if dir := cmp.Or(in.Workspace.Project, in.Workspace.Current, in.Dir); dir != "" {
		project = c.Info.Render(cells.Line(filepath.Base(dir)))
	}
	if percent := in.Context.Percent; percent != nil {
		used = c.Muted.Render(fmt.Sprintf("%.0f%% of context", *percent))
	}
	return c.Join(cells.Line(in.ModelName()), project, used)
}

func statusLineRows(c pane.Canvas, now correct.Snapshot) []string {
	rows := []string{gaugepanel.Line(c, now)}
	if g, _ := now.Worst(); now.Readings[g].Band >= gauges.Warning {
		rows = append(rows, gaugepanel.Advice(c, now, g, "/minder-"))
	}
	return rows
}
