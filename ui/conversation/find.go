package conversation

import (
	"slices"
	"strings"

	"minder/ui/calls"
	"minder/ui/cells"
	"minder/ui/pane"
)

// match is the nth occurrence of a query, in lower case, in an entry.
type match struct {
	entry, nth int
	query      string
}

// Find scrolls to a match. A new search looks upward from the last row in view.
func (m *Model) Find(query string, step int) pane.Found {
	from, query := m.match, strings.ToLower(query)
	if m.match = nil; m.canvas.Theme == nil || query == "" {
		return pane.Found{}
	}
	if step == 0 || from == nil || from.query != query {
		below := m.step(m.currentTop(), m.canvas.Height)
		from, step = &match{entry: below.entry}, -1
		if below.entry < m.count() {
			from.nth = countIn(m.lines(below.entry)[:below.line], query)
		}
	}
	counts := slices.Repeat([]int{-1}, m.count())
	in := func(entry int) int {
		if counts[entry] < 0 {
			counts[entry] = m.occurrences(entry, query)
		}
		return counts[entry]
	}
	if m.match = from.next(step, query, len(counts), in); m.match == nil {
		return pane.Found{}
	}
	line, _ := m.locate()
	m.hold(m.step(position{m.match.entry, line}, -m.canvas.Height/2))
	return m.match.standing(len(counts), in)
}

// next returns the match one step up or down, round the ends. In counts an entry's matches.
func (from match) next(step int, query string, entries int, in func(entry int) int) *match {
	if nth := from.nth + step; from.entry < entries && nth >= 0 && nth < in(from.entry) {
		return &match{from.entry, nth, query}
	}
	for entry, left := min(from.entry, entries), entries; left > 0; left-- {
		if entry = (entry + step + entries) % entries; in(entry) > 0 {
			return &match{entry, (in(entry) - 1) * max(-step, 0), query}
		}
	}
	return nil
}

// standing counts the matches, but not all of a great many: each may have to be drawn.
func (at match) standing(entries int, in func(entry int) int) (found pane.Found) {
	const mostCounted = 999
	for entry := range entries {
		if entry == at.entry {
			found.At = found.Of + at.nth + 1
		}
		if found.Of += in(entry); found.Of > mostCounted {
			return pane.Found{Of: mostCounted}
		}
	}
	return found
}

var withoutMarkup = strings.NewReplacer("*", "", "_", "", "`", "", "~", "", "\n", " ")

// occurrences counts in an entry's source where it has one, since drawing a
// whole conversation would take seconds.
func (m *Model) occurrences(i int, query string) int {
	switch e := m.at(i); {
	case e.call != nil && !mayShow(e.call, query):
		return 0
	case e.source == "":
		return countIn(m.lines(i), query)
	case !strings.Contains(query, " "):
		return count(e.source, query)
	default: // markup may lie between the words
		return max(count(e.source, query), count(withoutMarkup.Replace(e.source), query))
	}
}

func count(text, query string) int {
	if !pane.Matches(text, query) {
		return 0
	}
	return strings.Count(strings.ToLower(text), query)
}

func countIn(lines []string, query string) (n int) {
	for _, line := range lines {
		n += count(cells.Plain(line), query)
	}
	return n
}

// mayShow reports whether a call's title, or the end of what it printed, holds a query.
func mayShow(call *calls.Call, query string) bool {
	const tailBytes = 600
	printed := call.Output()
	return pane.Matches(call.Verb()+" "+call.Subject(), query) || call.Prints() && pane.Matches(printed[max(len(printed)-tailBytes, 0):], query)
}

// locate returns where in its entry the match is drawn. The column is -1 if it
// is folded, or wraps over two rows.
func (m *Model) locate() (line, column int) {
	nth, query := m.match.nth, m.match.query
	for line, drawn := range m.lines(m.match.entry) {
		parts := strings.Split(strings.ToLower(cells.Plain(drawn)), query)
		if nth < len(parts)-1 {
			return line, cells.Width(strings.Join(parts[:nth+1], query))
		}
		nth -= len(parts) - 1
	}
	return 0, -1
}

// markMatch tells the match that the search stands at from the others.
func (m *Model) markMatch(p position, drawn string) string {
	if m.match == nil || m.Query == "" || m.match.entry != p.entry || !pane.Matches(cells.Plain(drawn), m.match.query) {
		return drawn
	}
	line, left := m.locate()
	if line != p.line || left < 0 {
		return drawn
	}
	right := left + cells.Width(m.match.query)
	return cells.Slice(drawn, 0, left) + m.canvas.Warn.Bold(cells.Cut(drawn, left, right)) + cells.Slice(drawn, right, cells.Width(drawn))
}
