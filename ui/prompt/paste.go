package prompt

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/tty"
)

const (
	// A paste past these is folded behind a marker.
	pasteLines = 8
	pasteBytes = 800
	// A draft past these is too: the editor's cost for each key grows with its text.
	draftLines = 100
	draftBytes = 8000

	// samePaste joins the pieces in which a terminal with no bracketed paste sends one.
	samePaste = 200 * time.Millisecond
)

// pastes holds the texts that stand in the draft as markers. That also keeps
// them exact: the editor would turn their tabs into spaces.
type pastes []*paste

type paste struct {
	marker string
	text   strings.Builder
	breaks int
	at     time.Time
}

func (m *Model) paste(content string) {
	m.menu.close()
	size, last := len(content), m.pastes.before(m.area.Before())
	goesOn := last != nil && time.Since(last.at) < samePaste
	if goesOn {
		size += last.text.Len()
	}
	switch {
	case size > tty.LargestPaste || strings.HasSuffix(content, tty.PasteCut):
		m.env.Screen.Fail(fmt.Errorf("that paste is over the limit of %s; save it to a file and ask the model to read that", text.Size(tty.LargestPaste)))
	case goesOn:
		replaced := len(last.marker)
		m.area.Splice(replaced, last.add(slices.Index(m.pastes, last)+1, content))
	default:
		m.area.Update(tea.PasteMsg{Content: m.pastes.fold(content, pasteLines, pasteBytes)})
	}
}

func (p *pastes) foldUnfit(content string) string { return p.fold(content, draftLines, draftBytes) }

// fold returns content if the editor can hold it, and otherwise a marker for it.
func (p *pastes) fold(content string, mostLines, mostBytes int) string {
	if len(content) <= mostBytes && strings.Count(content, "\n") < mostLines && cells.Clean(content) == content {
		return content
	}
	added := &paste{}
	*p = append(*p, added)
	return added.add(len(*p), content)
}

// add appends content, and returns the marker for all of it.
func (p *paste) add(number int, content string) string {
	p.text.WriteString(content)
	p.breaks, p.at = p.breaks+strings.Count(content, "\n"), time.Now()
	lines := p.breaks
	if !strings.HasSuffix(content, "\n") {
		lines++
	}
	size := text.Count(lines, "line")
	if lines == 1 {
		size = text.Size(int64(p.text.Len()))
	}
	p.marker = fmt.Sprintf("[paste %d: %s]", number, size)
	return p.marker
}

func (p pastes) replace(s string, with func(*paste) string) string {
	if !strings.Contains(s, "[paste ") {
		return s
	}
	var pairs []string
	for _, each := range p {
		pairs = append(pairs, each.marker, with(each))
	}
	return strings.NewReplacer(pairs...).Replace(s)
}

func (p *pastes) markers() (markers []string) {
	for _, each := range *p {
		markers = append(markers, each.marker)
	}
	return markers
}

func (p pastes) expand(draft string) string {
	return p.replace(draft, func(each *paste) string { return each.text.String() })
}

func (p pastes) colour(line string, ink themes.Ink) string {
	return p.replace(line, func(each *paste) string { return ink.Render(each.marker) })
}

// before returns the paste whose marker typed ends with, if any.
func (p pastes) before(typed string) *paste {
	for _, each := range p {
		if strings.HasSuffix(typed, each.marker) {
			return each
		}
	}
	return nil
}
