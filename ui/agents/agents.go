// Package agents opens, steers and stops subagents, and offers the workflows as slash commands.
package agents

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"minder/engine/delegate"
	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the feature's state.
type Model struct {
	env pane.Env
	// runs are the session's delegations, oldest first.
	runs    []*run
	running int
	// workflows is nil until the user's own have been read.
	workflows []delegate.Workflow
	actions   []pane.Action
	picker    *widget.Picker[*run]
}

type run struct {
	event.Delegated
	// past marks one from before this screen, whose steps are only in its ledger.
	past  bool
	ended *event.DelegationEnded
}

func (r *run) live() bool   { return r != nil && !r.past && r.ended == nil }
func (r *run) name() string { return cmp.Or(r.Card, r.Agent) }

// New returns the feature for one session.
func New(env pane.Env) *Model { return &Model{env: env} }

// Update hears the session.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pane.Begin:
		return pane.Go(func() ([]delegate.Workflow, error) {
			workflows, _ := m.env.Engine.Workflows() // the engine reports a broken one when a command is sent
			return workflows, nil
		}, func(workflows []delegate.Workflow) tea.Cmd {
			m.workflows, m.actions = workflows, nil
			return nil
		})
	case pane.Records:
		for _, record := range msg.Batch {
			m.fold(record.Event, msg.Replay)
		}
	}
	return nil
}

func (m *Model) fold(e event.Event, past bool) {
	switch e := e.(type) {
	case event.Delegated:
		m.runs = append(m.runs, &run{Delegated: e, past: past})
		if !past {
			m.running++
		}
	case event.DelegationEnded:
		for _, r := range slices.Backward(m.runs) {
			if r.Session == e.Session {
				if r.live() {
					m.running--
				}
				r.ended = &e
				break
			}
		}
	default:
		return
	}
	if m.picker != nil {
		m.fillPicker()
	}
}

var bundled = sync.OnceValue(func() []delegate.Workflow {
	workflows, _ := delegate.LoadWorkflows(nil) // a test sees to it that they all parse
	return workflows
})

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	if m.actions == nil {
		m.actions = []pane.Action{{
			ID: "agents", Keys: []string{"ctrl+x a"}, Slash: []string{"agents"}, Label: "subagents", About: "open, steer or stop a subagent",
			Do: pane.Does(m.openPicker),
		}}
		workflows := m.workflows
		if workflows == nil {
			workflows = bundled()
		}
		for _, w := range workflows {
			m.actions = append(m.actions, pane.Action{
				ID: "workflow." + w.Name, Slash: []string{w.Name}, Args: cmp.Or(cells.Line(w.Args), "[TEXT]"), Label: cells.Line(w.Name), About: cells.Line(w.Description),
				Do: func(args string) tea.Cmd { return m.env.Screen.Submit(strings.TrimSpace("/" + w.Name + " " + args)) },
			})
		}
	}
	m.actions[0].Hint = m.running > 0
	return m.actions
}

func (m *Model) openPicker() {
	p := &widget.Picker[*run]{
		Title: "Subagents", Verb: "open its trace", Empty: "No subagent has run yet. Ask for one, or try /review.",
		Preview: preview, PreviewRows: 5,
		Choose: func(r *run) tea.Cmd { return Open(m.env, r.Session, r.name(), r.past) },
	}
	current := func() *run {
		r, _ := p.Current()
		return r
	}
	idle := func() string { return pane.Unless(current().live(), "it is not running") }
	p.More = []pane.Action{
		{Keys: []string{"ctrl+t"}, Label: "steer", Hint: true, Closes: true, WhyNot: idle, Do: pane.Does(func() {
			Steer(m.env, current().Session, current().name())
		})},
		{Keys: []string{"ctrl+k"}, Label: "stop", Hint: true, WhyNot: idle, Do: func(string) tea.Cmd {
			r := current()
			return pane.Try("stopped "+r.name(), func() error {
				if r.Card != "" {
					return m.env.Session.StopCard(r.Card)
				}
				return m.env.Session.StopAgent(r.Session)
			})
		}},
	}
	m.picker = p
	m.fillPicker()
	p.Select((*run).live)
	m.env.Screen.Open(p)
}

// fillPicker lists the newest first, and keeps the cursor on its subagent.
func (m *Model) fillPicker() {
	items := make([]widget.Item[*run], 0, len(m.runs))
	for _, r := range slices.Backward(m.runs) {
		item := widget.Item[*run]{Label: r.name(), Detail: text.FirstLine(r.Task, 200), Note: "cut off", Dim: !r.live(), Value: r}
		if r.live() {
			item.Note = pane.SignActive + " running"
		} else if r.ended != nil {
			item.Note = string(r.ended.Ending) + pane.Dot + cells.Duration(r.ended.Took)
		}
		items = append(items, item)
	}
	current, _ := m.picker.Current()
	m.picker.Set(items).Select(func(r *run) bool { return r == current })
}

func preview(c pane.Canvas, r *run) []string {
	var lines []string
	if r.ended != nil && r.ended.Error != "" {
		lines = cells.Hang(c.Bad.Render(pane.SignBad)+" ", cells.Line(r.ended.Error), c.Width)
	}
	return append(lines, cells.Wrap(cells.Clean(text.Cut(r.Task, 2000)), c.Width)...)
}

// Open shows a subagent's or a card's session in the trace. With fromLedger it
// reads the steps that this screen has not heard.
func Open(env pane.Env, session, title string, fromLedger bool) tea.Cmd {
	show := func(past []event.Record) tea.Cmd {
		return pane.Send(pane.ShowTrace{Session: session, Title: title, Past: past})
	}
	if !fromLedger {
		return show(nil)
	}
	return pane.Go(func() ([]event.Record, error) { return env.Engine.Ledgers.Read(session) }, show)
}

// Steer asks for a message, and gives it to a running subagent or card.
func Steer(env pane.Env, session, name string) {
	env.Screen.Open(&widget.Form{
		Title: "Steer " + name, Verb: "send",
		Inputs: []widget.Input{{Placeholder: "it reads this before its next step", Lines: true, Required: true}},
		Submit: func(values []string) tea.Cmd {
			return pane.Try("sent to "+name, func() error { return env.Session.Steer(session, values[0]) })
		},
	})
}

// Narrate gives a line to each step of a workflow, which has no call to stand for it.
func (m *Model) Narrate(record event.Record) pane.Block {
	started, ok := record.Event.(event.Delegated)
	if !ok || started.Call != "" || started.Card != "" {
		return nil
	}
	return func(c pane.Canvas) []string {
		line := c.Muted.Render(pane.SignClosed) + " " + c.Info.Render(cells.Line(started.Agent)) + " " + c.Muted.Render(cells.Line(text.FirstLine(started.Task, 200)))
		return []string{cells.Truncate(line, c.Width)}
	}
}
