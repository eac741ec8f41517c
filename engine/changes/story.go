package changes

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"minder/engine/event"
	"minder/engine/history"
	"minder/tools/kit/text"
)

// Story is the fold of a ledger that says which of the journal's changes are
// that session's, and spares one that has none from reading the journal.
type Story struct {
	Session string

	mu sync.Mutex
	// forks are the sessions that this one continues, the oldest first.
	forks []fork
	turn  int
	label string
	heard int

	changed, turnChanged, turnWrote bool
}

// fork says that the records before a number were made by another session.
type fork struct {
	session string
	before  int
}

// Fold takes the next record.
func (s *Story) Fold(r event.Record) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e := r.Event.(type) {
	case event.Prompt:
		if !e.Steering {
			s.turn, s.label, s.turnChanged, s.turnWrote = r.Seq, labelOf(e), false, false
		}
	case event.CallFinished:
		s.turnWrote = s.turnWrote || !e.ReadOnly
		if len(e.Changes) > 0 {
			s.changed, s.turnChanged = true, true
		}
	case event.Changed:
		s.changed, s.turnChanged, s.heard = true, true, max(s.heard, e.Entry)
	case event.Forked:
		s.forks = append(s.forks, fork{e.From, r.Seq})
	}
}

// labelOf drops the marks of a heading, with which an accepted plan begins.
func labelOf(prompt event.Prompt) string {
	return strings.TrimPrefix(strings.TrimPrefix(text.FirstLine(prompt.Text, 60), "## "), "# ")
}

func read[T any](s *Story, value *T) T {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *value
}

// Changed reports whether the session has ever changed a file.
func (s *Story) Changed() bool { return read(s, &s.changed) }

// TurnChanged reports whether its latest turn has.
func (s *Story) TurnChanged() bool { return read(s, &s.turnChanged) }

// TurnWrote reports whether its latest turn made a call that may have.
func (s *Story) TurnWrote() bool { return read(s, &s.turnWrote) }

// Heard returns the last entry that the session has had News of.
func (s *Story) Heard() int { return read(s, &s.heard) }

// Author signs the changes of the latest turn.
func (s *Story) Author() Author {
	turn := read(s, &s.turn)
	return Author{Session: s.Session, Turn: turn, Step: s.step(turn), Label: read(s, &s.label)}
}

func (s *Story) step(turn int) string {
	return fmt.Sprint(sessionAt(s.Session, read(s, &s.forks), turn), "/", turn)
}

func sessionAt(latest string, forks []fork, seq int) string {
	if i := slices.IndexFunc(forks, func(f fork) bool { return seq < f.before }); i >= 0 {
		return forks[i].session
	}
	return latest
}

// Turn picks the changes of the turn whose prompt is record seq.
func (s *Story) Turn(seq int) Scope {
	step := s.step(seq)
	return func(a Author) bool { return a.Step == step }
}

// Everything picks the session's changes, with those that it was forked with.
func (s *Story) Everything() Scope { return s.Since(0) }

// Since picks the session's changes from the turn at record seq on.
func (s *Story) Since(seq int) Scope {
	forks := read(s, &s.forks)
	return func(a Author) bool {
		return a.Turn >= seq && (a.Session == s.Session || a.Session == sessionAt(s.Session, forks, a.Turn))
	}
}

// Point is a place that a session can be rewound to: just before record Seq.
type Point struct {
	Seq int
	At  time.Time
	// Prompt is what the user said there; it is empty for a context repair.
	Prompt string
	// Changes are those of the turn that are still in effect.
	Changes []event.Change
}

// Points returns the prompts and context repairs of the conversation as it
// stands, without their changes.
func Points(records []event.Record) []Point {
	var points []Point
	for _, r := range history.Before(records, math.MaxInt) {
		switch e := r.Event.(type) {
		case event.Prompt:
			if !e.Steering {
				points = append(points, Point{Seq: r.Seq, At: r.At, Prompt: e.Text})
			}
		case event.Compacted:
			if e.Repair {
				points = append(points, Point{Seq: r.Seq, At: r.At})
			}
		}
	}
	return points
}

// Drift tells a model whose conversation was rewound to record seq which files
// are not as it left them there. It is empty when all are.
func Drift(records []event.Record, seq int) string {
	then, now := map[string]string{}, map[string]string{}
	for _, r := range records {
		var changes []event.Change
		switch e := r.Event.(type) {
		case event.CallFinished:
			changes = e.Changes
		case event.Changed:
			changes = e.Changes
		}
		for _, change := range changes {
			if _, known := then[change.Path]; !known && r.Seq >= seq {
				then[change.Path] = change.Before
			}
			now[change.Path] = change.After
		}
	}
	maps.DeleteFunc(then, func(path, hash string) bool { return now[path] == hash })
	if len(then) == 0 {
		return ""
	}
	return "These files have changed since this point in the conversation; read them again before editing: " + text.List(slices.Sorted(maps.Keys(then)), 30)
}
