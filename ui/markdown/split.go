// Package markdown draws Markdown while it streams. A text is cut into small
// pieces that are drawn alone, so a frame costs what is in view, however long
// the text is. Glamour draws the prose and the tables, and Chroma the code.
package markdown

import (
	"strings"

	"minder/tools/kit/text"
)

type kind uint8

const (
	prose kind = iota
	heading
	rule
	table
	code
)

// A piece ends at the first good place past these sizes.
const (
	proseBytes = 2000
	codeLines  = 20 // at a blank line, where no string or comment is likely open
	mostLines  = 60
)

// fence is an open code fence; the zero value is none.
type fence struct {
	mark, language string
	indent         int
}

// Piece is a paragraph, a list item, a heading, a table or a run of code.
// Pieces that are equal look the same.
type Piece struct {
	// Source is its part of the text; for code, without the fences.
	Source string
	// Start is where that begins in the text.
	Start int
	// Gap asks for a blank row above it.
	Gap bool

	kind  kind
	fence fence
	// continued marks code that goes on from the piece before.
	continued bool
}

// Split cuts a whole text into pieces.
func Split(source string) []Piece { return Extend(nil, source) }

// Extend returns the pieces of a text that has grown since it gave pieces. Only
// the last two can differ, since a line that was unfinished may turn out to
// belong to the piece before it.
func Extend(pieces []Piece, source string) []Piece {
	s := splitter{source: source}
	at := 0
	if len(pieces) >= 2 {
		again := pieces[len(pieces)-2]
		s.pieces, s.gap, s.fence, s.continued, at = pieces[:len(pieces)-2], again.Gap, again.fence, again.continued, again.Start
	}
	for at < len(source) {
		line := firstLine(source[at:])
		if s.fence.mark != "" {
			s.codeLine(line, at)
		} else {
			s.textLine(line, at)
		}
		at += len(line)
	}
	return s.pieces
}

// firstLine includes the line's end. An endless line is cut at a space.
func firstLine(s string) string {
	s, whole := text.Cut(s, 2*proseBytes), len(s)
	if end := strings.IndexByte(s, '\n'); end >= 0 {
		return s[:end+1]
	}
	if space := strings.LastIndexByte(s, ' '); len(s) < whole && space > 0 {
		return s[:space+1]
	}
	return s
}

type splitter struct {
	source string
	pieces []Piece
	fence  fence
	// lines counts those of the last piece, and is 0 once that is closed.
	lines          int
	gap, continued bool
}

func (s *splitter) begin(k kind, line string, at int) {
	s.pieces = append(s.pieces, Piece{Source: line, Start: at, Gap: s.gap && len(s.pieces) > 0, kind: k, fence: s.fence, continued: s.continued})
	s.lines, s.gap = 1, false
}

func (s *splitter) grow(line string, at int) {
	last := &s.pieces[len(s.pieces)-1]
	last.Source = s.source[last.Start : at+len(line)]
	s.lines++
}

func (s *splitter) codeLine(line string, at int) {
	bare := strings.TrimSpace(line)
	onlyMarks := bare != "" && strings.Trim(bare, s.fence.mark[:1]) == "" && indentOf(line) < s.fence.indent+4
	switch {
	case onlyMarks && len(bare) >= len(s.fence.mark):
		s.fence, s.lines, s.gap, s.continued = fence{}, 0, true, false
	case onlyMarks && !strings.HasSuffix(line, "\n"): // the closing fence, half arrived
	case s.lines == 0 || s.lines >= mostLines || s.lines >= codeLines && bare == "" || len(s.pieces[len(s.pieces)-1].Source) > 4*proseBytes:
		s.begin(code, line, at)
		s.continued = true
	default:
		s.grow(line, at)
	}
}

func (s *splitter) textLine(line string, at int) {
	bare := strings.TrimSpace(line)
	if opened, ok := opensFence(line); ok || bare == "" {
		s.fence, s.lines, s.gap = opened, 0, true
		return
	}
	if quotes, _, marker, rest := peel(line); quotes == 0 && marker != "" {
		if opened, ok := opensFence(rest); ok { // a list item that is all code
			opened.indent = len(line) - len(rest)
			s.begin(prose, line[:opened.indent], at)
			s.fence, s.lines = opened, 0
			return
		}
	}
	k := kindOf(bare)
	if s.lines > 0 {
		last := s.pieces[len(s.pieces)-1]
		quotes, _, marker, _ := peel(line + " ") // an item's space may not have arrived yet
		goesOn := k == prose && quotes == 0 && marker == "" && len(last.Source) < proseBytes
		if k == last.kind && (goesOn || k == table && s.lines < 4*mostLines) {
			s.grow(line, at)
			return
		}
		s.gap = k != last.kind && last.kind != heading
	}
	s.begin(k, line, at)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func opensFence(line string) (fence, bool) {
	bare := strings.TrimSpace(line)
	if !strings.HasPrefix(bare, "```") && !strings.HasPrefix(bare, "~~~") {
		return fence{}, false
	}
	info := strings.TrimLeft(bare, bare[:1])
	if strings.Contains(info, "`") {
		return fence{}, false
	}
	language, _, _ := strings.Cut(strings.TrimSpace(info), " ")
	return fence{mark: bare[:len(bare)-len(info)], language: language, indent: indentOf(line)}, true
}

func kindOf(bare string) kind {
	title := strings.TrimLeft(bare, "#")
	switch hashes := len(bare) - len(title); {
	case hashes > 0 && hashes <= 6 && strings.HasPrefix(title, " "):
		return heading
	case bare[0] == '|':
		return table
	case len(bare) >= 3 && strings.ContainsAny(bare[:1], "-*_=") && strings.Trim(bare, bare[:1]+" ") == "":
		return rule
	}
	return prose
}

// peel takes apart the start of a line of prose: how deep it is quoted and
// indented, and its list marker.
func peel(line string) (quotes, indent int, marker, rest string) {
	for strings.HasPrefix(strings.TrimLeft(line, " "), ">") {
		quotes++
		line = strings.TrimPrefix(strings.TrimLeft(line, " ")[1:], " ")
	}
	indent = indentOf(line)
	rest = line[indent:]
	word, after, spaced := strings.Cut(rest, " ")
	sign := strings.TrimLeft(word, "0123456789")
	bullet := word == "-" || word == "*" || word == "+"
	if numbered := sign != word && len(word) <= 10 && (sign == "." || sign == ")"); spaced && (bullet || numbered) {
		return quotes, indent, word, strings.TrimLeft(after, " ")
	}
	return quotes, indent, "", rest
}

// Code is the content of one fence.
type Code struct {
	Language, Text string
}

// CodeBlocks returns the code in a text, exactly as it was written.
func CodeBlocks(source string) []Code {
	var blocks []Code
	for _, piece := range Split(source) {
		if piece.kind != code {
			continue
		}
		if !piece.continued {
			blocks = append(blocks, Code{Language: piece.fence.language})
		}
		blocks[len(blocks)-1].Text += piece.dedented()
	}
	return blocks
}

// dedented returns code without the indent of its fence, as in a list item.
func (p Piece) dedented() string {
	var lines strings.Builder
	for line := range strings.Lines(p.Source) {
		lines.WriteString(line[min(indentOf(line), p.fence.indent):])
	}
	return lines.String()
}
