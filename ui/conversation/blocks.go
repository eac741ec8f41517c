package conversation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
)

// How many rows of a long thing are shown until the user unfolds it.
const (
	promptRows = 12
	noteRows   = 3
)

// Notice returns a block that tells the user something.
func Notice(level event.Level, words string) pane.Block {
	return func(c pane.Canvas) []string {
		words := cells.Clean(strings.TrimSpace(words))
		switch level {
		case event.Error:
			return cells.Hang(c.Bad.Render(pane.SignBad)+" ", c.Bad.Render(words), c.Width)
		case event.Warn:
			return cells.Hang(c.Warn.Render(pane.SignWarn)+" ", words, c.Width)
		}
		return cells.Hang(c.Muted.Render("· "), c.Muted.Render(words), c.Width)
	}
}

// remark returns the block of an event that is told in a line or two, and its text.
func (m *Model) remark(e event.Event) (pane.Block, string) {
	switch e := e.(type) {
	case event.Notice:
		return Notice(e.Level, e.Text), e.Text
	case event.Note:
		if !slices.Contains([]string{"undo", "rewind", event.TopicShell}, e.Topic) { // their features tell these
			return m.noteBlock(e), e.Text
		}
	case event.Retrying:
		return Notice(event.Warn, fmt.Sprintf("%s; retry %d of %d in %s", e.Reason, e.Attempt, e.Max, cells.Duration(e.Delay))), e.Reason
	case event.Compacted:
		if !e.Repair { // a repair is told by the gauges
			return divider(fmt.Sprintf("context compacted from %s to about %s tokens", cells.Number(e.Before), cells.Number(e.After))), ""
		}
	case event.Cleared:
		return divider("context cleared"), ""
	case event.Rewound:
		return divider("conversation rewound to here"), ""
	case event.TurnEnded:
		if e.Ending == event.Interrupted {
			return Notice(event.Warn, "Interrupted. What was done is kept; send a message to go on."), ""
		} else if e.Ending != event.Finished {
			return Notice(event.Error, cmp.Or(e.Error, "The turn failed.")), e.Error
		}
	}
	return nil, ""
}

func divider(words string) pane.Block {
	return func(c pane.Canvas) []string {
		return []string{c.Rule.Render("─ ") + c.Muted.Render(words) + " " + c.Rule.Render(strings.Repeat("─", max(c.Width-len(words)-3, 0)))}
	}
}

// folded wraps only as much of a text as is shown, and says how much is not.
func (m *Model) folded(c pane.Canvas, source string, rows int) (lines []string, more string) {
	source, c.Width = strings.Trim(source, "\n"), c.Width-1 // a tint's last cell stays empty
	if m.unfolded {
		return cells.Wrap(cells.Clean(source), c.Width-2), ""
	}
	head := text.Cut(source, 4*(rows+2)*max(c.Width, 1))
	if lines = cells.Wrap(cells.Clean(head), c.Width-2); len(lines) <= rows+1 && head == source {
		return lines, ""
	}
	return lines[:min(rows, len(lines))], m.foldMark(c, text.Count(strings.Count(source, "\n")+1, "line")+" in all")
}

func (m *Model) foldMark(c pane.Canvas, hidden string) string {
	if m.unfolded {
		return c.Muted.Render("… " + hidden)
	}
	return c.Join(c.Muted.Render("… "+hidden), c.Hint("unfold", "unfold"))
}

func (m *Model) promptBlock(e event.Prompt) pane.Block {
	accepts := m.planning && !e.Plan && strings.TrimSpace(e.Text) == strings.TrimSpace(m.LastAnswer())
	m.planning = e.Plan
	return func(c pane.Canvas) []string {
		lines, more := m.folded(c, e.Text, promptRows)
		if accepts && !m.unfolded {
			lines, more = []string{"The plan above, accepted as the task"}, ""
		}
		for i := range lines {
			lines[i] = c.Strong.Render(lines[i])
		}
		var facts []string
		if e.Plan {
			facts = append(facts, c.Info.Render("plan mode"))
		}
		for _, attachment := range e.Attachments {
			facts = append(facts, c.Muted.Render("attached ")+c.Info.Render(cells.Line(attachment.Name)))
		}
		if row := c.Join(append(facts, more)...); row != "" {
			lines = append(lines, cells.Wrap(row, c.Width-3)...)
		}
		for i, line := range lines {
			if lines[i] = c.Accent.Render("┃") + " " + line; c.Selected.Color != nil {
				lines[i] = c.Fill(c.Selected, c.Accent.Render(pane.SignCursor)+" "+line)
			}
		}
		return lines
	}
}

func (m *Model) noteBlock(e event.Note) pane.Block {
	return func(c pane.Canvas) []string {
		title := c.Info.Render("→") + " " + c.Join("minder to the model", c.Muted.Render(cells.Line(e.Topic)))
		if e.Topic == "checks" && !m.unfolded { // the checks have just been shown
			return []string{c.Join(title, c.Hint("unfold", "read"))}
		}
		lines, more := m.folded(c, e.Text, noteRows)
		for i := range lines {
			lines[i] = c.Muted.Render(lines[i])
		}
		if more != "" {
			lines = append(lines, more)
		}
		return append([]string{title}, indent("  ", lines)...)
	}
}

func todoBlock(items []event.Todo) pane.Block {
	return func(c pane.Canvas) (lines []string) {
		for _, item := range items {
			sign, words := c.Muted.Render(pane.SignWaiting), cells.Line(item.Content)
			switch item.Status {
			case "completed":
				sign, words = c.Good.Render(pane.SignGood), c.Muted.Render(words)
			case "in_progress":
				sign, words = c.Accent.Render(pane.SignActive), c.Strong.Render(words)
			}
			lines = append(lines, cells.Hang("  "+sign+" ", words, c.Width)...)
		}
		return lines
	}
}
