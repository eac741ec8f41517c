package search

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"minder/tools/kit/text"
)

// filter finds the places that may have one of several literals.
type filter interface {
	// reset prepares for new data.
	reset()
	// next returns an offset in the first candidate at or after from, or -1.
	next(data []byte, from int) int
}

// newFilter returns nil for no literals.
func newFilter(literals []literal) filter {
	const sievePasses = 3 // what the sieve's one pass costs, in those of probes
	switch all := newProbes(literals); {
	case len(all) == 0:
		return nil
	case len(all) <= sievePasses:
		return all
	}
	return newSieve(literals)
}

// probes make a pass for each literal.
type probes []probe

// probe looks for one literal by its rarest byte, with the vector instructions
// behind bytes.IndexByte. A letter of either case takes two probes.
type probe struct {
	literal []byte
	fold    bool
	rare    byte
	offset  int // of rare in the literal
	found   int // where it was last found; it need not look again before that
}

const (
	notSought = -1
	nowhere   = math.MaxInt
)

func newProbes(literals []literal) probes {
	var f probes
	for _, l := range literals {
		p := probe{literal: []byte(l.text), fold: l.fold}
		for i, b := range p.literal {
			// The bytes that continue a character vary more than those that begin one.
			if text.Frequency(b) <= text.Frequency(p.literal[p.offset]) {
				p.rare, p.offset = b, i
			}
		}
		f = append(f, p)
		if p.fold && p.rare < utf8.RuneSelf && unicode.IsLower(rune(p.rare)) {
			p.rare -= 'a' - 'A'
			f = append(f, p)
		}
	}
	return f
}

func (f probes) reset() {
	for i := range f {
		f[i].found = notSought
	}
}

func (f probes) next(data []byte, from int) int {
	first := nowhere
	for i := range f {
		if f[i].found < from {
			f[i].found = f[i].find(data, from)
		}
		first = min(first, f[i].found)
	}
	if first == nowhere {
		return -1
	}
	return first
}

func (p *probe) find(data []byte, from int) int {
	size := len(p.literal)
	for start, misses := from, 0; start+size <= len(data); start, misses = start+1, misses+1 {
		// Where the byte proves common, comparing at every place is quicker.
		if !p.fold && misses > 8+(start-from)/32 {
			if i := bytes.Index(data[start:], p.literal); i >= 0 {
				return start + i
			}
			break
		}
		i := bytes.IndexByte(data[start+p.offset:len(data)-size+p.offset+1], p.rare)
		if i < 0 {
			break
		}
		if start += i; p.isAt(data[start : start+size]) {
			return start
		}
	}
	return nowhere
}

// isAt may say yes wrongly: the regular expression has the last word.
func (p *probe) isAt(candidate []byte) bool {
	const caseBit = 'a' - 'A'
	for i, b := range candidate {
		if b|caseBit != p.literal[i]|caseBit || !p.fold && b != p.literal[i] {
			return false
		}
	}
	return true
}
