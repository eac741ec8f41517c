package conversation

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/markdown"
	"minder/ui/pane"
	"minder/ui/widget"
)

// clip is something that can be copied.
type clip struct{ what, language, text string }

// openCopy lists the messages and their code, the latest first.
func (m *Model) openCopy() {
	var items []widget.Item[clip]
	offer := func(c clip) {
		note := cmp.Or(c.language, c.what) + pane.Dot + text.Count(strings.Count(strings.TrimSpace(c.text), "\n")+1, "line")
		items = append(items, widget.Item[clip]{Label: text.FirstLine(c.text, 200), Note: note, Value: c})
	}
	var last *message
	for _, e := range slices.Backward(m.entries) {
		if e.message == nil || e.message == last {
			continue
		}
		if last = e.message; last.fromUser {
			offer(clip{what: "message", text: last.text})
			continue
		}
		offer(clip{what: "answer", text: last.text})
		for _, code := range markdown.CodeBlocks(last.text) {
			offer(clip{"code", code.Language, code.Text})
		}
	}
	picker := &widget.Picker[clip]{
		Title: "Copy", Verb: "copy", PreviewRows: 8,
		Choose: func(c clip) tea.Cmd { return m.env.Screen.Copy("the "+c.what, c.text) },
		Preview: func(canvas pane.Canvas, c clip) []string {
			lines := strings.SplitN(cells.Clean(text.Cut(c.text, 4000)), "\n", canvas.Height+1)
			return canvas.Highlight(c.language, strings.Join(lines[:min(len(lines), canvas.Height)], "\n"))
		},
	}
	m.env.Screen.Open(picker.Set(items))
}

// Source returns the text behind the cells from one point of the last frame up
// to another, as it was written: with its markup and tabs, and not wrapped.
func (m *Model) Source(from, to image.Point) string {
	from.Y, to.Y = from.Y+m.above, to.Y+m.above
	if to.Y >= len(m.shown) {
		to = image.Pt(m.canvas.Width, len(m.shown)-1)
	}
	var parts []string
	for y := max(from.Y, 0); y <= to.Y; {
		first, end := m.shown[y], y
		for end < to.Y && first.message != nil && m.shown[end+1].message == first.message {
			end++
		}
		left, right := 0, m.canvas.Width
		if y == from.Y {
			left = from.X
		}
		if end == to.Y {
			right = to.X
		}
		if first.message == nil {
			parts = append(parts, strings.TrimRight(cells.Cut(first.lines[first.line], left, right), " "))
		} else if start, stop := first.offset(left), m.shown[end].offset(right); start < stop {
			parts = append(parts, wholeIndent(first.message.text, start, stop))
		}
		y = end + 1
	}
	return strings.Join(parts, "\n")
}

// offset returns the place in the message of a cell of this row. What is drawn
// is the source in order, less its markup, so the two are read side by side.
func (r row) offset(column int) int {
	drawn := cells.Plain(strings.Join(r.lines[:r.line], "")) + cells.Cut(r.lines[r.line], 0, column)
	at := 0
	for _, letter := range drawn {
		if unicode.IsSpace(letter) {
			continue
		}
		next := strings.IndexFunc(r.source[at:], func(s rune) bool { return s == letter || unicode.IsLetter(s) || unicode.IsDigit(s) })
		if found, size := utf8.DecodeRuneInString(r.source[at+max(next, 0):]); next >= 0 && found == letter {
			at += next + size
		}
	}
	if rest := strings.TrimLeft(r.source[at:], "*_`~"); at > 0 && (rest == "" || unicode.IsSpace(rune(rest[0]))) {
		at = len(r.source) - len(rest) // markup that closes the last word
	}
	return r.start + at
}

// wholeIndent returns source[start:stop] without the space before its first
// word, unless that is the indent of a line.
func wholeIndent(source string, start, stop int) string {
	word := stop - len(strings.TrimLeftFunc(source[start:stop], unicode.IsSpace))
	lineStart := strings.LastIndexByte(source[:word], '\n') + 1
	if strings.TrimSpace(source[lineStart:word]) == "" {
		word = lineStart
	}
	return source[word:stop]
}
