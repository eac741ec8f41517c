package trace

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
)

const (
	// glimpse is how many rows a running command or subagent shows unasked.
	glimpse = 3
	// tookWidth keeps the times in a column, in a pane that is roomy.
	tookWidth, roomy = 6, 52
)

// row is a step's own line, or a line of its output.
type row struct {
	step  *step
	depth int
	// line counts from 1 in the step's output; 0 is the step itself.
	line int
}

type layoutKey struct{ width, bytes int }

// layOut lists the rows again if anything has changed, and keeps the cursor on its step.
func (m *Model) layOut(width int) {
	if !m.stale && width == m.width {
		return
	}
	var was row
	if m.scroll.Cursor < len(m.rows) {
		was = m.rows[m.scroll.Cursor]
	}
	m.rows, m.stale, m.width = m.rows[:0], false, width
	m.list(m.shown().steps, 0)
	if at := slices.Index(m.rows, was); at >= 0 && !m.scroll.Following() {
		m.scroll.Top += at - m.scroll.Cursor
		m.scroll.Cursor = at
	}
	m.scroll.Window(len(m.rows), m.height)
}

func (m *Model) shown() *session {
	if m.only != nil {
		return m.only
	}
	return m.root
}

func (m *Model) list(steps []*step, depth int) {
	for _, s := range steps {
		if s.call != nil && s.call.Hidden() {
			continue
		}
		m.rows = append(m.rows, row{s, depth, 0})
		s.layOut(m.width - 2*depth - 6)
		for i := range s.output {
			m.rows = append(m.rows, row{s, depth, i + 1})
		}
		m.list(s.below, depth+1)
		if child := s.child; child != nil && s.open {
			m.list(child.steps, depth+1)
		} else if child != nil && child.busy() {
			m.list(child.steps[max(len(child.steps)-glimpse, 0):], depth+1)
		}
	}
}

func (s *step) layOut(width int) {
	switch key := (layoutKey{width, len(s.text())}); {
	case s.open && key.bytes > 0:
		if key != s.laid || s.call != nil && s.call.Running() {
			s.output, s.laid = cells.Break(strings.TrimRight(cells.Clean(s.text()), "\n"), width), key
		}
	case s.call != nil && s.call.Running():
		s.output, s.laid = s.call.Tail(glimpse), layoutKey{}
	default:
		s.output, s.laid = nil, layoutKey{}
	}
}

func (r row) matches(query string) bool {
	switch s := r.step; {
	case r.line > 0:
		return pane.Matches(s.output[r.line-1], query)
	case s.child != nil:
		return pane.Matches(s.child.name, query)
	case s.call == nil:
		return pane.Matches(s.words, query)
	case s.open:
		return pane.Matches(s.call.Subject(), query)
	default:
		return s.call.Matches(query)
	}
}

// View draws the rows that are in view.
func (m *Model) View(c pane.Canvas) pane.View {
	m.height = c.Height
	m.layOut(c.Width)
	var view pane.View
	if m.only != nil {
		view.Title = m.only.name
	}
	if len(m.rows) == 0 {
		view.Lines = c.Empty("No calls yet. Each appears here as it runs.")
		return view
	}
	view.Note = c.Muted.Render(text.Count(m.shown().calls, "call"))
	from, to := m.scroll.Window(len(m.rows), c.Height)
	for i := from; i < to; i++ {
		view.Lines = append(view.Lines, c.Row(m.line(c, i), i == m.scroll.Cursor && (c.Focused || !m.scroll.Following())))
	}
	return view
}

// Row draws a row for a drag.
func (m *Model) Row(c pane.Canvas, y int) (string, bool) {
	if y += m.scroll.Top; y < 0 || y >= len(m.rows) {
		return "", false
	}
	return c.Row(m.line(c, y), false), true
}

func (m *Model) line(c pane.Canvas, i int) string {
	r := m.rows[i]
	return cells.Spaces(2*r.depth) + r.draw(c.Resized(c.Width-2*r.depth-3, 1))
}

func (r row) draw(c pane.Canvas) string {
	switch s := r.step; {
	case r.line > 0:
		return c.Rule.Render("  │ ") + c.Muted.Render(s.output[r.line-1])
	case s.child != nil:
		return s.childLine(c)
	case s.isPrompt:
		return cells.Truncate(c.Accent.Render("› ")+c.Muted.Render(c.Italic.Render(cells.Line(strings.TrimLeft(text.FirstLine(s.words, 400), "# ")))), c.Width)
	case s.call == nil:
		return "  " + cells.Line(s.words)
	default:
		return spread(c, s.call.Title(c), s.call.Outcome(c), s.call.Took(c, c.Width >= roomy))
	}
}

// spread sets a step's outcome at the right, and its time in a column if there is room for one.
func spread(c pane.Canvas, title, outcome, took string) string {
	if c.Width < roomy {
		return cells.Spread(title, " "+c.Join(outcome, took), c.Width)
	}
	outcome = cells.Truncate(outcome, max(c.Width/2, c.Width-cells.Width(title)-2)-tookWidth-1)
	return cells.Spread(title, outcome+cells.Spaces(tookWidth+1-cells.Width(took))+took, c.Width)
}

func (s *step) childLine(c pane.Canvas) string {
	child := s.child
	sign, fold, calls, took := c.Muted.Render(pane.SignWaiting), pane.SignClosed, "", ""
	switch {
	case child.busy():
		sign = c.Spinner()
	case child.ended == nil:
	case child.ended.Ending == event.Finished:
		sign = c.Good.Render(pane.SignGood)
	default:
		sign = c.Bad.Render(pane.SignBad)
	}
	if s.open {
		fold = pane.SignOpen
	}
	if child.heard {
		calls = text.Count(child.calls, "call")
	}
	if child.ended != nil {
		took = cells.Duration(child.ended.Took)
	}
	title := sign + " " + c.Info.Render(cells.Line(child.name)) + " " + c.Muted.Render(fold)
	if !s.open && !child.busy() && !strings.Contains(child.name, " ") { // an agent's name does not say what it did
		title += " " + c.Muted.Render(cells.Line(text.FirstLine(child.task, 200)))
	}
	return spread(c, title, c.Muted.Render(calls), c.Muted.Render(took))
}

// arguments lists a call's arguments by name, with strings as the text that they are.
func arguments(c pane.Canvas, raw json.RawMessage) (lines []string) {
	var named map[string]json.RawMessage
	if json.Unmarshal(raw, &named) != nil {
		return cells.Break(cells.Clean(string(raw)), c.Width)
	}
	names, width := slices.Sorted(maps.Keys(named)), 0
	for _, name := range names {
		width = min(max(width, cells.Width(cells.Line(name))), c.Width/4)
	}
	for _, name := range names {
		var value string
		if json.Unmarshal(named[name], &value) != nil {
			var indented bytes.Buffer
			_ = json.Indent(&indented, named[name], "", "  ") // it has just been parsed
			value = indented.String()
		}
		lead := c.Muted.Render(cells.Fit(cells.Line(name), width+2))
		for _, row := range cells.Break(cells.Clean(value), c.Width-width-2) {
			lines, lead = append(lines, lead+row), cells.Spaces(width+2)
		}
	}
	return lines
}

func panel(c pane.Canvas, output string) []string {
	lines := cells.Break(strings.TrimRight(cells.Clean(output), "\n"), c.Width-2)
	for i, line := range lines {
		lines[i] = c.Panel(line)
	}
	return lines
}
