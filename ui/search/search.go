// Package search is the line in which the user types what to find in a pane.
package search

import (
	"fmt"
	"image"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Bar is a one-line dialog that searches as the user types.
type Bar struct {
	// In is the pane that is searched.
	In pane.ID

	target pane.Searcher
	field  *widget.Field
	found  pane.Found
	// last is the query before this one, which a step from an empty line repeats.
	last string
}

// New returns a search of a pane. Last is the one that it replaces, or nil.
func New(in pane.ID, target pane.Searcher, query string, last *Bar) *Bar {
	b, placeholder := &Bar{In: in, target: target}, "find in the "+string(in)
	if last != nil && last.Query() != "" {
		b.last = last.Query()
		placeholder = "↑ repeats “" + b.last + "”"
	}
	b.field = widget.NewField(query, placeholder)
	return b
}

// Query is what to mark in the pane.
func (b *Bar) Query() string { return b.field.Value() }

// Step goes to the next match (1), the previous one (-1) or the nearest (0).
func (b *Bar) Step(direction int) tea.Cmd {
	if b.Query() == "" && direction != 0 {
		b.field.Set(b.last)
	}
	if b.found = (pane.Found{}); b.Query() != "" {
		b.found = b.target.Find(b.Query(), direction)
	}
	return pane.Send(b.found)
}

// Place says where the search stands.
func (b *Bar) Place() string {
	switch {
	case b.found.Of == 0:
		return "no match"
	case b.found.At == 0:
		return fmt.Sprintf("over %d matches", b.found.Of)
	}
	return fmt.Sprintf("%d of %d", b.found.At, b.found.Of)
}

// Update takes typing.
func (b *Bar) Update(msg tea.Msg) tea.Cmd {
	if b.field.Update(msg) {
		return b.Step(0)
	}
	return nil
}

// Actions lists its keys.
func (b *Bar) Actions() []pane.Action {
	return []pane.Action{
		{Keys: []string{"up", "ctrl+r", "ctrl+p"}, Label: "previous", Hint: true, Do: func(string) tea.Cmd { return b.Step(-1) }},
		{Keys: []string{"down", "ctrl+s", "ctrl+n"}, Label: "next", Hint: true, Do: func(string) tea.Cmd { return b.Step(1) }},
		{Keys: []string{"enter"}, Label: "done", Hint: true, Closes: true},
		{Keys: []string{"esc"}, Closes: true, Do: pane.Does(func() { b.field.Set("") })},
	}
}

// View draws the query, and where the search stands.
func (b *Bar) View(c pane.Canvas) pane.View {
	lead, place := c.Accent.Bold("find › "), ""
	if b.Query() != "" {
		if place = c.Muted.Render("  " + b.Place()); b.found.Of == 0 {
			place = c.Bad.Render("  " + b.Place())
		}
	}
	line, column := b.field.View(c.Resized(c.Width-cells.Width(lead+place), 1))
	return pane.View{Lines: []string{lead + line + place}, Cursor: &image.Point{X: cells.Width(lead) + column}}
}
