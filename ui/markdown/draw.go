package markdown

import (
	"strings"
	"sync"

	"charm.land/glamour/v2"

	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
)

// widestProse keeps lines short enough to read; code may run wider.
const widestProse = 120

// Block returns a whole text as one block, with no gutter.
func Block(source string) pane.Block {
	return func(c pane.Canvas) []string {
		var lines []string
		for _, piece := range Split(source) {
			if piece.Gap {
				lines = append(lines, "")
			}
			lines = append(lines, piece.Lines(c)...)
		}
		return lines
	}
}

// Lines draws the piece.
func (p Piece) Lines(c pane.Canvas) []string {
	source := strings.TrimRight(cells.Clean(p.Source), "\n")
	width := min(c.Width, widestProse)
	switch p.kind {
	case code:
		return p.codeLines(c)
	case rule:
		return []string{c.Rule.Render(strings.Repeat("─", max(width, 0)))}
	case table:
		return tableLines(c, source)
	case heading:
		return cells.Wrap(styled(c.Theme, strings.TrimSpace(source), 0), width)
	}
	quotes, indent, marker, rest := peel(source)
	bar := strings.Repeat(c.Muted.Render("│")+" ", min(quotes, width/8))
	lead, rest := listSign(c, marker, rest)
	lines := cells.Hang(cells.Spaces(min(indent, width/3))+lead, styled(c.Theme, rest, 0), width-cells.Width(bar))
	for i := 0; i < len(lines) && quotes > 0; i++ {
		lines[i] = bar + c.Italic.Render(lines[i])
	}
	return lines
}

func listSign(c pane.Canvas, marker, item string) (sign, rest string) {
	switch {
	case marker == "":
		return "", item
	case len(marker) > 1:
		return c.Accent.Render(marker) + " ", item
	case strings.HasPrefix(item, "[ ] "):
		return c.Muted.Render(pane.SignWaiting) + " ", item[4:]
	case strings.HasPrefix(item, "[x] "), strings.HasPrefix(item, "[X] "):
		return c.Good.Render(pane.SignGood) + " ", item[4:]
	}
	return c.Accent.Render("•") + " ", item
}

func (p Piece) codeLines(c pane.Canvas) []string {
	indent := cells.Spaces(min(p.fence.indent, c.Width/3))
	width := min(c.Width, widestProse) - len(indent)
	var lines []string
	for _, line := range c.Highlight(p.fence.language, strings.TrimSuffix(cells.Clean(p.dedented()), "\n")) {
		for _, row := range cells.Break(line, width-2) {
			lines = append(lines, indent+c.Resized(width, 1).Panel(row))
		}
	}
	return lines
}

// tableLines sets a table at its natural width, or wraps its cells to fit.
func tableLines(c pane.Canvas, source string) []string {
	if head, rest, _ := strings.Cut(source, "\n"); strings.HasSuffix(strings.TrimLeft(head, " |"), "|") && strings.Trim(rest, "|-: ") == "" {
		source = head + "\n" + strings.Repeat("|-", strings.Count(head, "|")-1) + "|" // its rule is still arriving
	}
	drawn := styled(c.Theme, source, 0)
	if first, _, _ := strings.Cut(drawn, "\n"); cells.Width(first) > c.Width {
		drawn = styled(c.Theme, source, max(c.Width, 1))
	}
	lines, head := strings.Split(drawn, "\n"), strings.Contains(drawn, "──")
	for i, line := range lines {
		if plain := cells.Plain(line); strings.Trim(plain, "─┼ ") == "" {
			lines[i], head = c.Rule.Render(plain), false
		} else {
			if head {
				line = c.Strong.Render(line)
			}
			lines[i] = strings.ReplaceAll(line, "│", c.Rule.Render("│"))
		}
	}
	return cells.Break(strings.Join(lines, "\n"), c.Width)
}

// renderers keeps Glamour's, which are slow to make: one that does not wrap,
// and one for the last width that a table needed.
var renderers struct {
	sync.Mutex
	kept [2]renderer
}

type renderer struct {
	*glamour.TermRenderer
	theme *themes.Theme
	width int
}

// styled has Glamour style a text, and wrap it unless width is 0. A text that
// Glamour would lose is shown as it was written.
func styled(theme *themes.Theme, source string, width int) string {
	if !strings.ContainsAny(source, "*_`[|#~\\") {
		return source
	}
	renderers.Lock()
	defer renderers.Unlock()
	r := &renderers.kept[min(width, 1)]
	if r.theme != theme || r.width != width {
		made, err := glamour.NewTermRenderer(glamour.WithStyles(theme.Markdown()), glamour.WithWordWrap(width),
			glamour.WithPreservedNewLines(), glamour.WithInlineTableLinks(true))
		if err != nil {
			return source
		}
		*r = renderer{made, theme, width}
	}
	drawn, err := r.Render(escaped(source))
	var lines []string
	for line := range strings.SplitSeq(drawn, "\n") {
		if line = cells.Seal(line); strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	if err != nil || len(lines) == 0 {
		return source
	}
	return strings.Join(lines, "\n")
}

// escaped keeps Glamour from reading HTML: it would drop the <T> of Vec<T>,
// and turn &#27; into a live escape, in code spans too. Both are undone once.
func escaped(source string) string {
	return strings.ReplaceAll(entity().ReplaceAllString(source, "&amp;$1"), "<", "&lt;")
}

var entity = text.Pattern(`&(#|\w+;)`)
