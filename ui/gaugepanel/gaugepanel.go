// Package gaugepanel is the pane of the four gauges and their corrections.
package gaugepanel

import (
	"fmt"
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

// View draws the four bars, and under them the signals that there is room for.
func (m *Model) View(c pane.Canvas) pane.View {
	from, to := m.scroll.Window(len(gauges.All), c.Height)
	view := pane.View{Note: m.offerHint(c)}
	for _, g := range gauges.All[from:to] {
		view.Lines = append(view.Lines, c.Row(Bar(c.Resized(c.Width-3, 1), m.now, g), c.Focused && g == m.selected()))
	}
	room := c.Resized(c.Width-3, c.Height-len(view.Lines))
	below := m.grid(room)
	if below == nil {
		below = m.signals(room, m.selected())
	}
	for _, line := range below {
		view.Lines = append(view.Lines, "  "+line)
	}
	return view
}

// signals draws what makes up one gauge, or nothing where there is next to no room.
func (m *Model) signals(c pane.Canvas, g gauges.Gauge) []string {
	const fewest = 5
	c.Width = min(c.Width, detailWidth)
	title := c.Strong.Render(g.Title())
	if c.Focused && g == m.selected() {
		title = c.Accent.Bold(g.Title())
	}
	head, foot := []string{"", title}, append([]string{""}, offerLines(c, m.now, g)...)
	if c.Height -= len(head) + len(foot); c.Height < fewest {
		return nil
	}
	details := Details(c, m.now, g)
	if over := len(details) - c.Height; over > 0 {
		details = append(details[:c.Height-1], c.Muted.Render(fmt.Sprintf("… %d more", over+1)))
	}
	return slices.Concat(head, details, foot)
}

// grid draws all four gauges' signals, two by two, or nothing if they do not fit.
func (m *Model) grid(c pane.Canvas) (lines []string) {
	const narrowest, gap = 54, 5
	column := c.Resized(min((c.Width-gap)/2, detailWidth), c.Height/2)
	if column.Width < narrowest {
		return nil
	}
	for pair := range slices.Chunk(gauges.All[:], 2) {
		left, right := m.signals(column, pair[0]), m.signals(column, pair[1])
		if left == nil || right == nil {
			return nil
		}
		rows := max(len(left), len(right))
		left, right = widget.Pad(left, rows), widget.Pad(right, rows)
		for i := range rows {
			lines = append(lines, cells.Fit(left[i], column.Width+gap)+right[i])
		}
	}
	return lines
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
