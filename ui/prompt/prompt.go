// Package prompt is where the user types: a draft of several lines, with
// history, folded pastes, and completion of commands and paths.
package prompt

import (
	"image"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Host is what the prompt needs of the root.
type Host interface {
	// Commands lists the actions that have a slash command.
	Commands() []pane.Action
	// Enter takes a finished draft. If it refuses, the draft stays.
	Enter(text string) (cmd tea.Cmd, taken bool)
}

// Model is the prompt's state.
type Model struct {
	env     pane.Env
	host    Host
	area    *widget.Area
	pastes  pastes
	history history
	menu    menu
	queued  int
}

// New returns an empty prompt.
func New(env pane.Env, host Host) *Model {
	m := &Model{env: env, host: host, area: widget.NewArea("")}
	m.area.Whole = m.pastes.markers
	return m
}

// Empty reports whether nothing is typed.
func (m *Model) Empty() bool { return m.area.LineCount() == 1 && m.area.Length() == 0 }

// Text returns the draft, with its pastes in place of their markers.
func (m *Model) Text() string { return m.pastes.expand(m.area.Value()) }

func (m *Model) set(text string) {
	m.area.Set(m.pastes.foldUnfit(text))
	m.menu.close()
}

// Add puts text after the draft, on a line of its own.
func (m *Model) Add(text string) {
	m.area.Set(strings.TrimPrefix(m.area.Value()+"\n", "\n") + m.pastes.foldUnfit(text))
}

// Discard empties the draft. The history keeps it, in case that was a slip.
func (m *Model) Discard() {
	m.history.remember(m.Text())
	m.set("")
}

// Update takes typing and pastes, and hears how many messages are queued.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pane.Begin:
		return m.history.load(m.env.Engine.Project.Path("history.jsonl"))
	case pane.Records:
		for _, r := range msg.Batch {
			if queue, ok := r.Event.(event.Queue); ok {
				m.queued = len(queue.Messages)
			}
		}
	case tea.PasteMsg:
		m.paste(widget.Pasted(msg))
	case tea.KeyPressMsg:
		m.area.Update(msg)
		return m.suggest()
	}
	return nil
}

func (m *Model) send(string) tea.Cmd {
	if m.menu.takesEnter() {
		if final := m.complete(); !final {
			return m.suggest()
		}
	}
	typed, text := m.area.Value(), m.Text()
	m.set("")
	cmd, taken := m.host.Enter(text)
	if !taken {
		m.set(typed)
		return cmd
	}
	m.history.remember(text)
	return tea.Batch(cmd, func() tea.Msg {
		m.history.save(m.env.Session.Mask(text))
		return nil
	})
}

// Close keeps what was typed and never sent, for the next start to recall.
func (m *Model) Close() {
	if m.TakeBackAll(); m.history.read != nil {
		m.history.save(m.env.Session.Mask(m.Text()))
	}
}

// Actions lists the prompt's keys. One that cannot act leaves its key to the editor.
func (m *Model) Actions() []pane.Action {
	when := func(id, label, about string, hint bool, can func() bool, whyNot string, do func(string) tea.Cmd, keys ...string) pane.Action {
		return pane.Action{
			ID: "prompt." + id, Keys: keys, Label: label, About: about, Local: true, Hint: hint, Do: do,
			WhyNot: func() string { return pane.Unless(can(), whyNot) },
		}
	}
	hasText := func() bool { return strings.TrimSpace(m.area.Value()) != "" }
	atTop := func() bool { return m.area.Line() == 0 && m.area.LineInfo().RowOffset == 0 }
	atBottom := func() bool {
		info := m.area.LineInfo()
		return m.area.Line() == m.area.LineCount()-1 && info.RowOffset == info.Height-1
	}
	recall := func(direction int) func(string) tea.Cmd {
		return pane.Does(func() { m.set(m.history.step(direction, m.Text())) })
	}
	const noMenu = "nothing is being completed"
	return []pane.Action{
		when("complete", "complete", "complete the command or path", true, m.menu.open, noMenu, func(string) tea.Cmd {
			m.complete()
			return m.suggest()
		}, "tab"),
		when("menu-up", "previous suggestion", "", false, m.menu.open, noMenu, pane.Does(func() { m.menu.move(-1) }), "up", "ctrl+p"),
		when("menu-down", "next suggestion", "", false, m.menu.open, noMenu, pane.Does(func() { m.menu.move(1) }), "down", "ctrl+n"),
		when("menu-close", "close the suggestions", "", false, m.menu.open, noMenu, pane.Does(m.menu.close), "esc"),
		when("send", "send", "send the message; during a turn, queue it", true, hasText, "nothing is typed", m.send, "enter"),
		{
			ID: "prompt.new-line", Keys: widget.NewLineKeys(), Label: "new line", Local: true, Hint: hasText() && !m.menu.open(),
			Do: pane.Does(func() { m.area.Update(tea.PasteMsg{Content: "\n"}) }),
		},
		when("take-back", "take back", "take back the last queued message", true, func() bool { return m.queued > 0 && m.Empty() },
			"no message is queued", pane.Does(m.takeBack), "up"),
		when("older", "older message", "recall an older message", false, func() bool { return atTop() && m.history.has(-1) }, "there is none", recall(-1), "up"),
		when("newer", "newer message", "recall a newer message", false, func() bool { return atBottom() && m.history.has(1) }, "there is none", recall(1), "down"),
		when("line-up", "previous line", "", false, func() bool { return !atTop() }, "this is the first", pane.Does(func() {
			m.area.Update(tea.KeyPressMsg{Code: tea.KeyUp})
		}), "ctrl+p"),
		when("yank", "put back what was cut", "", false, func() bool { return m.area.Cut() != "" }, "nothing was cut", pane.Does(m.area.Yank), "ctrl+y"),
		{ID: "prompt.undo", Keys: widget.UndoKeys(), Label: "undo typing", Local: true, Do: pane.Does(m.area.Undo)},
		{ID: "history", Keys: []string{"ctrl+r"}, Label: "history", About: "search your earlier messages", Do: pane.Does(m.searchHistory)},
		{ID: "editor", Keys: []string{"ctrl+g", "ctrl+x e"}, Label: "editor", About: "write the message in $EDITOR", Do: m.edit},
	}
}

func (m *Model) takeBack() {
	if text, ok := m.env.Session.TakeBack(); ok {
		m.set(text)
	}
}

// TakeBackAll returns the queued messages to the draft, ahead of what is typed.
func (m *Model) TakeBackAll() {
	for {
		text, ok := m.env.Session.TakeBack()
		if !ok {
			return
		}
		m.set(strings.TrimSuffix(m.pastes.foldUnfit(text)+"\n"+m.area.Value(), "\n"))
	}
}

func (m *Model) edit(string) tea.Cmd {
	return m.env.Screen.EditText("message.md", m.Text(), func(edited string) tea.Cmd {
		m.set(strings.TrimRight(edited, "\n"))
		m.env.Screen.Focus(pane.Conversation)
		return nil
	})
}

// View returns the draft's rows, after their sign, and the cursor's place.
func (m *Model) View(c pane.Canvas, placeholder string) ([]string, image.Point) {
	sign := c.Muted.Render("› ")
	if c.Focused {
		sign = c.Accent.Bold("› ")
	}
	if m.Empty() {
		return []string{sign + c.Muted.Render(cells.Truncate(placeholder, c.Width-2))}, image.Pt(2, 0)
	}
	lines, cursor := m.area.View(c.Resized(c.Width-2, c.Height))
	for i, line := range lines {
		lines[i], sign = sign+m.pastes.colour(line, c.Info), "  "
	}
	return lines, cursor.Add(image.Pt(2, 0))
}
