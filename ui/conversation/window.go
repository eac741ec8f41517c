package conversation

import (
	"slices"

	"minder/themes"
	"minder/ui/cells"
	"minder/ui/pane"
)

// window is the part of the conversation that is in view. It is anchored to an
// entry, not to a row number, so nothing out of view is ever drawn or measured.
type window struct {
	canvas pane.Canvas
	// scrolled holds the window at top; otherwise it follows the end.
	scrolled bool
	top      position
	unseen   bool
	// shown is where each row of the last frame came from. A drag adds to both
	// its ends: so many above.
	shown []row
	above int
	// match is where the search stands.
	match *match
}

// position is a row of an entry, counting its gap.
type position struct{ entry, line int }

type row struct {
	*entry
	// lines are the entry's as they were drawn then, and index its place.
	lines       []string
	index, line int
}

// stamp is all that an entry's lines depend on.
type stamp struct {
	theme                         *themes.Theme
	width, turns                  int
	alone, hideThinking, unfolded bool
}

func (m *Model) count() int { return len(m.entries) + len(m.thinking.entries) + len(m.answer.entries) }

func (m *Model) at(i int) *entry {
	if i < len(m.entries) {
		return m.entries[i]
	}
	if i -= len(m.entries); i < len(m.thinking.entries) {
		return m.thinking.entries[i]
	}
	return m.answer.entries[i-len(m.thinking.entries)]
}

// lines draws entry i, unless it has been drawn like this before.
func (m *Model) lines(i int) []string {
	e := m.at(i)
	now := stamp{m.canvas.Theme, m.canvas.Width, m.turns, m.Alone, m.HideThinking, m.unfolded}
	if e.drawn == now {
		return e.lines
	}
	c := m.canvas
	c.Fleeting = i >= len(m.entries)
	e.lines, e.drawn = e.draw(c), now
	if e.gap && len(e.lines) > 0 {
		e.lines = slices.Insert(e.lines, 0, "")
	}
	if e.call != nil && e.call.Running() {
		e.drawn = stamp{}
	}
	return e.lines
}

// step returns the position so many rows below p, or above it.
func (m *Model) step(p position, rows int) position {
	p.line += rows
	for p.line < 0 && p.entry > 0 {
		p.entry--
		p.line += len(m.lines(p.entry))
	}
	for p.entry < m.count() && p.line >= len(m.lines(p.entry)) {
		p.line -= len(m.lines(p.entry))
		p.entry++
	}
	if p.line < 0 || p.entry >= m.count() {
		p.line = 0
	}
	return p
}

// hold puts p at the top, or follows the end if that would be in view.
func (m *Model) hold(p position) {
	if m.canvas.Theme == nil {
		return
	}
	p.entry = min(p.entry, m.count())
	m.unseen = m.unseen && m.scrolled
	m.top = m.step(p, 0)
	m.scrolled = m.step(m.top, m.canvas.Height).entry < m.count()
}

func (m *Model) scroll(rows int) {
	if m.canvas.Theme != nil && rows != 0 {
		m.hold(m.step(m.currentTop(), rows))
	}
}

func (m *Model) currentTop() position {
	if m.scrolled && m.top.entry < m.count() {
		return position{m.top.entry, min(m.top.line, max(len(m.lines(m.top.entry))-1, 0))}
	}
	return m.step(position{entry: m.count()}, -m.canvas.Height)
}

// Follow returns to the end, and keeps to it.
func (m *Model) Follow() { m.scrolled, m.match = false, nil }

// Scrolled reports whether the user has left the end.
func (m *Model) Scrolled() bool { return m.scrolled }

func (m *Model) toEnd(direction int) {
	if m.Follow(); direction < 0 {
		m.hold(position{})
	}
}

// toPrompt scrolls to the user's next message, or their previous one.
func (m *Model) toPrompt(direction int) {
	for i := m.top.entry + direction; i >= 0 && i < len(m.entries); i += direction {
		if message := m.entries[i].message; message != nil && message.fromUser {
			m.hold(position{entry: i})
			return
		}
	}
	m.toEnd(direction)
}

// View draws the rows that are in view.
func (m *Model) View(c pane.Canvas) pane.View {
	m.canvas = c
	if m.scrolled {
		m.hold(m.currentTop())
	}
	m.top, m.shown, m.above = m.currentTop(), m.shown[:0], 0
	lines := make([]string, 0, c.Height)
	for p := m.top; p.entry < m.count() && len(lines) < c.Height; p = (position{entry: p.entry + 1}) {
		for drawn := m.lines(p.entry); p.line < len(drawn) && len(lines) < c.Height; p.line++ {
			lines = append(lines, m.markMatch(p, drawn[p.line]))
			m.shown = append(m.shown, row{m.at(p.entry), drawn, p.entry, p.line})
		}
	}
	if free := c.Height - len(lines); free > 0 && m.count() == len(m.entries) && !m.hasMessage() {
		lines = append(lines, m.welcome(c, free)...)
	}
	if m.scrolled && len(lines) > 0 {
		lines[len(lines)-1] = m.below(c)
	}
	return pane.View{Lines: lines}
}

// below is the last row while the user is scrolled up.
func (m *Model) below(c pane.Canvas) string {
	words := c.Muted.Render("↓ more below")
	if m.unseen {
		words = c.Accent.Bold("↓ new below")
	}
	return cells.Spread("", c.Selected.Render(" "+c.Join(words, c.Hint("conversation.latest", "jump to the end"))+" "), c.Width)
}

// Row reaches past the last frame for a drag, and keeps what it drew for Source.
func (m *Model) Row(_ pane.Canvas, y int) (string, bool) {
	for y+m.above < 0 || y+m.above >= len(m.shown) {
		if len(m.shown) == 0 {
			return "", false
		}
		edge, direction := m.shown[len(m.shown)-1], 1
		if y < 0 {
			edge, direction = m.shown[0], -1
		}
		from := position{min(edge.index, m.count()), edge.line}
		p := m.step(from, direction)
		if p == from || p.entry >= m.count() {
			return "", false
		}
		next := row{m.at(p.entry), m.lines(p.entry), p.entry, p.line}
		if y < 0 {
			m.shown, m.above = slices.Insert(m.shown, 0, next), m.above+1
		} else {
			m.shown = append(m.shown, next)
		}
	}
	r := m.shown[y+m.above]
	return r.lines[r.line], true
}
