// Package models chooses the provider and the model, and takes a first key.
package models

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"minder/engine/compact"
	"minder/engine/event"
	"minder/providers"
	"minder/providers/catalog"
	"minder/ui/cells"
	"minder/ui/pane"
)

// Model is the feature's state.
type Model struct {
	env pane.Env
	// listed holds what each provider's server last said that it has.
	listed map[string]listing
	// told is the model that the conversation has got to.
	told providers.Origin
}

// New returns the feature for one session.
func New(env pane.Env) *Model { return &Model{env: env, listed: map[string]listing{}} }

// Update begins the set-up when the session has no model to ask.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg.(type) {
	case pane.Begin, pane.ModelNeeded:
		m.begin()
	}
	return nil
}

// Narrate marks where one model took over from another.
func (m *Model) Narrate(r event.Record) pane.Block {
	chosen, ok := r.Event.(event.ModelChosen)
	if !ok {
		return nil
	}
	before := m.told
	if m.told = chosen.Origin; before == chosen.Origin || before.Provider == "" {
		return nil
	}
	return func(c pane.Canvas) []string {
		return cells.Hang("  ", c.Muted.Render("switched to ")+c.Join(c.Info.Render(cells.Line(chosen.Model)), c.Muted.Render(cells.Line(chosen.Provider))), c.Width)
	}
}

func (m *Model) begin() {
	err := m.env.Session.ModelReady()
	missing, lacksKey := errors.AsType[*catalog.NoKeyError](err)
	switch {
	case err == nil:
	case m.catalog().Keys.Check() != nil:
		m.env.Screen.Fail(err)
	case lacksKey:
		m.askForKey(missing.Provider, m.env.Session.Status().Model)
	case errors.Is(err, catalog.ErrNoProvider):
		m.welcome()
	default:
		m.env.Screen.Fail(err)
	}
}

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	return []pane.Action{
		{
			ID: "model", Keys: []string{"ctrl+x m"}, Label: "switch model", About: "switch the provider or the model, keeping the conversation",
			Slash: []string{"model", "models"}, Args: "[NAME]", Do: m.model,
		},
		{
			ID: "model.key", Label: "add a key", About: "paste a provider's API key, or replace one",
			Slash: []string{"key", "login"}, Do: pane.Does(m.welcome),
		},
		{
			ID: "compact", Label: "compact", About: "shrink the model's context to a summary and the latest steps",
			Slash: []string{"compact"}, Args: "[FOCUS]", Do: m.compact,
		},
	}
}

func (m *Model) catalog() *catalog.Catalog { return m.env.Engine.Catalog() }

func (m *Model) model(name string) tea.Cmd {
	if name == "" {
		return m.pick(m.catalog().Names(), m.switchTo)
	}
	return m.switchTo(name)
}

// switchTo changes the model, by way of the key dialog if its provider has no key.
func (m *Model) switchTo(name string) tea.Cmd {
	return func() tea.Msg {
		origin, err := m.env.Session.SwitchModel(name)
		return pane.Then(func(screen pane.Screen) tea.Cmd {
			if missing, ok := errors.AsType[*catalog.NoKeyError](err); ok {
				m.askForKey(missing.Provider, origin.Model)
			} else if err != nil {
				screen.Fail(err)
			} else {
				screen.Toast("now using " + origin.Model + " from " + origin.Provider)
			}
			return nil
		})
	}
}

func (m *Model) compact(focus string) tea.Cmd {
	if m.env.Session.Busy() {
		m.env.Screen.Toast("will compact when this turn ends")
	}
	done := m.env.Session.Compact(focus)
	return func() tea.Msg {
		err := <-done
		return pane.Then(func(screen pane.Screen) tea.Cmd {
			if errors.Is(err, compact.ErrNothing) {
				screen.Warn(err.Error())
			} else if err != nil && !errors.Is(err, context.Canceled) {
				screen.Fail(err)
			}
			return nil
		})
	}
}
