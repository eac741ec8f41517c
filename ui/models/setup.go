package models

import (
	"context"
	"image"
	"net/url"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/providers"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

const notSubscriptions = "A chat subscription (Claude Pro or Max, ChatGPT Plus, Google AI Pro) is not an API key."

// introduced is a picker under a few sentences.
type introduced struct {
	*widget.Picker[string]
	intro string
	rows  int
}

func (d *introduced) Update(msg tea.Msg) tea.Cmd {
	if mouse, ok := msg.(pane.Mouse); ok {
		mouse.Y -= d.rows
		msg = mouse
	}
	return d.Picker.Update(msg)
}

func (d *introduced) View(c pane.Canvas) pane.View {
	lines := append(cells.Wrap(d.intro, c.Width), "")
	if len(lines) > c.Height/2 {
		lines = nil
	}
	d.rows = len(lines)
	view := d.Picker.View(c.Resized(c.Width, c.Height-d.rows))
	view.Lines, view.Cursor.Y = append(lines, view.Lines...), view.Cursor.Y+d.rows
	return view
}

// welcome asks which provider to set up.
func (m *Model) welcome() {
	var items []widget.Item[string]
	for _, name := range m.catalog().Names() {
		p := m.catalog().Provider(name)
		endpoint, err := m.catalog().Endpoint(name)
		item := widget.Item[string]{Label: name, Detail: p.Model, Value: name}
		switch {
		case err != nil, name == string(providers.OpenAICompatible) && endpoint.URLSource == "":
			continue
		case endpoint.Kind == providers.Ollama:
			item.Detail, item.Note = "models on your own machine", "no key needed"
		case endpoint.Key != "":
			item.Note = "has a key"
		}
		items = append(items, item)
	}
	picker := &widget.Picker[string]{Title: "Choose a provider", Choose: m.setUp, Cancel: m.skipped}
	m.env.Screen.Open(&introduced{
		Picker: picker.Set(items),
		intro:  "minder needs a model to work with. " + notSubscriptions + " To look around without one, run `minder demo`.",
	})
}

func (m *Model) setUp(provider string) tea.Cmd {
	if m.catalog().Provider(provider).Kind != providers.Ollama {
		m.askForKey(provider, "")
		return nil
	}
	return m.pick([]string{provider}, func(name string) tea.Cmd {
		origin := providers.Origin{Provider: provider, Model: strings.TrimPrefix(strings.TrimPrefix(name, provider), ":")}
		if !slices.Contains(m.listed[provider].models, origin.Model) {
			return m.switchTo(qualified(origin)) // the first request will say what is missing
		}
		return tea.Batch(m.switchTo(name), pane.Try("", func() error { return m.env.Engine.RememberModel(origin) }))
	})
}

// skipped says how to come back, to a user who leaves the set-up without a model.
func (m *Model) skipped() tea.Cmd {
	if m.env.Session.ModelReady() != nil {
		m.env.Screen.Say(func(c pane.Canvas) []string {
			return cells.Hang(c.Warn.Render(pane.SignWarn)+" ",
				"No model is set up. Use /key to paste a key, or set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY. "+
					"`minder demo` needs no key.", c.Width)
		})
	}
	return nil
}

// keyDialog takes a key, and stays open until the provider has accepted it.
type keyDialog struct {
	*Model
	provider, model string
	field           *widget.Field
	// cancel is set while a key is being tried.
	cancel  context.CancelFunc
	problem string
}

func (m *Model) askForKey(provider, model string) {
	d := &keyDialog{Model: m, provider: provider, model: model, field: widget.NewField("", "paste the key")}
	d.field.Secret = true
	m.env.Screen.Open(d)
}

func (d *keyDialog) key() string { return strings.Trim(d.field.Value(), " \"'") }

// Busy implements pane.Animated.
func (d *keyDialog) Busy() bool { return d.cancel != nil }

func (d *keyDialog) Update(msg tea.Msg) tea.Cmd {
	if !d.Busy() && d.field.Update(msg) {
		d.problem = ""
	}
	return nil
}

func (d *keyDialog) Actions() []pane.Action {
	return []pane.Action{
		{Keys: []string{"enter"}, Label: "try it", Hint: true, Do: d.try, WhyNot: func() string {
			return pane.Unless(d.key() != "", "paste the key first") + pane.Unless(!d.Busy(), "the key is being tried")
		}},
		{Keys: []string{"esc"}, Label: "back", Hint: true, Closes: true, Do: pane.Does(func() {
			if d.Busy() {
				d.cancel()
			}
			if d.env.Session.ModelReady() != nil {
				d.welcome()
			}
		})},
	}
}

func (d *keyDialog) try(string) tea.Cmd {
	ctx, cancel := context.WithCancel(context.Background())
	d.cancel = cancel
	key := d.key()
	return func() tea.Msg {
		err := d.env.Engine.AddKey(ctx, d.provider, key)
		return pane.Then(func(screen pane.Screen) tea.Cmd {
			defer cancel()
			d.cancel = nil
			switch {
			case ctx.Err() != nil:
				return nil
			case providers.KindOf(err) == providers.ErrAuth:
				d.field.Set("")
				d.problem = "That key was refused: " + providers.Reason(err)
				return nil
			case err != nil:
				d.problem = err.Error()
				return nil
			}
			screen.Close(d)
			d.sayKept(key)
			return d.switchTo(d.provider + ":" + d.model)
		})
	}
}

func (d *keyDialog) sayKept(key string) {
	kept := "The key works, and is kept in " + d.catalog().Keys.Path + "."
	if endpoint, _ := d.catalog().Endpoint(d.provider); endpoint.Key != key {
		kept += " It is not used while " + endpoint.KeySource + " is set."
	}
	d.env.Screen.Say(func(c pane.Canvas) []string {
		return cells.Hang(c.Good.Render(pane.SignGood)+" ", cells.Line(kept), c.Width)
	})
}

func (d *keyDialog) View(c pane.Canvas) pane.View {
	p := d.catalog().Provider(d.provider)
	var about []string
	if p.KeyPage != "" {
		about = append(about, "Get one at "+c.Info.Render(p.KeyPage), c.Muted.Render(notSubscriptions), "")
	}
	if endpoint, err := d.catalog().Endpoint(d.provider); err == nil && endpoint.URLSource != "" {
		address, _ := url.Parse(endpoint.BaseURL) // Endpoint has parsed it
		about = append(about, "It is for "+c.Info.Render(cells.Line(address.Host))+" alone, which "+cells.Line(endpoint.URLSource)+" names.", "")
	}
	var lines []string
	for _, paragraph := range about {
		lines = append(lines, cells.Wrap(paragraph, c.Width)...)
	}
	field, column := d.field.View(c.Resized(c.Width-2, 1))
	cursor := image.Pt(column+2, len(lines))
	lines = append(lines, c.Accent.Render("› ")+field, "")

	switch {
	case d.Busy():
		lines = append(lines, c.Spinner()+" trying it…")
	case d.problem != "":
		lines = append(lines, cells.Hang(c.Bad.Render(pane.SignBad)+" ", cells.Line(d.problem), c.Width)...)
	default:
		note := "It is tried at once, and kept in a file that only you can read."
		if variable := p.KeyVariable(); variable != "" {
			note += " You can also set " + variable + "."
		}
		lines = append(lines, cells.Wrap(c.Muted.Render(cells.Line(note)), c.Width)...)
	}
	return pane.View{Title: "API key for " + cells.Line(d.provider), Lines: lines, Cursor: &cursor}
}
