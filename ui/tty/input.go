// Package tty mends what terminals do to input before Bubble Tea reads it, and
// knows what they can draw.
package tty

import (
	"bytes"
	"os"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// A paste that is larger than the terminal's buffer comes in reads this
	// close together, and each but the last is about as large as that.
	burst, smallestBuffer = 25 * time.Millisecond, 500
	// escapeWait is how long Bubble Tea waits before it takes an escape for a key.
	escapeWait = 50 * time.Millisecond
	// room is what a read leaves free for the brackets and for what was held back.
	room = 64

	mouseStart = "\x1b[<"

	// LargestPaste is the most of a paste that is read. One that was cut there ends in PasteCut.
	LargestPaste = 8 << 20
	PasteCut     = "\n\uFFFF"
)

// Input is a terminal's input, with two faults mended: lines pasted without
// brackets, each of which would be sent as a message, and a mouse report cut
// in two by a slow link, which would be typed.
type Input struct {
	*os.File
	mender
}

// Read returns the next bytes, which may be none.
func (in *Input) Read(p []byte) (int, error) {
	n, err := in.File.Read(p[:max(len(p)-room, 1)])
	return copy(p, in.mend(p[:n], time.Now())), err
}

type mender struct {
	held []byte
	// bracketed is set inside a paste that the terminal marked itself.
	bracketed bool
	// pasted counts that paste's bytes, up to a little past LargestPaste.
	pasted int
	// tail is the end of the last read, in which such a mark may have begun.
	tail             []byte
	readAt, pastedAt time.Time
}

func (m *mender) mend(read []byte, now time.Time) []byte {
	chunk := slices.Concat(m.held, read)
	m.held = nil
	afterEscape := bytes.HasSuffix(m.tail, []byte{ansi.ESC}) && now.Sub(m.readAt) > escapeWait
	m.readAt = now
	if seen := slices.Concat(m.tail, read); m.inBrackets(seen) {
		return m.limit(chunk, seen)
	}
	if rest, ok := bytes.CutPrefix(chunk, []byte(mouseStart[1:])); ok && afterEscape {
		if rest = bytes.TrimLeft(rest, "0123456789;"); len(rest) > 0 && (rest[0] == 'M' || rest[0] == 'm') {
			return rest[1:]
		}
	}
	if at := bytes.LastIndex(chunk, []byte(mouseStart)); at >= 0 && len(chunk)-at < room/2 &&
		len(bytes.TrimLeft(chunk[at+len(mouseStart):], "0123456789;")) == 0 {
		m.held = chunk[at:]
		return chunk[:at]
	}
	if !isText(chunk) || now.Sub(m.pastedAt) > burst && !isPaste(chunk) {
		return chunk
	}
	if m.pastedAt = now; len(read) < smallestBuffer {
		m.pastedAt = time.Time{}
	}
	for cut := 1; cut < utf8.UTFMax && cut <= len(chunk); cut++ {
		if last := chunk[len(chunk)-cut:]; utf8.RuneStart(last[0]) && !utf8.FullRune(last) {
			chunk, m.held = chunk[:len(chunk)-cut], last
			break
		}
	}
	return slices.Concat([]byte(ansi.BracketedPasteStart), chunk, []byte(ansi.BracketedPasteEnd))
}

// limit drops the rest of a huge paste, which Bubble Tea would hold several times over.
func (m *mender) limit(chunk, seen []byte) []byte {
	const most = LargestPaste + room
	if m.bracketed {
		if m.pasted = min(m.pasted+len(chunk), most); m.pasted == most {
			return nil
		}
		return chunk
	}
	if m.pasted == most {
		chunk = append([]byte(PasteCut), seen[bytes.LastIndex(seen, []byte(ansi.BracketedPasteEnd)):]...)
	}
	m.pasted = 0
	return chunk
}

// inBrackets reports whether any of a read, seen after the last one's tail, belongs to a marked paste.
func (m *mender) inBrackets(seen []byte) bool {
	was := m.bracketed
	start, end := bytes.LastIndex(seen, []byte(ansi.BracketedPasteStart)), bytes.LastIndex(seen, []byte(ansi.BracketedPasteEnd))
	if start != end {
		m.bracketed = start > end
	}
	m.tail = seen[max(len(seen)-len(ansi.BracketedPasteEnd)+1, 0):]
	return was || start >= 0
}

func isText(chunk []byte) bool {
	return len(chunk) > 0 && !slices.ContainsFunc(chunk, func(b byte) bool {
		return b < ' ' && b != '\t' && b != '\n' && b != '\r' || b == ansi.DEL
	})
}

// isPaste reports whether no one could have typed a chunk in one instant. Text
// and then Enter is left alone, as are a slash command and what follows it:
// that is how scripts and slow links type.
func isPaste(chunk []byte) bool {
	body := bytes.TrimRight(chunk, "\r")
	first, rest, several := bytes.Cut(body, []byte("\r"))
	if several {
		isCommand := bytes.HasPrefix(first, []byte("/")) && bytes.Count(first, []byte("/")) == 1 && !bytes.HasPrefix(first, []byte("/*"))
		return len(bytes.TrimSpace(first)) > 1 && !isCommand && len(rest) > 1 || bytes.Count(rest, []byte("\r")) > 1
	}
	return bytes.Contains(body, []byte("\n")) && bytes.Contains(body, []byte("\t"))
}
