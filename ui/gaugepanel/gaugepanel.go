// Package gaugepanel is the pane of the four gauges and their corrections.
package gaugepanel

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/engine/correct"
	"minder/engine/event"
	"minder/gauges"
	"minder/themes"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the pane's state.
type Model struct {
	env pane.Env
	// watched folds a session that another process drives.
	watched correct.Meter
	now     correct.Snapshot
	scroll  widget.Scroll
	// opened is the sheet of one gauge's signals, which follows the session while it is up.
	opened *widget.Sheet
}

// New returns the pane for one session.
func New(env pane.Env) *Model {
	m := &Model{env: env}
	m.now = m.watched.Snapshot()
	return m
}

func (m *Model) meter() *correct.Meter {
	if m.env.Session == nil {
		return &m.watched
	}
	return m.env.Session.Meter()
}

// Update hears the session and the mouse.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pane.Focused:
		if worst, raised := m.now.Worst(); raised && msg.Pane == pane.Gauges {
			m.scroll.Cursor = int(worst)
		}
	case pane.Records:
		m.hear(msg.Batch)
	case pane.Mouse:
		if msg.Wheel == 0 && msg.Y == m.scroll.Cursor {
			m.open()
		} else if msg.Y < len(gauges.All) {
			m.scroll.Mouse(msg)
		}
	}
	return nil
}

func (m *Model) hear(batch []event.Record) {
	moved := false
	for _, r := range batch {
		_, gauged := r.Event.(event.Gauged)
		moved = moved || gauged || r.Seq > 0
		if m.env.Session == nil && r.Seq > 0 {
			m.watched.Fold(r)
		}
	}
	if moved {
		m.now = m.meter().Snapshot()
		if m.opened != nil {
			m.opened.Refresh()
		}
	}
}

func (m *Model) selected() gauges.Gauge {
	return gauges.All[min(max(m.scroll.Cursor, 0), len(gauges.All)-1)]
}

// View draws the four bars, and under them the chosen gauge's signals when there is room.
func (m *Model) View(c pane.Canvas) pane.View {
	from, to := m.scroll.Window(len(gauges.All), c.Height)
	view := pane.View{Note: m.offerHint(c)}
	for _, g := range gauges.All[from:to] {
		view.Lines = append(view.Lines, c.Row(Bar(c.Resized(c.Width-3, 1), m.now, g), c.Focused && g == m.selected()))
	}
	g, room := m.selected(), c.Height-len(view.Lines)
	inner := c.Resized(min(c.Width-3, detailWidth), room)
	head, foot := []string{"", c.Strong.Render(g.Title())}, append([]string{""}, offerLines(inner, m.now, g)...)
	inner.Height -= len(head) + len(foot)
	if details := Details(inner, m.now, g); len(details) <= inner.Height {
		for _, line := range slices.Concat(head, details, foot) {
			view.Lines = append(view.Lines, "  "+line)
		}
	}
	return view
}

// offerHint names the correction of the worst gauge, once that is at WARNING.
func (m *Model) offerHint(c pane.Canvas) string {
	g, _ := m.now.Worst()
	if m.env.Session == nil || m.now.Readings[g].Band < gauges.Warning {
		return ""
	}
	return c.Band(int(m.now.Readings[g].Band)).Render("/" + correct.Offers[g].Command)
}

// Rows is what the pane needs of the side column.
func (m *Model) Rows() int { return len(gauges.All) }

// Strip is the pane in one line.
func (m *Model) Strip(c pane.Canvas) string { return Line(c, m.now) }

// Badge is the sign of the worst band, once any gauge is not stable.
func (m *Model) Badge(c pane.Canvas) string {
	g, raised := m.now.Worst()
	if !raised {
		return ""
	}
	band := m.now.Readings[g].Band
	return c.Band(int(band)).Render(signs[band])
}

// Narrate tells of a repair or a stop in the conversation.
func (m *Model) Narrate(r event.Record) pane.Block {
	record, ok := r.Event.(event.Corrected)
	if !ok || !correct.Notable(record) {
		return nil
	}
	return func(c pane.Canvas) []string {
		back := "/loop-release lifts the boundary"
		if record.RepairRecord != nil {
			back = "/rewind brings the old context back"
		}
		lines := cells.Hang(c.Info.Render("◆")+" ", c.Code(cells.Line(correct.Describe(record)), themes.Ink{}), c.Width)
		if m.env.Session == nil {
			return lines
		}
		return append(lines, cells.Hang("  ", c.Muted.Render(back), c.Width)...)
	}
}
