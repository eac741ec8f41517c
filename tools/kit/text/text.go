// Package text holds the small string jobs that every part of minder needs.
package text

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"github.com/charmbracelet/x/ansi"
)

// Nearest returns the candidate that word is most likely a misspelling of.
func Nearest(word string, among []string) (string, bool) {
	word = strings.ToLower(word)
	length := utf8.RuneCountInString(word)
	best, least := "", max(length, 3)/2+1
	for _, candidate := range among {
		if length-utf8.RuneCountInString(candidate) >= least {
			continue // spares a long word the quadratic comparison
		}
		if d := levenshtein.ComputeDistance(word, strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best, best != ""
}

// Printable makes foreign text safe to show in a terminal. It drops escape
// sequences, characters that reorder text, and all controls but newline and tab.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, isControl) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(s, "\uFFFD")))
}

func isControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return r >= '\u202A' && r <= '\u202E' || r >= '\u2066' && r <= '\u2069'
}

// Cut returns at most maxBytes of s, and never half a character.
func Cut(s string, maxBytes int) string {
	if len(s) <= maxBytes {
		return s
	}
	end := max(maxBytes, 0)
	for end > 0 && end > maxBytes-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end]
}

// FirstLine returns the first line of s that is not blank, trimmed. One that
// is longer than maxRunes is cut to that, the last being an ellipsis.
func FirstLine(s string, maxRunes int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	line = strings.TrimSpace(line)
	if maxRunes <= 0 {
		return ""
	}
	count, last := 0, 0
	for i := range line {
		if count == maxRunes {
			return line[:last] + "…"
		}
		count, last = count+1, i
	}
	return line
}

// Count returns n with its noun: "1 file", "2 files", "3 matches", "4 entries".
func Count(n int, noun string) string {
	return strconv.Itoa(n) + " " + plural(n, noun)
}

func plural(n int, noun string) string {
	ends := func(suffix string) bool { return strings.HasSuffix(noun, suffix) }
	switch {
	case n == 1:
		return noun
	case ends("s"), ends("x"), ends("ch"), ends("sh"):
		return noun + "es"
	case ends("y") && !ends("ay") && !ends("ey") && !ends("oy"):
		return noun[:len(noun)-1] + "ies"
	}
	return noun + "s"
}

// IsBinary judges as git does: by a NUL among the first 8,000 bytes.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

// Size returns a number of bytes as people say it: "512 bytes", "1.5 MB".
func Size(n int64) string {
	if n < 1024 {
		return Count(int(n), "byte")
	}
	size, units := float64(n)/1024, []string{"kB", "MB", "GB", "TB"}
	for size >= 1024 && len(units) > 1 {
		size, units = size/1024, units[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(size, 'f', 1, 64), ".0") + " " + units[0]
}
