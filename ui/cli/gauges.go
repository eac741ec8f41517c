package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"minder/engine"
	"minder/engine/claude"
	"minder/engine/correct"
	"minder/engine/event"
	"minder/gauges"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/gaugepanel"
	"minder/ui/pane"
)

func init() {
	register(groupGauges, newStatus)
	register(groupGauges, newScorecard)
}

// gauged is what a command scores: a session, a demo or a transcript.
type gauged struct {
	meter *correct.Meter
	// emit is nil for a transcript, which cannot be corrected.
	emit event.Emit
	// title says which it is; demo is the demo's name.
	title, demo string
}

// addDemoFlag gives a command --demo, which stands in for --session.
func addDemoFlag(cmd *cobra.Command) {
	cmd.Flags().String("demo", "", "use the made-up session `NAME`, and store nothing: "+strings.Join(correct.DemoNames, ", "))
	cmd.MarkFlagsMutuallyExclusive("demo", "session")
}

// withGauges makes a RunE that has the gauges of whatever the flags name.
func withGauges(run func(g gauged) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if flag := cmd.Flags().Lookup("demo"); flag != nil && flag.Changed {
			_, g, err := demoOf(cmd)
			if err != nil {
				return err
			}
			return run(g)
		}
		if flag := cmd.Flags().Lookup("transcript"); flag != nil && flag.Changed {
			g, err := scoreTranscript(flag.Value.String())
			if err != nil {
				return engine.Usagef("%w", err)
			}
			return run(g)
		}
		return withSession(func(_ *cobra.Command, _ []string, s *engine.Session) error {
			return run(gauged{meter: s.Meter(), emit: s.Emit, title: "Session " + s.ID})
		})(cmd, args)
	}
}

// collectRarely suits a short run that makes much garbage and keeps little.
// It saves about a third of the time of a long transcript, or of a hook's scan.
func collectRarely() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(512 << 20)
}

func scoreTranscript(path string) (gauged, error) {
	collectRarely()
	g := gauged{meter: &correct.Meter{}, title: "Transcript " + path}
	transcript, err := claude.OpenTranscript(path)
	if err == nil {
		err = transcript.Each(g.meter.Fold)
	}
	if err == nil && transcript.Damaged > 0 {
		fmt.Fprintf(os.Stderr, "minder: the scores leave out %s that could not be read\n", text.Count(transcript.Damaged, "line"))
	}
	return g, err
}

// reportOn makes a command that only reads, for which having no session yet is no error.
func reportOn(cmd *cobra.Command, run func(g gauged) error) *cobra.Command {
	cmd.Args = cobra.NoArgs
	addSessionFlag(cmd)
	addDemoFlag(cmd)
	cmd.Flags().String("transcript", "", "score the Claude Code transcript in `FILE`")
	cmd.MarkFlagsMutuallyExclusive("transcript", "demo", "session")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := withGauges(run)(cmd, args)
		if errors.Is(err, engine.ErrNoSession) {
			return run(gauged{meter: &correct.Meter{}, title: "No session here yet. Try `minder " + cmd.Name() + " --demo " + correct.DemoNames[0] + "`."})
		}
		return err
	}
	return cmd
}

func newStatus() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show a session's four gauges"}
	asJSON := cmd.Flags().Bool("json", false, "print each gauge's score and band as JSON")
	signals := cmd.Flags().Bool("signals", false, "show each signal's points")
	return reportOn(cmd, func(g gauged) error {
		if *asJSON {
			g.labelDemo()
			return printJSON(g.meter.Scores())
		}
		return g.print(statusLines(printCanvas(), g.meter.Snapshot(), *signals)...)
	})
}

func statusLines(c pane.Canvas, now correct.Snapshot, signals bool) []string {
	var lines, advice []string
	for _, g := range gauges.All {
		lines = append(lines, gaugepanel.Bar(c, now, g))
		if signals {
			for _, line := range gaugepanel.Details(c.Resized(min(c.Width-2, 64), math.MaxInt), now, g) {
				lines = append(lines, "  "+line)
			}
			lines = append(lines, "")
		}
		if now.Readings[g].Band != gauges.Stable || now.Recommends(g) {
			advice = append(advice, gaugepanel.Advice(c, now, g, "minder "))
		}
	}
	for _, stopped := range now.Boundaries {
		advice = append(advice, cells.Line(correct.Showing(stopped.Tool, stopped.Target))+" is stopped → "+c.Strong.Render("minder loop-release"))
	}
	if len(advice) == 0 {
		advice = []string{c.Muted.Render("All four gauges are STABLE.")}
	}
	if !signals {
		lines = append(lines, "")
	}
	return append(lines, advice...)
}

func newScorecard() *cobra.Command {
	cmd := &cobra.Command{Use: "scorecard", Short: "Sum up a session's peaks, alerts and corrections"}
	asJSON := cmd.Flags().Bool("json", false, "print it as JSON")
	markdown := cmd.Flags().Bool("markdown", false, "print it as Markdown")
	latest := cmd.Flags().Bool("latest", false, "give the live readings as final, in place of the corrections' after-scores")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return reportOn(cmd, func(g gauged) error {
		card := g.meter.Scorecard(*latest)
		card.Demo = g.demo
		switch {
		case *asJSON:
			return printJSON(card)
		case *markdown:
			_, err := fmt.Print(cells.Clean(card.Markdown()))
			return err
		default:
			return g.print(gaugepanel.Scorecard(printCanvas(), card)...)
		}
	})
}

// print writes lines under the title, with such colour as stdout takes.
func (g gauged) print(lines ...string) error {
	_, err := lipgloss.Println(printCanvas().Muted.Render(cells.Line(g.title)) + "\n\n" + strings.Join(lines, "\n"))
	return err
}

// labelDemo says on stderr that output for a program is only a demo's.
func (g gauged) labelDemo() {
	if g.demo != "" && term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintln(os.Stderr, g.title)
	}
}

// demoOf returns the fixture that --demo names, and its change set.
func demoOf(cmd *cobra.Command) (*correct.Fixture, gauged, error) {
	name, _ := cmd.Flags().GetString("demo")
	demo, err := correct.Demo(name)
	if err != nil {
		return nil, gauged{}, engine.Usagef("%w", err)
	}
	return demo, gauged{demo.Meter, demo.Add, "Demo " + name + ": a made-up session; nothing is stored", name}, nil
}
