package widget

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"minder/ui/cells"
	"minder/ui/pane"
)

// Item is one line of a Picker. Its texts are plain; the picker cleans them.
type Item[T any] struct {
	// Detail follows the label, muted; Note, and then Key, stand at the right edge. All are searched.
	Label, Detail, Note, Key string
	// Group heads a run of items, until something is typed.
	Group string
	// Dim marks an item that cannot be used now.
	Dim   bool
	Value T
}

// Picker is a dialog that narrows a list as the user types. Set its fields,
// give it items with Set, now or when they have loaded, and open it.
type Picker[T any] struct {
	Title string
	// Verb is what Enter does, such as "resume".
	Verb string
	// Empty is shown when the list has loaded with no items.
	Empty string
	// Choose is called once the picker has closed.
	Choose func(T) tea.Cmd

	// The rest is optional. Other turns a query that matches nothing into a choice.
	Other func(query string) T
	// Preview draws the current item under the list, in PreviewRows rows.
	Preview     func(pane.Canvas, T) []string
	PreviewRows int
	// Moved hears which item is current, and Cancel that none was chosen.
	Moved  func(T) tea.Cmd
	Cancel func() tea.Cmd
	// More are further actions; their keys must not be ones that type.
	More []pane.Action

	items []Item[T]
	// shown indexes items; ^i stands for the heading over item i.
	shown  []int
	loaded bool
	// labelWidth and keyWidth are the columns of the items shown.
	labelWidth, keyWidth int
	query                *Field
	scroll               Scroll
}

const (
	pickerRows = 14
	queryRows  = 2
)

// Set replaces the items, and returns the picker.
func (p *Picker[T]) Set(items []Item[T]) *Picker[T] {
	p.items, p.loaded = items, true
	p.filter()
	return p
}

// Select puts the cursor on the first item shown that matches.
func (p *Picker[T]) Select(match func(T) bool) {
	p.scroll.Jump(max(slices.IndexFunc(p.shown, func(i int) bool { return i >= 0 && match(p.items[i].Value) }), 0))
	p.leaveHeading(1)
	p.scroll.Top = 0 // View scrolls no further than it must
}

// Current returns the item under the cursor.
func (p *Picker[T]) Current() (value T, ok bool) {
	if p.scroll.Cursor < len(p.shown) {
		return p.items[p.shown[p.scroll.Cursor]].Value, true
	}
	if query := strings.TrimSpace(p.field().Value()); p.Other != nil && query != "" {
		return p.Other(query), true
	}
	return value, false
}

func (p *Picker[T]) field() *Field {
	if p.query == nil {
		p.query = NewField("", "type to filter")
	}
	return p.query
}

func (p *Picker[T]) filter() {
	labels := make([]string, len(p.items))
	for i, item := range p.items {
		labels[i] = item.Label + " " + item.Detail + " " + item.Note + " " + item.Key
	}
	query := strings.TrimSpace(p.field().Value())
	p.shown = Rank(query, labels)
	p.measure()
	for i := len(p.items) - 1; i >= 0 && query == ""; i-- {
		if group := p.items[i].Group; group != "" && (i == 0 || group != p.items[i-1].Group) {
			p.shown = slices.Insert(p.shown, i, ^i)
		}
	}
	p.scroll = Scroll{count: len(p.shown), height: p.scroll.height}
	if len(p.shown) > 0 && p.shown[0] < 0 {
		p.scroll.Cursor = 1
	}
}

// leaveHeading moves the cursor on, if it has come to a heading.
func (p *Picker[T]) leaveHeading(direction int) {
	if at := p.scroll.Cursor; at < len(p.shown) && p.shown[at] < 0 {
		if at == 0 || direction >= 0 {
			direction = 1
		}
		p.scroll.Move(max(direction, -1))
	}
}

// measure lets the longest few labels of a long list run over, so that they do
// not push every detail aside.
func (p *Picker[T]) measure() {
	var widths []int
	p.labelWidth, p.keyWidth = 0, 0
	for _, i := range p.shown {
		if p.keyWidth = max(p.keyWidth, cells.Width(p.items[i].Key)); p.items[i].Detail != "" {
			widths = append(widths, cells.Width(p.items[i].Label))
		}
	}
	if slices.Sort(widths); len(widths) > 2*pickerRows {
		widths = widths[:len(widths)*3/4]
	}
	if len(widths) > 0 {
		p.labelWidth = widths[len(widths)-1]
	}
}

// Rank returns the indexes of the texts that match query, best first: those that
// start with it, then those that hold all its words, each in the list's own
// order. Failing both, it returns those that hold its letters.
func Rank(query string, texts []string) []int {
	var starting, holding []int
	words := strings.Fields(query)
	for i, text := range texts {
		switch {
		case len(text) >= len(query) && strings.EqualFold(text[:len(query)], query):
			starting = append(starting, i)
		case !slices.ContainsFunc(words, func(word string) bool { return !pane.Matches(text, word) }):
			holding = append(holding, i)
		}
	}
	if len(starting)+len(holding) == 0 {
		for _, match := range fuzzy.Find(query, texts) {
			holding = append(holding, match.Index)
		}
	}
	return append(starting, holding...)
}

// Update takes typing and the mouse.
func (p *Picker[T]) Update(msg tea.Msg) tea.Cmd {
	if m, ok := msg.(pane.Mouse); ok {
		m.Y -= queryRows
		p.scroll.Mouse(m)
		p.leaveHeading(m.Wheel)
		return p.moved()
	}
	if p.field().Update(msg) {
		p.filter()
		return p.moved()
	}
	return nil
}

func (p *Picker[T]) moved() tea.Cmd {
	if value, ok := p.Current(); ok && p.Moved != nil {
		return p.Moved(value)
	}
	return nil
}

// Actions lists its keys.
func (p *Picker[T]) Actions() []pane.Action {
	move := func(by func(int), direction int, keys ...string) pane.Action {
		return pane.Action{Keys: keys, Do: func(string) tea.Cmd {
			by(direction)
			p.leaveHeading(direction)
			return p.moved()
		}}
	}
	value, ok := p.Current()
	return slices.Concat([]pane.Action{
		{
			Keys: []string{"enter"}, Label: cmp.Or(p.Verb, "choose"), Hint: true, Closes: true,
			WhyNot: func() string { return pane.Unless(ok, "nothing matches") },
			Do:     func(string) tea.Cmd { return p.Choose(value) },
		},
		move(p.scroll.Move, -1, "up", "ctrl+p", "shift+tab"), move(p.scroll.Move, 1, "down", "ctrl+n", "tab", "ctrl+r"),
		move(p.scroll.Page, -1, "pgup"), move(p.scroll.Page, 1, "pgdown"),
	}, p.More, []pane.Action{cancel(p.Cancel)})
}

// cancel is Esc in a dialog. Then may be nil.
func cancel(then func() tea.Cmd) pane.Action {
	action := pane.Action{Keys: []string{"esc"}, Label: "cancel", Hint: true, Closes: true}
	if then != nil {
		action.Do = func(string) tea.Cmd { return then() }
	}
	return action
}

// View draws the query, the list and the preview. Its height does not change
// as the list narrows.
func (p *Picker[T]) View(c pane.Canvas) pane.View {
	query, column := p.field().View(c.Resized(c.Width-2, 1))
	lines := []string{c.Accent.Render("› ") + query, ""}

	previewRows := min(p.PreviewRows+1, (c.Height-queryRows)/2)
	if p.Preview == nil || previewRows < 2 || len(p.items) == 0 {
		previewRows = 0
	}
	rows := max(min(len(p.items), pickerRows, c.Height-queryRows-previewRows), 1)
	lines = append(lines, Pad(p.list(c.Resized(c.Width, rows)), rows)...)
	if previewRows > 0 {
		preview := []string{c.Rule.Render(strings.Repeat("─", c.Width))}
		if value, ok := p.Current(); ok {
			preview = append(preview, p.Preview(c.Resized(c.Width, previewRows-1), value)...)
		}
		lines = append(lines, Pad(preview, previewRows)...)
	}
	view := pane.View{Title: p.Title, Lines: lines, Cursor: &image.Point{X: column + 2}}
	if len(p.shown) > rows {
		items := slices.DeleteFunc(slices.Clone(p.shown), func(i int) bool { return i < 0 })
		view.Note = c.Muted.Render(fmt.Sprintf("%d of %d", slices.Index(items, p.shown[p.scroll.Cursor])+1, len(items)))
	}
	return view
}

func (p *Picker[T]) list(c pane.Canvas) []string {
	switch _, ok := p.Current(); {
	case len(p.shown) > 0:
	case ok:
		return []string{c.Row("use "+c.Strong.Render(cells.Line(p.field().Value())), true)}
	case !p.loaded:
		return c.Empty("Loading…")
	case len(p.items) == 0:
		return c.Empty(p.Empty)
	default:
		return c.Empty("Nothing matches.")
	}
	return p.scroll.Lines(c, len(p.shown), func(i int) string {
		if p.shown[i] < 0 {
			group := cells.Line(p.items[^p.shown[i]].Group) + " "
			return c.Info.Bold(group) + c.Rule.Render(strings.Repeat("─", max(c.Width-3-cells.Width(group), 0)))
		}
		item := p.items[p.shown[i]]
		label := cells.Line(item.Label)
		if item.Dim {
			label = c.Muted.Render(label)
		} else if i == p.scroll.Cursor {
			label = c.Accent.Bold(label)
		}
		if item.Detail != "" {
			label += cells.Spaces(min(p.labelWidth, c.Width*2/5)-cells.Width(label)) + "  " + c.Muted.Render(cells.Line(item.Detail))
		}
		right := c.Muted.Render(cells.Line(item.Note))
		if p.keyWidth > 0 {
			right += cells.Spaces(2+p.keyWidth-cells.Width(item.Key)) + cells.Line(item.Key)
		}
		return cells.Spread(label, " "+right, c.Width-3)
	})
}

// Pad cuts or extends lines to exactly so many rows.
func Pad(lines []string, rows int) []string {
	padded := make([]string, max(rows, 0))
	copy(padded, lines)
	return padded
}
