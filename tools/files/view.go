package files

import (
	"strings"
	"unicode/utf8"
)

// The model does not see a file's decoded bytes but a view of them: LF for
// CRLF, and U+FFFD for each byte that is not UTF-8. Edits are matched in the
// view and spliced into the bytes.

const replacement = "\uFFFD"

func viewOf(raw string) string {
	return decode(strings.ReplaceAll(raw, "\r\n", "\n"))
}

func decode(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return string([]rune(s))
}

// cursor turns rising offsets in the view into offsets in the bytes.
type cursor struct {
	raw           string
	inRaw, inView int
}

func (c *cursor) seek(viewOffset int) (rawOffset int) {
	for c.inView < viewOffset {
		r, size := utf8.DecodeRuneInString(c.raw[c.inRaw:])
		if r == '\r' && strings.HasPrefix(c.raw[c.inRaw:], "\r\n") {
			size++
		}
		c.inRaw += size
		c.inView += utf8.RuneLen(r)
	}
	return c.inRaw
}

// endsInCRLF reports whether the line at offset does, or for a last line with
// no ending, the one before it.
func endsInCRLF(raw string, offset int) bool {
	end := strings.IndexByte(raw[offset:], '\n')
	if end < 0 {
		end = strings.LastIndexByte(raw, '\n')
	} else {
		end += offset
	}
	return end > 0 && raw[end-1] == '\r'
}

func toCRLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\n", "\r\n")
}

// inFormOf returns new content for a file in the form that the old one had, as
// the model cannot see that form.
func inFormOf(old, content string) string {
	if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
		content = toCRLF(content)
	}
	return content
}
