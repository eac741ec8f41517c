// Package conversation is the leading pane: what the user asked, what the model
// said and did, and what the other features add.
package conversation

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/calls"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the pane's state.
type Model struct {
	// Narrators are the features that add blocks of their own.
	Narrators []pane.Narrator
	// Alone says that the diff pane is not in view, so edits show here.
	Alone bool
	// HideThinking folds the model's thinking to a line.
	HideThinking bool
	// Query is what is searched for, if anything.
	Query string

	env     pane.Env
	entries []*entry
	// thinking and answer are the reply that is streaming, after the entries.
	thinking, answer stream
	// earlier keeps what each clear or rewind replaced, for a later rewind.
	earlier  []snapshot
	running  calls.Open
	todos    *entry
	todosAt  int
	todoList pane.Block
	seq      int
	// planning says that the last prompt was sent in plan mode.
	planning bool
	// turns counts those that ended, and undos; a block is drawn afresh after each.
	turns     int
	unfolded  bool
	subagents subagents
	greeting  greeting
	window
}

// entry is the unit that is drawn, kept and scrolled by: a paragraph of a
// reply, a call, a notice.
type entry struct {
	seq int
	// gap asks for a blank row above it.
	gap bool
	// card marks the news of a card, which stands close to the next.
	card bool
	draw pane.Block
	// source is its text as written, for search and copy. It lies in its
	// message, if it has one, at start.
	source  string
	message *message
	start   int
	call    *calls.Call

	lines []string
	drawn stamp
}

// message is a whole prompt or reply.
type message struct {
	text     string
	fromUser bool
}

type snapshot struct {
	seq     int
	entries []*entry
}

// New returns an empty conversation.
func New(env pane.Env) *Model { return &Model{env: env, running: calls.Open{}} }

// Update folds records and follows the wheel.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pane.Records:
		for _, r := range msg.Batch {
			m.fold(r)
		}
		m.thinking.flush(m.thought)
		m.answer.flush(said)
	case pane.Mouse:
		m.scroll(msg.Wheel)
	}
	return nil
}

// Say adds a block at the end.
func (m *Model) Say(block pane.Block) { m.add(&entry{gap: true, draw: block}) }

// Badge marks the tab while more has arrived than the user has seen.
func (m *Model) Badge(c pane.Canvas) string {
	if m.scrolled && m.unseen {
		return c.Accent.Render(pane.SignActive)
	}
	return ""
}

// LastAnswer returns the latest reply that had words in it.
func (m *Model) LastAnswer() string {
	for _, e := range slices.Backward(m.entries) {
		if e.message != nil && !e.message.fromUser {
			return e.message.text
		}
	}
	return ""
}

// Actions lists what can be done with the conversation. The prompt has the
// plain keys, so these have none.
func (m *Model) Actions() []pane.Action {
	move := func(id, label string, do func(), keys ...string) pane.Action {
		return pane.Action{ID: "conversation." + id, Keys: keys, Label: label, Local: true, Passive: true, Do: pane.Does(do)}
	}
	actions := []pane.Action{
		move("page-up", "scroll a page up", func() { m.scroll(2 - m.canvas.Height) }, "pgup"),
		move("page-down", "scroll a page down", func() { m.scroll(m.canvas.Height - 2) }, "pgdown"),
		move("previous", "your previous message", func() { m.toPrompt(-1) }, "ctrl+up", "alt+up"),
		move("next", "your next message", func() { m.toPrompt(1) }, "ctrl+down", "alt+down"),
		move("first", "first message", func() { m.hold(position{}) }, "ctrl+home", "ctrl+x up"),
		move("latest", "latest message", m.Follow, "ctrl+end", "ctrl+x down"),
		{
			ID: "unfold", Keys: []string{"ctrl+x o"}, Label: "unfold", Passive: true,
			About: "show or fold long messages, notes, output and what was read", Do: pane.Does(func() { m.unfolded = !m.unfolded }),
		},
		{
			ID: "copy", Keys: []string{"ctrl+x y"}, Slash: []string{"copy"}, Label: "copy", Passive: true,
			About: "copy a message or a code block", Do: pane.Does(m.openCopy),
			WhyNot: func() string { return pane.Unless(m.hasMessage(), "nothing to copy yet") },
		},
		{
			ID: "todo", Slash: []string{"todo", "todos"}, Label: "todo list", Passive: true, About: "show the model's todo list",
			WhyNot: func() string { return pane.Unless(m.todos != nil, "the model has made no todo list") },
			Do:     pane.Does(func() { m.env.Screen.Open(&widget.Sheet{Title: "Todo list", Body: m.todoList}) }),
		},
		{
			ID: "clear", Slash: []string{"clear"}, Label: "clear", About: "empty the model's context; undo still reaches back",
			Do: func(string) tea.Cmd {
				return pane.Try("", func() error { return <-m.env.Session.Clear() })
			},
		},
	}
	if m.env.Engine != nil && m.env.Session == nil { // no prompt takes the keys
		actions = append(actions, widget.Movement(m.scroll, func(d int) { m.scroll(d * (m.canvas.Height - 2)) }, m.toEnd)...)
	}
	return actions
}

func (m *Model) hasMessage() bool {
	return slices.ContainsFunc(m.entries, func(e *entry) bool { return e.message != nil })
}

func (m *Model) add(entries ...*entry) {
	for _, e := range entries {
		e.seq = m.seq
	}
	if m.scrolled && m.top.entry >= len(m.entries) && m.count() > len(m.entries) {
		m.top.entry += len(entries) // the reader is in the streaming reply, which moves down
	}
	m.entries = append(m.entries, entries...)
	m.unseen = true
}

func (m *Model) fold(r event.Record) {
	m.seq = max(m.seq, r.Seq)
	if call := m.running.Fold(r); call != nil {
		follows := len(m.entries) > 0 && m.entries[len(m.entries)-1].call != nil
		m.add(&entry{gap: !follows, call: call, draw: m.callBlock(call)})
	}
	m.subagents.fold(r.Event, m.running)
	switch e := r.Event.(type) {
	case event.Delta:
		m.hear(e)
		return
	case event.Prompt:
		m.add(&entry{gap: true, source: e.Text, message: &message{e.Text, true}, draw: m.promptBlock(e)})
	case event.Reply:
		m.reply(e)
	case event.Retrying:
		m.dropStream()
	case event.TurnEnded:
		m.dropStream()
		m.turns++
	case event.Changed: // an undo takes a receipt's keys away
		m.turns++
	case event.Todos:
		m.setTodos(e.Items)
	case event.Cleared:
		m.goBack(0)
	case event.Rewound:
		m.goBack(e.To)
	}
	if block, source := m.remark(r.Event); block != nil {
		m.add(&entry{gap: true, source: source, draw: block})
	}
	for _, narrator := range m.Narrators {
		if block := narrator.Narrate(r); block != nil {
			_, card := r.Event.(event.CardMoved)
			m.add(&entry{gap: !card || len(m.entries) == 0 || !m.entries[len(m.entries)-1].card, card: card, draw: block})
		}
	}
}

// setTodos shows the list once, under the call that last changed it. The trace
// still has the earlier calls.
func (m *Model) setTodos(items []event.Todo) {
	if m.todos != nil && m.todosAt+1 < len(m.entries) {
		next := m.entries[m.todosAt+1]
		next.gap, next.drawn = next.gap || m.todos.gap, stamp{}
		*m.todos = entry{seq: m.todos.seq, draw: func(pane.Canvas) []string { return nil }}
	}
	if len(m.entries) == 0 || m.entries[len(m.entries)-1].call == nil {
		m.Say(func(pane.Canvas) []string { return nil })
	}
	m.todosAt = len(m.entries) - 1
	m.todos, m.todoList = m.entries[m.todosAt], todoBlock(items)
	head, list := m.todos.draw, m.todoList
	open := slices.ContainsFunc(items, func(item event.Todo) bool { return item.Status != "completed" })
	m.todos.draw, m.todos.drawn = func(c pane.Canvas) []string {
		if !open && !m.unfolded { // the call's title says that all are done
			return head(c)
		}
		return append(head(c), list(c)...)
	}, stamp{}
}

// goBack returns to what was shown just before record seq.
func (m *Model) goBack(seq int) {
	m.earlier = append(m.earlier, snapshot{m.seq, m.entries})
	then := m.earlier[slices.IndexFunc(m.earlier, func(s snapshot) bool { return s.seq >= min(seq, m.seq) })].entries
	kept, _ := slices.BinarySearchFunc(then, seq, func(e *entry, seq int) int { return e.seq - seq })
	m.entries = slices.Clip(then[:kept])
	if !slices.Contains(m.entries, m.todos) {
		m.todos = nil
	}
	m.Follow()
}
