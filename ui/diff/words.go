package diff

import (
	"math/bits"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"minder/tools/kit/diff"
	"minder/ui/cells"
)

// pairLines finds, in each run of changes, which added line replaces which
// removed one, so that the two can be set side by side and their words compared.
func (h *hunk) pairLines() {
	for at := 0; at < len(h.lines); {
		removed, added, end := h.runAt(at)
		if at = max(end, at+1); added-removed == end-added {
			for i := range added - removed {
				h.pair(removed+i, added+i)
			}
			continue
		}
		h.pairByLikeness(removed, added, end)
	}
}

// pairByLikeness gives each removed line the most similar of the next few added
// ones, if any is similar enough.
func (h *hunk) pairByLikeness(removed, added, end int) {
	const lookAhead, enough = 12, 0.45
	if removed == added || added == end {
		return
	}
	prints := make([]fingerprint, end-removed)
	for i := range prints {
		prints[i] = fingerprintOf(h.lines[removed+i].code)
	}
	next := added
	for i := removed; i < added; i++ {
		best, most := none, enough
		for j := next; j < min(next+lookAhead, end); j++ {
			if likeness := prints[i-removed].likeness(prints[j-removed]); likeness > most {
				best, most = j, likeness
			}
		}
		if best != none {
			h.pair(i, best)
			next = best + 1
		}
	}
}

// runAt returns where the removed lines that start at an index do, where the
// added ones after them start, and where those end.
func (h *hunk) runAt(at int) (removed, added, end int) {
	skip := func(i int, op diff.Op) int {
		for i < len(h.lines) && h.lines[i].Op == op {
			i++
		}
		return i
	}
	added = skip(at, diff.Removed)
	return at, added, skip(added, diff.Added)
}

func (h *hunk) pair(removed, added int) {
	old, now := &h.lines[removed], &h.lines[added]
	old.partner, now.partner = added, removed
	for _, side := range [][2]*line{{old, now}, {now, old}} {
		l, other := side[0], side[1]
		switch {
		case l.NoNewline && !other.NoNewline:
			l.remark = "no newline"
		case strings.HasSuffix(l.Text, "\r") && !strings.HasSuffix(other.Text, "\r") && !other.NoNewline:
			l.remark = "CRLF"
		case l.code == other.code && strings.Count(l.Text, "\t") > strings.Count(other.Text, "\t"):
			l.remark = "tabs"
		}
	}
}

// fingerprint is the set of a line's three-byte sequences, hashed into 512 bits.
type fingerprint [8]uint64

func fingerprintOf(code string) (f fingerprint) {
	var window uint32
	for _, b := range []byte(strings.TrimSpace(code)) {
		window = (window<<8 | uint32(b)) & 0xffffff
		bit := window * 2654435761 >> 23
		f[bit/64] |= 1 << (bit % 64)
	}
	return f
}

// likeness is the share of their sequences that two lines have in common.
func (f fingerprint) likeness(other fingerprint) float64 {
	both, either := 0, 0
	for i := range f {
		both += bits.OnesCount64(f[i] & other[i])
		either += bits.OnesCount64(f[i] | other[i])
	}
	return float64(both) / float64(max(either, 1))
}

// span is a range of cells.
type span struct{ from, to int }

// changedWords returns the parts of a line that its partner lacks. When that is
// most of it there are none, since marks would only be noise.
func (h *hunk) changedWords(i int) []span {
	l := h.lines[i]
	if l.partner == none {
		return nil
	}
	old, now := words(h.lines[min(i, l.partner)].code), words(h.lines[max(i, l.partner)].code)
	mine := old
	if l.Op == diff.Added {
		mine = now
	}
	width := func(words []string) int { return cells.Width(strings.Join(words, "")) }
	var spans []span
	changed := 0
	for _, edit := range lcs.DiffLines(old, now) {
		changed += width(old[edit.Start:edit.End]) + width(now[edit.ReplStart:edit.ReplEnd])
		from, to := edit.Start, edit.End
		if l.Op == diff.Added {
			from, to = edit.ReplStart, edit.ReplEnd
		}
		if to-from > 1 && mine[from] == " " {
			from++ // a mark starts with its word
		}
		s := span{width(mine[:from]), width(mine[:to])}
		if last := len(spans) - 1; last >= 0 && s.from-spans[last].to <= 1 {
			spans[last].to = s.to // one mark reads better than two with a sliver between
		} else if s.to > s.from {
			spans = append(spans, s)
		}
	}
	indent := len(l.code) - len(strings.TrimLeft(l.code, " "))
	if 10*changed > 7*(width(old)+width(now)-2*indent) {
		return nil
	}
	return spans
}

// words cuts a line into runs of letters and digits, runs of spaces, and single signs.
func words(code string) []string {
	const sign, letter, space = 0, 1, 2
	var all []string
	start, last := 0, sign
	for i, r := range code {
		class := sign
		if r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			class = letter
		} else if r == ' ' {
			class = space
		}
		if i > 0 && (class != last || class == sign) {
			all, start = append(all, code[start:i]), i
		}
		last = class
	}
	return append(all, code[start:])
}
