// Package sessions lets the user begin a new session, export this one, or pick
// an earlier one by its title and a preview.
package sessions

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/engine/history"
	"minder/engine/ledger"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/export"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the feature's state.
type Model struct {
	env   pane.Env
	busy  func() bool
	begun bool
	// previews holds nil for a session that is being read.
	previews map[string]*preview
}

type preview struct {
	turns          int
	prompt, answer string
	cost           *float64
}

// New returns the feature. Busy says whether leaving would cut work short.
func New(env pane.Env, busy func() bool) *Model { return &Model{env: env, busy: busy} }

// Update listens for the first message.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	if records, ok := msg.(pane.Records); ok && !m.begun {
		m.begun = slices.ContainsFunc(records.Batch, func(r event.Record) bool { _, ok := r.Event.(event.Prompt); return ok })
	}
	return nil
}

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	idle := func() string {
		return pane.Unless(!m.busy(), "work is under way: let it finish, interrupt it, or stop its card")
	}
	return []pane.Action{
		{
			ID: "sessions", Keys: []string{"ctrl+x l"}, Slash: []string{"sessions", "resume"}, Args: "[ID]",
			Label: "sessions", About: "resume an earlier session", WhyNot: idle, Do: m.open,
		},
		{
			ID: "new", Keys: []string{"ctrl+x n"}, Slash: []string{"new"}, Label: "new session", About: "begin a new session", WhyNot: idle,
			Do: func(string) tea.Cmd { return m.env.Screen.Resume("") },
		},
		{
			ID: "export", Slash: []string{"export"}, Args: "FILE", Label: "export", About: "write the session as Markdown, or to a .html name as one page",
			WhyNot: func() string { return pane.Unless(m.begun, "nothing to export yet") }, Do: m.export,
		},
	}
}

func (m *Model) export(name string) tea.Cmd {
	return pane.Try("exported to "+name, func() error {
		path := safefile.Resolve(m.env.Engine.Project.Dir, name)
		if _, err := os.Lstat(path); err == nil { // undo would not bring it back
			return fmt.Errorf("%s exists already; export to another name", name)
		}
		document := export.New(m.env.Session.Records(), m.env.Session.Unified)
		write := document.Markdown
		if export.NamesPage(name) {
			write = document.HTML
		}
		return safefile.Write(path, []byte(write()), 0o644)
	})
}

func (m *Model) open(prefix string) tea.Cmd {
	if prefix != "" {
		return pane.Go(func() (string, error) { return m.env.Engine.Find(prefix) }, m.env.Screen.Resume)
	}
	m.previews = map[string]*preview{}
	picker := &widget.Picker[string]{
		Title: "Sessions", Verb: "resume", Empty: "No other session in this project yet.",
		Choose: m.env.Screen.Resume, Moved: m.read, Preview: m.draw, PreviewRows: 6,
	}
	m.env.Screen.Open(picker)
	return pane.Go(m.list, func(items []widget.Item[string]) tea.Cmd {
		if id, ok := picker.Set(items).Current(); ok {
			return m.read(id)
		}
		return nil
	})
}

func (m *Model) list() (items []widget.Item[string], _ error) {
	now := time.Now()
	for s := range m.env.Engine.Ledgers.Sessions() {
		if s.Origin.TopLevel() && s.ID != m.env.Session.ID {
			items = append(items, widget.Item[string]{Label: cmp.Or(s.Title, "(no message)"), Note: note(s, now), Value: s.ID})
		}
	}
	return items, nil
}

func note(s ledger.Summary, now time.Time) string {
	facts := ""
	if s.Worktree != "" {
		facts = s.Worktree + pane.Dot
	}
	if s.Origin != event.OriginScreen {
		facts += string(s.Origin) + pane.Dot
	}
	return facts + cells.Ago(s.Updated, now)
}

func (m *Model) read(id string) tea.Cmd {
	if _, asked := m.previews[id]; asked {
		return nil
	}
	m.previews[id] = nil
	return pane.Go(func() (*preview, error) { return summarise(m.env.Engine.Ledgers.Read(id)), nil }, func(p *preview) tea.Cmd {
		m.previews[id] = p
		return nil
	})
}

func summarise(records []event.Record, err error) *preview {
	const enough = 2000
	if err != nil {
		return &preview{answer: err.Error()}
	}
	var tally history.Tally
	p := &preview{}
	for _, r := range records {
		tally.Fold(r)
		if prompt, ok := r.Event.(event.Prompt); ok && !prompt.Steering {
			p.turns, p.prompt = p.turns+1, prompt.Text
		}
	}
	p.prompt, p.answer, p.cost = cells.Line(p.prompt), cells.Line(text.Cut(tally.Answer, enough)), tally.Cost()
	return p
}

func (m *Model) draw(c pane.Canvas, id string) []string {
	p := m.previews[id]
	if p == nil {
		return []string{c.Info.Render(cells.Line(id))}
	}
	return slices.Concat([]string{
		c.Join(c.Info.Render(cells.Line(id)), c.Muted.Render(text.Count(p.turns, "turn")), c.Muted.Render(cells.Dollars(p.cost))),
		c.Accent.Render("┃ ") + c.Strong.Render(p.prompt),
	}, cells.Hang("  ", cells.Clean(p.answer), c.Width))
}
