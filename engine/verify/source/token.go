package source

import (
	"iter"
	"slices"
	"strings"
)

// TokenKind says what a token is. Comments and white space are not tokens.
type TokenKind byte

// The kinds. A Mark is one byte of punctuation.
const (
	Mark TokenKind = iota
	Word
	String
)

// Token is a piece of code. A String's Text lacks its quotes.
type Token struct {
	Kind TokenKind
	Text string
	// Indent is the column of a token that begins its line, and -1 for the others.
	Indent int
	// Depth counts the brackets around it. A bracket is outside itself.
	Depth int
}

// Is reports whether the token is one of these words or marks.
func (t Token) Is(texts ...string) bool { return t.Kind != String && slices.Contains(texts, t.Text) }

// Tokens is a file's code, or a part of it.
type Tokens []Token

// Lex returns all the tokens of a file.
func Lex(language Language, content string) Tokens {
	return slices.AppendSeq(make(Tokens, 0, len(content)/6), Scan(language, content))
}

// At returns a token that is nothing when i is out of range.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{Indent: -1}
	}
	return ts[i]
}

// Match reports whether these words and marks stand at i.
func (ts Tokens) Match(i int, texts ...string) bool {
	for n, text := range texts {
		if !ts.At(i + n).Is(text) {
			return false
		}
	}
	return true
}

// Has reports whether any of the words or marks occurs.
func (ts Tokens) Has(texts ...string) bool {
	return slices.ContainsFunc(ts, func(t Token) bool { return t.Is(texts...) })
}

// Words returns the names and numbers, those inside strings too.
func (ts Tokens) Words() (words []string) {
	for _, t := range ts {
		words = slices.AppendSeq(words, strings.FieldsFuncSeq(t.Text, func(r rune) bool { return r < 0x80 && !isWordByte(byte(r)) }))
	}
	return words
}

// Past returns the index after the bracket that closes the one at open.
func (ts Tokens) Past(open int) int {
	i := open + 1
	for i < len(ts) && ts[i].Depth > ts[open].Depth {
		i++
	}
	return min(i+1, len(ts))
}

// Next returns the index of the first of the marks from i on, at the depth of i.
func (ts Tokens) Next(i int, marks ...string) int {
	for depth := ts.At(i).Depth; i < len(ts) && (ts[i].Depth > depth || !ts[i].Is(marks...)); {
		i++
	}
	return min(i, len(ts))
}

// String returns the code with one space between tokens, and every string in double quotes.
func (ts Tokens) String() string { return ts.join(func(s string) string { return `"` + s + `"` }) }

// Shape is String with the strings emptied, so that only code can match a pattern.
func (ts Tokens) Shape() string { return ts.join(func(string) string { return `""` }) }

func (ts Tokens) join(quote func(string) string) string {
	var b strings.Builder
	for i, t := range ts {
		if i > 0 {
			b.WriteByte(' ')
		}
		if t.Kind == String {
			t.Text = quote(t.Text)
		}
		b.WriteString(t.Text)
	}
	return b.String()
}

// Scan yields a file's tokens. It knows only what hides code: comments and
// strings. Whatever it is given, it takes time in proportion to the length.
func Scan(language Language, content string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		s := scanner{language: language, rest: content}
		for s.skipSpace() {
			if s.skipComment() {
				continue
			}
			s.last = s.token()
			s.indent = -1
			if !yield(s.last) {
				return
			}
		}
	}
}

type scanner struct {
	language      Language
	rest          string
	indent, depth int
	last          Token
}

func (s *scanner) skipSpace() (more bool) {
	for ; s.rest != "" && s.rest[0] <= ' '; s.rest = s.rest[1:] {
		if s.rest[0] == '\n' {
			s.indent = 0
		} else if s.indent >= 0 {
			s.indent++
		}
	}
	return s.rest != ""
}

func (s *scanner) skipComment() bool {
	hashes := s.language == Python || s.language == Ruby || s.language == Other
	slashes := s.language != Python && s.language != Ruby
	switch {
	case hashes && s.rest[0] == '#' && !strings.HasPrefix(s.rest, "#include"), slashes && strings.HasPrefix(s.rest, "//"):
		line, _, _ := strings.Cut(s.rest, "\n")
		s.rest = s.rest[len(line):]
	case slashes && strings.HasPrefix(s.rest, "/*") && (s.language != Other || s.indent >= 0): // not a shell's dir/*
		_, s.rest, _ = strings.Cut(s.rest[2:], "*/")
	default:
		return false
	}
	return true
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c-'0' < 10 || (c|0x20)-'a' < 26
}

func (s *scanner) token() Token {
	t := Token{Indent: s.indent, Depth: s.depth}
	if open, end, escapes := s.quote(); open > 0 {
		t.Kind, t.Text = String, s.quoted(open, end, escapes)
		return t
	}
	n := 0
	for n < len(s.rest) && isWordByte(s.rest[n]) {
		n++
	}
	switch c := s.rest[0]; {
	case n > 0:
		t.Kind = Word
	case c == '(' || c == '[' || c == '{':
		s.depth++
	case c == ')' || c == ']' || c == '}':
		s.depth = max(s.depth-1, 0)
		t.Depth = s.depth
	}
	n = max(n, 1)
	t.Text, s.rest = s.rest[:n], s.rest[n:]
	return t
}

// quote returns the length of the quote that opens a string here, and what ends it.
func (s *scanner) quote() (open int, end string, escapes bool) {
	rest := s.rest
	switch c := rest[0]; {
	case (s.language == Python || s.language == JVM) && (strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, `'''`)):
		return 3, rest[:3], true
	case c == '\'' && s.language == Rust && !isRustChar(rest):
		return 0, "", false // a lifetime
	case c == '"' || c == '\'' || c == '`':
		return 1, rest[:1], c != '`' || s.language != Go
	case c == '/' && s.language == JavaScript && s.last.Is("(", ",", "=", ":", "[", "!", "&", "|", "?", "return"):
		return 1, "/", true // a regular expression
	case c == 'r' && s.language == Rust:
		if after := strings.TrimLeft(rest[1:], "#"); strings.HasPrefix(after, `"`) {
			open = len(rest) - len(after) + 1
			return open, `"` + rest[1:open-1], false
		}
	}
	return 0, "", false
}

func isRustChar(rest string) bool {
	return len(rest) > 2 && (rest[1] == '\\' || rest[1] >= 0x80 || rest[2] == '\'')
}

// quoted takes a string. One that cannot span lines ends with its line, so
// that a stray apostrophe hides little.
func (s *scanner) quoted(open int, end string, escapes bool) string {
	oneLine := len(end) == 1 && end != "`" && s.language != Rust
	body := s.rest[open:]
	for i := 0; i < len(body); i++ {
		switch {
		case escapes && body[i] == '\\':
			i++
		case oneLine && body[i] == '\n':
			s.rest = body[i:]
			return body[:i]
		case strings.HasPrefix(body[i:], end):
			s.rest = body[i+len(end):]
			return body[:i]
		}
	}
	s.rest = ""
	return body
}
