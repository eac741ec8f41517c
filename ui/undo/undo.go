// Package undo previews and applies undo, redo, rewind and fork.
package undo

import (
	"errors"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"minder/engine/changes"
	"minder/engine/event"
	"minder/ui/cells"
	"minder/ui/pane"
)

// Model is the feature's state.
type Model struct {
	env    pane.Env
	inTurn bool
}

// New returns the feature for one session.
func New(env pane.Env) *Model { return &Model{env: env} }

// Update hears whether a turn is under way. The journal is asked when the user acts.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	records, _ := msg.(pane.Records)
	for _, r := range records.Batch {
		switch r.Event.(type) {
		case event.Prompt:
			m.inTurn = true
		case event.TurnEnded:
			m.inTurn = false
		}
	}
	return nil
}

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	return []pane.Action{
		{
			ID: "undo", Keys: []string{"ctrl+x u"}, Slash: []string{"undo"}, Args: "[N]", Label: "undo",
			About: "take back the file changes of the last turn, or of the last N", WhyNot: m.busy, Do: m.undo,
		},
		{
			ID: "redo", Keys: []string{"ctrl+x r"}, Slash: []string{"redo"}, Label: "redo",
			About: "put back what the last undo took", WhyNot: m.busy, Do: m.redo,
		},
		{
			ID: "rewind", Keys: []string{"ctrl+x w"}, Slash: []string{"rewind"}, Label: "rewind",
			About: "return the files, the conversation or both to an earlier turn", WhyNot: m.busy, Do: m.rewind,
		},
		{
			ID: "fork", Slash: []string{"fork"}, Label: "fork",
			About: "go on in a copy of this session", WhyNot: m.busy, Do: m.fork,
		},
	}
}

func (m *Model) busy() string {
	return pane.Unless(!m.inTurn, "wait for the turn to end, or interrupt it")
}

func (m *Model) undo(args string) tea.Cmd {
	n := 1
	if args != "" {
		var err error
		if n, err = strconv.Atoi(args); err != nil || n < 1 {
			m.env.Screen.Warn("undo takes a number of turns, 1 or more")
			return nil
		}
	}
	return pane.Go(m.prepare(func() (*changes.Plan, error) { return m.env.Session.PlanUndo(n) }), func(p *preview) tea.Cmd {
		if p != nil && p.plan.Earlier {
			p.further = func() tea.Cmd { return m.undo(strconv.Itoa(n + 1)) }
		}
		return m.offer(p, changes.ErrNothingToUndo)
	})
}

func (m *Model) redo(string) tea.Cmd {
	return pane.Go(m.prepare(m.env.Session.PlanRedo), func(p *preview) tea.Cmd { return m.offer(p, changes.ErrNothingToRedo) })
}

// prepare returns the slow work of making a preview, which is nil if there is
// nothing to undo or redo.
func (m *Model) prepare(makePlan func() (*changes.Plan, error)) func() (*preview, error) {
	return func() (*preview, error) {
		plan, err := makePlan()
		if errors.Is(err, changes.ErrNothingToUndo) || errors.Is(err, changes.ErrNothingToRedo) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		return newPreview(m.env.Session, plan), nil
	}
}

func (m *Model) offer(p *preview, nothing error) tea.Cmd {
	if p == nil {
		m.env.Screen.Warn(nothing.Error())
		return nil
	}
	return m.open(p)
}

func (m *Model) fork(string) tea.Cmd {
	if !m.env.Session.Stored() {
		m.env.Screen.Warn("there is nothing to fork yet")
		return nil
	}
	return pane.Go(m.env.Session.Fork, m.env.Screen.Resume)
}

// Narrate tells of undos, redos, reverts and forks.
func (m *Model) Narrate(r event.Record) pane.Block {
	switch e := r.Event.(type) {
	case event.Changed:
		if e.Summary != "" {
			return func(c pane.Canvas) []string { return narrateChange(c, e) }
		}
	case event.Forked:
		return func(c pane.Canvas) []string {
			return cells.Hang(c.Info.Render("↳ "), "This is a fork. "+c.Muted.Render("The original is session "+cells.Line(e.From)+"; the two share their files."), c.Width)
		}
	}
	return nil
}

func narrateChange(c pane.Canvas, e event.Changed) []string {
	sign, offer := c.Info.Render("← "), c.Hint("undo", "undo")
	switch e.Cause {
	case event.ByUndo:
		offer = c.Hint("redo", "redo")
	case event.ByRedo, event.ByApply:
		sign = c.Info.Render("→ ")
	case event.ByCrash:
		sign = c.Warn.Render(pane.SignWarn + " ")
	}
	return cells.Hang(sign, c.Join(cells.Line(e.Summary), offer), c.Width)
}
