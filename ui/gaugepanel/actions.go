package gaugepanel

import (
	"errors"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/engine/correct"
	"minder/engine/event"
	"minder/gauges"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// previewKeys open each gauge's correction from the pane, and from the gauge's own sheet.
var previewKeys = [...]string{gauges.Rot: "r", gauges.Verify: "v", gauges.Blast: "s", gauges.Loop: "x"}

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	stopped := func() string { return pane.Unless(len(m.now.Boundaries) > 0, "no loop is stopped") }
	actions := []pane.Action{
		{ID: "gauges.open", Keys: []string{"enter"}, Label: "signals", About: "show what makes up the gauge's score", Local: true, Hint: true, Passive: true, Do: pane.Does(m.open)},
		{ID: "gauges.show", Label: "gauges", About: "show the four gauges", Slash: []string{"gauges"}, Passive: true, Do: pane.Does(func() { m.env.Screen.Focus(pane.Gauges) })},
		{ID: "gauges.scorecard", Label: "scorecard", About: "show the session's peaks, alerts and corrections", Slash: []string{"scorecard"}, Passive: true, Do: pane.Does(m.showScorecard)},
		{
			ID: "repair", Label: "repair context", About: "replace the model's context with a short pack", Slash: []string{"repair"}, Args: "[preview]",
			Do: previewOr(m.previewRepair, m.repair),
		},
		{
			ID: "repair.accept", Keys: []string{"ctrl+x f"}, Label: "repair context", About: "take the Context Repair that is on offer", Hint: true,
			WhyNot: func() string {
				return pane.Unless(m.now.Readings[gauges.Rot].Band == gauges.Alert, "no repair is on offer; /repair does one anyway")
			},
			Do: func(string) tea.Cmd { return m.repair() },
		},
		{
			ID: "loop-stop", Label: "stop loop", About: "refuse the call that is looping", Slash: []string{"loop-stop"}, Args: "[preview]",
			Do: previewOr(m.previewStop, m.stop),
		},
		{ID: "loop-release", Label: "release loop", About: "allow a stopped call again", Slash: []string{"loop-release"}, WhyNot: stopped, Do: m.release},
		{ID: "gauges.release", Keys: []string{"u"}, Label: "release", About: "allow a stopped call again", Local: true, Hint: true, WhyNot: stopped, Do: m.release},
	}
	for _, g := range gauges.All {
		actions = append(actions, m.previewAction(g))
	}
	return append(actions, m.scroll.Actions()...)
}

func (m *Model) previewAction(g gauges.Gauge) pane.Action {
	offer := correct.Offers[g]
	return pane.Action{
		ID: "gauges." + offer.Command, Keys: []string{previewKeys[g]}, Label: strings.ReplaceAll(offer.Command, "-", " "),
		About: "preview the " + offer.Title, Local: true, Hint: true,
		Do: func(string) tea.Cmd { return m.env.Screen.Run(offer.Command, "preview") },
	}
}

// previewOr makes a slash command that applies, unless it is asked for a preview.
func previewOr(preview, apply func() tea.Cmd) func(string) tea.Cmd {
	return func(args string) tea.Cmd {
		switch strings.TrimLeft(args, "-") {
		case "", "apply":
			return apply()
		default:
			return preview()
		}
	}
}

func (m *Model) open() {
	g := m.selected()
	m.opened = &widget.Sheet{Title: g.Title(), Body: func(c pane.Canvas) []string {
		c = c.Resized(c.Width, math.MaxInt)
		return slices.Concat([]string{Bar(c, m.now, g)}, Details(c, m.now, g), []string{""}, offerLines(c, m.now, g))
	}}
	if m.env.Session != nil {
		preview := m.previewAction(g)
		preview.ID, preview.Label, preview.Closes = "", preview.About, true
		m.opened.Answers = []pane.Action{preview}
	}
	m.env.Screen.Open(m.opened)
}

func (m *Model) showScorecard() {
	card := m.meter().Scorecard(false)
	m.env.Screen.Open(&widget.Sheet{Title: "Scorecard", Body: func(c pane.Canvas) []string { return Scorecard(c, card) }})
}

func (m *Model) previewRepair() tea.Cmd {
	return pane.Go(func() (correct.Repair, error) {
		repair := m.meter().PlanRepair()
		return repair, repair.Err()
	}, func(repair correct.Repair) tea.Cmd {
		pack := repair.Pack.String()
		m.env.Screen.Open(&widget.Sheet{
			Title: correct.Describe(repair.Record),
			Body:  func(c pane.Canvas) []string { return packLines(c, pack) },
			Answers: []pane.Action{
				applyAction("repair", m.repair),
				{Keys: []string{"c"}, Label: "copy the pack", Hint: true, Do: func(string) tea.Cmd { return m.env.Screen.Copy("the pack", pack) }},
			},
		}, pane.Wide)
		return nil
	})
}

// packLines shows a pack as the model will read it, with only its headings marked.
func packLines(c pane.Canvas, pack string) (lines []string) {
	for line := range strings.SplitSeq(strings.TrimSpace(cells.Clean(pack)), "\n") {
		switch {
		case strings.HasPrefix(line, "#"):
			lines = append(lines, c.Strong.Render(cells.Truncate(strings.TrimLeft(line, "# "), c.Width)))
		case strings.HasPrefix(line, "|"):
			lines = append(lines, c.Muted.Render(cells.Truncate(line, c.Width)))
		default:
			lines = append(lines, cells.Wrap(line, c.Width)...)
		}
	}
	return lines
}

func (m *Model) repair() tea.Cmd { return pane.Try("", m.env.Session.Repair) }

func (m *Model) previewStop() tea.Cmd {
	record := m.meter().PlanStop()
	if record.Status != correct.Previewed {
		m.env.Screen.Warn(cells.Line(correct.Describe(record)))
		return nil
	}
	m.env.Screen.Open(&widget.Sheet{
		Title:   "Stop this loop?",
		Body:    widget.Text(correct.Describe(record) + "\n\nThe call is refused until the code changes, you send a message, another command writes, or you release it."),
		Answers: []pane.Action{applyAction("stop", m.stop)},
	})
	return nil
}

func (m *Model) stop() tea.Cmd {
	return pane.Try("", func() error {
		if record := correct.ApplyStop(m.meter().PlanStop(), m.env.Session.Emit, event.DecidedByUser); !record.Applied {
			return errors.New(correct.Describe(record))
		}
		return nil
	})
}

func (m *Model) release(string) tea.Cmd {
	return pane.Try("released "+text.Count(len(m.now.Boundaries), "call"), func() error {
		m.meter().Release(m.env.Session.Emit)
		return nil
	})
}

func applyAction(label string, apply func() tea.Cmd) pane.Action {
	return pane.Action{Keys: []string{"y", "enter"}, Label: label, Hint: true, Closes: true, Do: func(string) tea.Cmd { return apply() }}
}
