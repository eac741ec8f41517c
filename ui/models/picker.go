package models

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/providers"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// listing is a server's answer to the question of which models it has.
type listing struct {
	models []string
	err    error
}

// pick opens the list of some providers' models. It shows what is
// known at once, and what the servers list as they answer.
func (m *Model) pick(names []string, choose func(name string) tea.Cmd) tea.Cmd {
	picker := &widget.Picker[string]{Title: "Model", Verb: "switch", Choose: choose, Cancel: m.skipped, Other: func(name string) string { return name }}
	fill := func() {
		current, ok := picker.Current()
		if !ok {
			current = qualified(m.env.Session.Status().Origin)
		}
		picker.Set(m.items(names)).Select(func(name string) bool { return name == current })
	}
	fill()
	m.env.Screen.Open(picker)
	var asks []tea.Cmd
	for _, name := range names {
		if m.worthAsking(name) {
			asks = append(asks, m.list(name, fill))
		}
	}
	return tea.Batch(asks...)
}

// worthAsking keeps the picker from calling servers that this session has no
// business with: it asks the provider in use, Ollama, and the user's own endpoints.
func (m *Model) worthAsking(name string) bool {
	endpoint, err := m.catalog().Endpoint(name)
	return err == nil && !m.catalog().LacksKey(endpoint) &&
		(name == m.env.Session.Status().Provider || endpoint.Kind == providers.Ollama || m.catalog().Providers[name].BaseURL != "")
}

func (m *Model) list(provider string, then func()) tea.Cmd {
	return func() tea.Msg {
		models, err := m.env.Engine.ListModels(context.Background(), provider)
		return pane.Then(func(pane.Screen) tea.Cmd {
			slices.Sort(models)
			m.listed[provider] = listing{models, err}
			then()
			return nil
		})
	}
}

// items puts the provider in use first, and those that need a key last.
func (m *Model) items(names []string) []widget.Item[string] {
	var current, ready, rest []widget.Item[string]
	inUse := m.env.Session.Status().Origin
	for _, name := range names {
		endpoint, err := m.catalog().Endpoint(name)
		switch {
		case err != nil:
			rest = append(rest, widget.Item[string]{Label: name, Note: "not set up", Dim: true, Value: name})
		case endpoint.Kind == providers.OpenAICompatible && name == string(endpoint.Kind) && name != inUse.Provider && endpoint.URLSource == "":
			// Without a base URL of its own it is only OpenAI again.
		case m.catalog().LacksKey(endpoint):
			rest = append(rest, widget.Item[string]{Label: m.catalog().Provider(name).Model, Detail: name, Note: "needs a key", Dim: true, Value: name})
		case name == inUse.Provider:
			current = m.offered(endpoint, inUse)
		default:
			ready = append(ready, m.offered(endpoint, inUse)...)
		}
	}
	return slices.Concat(current, ready, rest)
}

func (m *Model) offered(endpoint providers.Endpoint, inUse providers.Origin) (items []widget.Item[string]) {
	p, listed := m.catalog().Provider(endpoint.Name), m.listed[endpoint.Name]
	var ids []string
	if inUse.Provider == endpoint.Name {
		ids = append(ids, inUse.Model)
	}
	if endpoint.Kind != providers.Ollama { // which has only what is installed
		ids = slices.Concat(ids, []string{p.Model, p.Small, p.Medium, p.Large}, m.catalog().Priced(endpoint.Name))
	} else if len(listed.models) == 0 && len(ids) == 0 {
		return []widget.Item[string]{{Label: p.Model, Detail: endpoint.Name, Note: m.ollamaState(endpoint.Name), Dim: true, Value: endpoint.Name}}
	}
	seen := map[string]bool{"": true}
	for _, id := range append(ids, listed.models...) {
		if seen[id] {
			continue
		}
		seen[id] = true
		origin := providers.Origin{Provider: endpoint.Name, Model: id}
		item := widget.Item[string]{Label: id, Detail: endpoint.Name, Note: terms(m.catalog().Model(endpoint, id)), Value: qualified(origin)}
		if origin == inUse {
			item.Detail += pane.Dot + "in use"
		}
		items = append(items, item)
	}
	return items
}

func (m *Model) ollamaState(name string) string {
	switch listed, answered := m.listed[name]; {
	case !answered:
		return "looking…"
	case listed.err != nil:
		return "not running"
	default:
		return "not installed"
	}
}

// terms gives the price of a million tokens in and out, and the window.
func terms(model providers.Model) string {
	price := "price unknown"
	if p := model.Price; p != nil && p.Free() {
		price = "free"
	} else if p != nil {
		price = fmt.Sprintf("$%g in %5s out", p.Input, fmt.Sprintf("$%g", p.Output))
	}
	return fmt.Sprintf("%s %6s ctx", price, cells.Number(model.Window))
}

func qualified(origin providers.Origin) string { return origin.Provider + ":" + origin.Model }
