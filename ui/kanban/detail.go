package kanban

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"minder/board"
	"minder/engine/correct"
	"minder/engine/delegate"
	"minder/engine/event"
	"minder/engine/history"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/gaugepanel"
	"minder/ui/markdown"
	"minder/ui/pane"
)

// facts is a card's one line of particulars.
func (m *Model) facts(c pane.Canvas, card *board.Card) string {
	parts := []string{c.Info.Render(cells.Line(card.ID)), c.Muted.Render(cells.Line(cmp.Or(card.Agent, delegate.Default)))}
	muted := func(fact string, holds bool) {
		if holds {
			parts = append(parts, c.Muted.Render(cells.Line(fact)))
		}
	}
	took, cost := m.figures(c, card)
	muted(string(card.Priority)+" priority", card.Priority != board.Normal)
	muted("#"+strings.Join(card.Labels, " #"), len(card.Labels) > 0)
	muted(fmt.Sprint("attempt ", card.Attempts), card.Attempts > 1)
	muted(took, took != "")
	muted(cost, cost != "")
	return c.Join(parts...)
}

// trouble returns what is wrong with a card, in full, or nothing.
func trouble(c pane.Canvas, card *board.Card) []string {
	sign := c.Bad.Render(pane.SignBad)
	if card.Status == board.Review {
		sign = c.Warn.Bold(pane.SignWarn)
	}
	if reason := card.Error + card.Reason; reason != "" {
		return cells.Hang(sign+" ", cells.Line(text.Cut(reason, 2000)), c.Width)
	}
	return nil
}

func checkOf(c pane.Canvas, card *board.Card) string {
	if card.Check == "" {
		return c.Muted.Render("no check of its own, so the Verify Gate decides")
	}
	return c.Muted.Render("$ ") + cells.Line(text.Cut(card.Check, 2000))
}

// glance is the current card's particulars under the columns, the most pressing first.
func (m *Model) glance(c pane.Canvas, card *board.Card) []string {
	const measure = 120
	c = c.Resized(min(c.Width-1, measure), c.Height)
	lines := []string{"  " + cells.Truncate(c.Strong.Render(title(card))+"  "+m.facts(c, card), c.Width-2)}
	lines = append(lines, trouble(c, card)...)
	if p := m.running(card); p != nil {
		lead := c.Muted.Render("  this card  ") // the session's gauges may stand just below
		lines = append(lines, lead+gaugepanel.Line(c.Resized(c.Width-cells.Width(lead)-len(" …"), 1), p.gauges))
	}
	if card.Error == "" {
		lines = append(lines, "  "+cells.Truncate(checkOf(c, card), c.Width-2))
	}
	for line := range strings.Lines(text.Cut(cmp.Or(card.Evidence, card.Instruction), c.Width*c.Height)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && line != "$ "+card.Check {
			lines = append(lines, cells.Hang("  ", c.Muted.Render(cells.Line(line)), c.Width)...)
		}
	}
	for _, criterion := range card.Acceptance[:min(len(card.Acceptance), c.Height)] {
		lines = append(lines, "  "+cells.Truncate(c.Muted.Render("• "+cells.Line(text.Cut(criterion, 400))), c.Width-2))
	}
	if len(lines) > c.Height && c.Height > 1 {
		lines[c.Height-1] = cells.Truncate(lines[c.Height-1], c.Width-2) + c.Muted.Render(" …")
	}
	return lines[:min(len(lines), c.Height)]
}

// account is what a card's own ledger adds to its file.
type account struct {
	gauges correct.Snapshot
	answer string
}

func accountOf(records []event.Record) *account {
	var (
		meter correct.Meter
		tally history.Tally
	)
	for _, record := range records {
		meter.Fold(record)
		tally.Fold(record)
	}
	return &account{meter.Snapshot(), tally.Answer}
}

// sheet is the whole card, for its dialog. Told is nil until the card has run.
func (m *Model) sheet(c pane.Canvas, card *board.Card, told *account) []string {
	sign, words := m.state(c, card)
	if card.Reason != "" || card.Error != "" {
		sign, words = "", ""
	}
	lines := slices.Concat(
		cells.Wrap(m.facts(c, card), c.Width),
		cells.Wrap(c.Join(heading(card.Status), strings.TrimSpace(sign+" "+words)), c.Width),
		trouble(c, card),
	)
	section := func(name string, body []string) {
		if len(body) > 0 {
			lines = slices.Concat(lines, []string{"", c.Strong.Render(name)}, body)
		}
	}
	prose := func(source string) []string {
		if source == "" {
			return nil
		}
		return markdown.Block(source)(c)
	}
	each := func(items []string, lead string, draw func(string) string) (body []string) {
		for _, item := range items {
			body = append(body, cells.Hang(lead, draw(item), c.Width)...)
		}
		return body
	}

	if told != nil {
		lines = append(lines, gaugepanel.Line(c, told.gauges))
		section("Report", prose(told.answer))
	}
	section("Instruction", prose(card.Instruction))
	section("Acceptance criteria", each(card.Acceptance, c.Muted.Render("• "), cells.Clean))
	section("After", each(card.DependsOn, "", func(id string) string {
		needed := m.board.Card(id)
		if needed == nil {
			return c.Bad.Render(pane.SignBad) + " " + cells.Line(id) + " is missing"
		}
		sign, _ := m.state(c, needed)
		return sign + " " + title(needed) + "  " + c.Muted.Render(heading(needed.Status))
	}))
	if card.Error == "" {
		section("Check", cells.Wrap(checkOf(c, card), c.Width))
	}
	if card.Evidence != "" {
		section("Evidence", cells.Break(cells.Clean(card.Evidence), c.Width))
	}
	section("Notes", prose(card.Notes))
	var activity []string
	for _, entry := range card.Activity {
		lead := ""
		if at, what, ok := board.ParseEntry(entry); ok {
			lead, entry = c.Muted.Render(at.Local().Format("Jan _2 15:04"))+"  ", what
		}
		activity = append(activity, cells.Hang(lead, cells.Line(entry), c.Width)...)
	}
	section("Activity", activity)
	return lines
}

// greet names, in a line, the cards that earlier sessions left unfinished.
func (m *Model) greet() {
	if m.board == nil {
		return
	}
	unfinished := m.board.Column(board.Unfinished...)
	if len(unfinished) == 0 {
		return
	}
	m.offer = len(m.tally.resumable) > 0
	action, label := "tasks", "open the board"
	if m.offer {
		action, label = "board.resume", "resume"
	}
	titles := make([]string, 0, 8)
	for _, card := range unfinished[:min(len(unfinished), cap(titles))] {
		titles = append(titles, title(card))
	}
	m.env.Screen.Say(func(c pane.Canvas) []string {
		hint := c.Muted.Render(pane.Dot) + c.Hint(action, label)
		line := c.Info.Render(pane.SignWaiting) + " " + text.Count(len(unfinished), "unfinished card") + c.Muted.Render(": "+strings.Join(titles, ", "))
		return []string{cells.Truncate(line, c.Width-cells.Width(hint)) + hint}
	})
}

// Narrate tells the conversation where a card has ended up.
func (m *Model) Narrate(record event.Record) pane.Block {
	moved, ok := record.Event.(event.CardMoved)
	if !ok || moved.Status == string(board.InProgress) {
		return nil
	}
	return func(c pane.Canvas) []string {
		ink, sign, words, detail := c.Warn, pane.SignWarn, heading(board.Status(moved.Status)), moved.Detail
		switch {
		case moved.Status == string(board.Blocked):
			ink, sign = c.Bad, pane.SignBad
		case moved.Status == string(board.Done): // the line of its merge, just above, has the title
			return cells.Hang(c.Good.Render(pane.SignGood)+" ", c.Join(c.Info.Render(cells.Line(moved.ID))+" is done", c.Muted.Render(cells.Line(detail))), c.Width)
		case moved.Status == string(board.Review) && !moved.Stuck:
			words, detail = "in review, "+strings.ReplaceAll(string(moved.Verdict), "_", " "), ""
			if moved.Verdict == event.VerdictVerified {
				ink, sign = c.Good, pane.SignGood
			}
		}
		head := ink.Render(sign) + " " + c.Info.Render(cells.Line(moved.ID)) + " " + cells.Line(text.Cut(moved.Title, 400))
		tail := c.Muted.Render(pane.Dot) + ink.Render(words)
		lines := []string{cells.Truncate(head, c.Width-cells.Width(tail)) + tail}
		if detail != "" {
			lines = append(lines, cells.Hang("  ", c.Muted.Render(cells.Line(detail)), c.Width)...)
		}
		return lines
	}
}
