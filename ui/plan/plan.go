// Package plan turns plan mode on and off, and settles a plan.
package plan

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/markdown"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the feature's state.
type Model struct {
	env pane.Env
	on  bool
	// planning says that the current turn is a plan's, and said is its last reply.
	planning bool
	said     string
	// plan waits for the user's decision.
	plan string
}

// New returns the feature for one session.
func New(env pane.Env) *Model { return &Model{env: env} }

// Update hears the session, and offers a plan when its turn has finished.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	records, ok := msg.(pane.Records)
	if !ok {
		return nil
	}
	ready := false
	for _, r := range records.Batch {
		switch e := r.Event.(type) {
		case event.Status:
			m.on = e.Plan
		case event.Prompt:
			if !e.Steering {
				m.planning, m.said, m.plan, ready = e.Plan, "", "", false
			}
		case event.Reply:
			m.said = e.Message.Text()
		case event.TurnEnded:
			if ready = m.planning && e.Ending == event.Finished && strings.TrimSpace(m.said) != ""; ready {
				m.plan = m.said
			}
		}
	}
	if ready && !records.Replay {
		m.env.Screen.Open(m.sheet(), pane.Docked, pane.Unasked)
	}
	return nil
}

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	return []pane.Action{
		{
			ID: "plan.toggle", Keys: []string{"ctrl+t"}, Label: "plan mode", Slash: []string{"plan"}, Args: "[TASK]",
			About: "turn plan mode on or off; with a task, plan it", Do: m.toggle,
		},
		{
			ID: "plan.review", Keys: []string{"ctrl+x p"}, Label: "review the plan", Hint: true,
			WhyNot: func() string { return pane.Unless(m.plan != "", "no plan is waiting") },
			Do:     pane.Does(func() { m.env.Screen.Open(m.sheet(), pane.Docked) }),
		},
	}
}

func (m *Model) toggle(task string) tea.Cmd {
	m.set(!m.on || task != "")
	if task != "" {
		return m.env.Screen.Submit(task)
	}
	m.env.Screen.Toast(map[bool]string{true: "plan mode: the model may look, and change nothing", false: "plan mode off"}[m.on])
	return nil
}

func (m *Model) set(on bool) {
	m.on = on
	m.env.Session.SetPlan(on)
}

func (m *Model) sheet() *widget.Sheet {
	answer := func(key, label string, do func() tea.Cmd) pane.Action {
		return pane.Action{Keys: []string{key}, Label: label, Hint: true, Closes: true, Do: func(string) tea.Cmd { return do() }}
	}
	return &widget.Sheet{Title: "Carry out this plan?", Body: markdown.Block(m.plan), Answers: []pane.Action{
		answer("y", "accept", m.accept),
		answer("e", "edit", m.edit),
		answer("f", "feedback", m.feedback),
		answer("c", "make cards", m.toCards),
		answer("n", "discard", m.discard),
	}}
}

func (m *Model) accept() tea.Cmd {
	m.env.Session.AcceptPlan(m.plan)
	m.plan, m.on = "", false
	return nil
}

func (m *Model) edit() tea.Cmd {
	return m.env.Screen.EditText("plan.md", m.plan, func(edited string) tea.Cmd {
		if m.plan = strings.TrimSpace(edited); m.plan == "" {
			return m.discard()
		}
		m.env.Screen.Open(m.sheet(), pane.Docked)
		return nil
	})
}

func (m *Model) feedback() tea.Cmd {
	m.env.Screen.Open(&widget.Form{
		Title: "What should change in the plan?", Verb: "send",
		Inputs: []widget.Input{{Label: "Feedback", Lines: true, Required: true}},
		Submit: func(values []string) tea.Cmd {
			if m.plan != m.said {
				values[0] += "\n\nI have edited the plan to this:\n\n" + m.plan
			}
			m.set(true)
			return m.env.Screen.Submit(values[0])
		},
	}, pane.Docked)
	return nil
}

func (m *Model) toCards() tea.Cmd {
	plan := m.plan
	return pane.Go(func() (struct{}, error) { return struct{}{}, m.env.Session.PlanToCards(plan) }, func(struct{}) tea.Cmd {
		m.plan = ""
		return m.env.Screen.Run("tasks", "")
	})
}

func (m *Model) discard() tea.Cmd {
	m.plan = ""
	m.env.Session.DiscardPlan()
	m.on = false
	m.env.Screen.Toast("plan discarded; plan mode off")
	return nil
}
