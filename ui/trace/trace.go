// Package trace is the pane that lists every call as it happens, with each
// subagent's and card's own calls nested under it.
package trace

import (
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the pane's state.
type Model struct {
	env pane.Env
	tree
	// only narrows the pane to one delegated session.
	only *session
	// focus is the pane that has the keys, and opener the one that had them when it was narrowed.
	focus, opener pane.ID
	rows          []row
	stale         bool
	width, height int
	scroll        widget.Scroll
	// announced is the step whose changes the diff pane was last asked to show.
	announced *step
}

// New returns an empty trace.
func New(env pane.Env) *Model {
	return &Model{env: env, tree: tree{newSession("", ""), map[string]*session{}, map[string]string{}}, scroll: widget.Scroll{Follow: true}}
}

// Update folds records, and follows the mouse and the focus.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pane.Records:
		for _, r := range msg.Batch {
			if _, streaming := r.Event.(event.Delta); !streaming {
				m.fold(m.root, r)
				m.stale = true
			}
		}
	case pane.ShowTrace:
		m.narrow(msg)
	case pane.Mouse:
		m.scroll.Mouse(msg)
		return m.announce()
	case pane.Found:
		if m.focus == pane.Trace {
			return m.announce()
		}
	case pane.Focused:
		if m.focus = msg.Pane; m.focus == pane.Conversation {
			m.scroll.Move(len(m.rows))
			return m.show(nil)
		}
	}
	return nil
}

func (m *Model) narrow(to pane.ShowTrace) {
	m.only = m.children[to.Session]
	if m.only == nil || !m.only.busy() && len(to.Past) > 0 {
		m.only = newSession(to.Session, to.Title)
		m.hear(m.only, to.Past)
	}
	m.scroll, m.stale = widget.Scroll{Follow: true}, true
	m.opener = m.focus
	m.env.Screen.Focus(pane.Trace)
}

// widen returns to the whole trace, or to the board if the user came from there.
func (m *Model) widen() {
	m.only, m.scroll, m.stale = nil, widget.Scroll{Follow: true}, true
	if m.opener == pane.Board {
		m.env.Screen.Focus(pane.Board)
	}
}

// hear folds a ledger that was written before this screen opened.
func (m *Model) hear(s *session, past []event.Record) {
	if !s.heard {
		for _, r := range past {
			m.fold(s, r)
		}
	}
	m.stale = true
}

func (m *Model) current() *step {
	if m.layOut(m.width); m.scroll.Cursor < len(m.rows) {
		return m.rows[m.scroll.Cursor].step
	}
	return nil
}

// announce has the diff pane follow the cursor.
func (m *Model) announce() tea.Cmd {
	if s := m.current(); s != nil && s.call != nil && len(s.call.Changes()) > 0 {
		return m.show(s)
	}
	return m.show(nil)
}

func (m *Model) show(s *step) tea.Cmd {
	if s == m.announced {
		return nil
	}
	var changes pane.ShowChanges
	if m.announced = s; s != nil {
		changes = pane.ShowChanges{Title: s.call.Verb() + " " + s.call.Subject(), Changes: s.call.Changes()}
	}
	return m.env.Screen.Tell(changes)
}

// Actions lists the pane's keys.
func (m *Model) Actions() []pane.Action {
	onStep := func(id, key, label, about string, can func(*step) bool, whyNot string, do func(*step) tea.Cmd) pane.Action {
		return pane.Action{
			ID: "trace." + id, Keys: []string{key}, Label: label, About: about, Local: true, Hint: true, Passive: true,
			WhyNot: func() string { s := m.current(); return pane.Unless(s != nil && can(s), whyNot) },
			Do:     func(string) tea.Cmd { return do(m.current()) },
		}
	}
	hasText := func(s *step) bool { return s.text() != "" }
	actions := []pane.Action{
		onStep("fold", "space", "unfold", "unfold or fold the step", func(s *step) bool { return s.child != nil || hasText(s) }, "this step has no output", m.toggle),
		onStep("open", "enter", "open", "show the step's arguments and output", func(*step) bool { return true }, "no step yet", m.open),
		onStep("diff", "d", "diff", "review what the step changed", func(s *step) bool { return s.call != nil && len(s.call.Changes()) > 0 },
			"this step changed no file", func(s *step) tea.Cmd {
				defer m.env.Screen.Focus(pane.Diff)
				return m.show(s)
			}),
		onStep("copy", "y", "copy", "copy the step's output", hasText, "this step has no output", func(s *step) tea.Cmd {
			return m.env.Screen.Copy("the output", s.text())
		}),
		{
			ID: "trace.widen", Keys: []string{"esc"}, Label: "back", About: "leave a subagent's or a card's trace", Local: true, Hint: true, Passive: true,
			WhyNot: func() string { return pane.Unless(m.only != nil, "this is the whole trace") },
			Do:     pane.Does(m.widen),
		},
	}
	for _, move := range m.scroll.Actions() {
		do := move.Do
		move.Do = func(string) tea.Cmd { return tea.Batch(do(""), m.announce()) }
		actions = append(actions, move)
	}
	return actions
}

func (m *Model) toggle(s *step) tea.Cmd {
	at := slices.IndexFunc(m.rows, func(r row) bool { return r.step == s })
	s.open, m.stale = !s.open, true
	m.layOut(m.width)
	m.scroll.Window(len(m.rows), m.height)
	m.scroll.Jump(at)
	return m.load(s.child)
}

func (m *Model) load(s *session) tea.Cmd {
	if s == nil || s.heard {
		return nil
	}
	read := func() ([]event.Record, error) { return m.env.Engine.Ledgers.Read(s.id) }
	return pane.Go(read, func(past []event.Record) tea.Cmd {
		m.hear(s, past)
		return nil
	})
}

func (m *Model) open(s *step) tea.Cmd {
	if s.child != nil {
		m.narrow(pane.ShowTrace{Session: s.child.id})
		return m.load(s.child)
	}
	sheet := &widget.Sheet{Title: "Message", Body: widget.Text(s.words), Answers: []pane.Action{{
		Keys: []string{"y"}, Label: "copy", Hint: true, Do: func(string) tea.Cmd { return m.env.Screen.Copy("the text", s.text()) },
	}}}
	if call := s.call; call != nil {
		sheet.Title = cells.Line(call.Name)
		sheet.Body = func(c pane.Canvas) []string {
			lines := append([]string{c.Join(call.Title(c), call.Outcome(c), call.Took(c, true)), ""}, arguments(c, call.Arguments)...)
			output := call.Output()
			if !call.Running() {
				output = call.Result.Content // whatever a display hook made of it
			}
			return slices.Concat(lines, []string{""}, panel(c, output))
		}
	}
	m.env.Screen.Open(sheet, pane.Wide)
	return nil
}

// Badge counts the calls.
func (m *Model) Badge(c pane.Canvas) string {
	if m.root.calls == 0 {
		return ""
	}
	return c.Muted.Render(strconv.Itoa(m.root.calls))
}

// Rows leaves the diff the room that a short trace does not need. It grows by
// several rows at a time, so that the panes below rarely move.
func (m *Model) Rows() int {
	const stride = 4
	m.layOut(m.width)
	return max((len(m.rows)+1)/stride+1, 2) * stride
}

// Find moves to a step that matches, and unfolds it if the match is in its output.
func (m *Model) Find(query string, direction int) pane.Found {
	m.layOut(m.width)
	at, found := widget.Seek(m.scroll.Cursor, direction, len(m.rows), func(i int) bool { return m.rows[i].matches(query) })
	if found.Of == 0 {
		return found
	}
	m.scroll.Jump(at)
	if s := m.rows[at].step; !s.open && s.call != nil && !pane.Matches(s.call.Subject(), query) && pane.Matches(s.text(), query) {
		m.toggle(s)
		if slices.ContainsFunc(s.output, func(line string) bool { return pane.Matches(line, query) }) {
			return m.Find(query, 1) // its lines now count one by one
		}
	}
	return found
}
