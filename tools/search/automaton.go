package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// automaton rules out lines at one table look-up a byte. It is the expression's
// DFA, built as the text needs it. What it cannot decide, it leaves to package
// regexp: a line that is not ASCII, or one that needs too many states.
type automaton struct {
	program *syntax.Prog
	asks    syntax.EmptyOp // all that the program asks of a place, such as ^ or \b
	states  map[string]*state
	start   *state // of a line
}

// state is the instructions that wait for the next byte, and what came before it.
type state struct {
	after   [256]*state // nil until the text needs it
	waiting []uint32
	before  rune
}

// mayMatch is the state that ends a search.
var mayMatch = new(state)

const maxStates = 4000

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, states: map[string]*state{}}
	for _, inst := range program.Inst {
		if inst.Op == syntax.InstEmptyWidth {
			a.asks |= syntax.EmptyOp(inst.Arg)
		}
	}
	a.start = a.stateOf(nil, -1)
	return a
}

// next returns an offset in the first line that may match, or -1. From is the start of a line.
func (a *automaton) next(data []byte, from int) int {
	at, end := a.start, mayMatch
	for i := from; i < len(data); i++ {
		next := at.after[data[i]]
		if next == nil {
			next = a.step(at, data[i])
			at.after[data[i]] = next
		}
		if at = next; at == end {
			return i
		}
	}
	if from < len(data) && data[len(data)-1] != '\n' { // the last line has no ending
		return len(data) - 1
	}
	return -1
}

func (a *automaton) step(from *state, b byte) *state {
	if b >= utf8.RuneSelf {
		return mayMatch
	}
	if b == '\n' || b == '\r' {
		if _, matched := a.follow(from, -1); matched {
			return mayMatch
		} else if b == '\n' {
			return a.start
		}
	}
	waiting, matched := a.follow(from, rune(b))
	if matched {
		return mayMatch
	}
	return a.stateOf(waiting, a.kindOf(rune(b)))
}

// kindOf forgets what the program does not ask of the last byte, to keep the states few.
func (a *automaton) kindOf(r rune) rune {
	switch {
	case a.asks&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0 && syntax.IsWordChar(r):
		return 'a'
	case a.asks&(syntax.EmptyBeginLine|syntax.EmptyBeginText) != 0:
		return ' '
	}
	return -1
}

// follow feeds r, or -1 for the end of the line, to what waits and to a match that starts here.
func (a *automaton) follow(from *state, r rune) (waiting []uint32, matched bool) {
	here, seen := syntax.EmptyOpContext(from.before, r), make([]bool, len(a.program.Inst))
	for todo := append(slices.Clone(from.waiting), uint32(a.program.Start)); len(todo) > 0; {
		at := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &a.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return nil, true
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^here == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if inst.MatchRune(r) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return slices.Compact(waiting), false
}

func (a *automaton) stateOf(waiting []uint32, before rune) *state {
	key := []byte{byte(before)}
	for _, at := range waiting {
		key = binary.AppendUvarint(key, uint64(at))
	}
	if known := a.states[string(key)]; known != nil {
		return known
	}
	// Large states count for more, so that memory is bounded whatever the expression.
	if len(a.states)*(1+len(waiting)/len(mayMatch.after)) >= maxStates {
		return mayMatch
	}
	made := &state{waiting: waiting, before: before}
	a.states[string(key)] = made
	return made
}
