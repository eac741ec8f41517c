package diff

import (
	"sync"

	"minder/engine/event"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
	"minder/ui/pane"
)

// Preview draws one file's change whole, for a dialog.
func Preview(path, before, after string) pane.Block {
	f := sync.OnceValue(func() *file { return fileOf(path, before, after, diff.Context) })
	return func(c pane.Canvas) []string { return f().draw(c, none) }
}

// Glimpse draws a change with one line of context, for the conversation.
func Glimpse(c pane.Canvas, path, before, after string) []string {
	return fileOf(path, before, after, 1).draw(c, none)
}

func fileOf(path, before, after string, context int) *file {
	f := &file{Change: event.Change{Path: path, Op: event.Modified}}
	if before == "" {
		f.Op = event.Created
	} else if after == "" {
		f.Op = event.Deleted
	}
	f.compare(before, after, context)
	return f
}

// Excerpt reads a change, which is slow, and returns a block that draws as much
// of it as its canvas is high.
func Excerpt(change event.Change, content func(hash string) ([]byte, error)) pane.Block {
	f := loadFile(change, content)
	return func(c pane.Canvas) []string { return f.draw(c, c.Height) }
}

// draw returns the file's first rows, or all of them for a limit of none.
func (f *file) draw(c pane.Canvas, limit int) []string {
	const coloured = 300 // rows; more would stall the dialog's first frame
	l := layout{width: c.Width, split: c.Width >= splitFrom}
	if l.addBody(f); len(l.rows) > 0 && l.rows[0].kind == gapRow {
		l.rows = l.rows[1:] // rows are scarce here, and the numbers say as much
	}
	if limit > 1 && len(l.rows) > limit {
		l.rows[limit-1] = row{kind: noteRow, file: f, text: "… " + text.Count(len(l.rows)-limit+1, "more line")}
	}
	if limit != none {
		l.rows = l.rows[:min(limit, len(l.rows))]
	}
	lines := make([]string, len(l.rows))
	for i, r := range l.rows {
		lines[i] = painter{c, i >= coloured, c.Surface}.row(r)
	}
	return lines
}
