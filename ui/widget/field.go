package widget

import (
	"image"
	"strings"
	"unicode/utf8"

	"charm.land/bubbles/v2/key"
	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/pane"
)

// Field is one line of text that the user edits with the usual Emacs keys.
type Field struct {
	Placeholder string
	// Secret shows dots in place of the text.
	Secret bool
	input  textinput.Model
	editing
}

// NewField returns a field that holds value, with the cursor at its end.
func NewField(value, placeholder string) *Field {
	f := &Field{Placeholder: placeholder, input: textinput.New()}
	f.input.SetVirtualCursor(false) // a drawn cursor would blink on a timer
	f.input.KeyMap.Paste = key.Binding{}
	f.input.Focus()
	f.editor = f
	f.restore(state{value, len(value)})
	return f
}

// Value returns the text.
func (f *Field) Value() string { return f.input.Value() }

func (f *Field) state() state {
	return state{f.Value(), len(string([]rune(f.Value())[:f.input.Position()]))}
}

func (f *Field) restore(s state) {
	f.input.SetValue(s.text)
	f.input.SetCursor(utf8.RuneCountInString(s.text[:s.at]))
}

func (f *Field) update(msg tea.Msg) { f.input, _ = f.input.Update(msg) }

// Update takes keys and pastes, and reports whether the text changed.
func (f *Field) Update(msg tea.Msg) bool {
	before := f.Value()
	f.take(msg)
	return f.Value() != before
}

// View returns the part of the line around the cursor, and the cursor's column.
func (f *Field) View(c pane.Canvas) (line string, column int) {
	runes := []rune(f.Value())
	if len(runes) == 0 {
		return c.Muted.Render(cells.Truncate(f.Placeholder, c.Width)), 0
	}
	if f.Secret {
		runes = []rune(strings.Repeat("•", len(runes)))
	}
	at := f.input.Position()
	before := cells.TruncateLeft(cells.Clean(string(runes[max(at-c.Width, 0):at])), c.Width-1)
	after := cells.Clean(string(runes[at:min(at+c.Width, len(runes))]))
	return cells.Truncate(before+after, c.Width), cells.Width(before)
}

// Area is text of several lines, which grows as it is typed.
type Area struct {
	textarea.Model
	editing
	width, height int
}

// NewLineKeys break a line wherever Enter accepts.
func NewLineKeys() []string { return []string{"ctrl+j", "shift+enter", "alt+enter"} }

// NewArea returns an area that holds value, with the cursor at its end.
func NewArea(value string) *Area {
	a := &Area{Model: textarea.New()}
	a.Prompt, a.ShowLineNumbers, a.DynamicHeight = "", false, true
	a.CharLimit, a.MaxWidth, a.MaxContentHeight = 0, 0, 10_000
	a.KeyMap.InsertNewline = key.NewBinding(key.WithKeys(NewLineKeys()...))
	// These two would start a clipboard program, which over SSH is the wrong machine's.
	a.KeyMap.Paste, a.KeyMap.CopySelection = key.Binding{}, key.Binding{}
	var styles textarea.Styles
	styles.Focused.Selection = styles.Focused.Selection.Reverse(true)
	a.SetStyles(styles)
	a.SetVirtualCursor(false)
	a.Focus()
	a.SetValue(value)
	a.editor = a
	return a
}

func (a *Area) state() state {
	text, start := a.Value(), 0
	for range a.Line() {
		start += strings.IndexByte(text[start:], '\n') + 1
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	runes := []rune(line)
	return state{text, start + len(string(runes[:min(a.Column(), len(runes))]))}
}

// restore writes the end first, since the editor cannot be told a line to go to.
func (a *Area) restore(s state) {
	a.SetValue(s.text[s.at:])
	a.MoveToBegin()
	a.InsertString(s.text[:s.at])
	a.update(nil) // scrolls to the cursor
}

func (a *Area) update(msg tea.Msg) { a.Model, _ = a.Model.Update(msg) }

// Update takes keys and pastes.
func (a *Area) Update(msg tea.Msg) { a.take(msg) }

// Pasted returns a paste with plain line ends; terminals send them as returns.
func Pasted(msg tea.PasteMsg) string {
	return strings.ReplaceAll(strings.ReplaceAll(msg.Content, "\r\n", "\n"), "\r", "\n")
}

// View returns at most the canvas's rows of text, and the cursor's place in them.
func (a *Area) View(c pane.Canvas) ([]string, image.Point) {
	if a.width != c.Width || a.height != c.Height {
		a.width, a.height = c.Width, c.Height
		a.MaxHeight = max(c.Height, 1)
		a.SetWidth(max(c.Width, 2))
		a.update(nil) // brings the cursor back into view
	}
	cursor := a.Cursor()
	return strings.Split(a.Model.View(), "\n"), image.Pt(cursor.X, cursor.Y)
}
