package diff

import (
	"fmt"
	"path"
	"strings"

	"minder/engine/event"
	"minder/themes"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
)

// painter draws rows as wide as its canvas.
type painter struct {
	pane.Canvas
	// plain leaves the syntax uncoloured, where colour would cost too much.
	plain bool
	// ground lies behind the lines that did not change.
	ground themes.Ink
}

func (p painter) row(r row) string {
	indent := cells.Spaces(r.file.digits + 2)
	switch r.kind {
	case noteRow:
		return p.Muted.Render(cells.Truncate("   "+r.text, p.Width))
	case gapRow:
		facts := p.Muted.Render(text.Count(r.hunk.skipped, "unchanged line"))
		if within := strings.TrimRight(cells.Line(r.hunk.within), " {:"); within != "" {
			facts = p.Join(facts, p.Muted.Render(p.Italic.Render(within)))
		}
		return p.Fill(p.ground, " "+p.Rule.Render(strings.Repeat("┄", r.file.digits+2))+" "+facts)
	case lineRow:
		return p.side(r, r.right, false, p.Width)
	case pairRow:
		left := half(p.Width)
		return p.side(r, r.left, true, left) + p.Rule.Render("│") + p.side(r, r.right, false, left)
	case commentRow:
		return p.Fill(p.Surface, indent+p.Accent.Render("┃ ")+r.text)
	}
	return ""
}

// side draws one part of a line: its number, its sign and its code, on a tint.
func (p painter) side(r row, i int, old bool, width int) string {
	if i == none {
		return cells.Spaces(width)
	}
	l := &r.hunk.lines[i]
	tint, ink, number := p.ground, p.Muted, l.number()
	switch {
	case l.Op == diff.Added:
		tint, ink = p.Added, p.Good
	case l.Op == diff.Removed:
		tint, ink = p.Removed, p.Bad
	case old:
		number = l.Old
	}
	lead := cells.Spaces(r.file.digits + len("  + "))
	if r.part == 0 {
		lead = ink.Render(fmt.Sprintf(" %*d %c ", r.file.digits, number, l.Op))
	}
	code := p.paint(r.hunk, i)
	switch hang, parts := l.wrap(r.file.codeWidth(width)); {
	case r.part < len(parts) && len(parts) > 1:
		code = cells.Spaces(hang*min(r.part, 1)) + cells.Slice(code, parts[r.part].from, parts[r.part].to)
	case r.part > 0:
		code = "" // the line beside it is longer
	}
	return p.Resized(width, 1).Fill(tint, lead+code)
}

// paintBatch is how many lines are coloured together. More would give the lexer
// more context, and make the frame that scrolls into them longer.
const paintBatch = 24

// paint returns a line in colour, with its changed words marked.
func (p painter) paint(h *hunk, i int) string {
	if h.theme != p.Theme {
		h.theme = p.Theme
		for j := range h.lines {
			h.lines[j].painted = ""
		}
	}
	if l := &h.lines[i]; l.painted == "" && l.withRemark() != "" {
		from := i - i%paintBatch
		p.paintSide(h, from, min(from+paintBatch, len(h.lines)), l.Op == diff.Removed)
	}
	return h.lines[i].painted
}

// paintSide colours a range of the old file's lines or of the new one's, as the
// lexer would meet them there.
func (p painter) paintSide(h *hunk, from, to int, old bool) {
	var indexes []int
	var code []string
	for i, l := range h.lines[from:to] {
		if l.Op == diff.Kept || old == (l.Op == diff.Removed) {
			indexes, code = append(indexes, from+i), append(code, l.code)
		}
	}
	if !p.plain {
		code = p.Highlight(h.path, strings.Join(code, "\n"))
	}
	mark, tint, ink := p.AddedWord, p.Added, p.Good
	if old {
		mark, tint, ink = p.RemovedWord, p.Removed, p.Bad
	}
	for n, i := range indexes {
		l := &h.lines[i]
		if old && l.Op == diff.Kept {
			continue
		}
		if l.painted = code[n]; l.Op != diff.Kept && tint.Color == nil { // the letters must tell the sides apart
			l.painted = ink.Render(l.code)
		}
		for _, words := range h.changedWords(i) {
			l.painted = cells.Mark(l.painted, words.from, words.to, mark)
		}
		if l.remark != "" {
			l.painted += "  " + p.Muted.Render(p.Italic.Render(l.remark))
		}
	}
}

// header draws a file's own row.
func (p painter) header(f *file, folded bool) string {
	sign := pane.SignOpen
	if folded {
		sign = pane.SignClosed
	}
	facts := p.Counts(f.Added, f.Removed)
	if word := map[event.ChangeOp]string{event.Created: "new", event.Deleted: "deleted"}[f.Op]; word != "" {
		facts = strings.TrimSpace(p.Muted.Render(word) + " " + facts)
	}
	name := Path(p.Canvas, f.Path, p.Width-cells.Width(facts)-5, p.Strong)
	return p.Fill(p.Surface, cells.Spread(" "+p.Muted.Render(sign)+" "+name, facts, p.Width-1))
}

// Path draws a path in at most width cells: its directory muted, its name in an ink.
func Path(c pane.Canvas, name string, width int, ink themes.Ink) string {
	dir, base := path.Split(cells.TruncateLeft(cells.Line(name), width))
	return c.Muted.Render(dir) + ink.Render(base)
}

// Entry draws a change as a row of a list of files.
func Entry(c pane.Canvas, change event.Change, width int) string {
	sign := map[event.ChangeOp]string{
		event.Created: c.Good.Render("+"), event.Modified: c.Muted.Render("~"), event.Deleted: c.Bad.Render("-"),
	}[change.Op]
	counts := c.Counts(change.Added, change.Removed)
	return cells.Spread(sign+" "+Path(c, change.Path, width-cells.Width(counts)-3, themes.Ink{}), counts, width)
}
