package conversation

import (
	"slices"
	"strings"

	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/calls"
	"minder/ui/cells"
	"minder/ui/diff"
	"minder/ui/pane"
)

// How many rows a call shows under its title, until the user unfolds it.
const (
	outputRows, failureRows, unfoldedRows = 3, 6, 200
	diffRows, fileRows, previewRows       = 12, 3, 20
)

func (m *Model) callBlock(call *calls.Call) pane.Block {
	return func(c pane.Canvas) []string {
		if call.Hidden() {
			return nil
		}
		inner := c.Resized(c.Width-2, c.Height)
		return append(heading(c, call), indent("  ", slices.Concat(m.subagentRows(inner, call), m.output(inner, call), m.changes(inner, call)))...)
	}
}

// heading is one row, unless that would cut a command or the reason for a failure.
func heading(c pane.Canvas, call *calls.Call) []string {
	title, facts := strings.TrimRight(call.Title(c), " "), c.Join(call.Outcome(c), call.Took(c, false))
	room := max(c.Width/2, c.Width-cells.Width(title)-2)
	if call.Name == "bash" && cells.Width(title)+2+cells.Width(facts) > c.Width {
		const lead = len("x run   ")
		rows := cells.Hang(cells.Slice(title, 0, lead), cells.Truncate(cells.Slice(title, lead, cells.Width(title)), 2*c.Width), c.Width)
		if last := len(rows) - 1; cells.Width(rows[last])+2+cells.Width(facts) <= c.Width {
			rows[last] += "  " + facts
		} else if facts != "" {
			rows = append(rows, cells.Truncate(cells.Spaces(lead)+facts, c.Width))
		}
		return rows
	}
	if call.Failed() && cells.Width(facts) > room {
		return append([]string{cells.Truncate(title, c.Width)}, cells.Hang("  ", facts, c.Width)...)
	}
	facts = cells.Truncate(facts, room)
	return []string{cells.Truncate(title, c.Width-cells.Width(facts)-2) + "  " + facts}
}

// output shows the last lines that a command printed.
func (m *Model) output(c pane.Canvas, call *calls.Call) (lines []string) {
	if !call.Prints() {
		return m.preview(c, call)
	}
	rows := outputRows
	if m.unfolded {
		rows = unfoldedRows
	} else if call.Failed() {
		rows = failureRows
	}
	tail := call.Tail(rows + 2)
	if len(tail) > rows+1 {
		if tail = tail[2:]; !call.Running() {
			lines = append(lines, m.foldMark(c, text.Count(strings.Count(call.Printed(), "\n")+1, "line")+" in all"))
		}
	}
	for _, line := range tail {
		lines = append(lines, c.Muted.Render(line))
	}
	for i, line := range lines {
		lines[i] = c.Panel(line)
	}
	return lines
}

// preview shows, once unfolded, the start of what a read or a search gave the model.
func (m *Model) preview(c pane.Canvas, call *calls.Call) []string {
	const mostBytes = 8 << 10
	if !m.unfolded || call.Running() || call.Failed() || !slices.Contains([]string{"read_file", "grep", "glob", "ls"}, call.Name) {
		return nil
	}
	output, language := strings.TrimRight(call.Output(), "\n"), ""
	if output == "" {
		return nil
	} else if call.Name == "read_file" {
		language = call.Subject()
	}
	lines := strings.Split(cells.Clean(text.Cut(output, mostBytes)), "\n")
	lines = c.Highlight(language, strings.Join(lines[:min(len(lines), previewRows)], "\n"))
	if more := strings.Count(output, "\n") + 1 - len(lines); more > 0 {
		lines = append(lines, m.foldMark(c, text.Count(more, "more line")+" in the trace"))
	}
	for i, line := range lines {
		lines[i] = c.Panel(line)
	}
	return lines
}

// changes names the files that a command wrote, and shows an edit itself unless the diff pane does.
func (m *Model) changes(c pane.Canvas, call *calls.Call) (lines []string) {
	changes := call.Changes()
	if len(changes) == 1 && !call.Prints() {
		if m.Alone {
			lines = m.smallDiff(c, changes[0])
		}
		return lines
	}
	for _, change := range changes[:min(len(changes), fileRows)] {
		lines = append(lines, diff.Entry(c, change, min(c.Width, cells.Width(change.Path)+len("~   +1000 -1000"))))
	}
	if more := len(changes) - fileRows; more > 0 {
		lines = append(lines, c.Muted.Render("  and "+text.Count(more, "more file")))
	}
	return lines
}

// smallDiff shows the start of a change. It reads the store while drawing,
// which it does once, and only for a change that is small.
func (m *Model) smallDiff(c pane.Canvas, change event.Change) []string {
	const mostLines, mostBytes = 200, 128 << 10
	if m.env.Session == nil || change.Binary || change.Added+change.Removed > mostLines {
		return nil
	}
	before, errBefore := m.env.Session.Content(change.Before)
	after, errAfter := m.env.Session.Content(change.After)
	if errBefore != nil || errAfter != nil || len(before)+len(after) > 2*mostBytes {
		return nil // the diff pane says why
	}
	lines := diff.Glimpse(c, change.Path, string(before), string(after))
	if len(lines) > diffRows+1 && !m.unfolded {
		return append(lines[:diffRows], c.Panel(m.foldMark(c, text.Count(len(lines)-diffRows, "more line"))))
	}
	return lines
}

// subagent is what the conversation says of a session that a call delegated to.
type subagent struct {
	event.Delegated
	latest *calls.Call
	ended  *event.DelegationEnded
}

// subagents holds those at work by session, and all of them by the call that began them.
type subagents struct {
	working map[string]*subagent
	of      map[*calls.Call][]*subagent
}

func (s *subagents) fold(e event.Event, running calls.Open) {
	switch e := e.(type) {
	case event.Delegated:
		if call := running[e.Call]; call != nil {
			if s.working == nil {
				s.working, s.of = map[string]*subagent{}, map[*calls.Call][]*subagent{}
			}
			s.working[e.Session] = &subagent{Delegated: e}
			s.of[call] = append(s.of[call], s.working[e.Session])
		}
	case event.Nested:
		if started, ok := e.Record.Event.(event.CallStarted); ok && s.working[e.Session] != nil {
			s.working[e.Session].latest = &calls.Call{CallStarted: started}
		}
	case event.DelegationEnded:
		if child := s.working[e.Session]; child != nil {
			child.ended, child.latest = &e, nil
			delete(s.working, e.Session)
		}
	}
}

// subagentRows gives each its task, and while it works its latest call.
func (m *Model) subagentRows(c pane.Canvas, call *calls.Call) (lines []string) {
	for _, child := range m.subagents.of[call] {
		sign, doing := c.Bad.Render(pane.SignBad), ""
		switch {
		case child.Card != "" && !call.Running(): // the board tells how it went
			continue
		case child.ended == nil && call.Running():
			if sign = c.Spinner(); child.latest != nil {
				doing = cells.Truncate(c.Muted.Render(pane.Dot+child.latest.Verb()+" "+child.latest.Subject()), c.Width/3)
			}
		case child.ended != nil && child.ended.Ending == event.Finished:
			sign = c.Good.Render(pane.SignGood)
		}
		task := sign + " " + c.Info.Render(cells.Line(child.Agent)) + " " + cells.Line(text.FirstLine(child.Task, 200))
		lines = append(lines, cells.Truncate(task, c.Width-cells.Width(doing))+doing)
	}
	return lines
}
