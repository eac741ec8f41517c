// Package question is the one dialog that puts the engine's questions to the
// user: approvals above all. They wait in a queue, and each names who asks.
package question

import (
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/cells"
	"minder/ui/diff"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model keeps the questions that wait, and has the first one open.
type Model struct {
	env     pane.Env
	waiting []event.Question
	open    *dialog
}

// New returns the feature with no question waiting.
func New(env pane.Env) *Model { return &Model{env: env} }

// Waiting reports whether a question waits.
func (m *Model) Waiting() bool { return len(m.waiting) > 0 }

// Stopped reports whether the session itself waits for an answer, and not only
// a subagent or a card while others work on.
func (m *Model) Stopped() bool {
	return slices.ContainsFunc(m.waiting, func(q event.Question) bool { return q.From == "" })
}

// Actions lists none: the answers are the dialog's.
func (m *Model) Actions() []pane.Action { return nil }

// Update queues new questions, and drops those that were withdrawn.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	records, ok := msg.(pane.Records)
	if !ok {
		return nil
	}
	for _, r := range records.Batch {
		switch e := r.Event.(type) {
		case event.Question:
			m.waiting = append(m.waiting, e)
		case event.Answered:
			m.drop(e.ID)
		}
	}
	m.showFirst()
	return nil
}

func (m *Model) drop(id int) {
	m.waiting = slices.DeleteFunc(m.waiting, func(q event.Question) bool { return q.ID == id })
}

// showFirst opens a new dialog for each question, so that a key pressed twice
// cannot answer one that was never seen.
func (m *Model) showFirst() {
	if m.open != nil && (!m.Waiting() || m.waiting[0].ID != m.open.ID) {
		m.env.Screen.Close(m.open)
		m.open = nil
	}
	if m.open == nil && m.Waiting() {
		m.open = &dialog{Question: m.waiting[0], queue: m, sheet: widget.Sheet{Body: body(m.waiting[0])}}
		m.env.Screen.Open(m.open, pane.Docked, pane.Unasked)
	}
}

func (m *Model) answer(id int, answer event.Answer) {
	m.env.Session.Answer(id, answer)
	m.drop(id)
	m.showFirst()
}

type dialog struct {
	event.Question
	queue *Model
	sheet widget.Sheet
	// reason is set once the user has said no, and may say why.
	reason *widget.Field
}

func (d *dialog) Update(msg tea.Msg) tea.Cmd {
	if d.reason != nil {
		d.reason.Update(msg)
	}
	return d.sheet.Update(msg)
}

func (d *dialog) Actions() []pane.Action {
	key := func(key, label string, do func()) pane.Action {
		return pane.Action{Keys: []string{key}, Label: label, Hint: label != "", Do: pane.Does(do)}
	}
	answer := func(key string) func() {
		return func() { d.queue.answer(d.ID, event.Answer{Key: key}) }
	}
	interrupt := key("ctrl+c", "", func() {
		if d.queue.env.Session.Busy() {
			d.queue.env.Screen.Run("interrupt", "")
		}
		answer(event.No)()
	})
	if d.reason != nil {
		return []pane.Action{
			key("enter", "refuse", func() {
				d.queue.answer(d.ID, event.Answer{Key: event.No, Reason: strings.TrimSpace(d.reason.Value())})
			}),
			key("esc", "back", func() { d.reason = nil }),
			interrupt,
		}
	}
	actions := []pane.Action{
		key(event.Yes, "allow", answer(event.Yes)),
		key(event.No, "refuse", func() { d.reason = widget.NewField("", "tell the model why, or just press enter") }),
	}
	for _, choice := range d.Choices {
		actions = append(actions, key(choice.Key, cells.Line(choice.Label), answer(choice.Key)))
	}
	actions = append(actions, key("esc", "", answer(event.No)), interrupt)
	for _, move := range d.sheet.Actions() {
		move.Keys = slices.DeleteFunc(move.Keys, func(key string) bool { return len(key) == 1 }) // letters are typing
		actions = append(actions, move)
	}
	return actions
}

func (d *dialog) View(c pane.Canvas) pane.View {
	if d.reason != nil {
		c.Height -= 2
	}
	view := d.sheet.View(c)
	view.Title = cells.Line(d.Title)
	if d.From != "" {
		view.Title = cells.Line(d.From) + " asks: " + view.Title
	}
	if more := len(d.queue.waiting) - 1; more > 0 {
		view.Note = c.Join(view.Note, c.Muted.Render(fmt.Sprintf("%d more waiting", more)))
	}
	if d.reason != nil {
		line, column := d.reason.View(c.Resized(c.Width-2, 1))
		view.Lines = append(slices.Clip(view.Lines), "", c.Accent.Render("› ")+line)
		view.Cursor = &image.Point{X: column + 2, Y: len(view.Lines) - 1}
	}
	return view
}

// body shows exactly what would happen, then why it is asked.
func body(q event.Question) pane.Block {
	return func(c pane.Canvas) (lines []string) {
		if q.Command != "" {
			lead := c.Muted.Render("$ ")
			for _, line := range c.Highlight("bash", cells.Clean(visible(q.Command))) {
				for _, row := range cells.Break(line, c.Width-2) {
					lines, lead = append(lines, lead+row), "  "
				}
			}
		}
		if q.Edit != nil {
			lines = append(lines, cells.Break(c.Info.Render(cells.Line(q.Edit.Path)), c.Width)...)
			lines = append(lines, diff.Preview(q.Edit.Path, q.Edit.Before, q.Edit.After)(c)...)
		}
		detail := cells.Clean(visible(q.Detail))
		if len(lines) == 0 && detail != "" {
			lines, detail = cells.Wrap(detail, c.Width), ""
		}
		var notes []string
		if q.Reason != "" {
			notes = cells.Hang(c.Warn.Render(pane.SignWarn)+" ", cells.Clean(q.Reason), c.Width)
		}
		if detail != "" {
			notes = append(notes, cells.Hang("  ", c.Muted.Render(detail), c.Width)...)
		}
		if len(lines) > 0 && len(notes) > 0 {
			lines = append(lines, "")
		}
		return append(lines, notes...)
	}
}

// visible spells out control characters. Cleaning would drop a whole escape
// sequence, and with it any command that was hidden inside one.
func visible(s string) string {
	var out strings.Builder
	for _, r := range s {
		if r == '\n' || r == '\t' || r >= ' ' && r < 0x7f || cells.Clean(string(r)) != "" {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return out.String()
}
