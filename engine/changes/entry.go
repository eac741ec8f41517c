package changes

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/tools/kit/text"
)

// Author says whose change something is.
type Author struct {
	// Session is the top-level session, also for a subagent's change.
	Session string `json:"session,omitempty"`
	// Turn is the number of the prompt's record; 0 outside a turn.
	Turn int `json:"turn,omitempty"`
	// Agent is the subagent's own session.
	Agent string `json:"agent,omitempty"`
	// Step is shared by the changes that one undo takes back: a turn's, or
	// those of something done between turns.
	Step  string `json:"step,omitempty"`
	Label string `json:"label,omitempty"`
}

// Coverage says how the changes of a turn's commands were looked for.
type Coverage string

// The coverages. File tools need neither: they name their paths.
const (
	// Scanned covers every path that is not ignored.
	Scanned Coverage = "scanned"
	// Unscanned covers nothing, since the tree could not be checkpointed.
	Unscanned Coverage = "unscanned"
)

// entry is one line of the journal.
type entry struct {
	N     int         `json:"n"`
	At    time.Time   `json:"at"`
	Cause event.Cause `json:"cause"`
	Author
	Deltas   []tree.Delta `json:"changes,omitempty"`
	Coverage Coverage     `json:"coverage,omitempty"`
	// Git lists the commits and other moves of HEAD that came with the change.
	Git []string `json:"git,omitempty"`

	// Takes are the entries that an undo took back or a redo put back, Of is
	// the undo that a redo reversed, and Kept the paths that they left alone.
	Takes []int    `json:"takes,omitempty"`
	Of    int      `json:"of,omitempty"`
	Kept  []string `json:"kept,omitempty"`
	// Intent marks what is about to be written. The next line repeats it, with
	// the same number, as it turned out.
	Intent bool `json:"intent,omitempty"`

	// last is the latest undo or redo that took this entry.
	last *entry
}

func (e *entry) undone() bool { return e.last != nil && e.last.Cause == event.ByUndo }

// reverses reports whether e is an undo or a redo, and so no step of its own.
func (e *entry) reverses() bool { return e.Cause == event.ByUndo || e.Cause == event.ByRedo }

// holds reports whether the entry's change to a path is in effect.
func (e *entry) holds(path string) bool {
	if e.last == nil {
		return true
	}
	_, kept := slices.BinarySearch(e.last.Kept, path)
	return kept == e.undone()
}

// byEffect orders entries by when they last took effect.
func byEffect(a, b *entry) int {
	since := func(e *entry) int {
		if e.last != nil && !e.undone() {
			return e.last.N
		}
		return e.N
	}
	return cmp.Or(cmp.Compare(since(a), since(b)), cmp.Compare(a.N, b.N))
}

func (e *entry) encode() []byte {
	line, _ := json.Marshal(e.withPaths(text.QuotePath)) // it holds nothing that can fail
	return append(line, '\n')
}

func decode(line []byte) (*entry, error) {
	var e entry
	err := fastjson.Unmarshal(line, &e)
	return e.withPaths(text.UnquotePath), err
}

func (e entry) withPaths(convert func(string) string) *entry {
	e.Deltas, e.Kept = slices.Clone(e.Deltas), slices.Clone(e.Kept)
	for i := range e.Deltas {
		d := &e.Deltas[i]
		d.Path, d.MovedFrom = convert(d.Path), convert(d.MovedFrom)
	}
	for i := range e.Kept {
		e.Kept[i] = convert(e.Kept[i])
	}
	return &e
}
