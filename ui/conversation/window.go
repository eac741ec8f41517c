package conversation

import (
	"slices"
	"strings"

	"minder/themes"
	"minder/ui/calls"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// window is the part of the conversation that is in view. It is anchored to an
// entry, not to a row number, so nothing out of view is ever drawn or measured.
type window struct {
	canvas pane.Canvas
	// scrolled holds the window at top; otherwise it follows the end.
	scrolled bool
	top      position
	unseen   bool
	// shown is where each row of the last frame came from.
	shown []row
	// match is where the search stands.
	match *position
}

// position is a row of an entry, counting its gap.
type position struct{ entry, line int }

type row struct {
	*entry
	line int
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
	m.top, m.shown = m.currentTop(), m.shown[:0]
	lines := make([]string, 0, c.Height)
	for p := m.top; p.entry < m.count() && len(lines) < c.Height; p = (position{entry: p.entry + 1}) {
		for drawn := m.lines(p.entry); p.line < len(drawn) && len(lines) < c.Height; p.line++ {
			lines = append(lines, drawn[p.line])
			m.shown = append(m.shown, row{m.at(p.entry), p.line})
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

// Find scrolls to a match. A new search looks upward from the last row in view.
func (m *Model) Find(query string, step int) bool {
	if m.canvas.Theme == nil || m.count() == 0 {
		return false
	}
	if step == 0 || m.match == nil || m.match.entry >= m.count() {
		m.match, step = new(m.step(m.currentTop(), m.canvas.Height)), -1
	}
	from := *m.match
	if from.entry < m.count() && m.findIn(from.entry, query, from.line+step, step) {
		return true
	}
	words := strings.Fields(query)
	_, found := widget.Seek(from.entry, step, m.count(), func(i int) bool {
		e := m.at(i)
		lacks := func(word string) bool { return !pane.Matches(e.source, word) } // word by word, as markup may lie between
		if e.source != "" && slices.ContainsFunc(words, lacks) || e.call != nil && !mayShow(e.call, query) {
			return false // without drawing it
		}
		if step > 0 && m.findIn(i, query, 0, step) || step < 0 && m.findIn(i, query, len(m.lines(i))-1, step) {
			return true
		}
		unseen := pane.Matches(e.source, query) // it is folded, or wraps over two rows
		if unseen {
			m.show(position{entry: i})
		}
		return unseen
	})
	return found
}

// mayShow reports whether a call's title, or the end of what it printed, holds a query.
func mayShow(call *calls.Call, query string) bool {
	const tailBytes = 320
	printed := call.Output()
	return pane.Matches(call.Verb()+" "+call.Subject(), query) || call.Prints() && pane.Matches(printed[max(len(printed)-tailBytes, 0):], query)
}

func (m *Model) findIn(i int, query string, line, step int) bool {
	for lines := m.lines(i); line >= 0 && line < len(lines); line += step {
		if pane.Matches(cells.Plain(lines[line]), query) {
			m.show(position{i, line})
			return true
		}
	}
	return false
}

func (m *Model) show(match position) {
	m.match = &match
	m.hold(m.step(match, -m.canvas.Height/2))
}
