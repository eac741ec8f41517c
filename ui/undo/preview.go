package undo

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/engine"
	"minder/engine/changes"
	"minder/engine/event"
	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/diff"
	"minder/ui/pane"
	"minder/ui/widget"
)

// preview is the dialog that shows a plan, and lets files be left out of it.
type preview struct {
	session *engine.Session
	plan    *changes.Plan
	title   string
	verb    string
	// accept carries the plan out; further, if set, offers one more turn.
	accept, further func() tea.Cmd

	scroll  widget.Scroll
	listTop int
	leftOut map[int]bool
	// excerpts holds the diffs that have been read, by file.
	excerpts map[int]pane.Block
}

// newPreview is slow: it reads the first file's diff.
func newPreview(s *engine.Session, plan *changes.Plan) *preview {
	verb, subject := string(plan.Cause), cells.Line(plan.Subject())
	if most := 44; cells.Width(subject) > most {
		subject = cells.Truncate(subject, most-1) + "”"
	}
	p := &preview{
		session: s, plan: plan, verb: verb, title: strings.ToUpper(verb[:1]) + verb[1:] + " " + subject + "?",
		leftOut: map[int]bool{}, excerpts: map[int]pane.Block{},
	}
	p.accept = func() tea.Cmd {
		done := s.Do(verb+"ing", func(context.Context) error { return s.Apply(plan) })
		return p.report(func() error { return <-done })
	}
	if len(plan.Files) > 0 {
		p.excerpts[0] = p.readExcerpt(plan.Files[0])
	}
	return p
}

// report runs apply, and shows what went wrong. The conversation tells the rest.
func (p *preview) report(apply func() error) tea.Cmd {
	return pane.Try("", func() error {
		if err := apply(); err != nil {
			return err
		}
		return p.plan.Failure()
	})
}

func (p *preview) readExcerpt(file changes.File) pane.Block {
	if file.Kept != "" || file.MovedFrom != "" || strings.HasSuffix(file.Path, "/") {
		return func(pane.Canvas) []string { return nil }
	}
	return diff.Excerpt(file.Change, p.session.Content)
}

// loadExcerpt reads the diff of the file under the cursor.
func (p *preview) loadExcerpt() tea.Cmd {
	i := p.scroll.Cursor
	if i >= len(p.plan.Files) || p.excerpts[i] != nil {
		return nil
	}
	file := p.plan.Files[i]
	return pane.Go(func() (pane.Block, error) { return p.readExcerpt(file), nil }, func(excerpt pane.Block) tea.Cmd {
		p.excerpts[i] = excerpt
		return nil
	})
}

// Update takes the mouse.
func (p *preview) Update(msg tea.Msg) tea.Cmd {
	mouse, ok := msg.(pane.Mouse)
	if !ok {
		return nil
	}
	mouse.Y -= p.listTop
	p.scroll.Mouse(mouse)
	return p.loadExcerpt()
}

// Actions lists its keys.
func (p *preview) Actions() []pane.Action {
	at := p.scroll.Cursor
	toggle := "leave out"
	if p.leftOut[at] {
		toggle = "include"
	}
	moves := p.scroll.Actions()
	for i, move := range moves {
		moves[i].Do = func(string) tea.Cmd { return tea.Batch(move.Do(""), p.loadExcerpt()) }
	}
	return append([]pane.Action{
		{Keys: []string{"enter", "y"}, Label: p.verb, Hint: true, Closes: true, Do: func(string) tea.Cmd {
			for i, out := range p.leftOut {
				if out {
					p.plan.LeaveOut(p.plan.Files[i].Path)
				}
			}
			return p.accept()
		}},
		{
			Keys: []string{"space"}, Label: toggle, Hint: true, Do: pane.Does(func() { p.leftOut[at] = !p.leftOut[at] }),
			WhyNot: func() string {
				return pane.Unless(at < len(p.plan.Files) && p.plan.Files[at].Kept == "", "this file is kept anyway")
			},
		},
		{
			Keys: []string{"u"}, Label: "one more turn", Hint: true, Closes: true, Do: func(string) tea.Cmd { return p.further() },
			WhyNot: func() string { return pane.Unless(p.further != nil, "there is no earlier turn to add") },
		},
		{Keys: []string{"esc", "n"}, Label: "cancel", Hint: true, Closes: true},
	}, moves...)
}

// View draws the turns, the files, the diff of the current one and the caveats.
func (p *preview) View(c pane.Canvas) pane.View {
	head, foot := p.steps(c), p.caveats(c)
	room := c.Height - len(head) - len(foot)
	listRows := max(min(len(p.plan.Files), max(room/2, min(room, 6))), 1)
	list := p.scroll.Lines(c.Resized(c.Width, listRows), len(p.plan.Files), func(i int) string { return p.row(c, i) })
	if len(list) == 0 {
		list = c.Empty("The files are already as they would be.")
	}
	p.listTop = len(head)
	view := pane.View{Title: cells.Line(p.title), Note: c.Muted.Render(text.Count(p.changing(), "file"))}
	view.Lines = slices.Concat(head, list, p.excerpt(c.Resized(c.Width, min(room-listRows, 13))), foot)
	return view
}

func (p *preview) changing() (n int) {
	for i, file := range p.plan.Files {
		if file.Kept == "" && !p.leftOut[i] {
			n++
		}
	}
	return n
}

// steps names the turns, when the title cannot, and says whose they are.
func (p *preview) steps(c pane.Canvas) (lines []string) {
	const few = 3
	for i, step := range p.plan.Steps {
		when := cells.Ago(step.At, c.Now)
		if step.Session != p.session.ID {
			when = "in another session" + pane.Dot + when
		} else if len(p.plan.Steps) == 1 {
			return nil
		}
		if i == few {
			lines = append(lines, c.Muted.Render("and "+text.Count(len(p.plan.Steps)-few, "earlier turn")))
			break
		}
		lines = append(lines, cells.Spread(cells.Line(step.Label), c.Muted.Render(when+" "), c.Width))
	}
	return append(lines, "")
}

func (p *preview) row(c pane.Canvas, i int) string {
	file := p.plan.Files[i]
	sign, ink := c.Good.Render(pane.SignGood), themes.Ink{}
	action, facts := "restore", c.Counts(file.Added, file.Removed)
	switch {
	case file.Kept != "":
		sign, action, facts = c.Warn.Render(pane.SignWarn), "keep", c.Warn.Render(cells.Line(file.Kept))
	case p.leftOut[i]:
		sign, ink, action, facts = c.Muted.Render(pane.SignSkipped), c.Muted, "keep", c.Muted.Render("left out")
	case file.Merged:
		action, facts = "merge", c.Join(c.Muted.Render("later edits stay"), facts)
	case file.MovedFrom != "":
		action, facts = "move", c.Muted.Render(cells.Line(file.Detail()))
	case file.Op == event.Deleted:
		action = "remove"
	case p.plan.Cause == event.ByRedo:
		action = "redo"
	}
	lead := sign + " " + c.Muted.Render(cells.Fit(action, len("restore  ")))
	width := c.Width - 3
	return cells.Spread(lead+diff.Path(c, file.Path, max(width-cells.Width(lead+facts)-1, width/3), ink), facts, width)
}

// excerpt has the same height for every file, so that the dialog stays still.
func (p *preview) excerpt(c pane.Canvas) []string {
	if c.Height < 4 || !slices.ContainsFunc(p.plan.Files, func(f changes.File) bool { return f.Kept == "" }) {
		return nil
	}
	lines := []string{c.Rule.Render(strings.Repeat("─", c.Width))}
	if excerpt := p.excerpts[p.scroll.Cursor]; excerpt != nil {
		lines = append(lines, excerpt(c.Resized(c.Width, c.Height-1))...)
	}
	if len(p.plan.Files) == 1 {
		return lines
	}
	return widget.Pad(lines, c.Height)
}

func (p *preview) caveats(c pane.Canvas) (lines []string) {
	for _, caveat := range p.plan.Caveats() {
		lines = append(lines, cells.Wrap(c.Muted.Render(cells.Line(caveat)), c.Width)...)
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{""}, lines...)
}
