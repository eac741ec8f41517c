package widget

import (
	"cmp"
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/pane"
)

// Input is one entry of a Form.
type Input struct {
	Label, Value, Placeholder string
	// Lines makes it text of several lines.
	Lines bool
	// Choices makes it a choice, changed with the left and right keys.
	Choices  []string
	Required bool

	field *Field
	area  *Area
}

// Form is a dialog that asks for one value or several.
type Form struct {
	Title string
	// Intro is plain text above the inputs.
	Intro  string
	Inputs []Input
	// Verb is what Enter does, such as "save".
	Verb string
	// Submit gets the values in the order of Inputs, once the form has closed.
	Submit func(values []string) tea.Cmd

	current int
	scroll  Scroll
}

const areaRows = 6

func (in *Input) prepare() {
	switch {
	case in.field != nil || in.area != nil:
	case len(in.Choices) > 0:
		in.Value = cmp.Or(in.Value, in.Choices[0])
	case in.Lines:
		in.area = NewArea(in.Value)
	default:
		in.field = NewField(in.Value, in.Placeholder)
	}
}

// update keeps Value as it was given until the user edits it, since the
// editors cannot hold every character.
func (in *Input) update(msg tea.Msg) {
	in.prepare()
	switch {
	case in.field != nil:
		if in.field.Update(msg) {
			in.Value = strings.TrimSpace(in.field.Value())
		}
	case in.area != nil:
		before := in.area.Value()
		if in.area.Update(msg); in.area.Value() != before {
			in.Value = strings.TrimSpace(in.area.Value())
		}
	default:
		if key, ok := msg.(tea.KeyPressMsg); ok {
			step := map[string]int{"left": len(in.Choices) - 1, "right": 1, "space": 1}[key.String()]
			in.Value = in.Choices[max(slices.Index(in.Choices, in.Value)+step, 0)%len(in.Choices)]
		}
	}
}

func (in *Input) view(c pane.Canvas) ([]string, image.Point) {
	in.prepare()
	switch {
	case in.field != nil:
		line, column := in.field.View(c)
		return []string{line}, image.Pt(column, 0)
	case in.area == nil:
		return []string{c.Muted.Render("‹ ") + cells.Line(in.Value) + c.Muted.Render(" ›")}, image.Pt(2, 0)
	case in.area.Value() == "":
		return []string{c.Muted.Render(in.Placeholder)}, image.Point{}
	}
	return in.area.View(c)
}

func (f *Form) values() []string {
	values := make([]string, len(f.Inputs))
	for i := range f.Inputs {
		f.Inputs[i].prepare()
		values[i] = f.Inputs[i].Value
	}
	return values
}

func (f *Form) problem() string {
	values := f.values()
	for i, in := range f.Inputs {
		if in.Required && values[i] == "" {
			return strings.ToLower(cmp.Or(in.Label, "a value")) + " is needed"
		}
	}
	return ""
}

// Update types into the current input.
func (f *Form) Update(msg tea.Msg) tea.Cmd {
	f.Inputs[f.current].update(msg)
	return nil
}

// Actions lists its keys.
func (f *Form) Actions() []pane.Action {
	next, previous := []string{"tab"}, []string{"shift+tab"}
	lines := f.Inputs[f.current].Lines
	if !lines {
		next, previous = append(next, "down"), append(previous, "up")
	}
	step := func(by int) func(string) tea.Cmd {
		return pane.Does(func() { f.current = (f.current + by + len(f.Inputs)) % len(f.Inputs) })
	}
	actions := []pane.Action{
		{
			Keys: []string{"enter"}, Label: cmp.Or(f.Verb, "save"), Hint: true, Closes: true,
			WhyNot: f.problem, Do: func(string) tea.Cmd { return f.Submit(f.values()) },
		},
		{Keys: next, Label: "next", Hint: len(f.Inputs) > 1, Do: step(1)},
		{Keys: previous, Do: step(-1)},
	}
	if lines {
		actions = append(actions, pane.Action{Keys: NewLineKeys(), Label: "new line", Hint: true, Do: func(string) tea.Cmd {
			return f.Update(tea.PasteMsg{Content: "\n"})
		}})
	}
	return append(actions, cancel(nil))
}

// View draws each label beside its input, and keeps the cursor in view.
func (f *Form) View(c pane.Canvas) pane.View {
	var lines []string
	if f.Intro != "" {
		lines = append(cells.Wrap(cells.Clean(f.Intro), c.Width), "")
	}
	labelWidth := 0
	for _, in := range f.Inputs {
		if in.Label != "" {
			labelWidth = max(labelWidth, cells.Width(in.Label)+1)
		}
	}
	var cursor image.Point
	for i := range f.Inputs {
		rows, at := f.Inputs[i].view(c.Resized(c.Width-labelWidth-2, areaRows))
		label := cells.Fit(f.Inputs[i].Label, labelWidth)
		lead := c.Muted.Render(label) + "  "
		if i == f.current {
			lead, cursor = c.Accent.Bold(label+"› "), at.Add(image.Pt(labelWidth+2, len(lines)))
		}
		for _, row := range rows {
			lines = append(lines, lead+row)
			lead = cells.Spaces(labelWidth + 2)
		}
	}
	f.scroll.Cursor = cursor.Y
	from, to := f.scroll.Window(len(lines), c.Height)
	cursor.Y -= from
	return pane.View{Title: f.Title, Lines: lines[from:to], Cursor: &cursor}
}
