package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"minder/engine/changes/tree"
	"minder/engine/event"
)

// recorder is what the journal knows of the calls under way in this process.
type recorder struct {
	sync.Mutex
	checkpoint *checkpoint
	// open are the calls that may be changing any path, oldest first.
	open []*call
	// seen is the journal's last entry when the checkpoint was last refreshed.
	seen int
	// turnBegan is when the latest turn did.
	turnBegan time.Time
	flight    *flight
	closed    bool
	// noted holds, for each coverage, the latest step that has an entry saying so.
	noted map[Coverage]string
}

// call is a piece of work whose changes are being recorded.
type call struct {
	Cause  event.Cause
	Author Author
	// Before holds the paths that the work named. Without any, it may change all.
	Before []tree.Delta
	// Reflog is how long the log of HEAD was when the work began.
	Reflog int64

	deltas []tree.Delta
	err    error
}

// Recorded is what a piece of work did.
type Recorded struct {
	Changes []event.Change
	// Gap tells the user what cannot be undone; it is empty when all can.
	Gap string
}

// BeginTurn says that what has happened so far is no part of the coming turn.
func (j *Journal) BeginTurn() {
	j.recorder.Lock()
	defer j.recorder.Unlock()
	j.recorder.turnBegan = time.Now()
}

// Edit records work that changes the given absolute paths and no others. If
// their present contents cannot be saved, the work is not run.
func (j *Journal) Edit(author Author, paths []string, work func()) (Recorded, error) {
	r := &j.recorder
	r.Lock()
	defer r.Unlock()
	j.settle()
	c := &call{Cause: event.ByCall, Author: author}
	var err error
	if c.Before, err = j.saveNamed(paths); err == nil {
		err = j.logFlight(c)
	}
	if err != nil {
		return Recorded{}, fmt.Errorf("it could not be undone: %w", err)
	}
	defer j.endFlight()
	work()
	if c.deltas, c.err = j.compareNamed(c.Before); len(c.deltas) > 0 {
		c.err = cmp.Or(c.err, j.update(func() error { return j.add(&entry{Cause: c.Cause, Author: author, Deltas: c.deltas}) }))
	}
	return j.recorded(c), nil
}

// Watch records work that may change any path. Changes that are found before
// it starts are the user's. It runs the work unless ctx ends first, or the disk
// is too full to keep what the work might destroy.
func (j *Journal) Watch(ctx context.Context, cause event.Cause, author Author, work func()) (Recorded, error) {
	if err := j.awaitCheckpoint(ctx); err != nil {
		return Recorded{}, err
	}
	c := &call{Cause: cause, Author: author, Reflog: j.reflogSize()}
	if err := j.begin(c); err != nil {
		return Recorded{}, fmt.Errorf("it could not be undone: %w", err)
	}
	func() {
		defer j.end(c)
		work()
	}()
	return j.recorded(c), nil
}

func (j *Journal) begin(c *call) error {
	r := &j.recorder
	r.Lock()
	defer r.Unlock()
	j.refresh()
	r.open = append(r.open, c)
	c.err = j.logFlight(nil)
	if err := cmp.Or(r.checkpoint.err, c.err); errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		r.open = r.open[:len(r.open)-1]
		j.endFlight()
		return err
	}
	return nil
}

func (j *Journal) end(c *call) {
	r := &j.recorder
	r.Lock()
	defer r.Unlock()
	j.attribute(c, j.gitMoves(c.Reflog))
	r.open = slices.DeleteFunc(r.open, func(other *call) bool { return other == c })
	j.endFlight()
}

// refresh brings the checkpoint up to date.
func (j *Journal) refresh() {
	r := &j.recorder
	if len(r.open) > 0 {
		j.settle()
		return
	}
	_ = j.view(func() { r.seen = j.last }) // the write that follows reports it
	if t := r.checkpoint.tree; t != nil {
		r.checkpoint.check(t.Accept(r.turnBegan))
	}
}

// settle gives what has changed so far to a call that is still running, so that
// the next piece of work does not get it. Of several, it guesses the latest.
func (j *Journal) settle() {
	if open := j.recorder.open; len(open) > 0 {
		j.attribute(open[len(open)-1], nil)
	}
}

// attribute records the changes since the last refresh as c's.
func (j *Journal) attribute(c *call, git []string) {
	r := &j.recorder
	e := &entry{Cause: c.Cause, Author: c.Author, Coverage: Scanned, Git: git}
	if t := r.checkpoint.tree; t != nil {
		found, err := t.Changes(r.turnBegan)
		r.checkpoint.check(err)
		for _, f := range found {
			e.Deltas = append(e.Deltas, f.Delta)
		}
	}
	if r.checkpoint.tree == nil {
		e.Coverage = Unscanned
	}
	news := r.noted[e.Coverage] != c.Author.Step
	if !news && len(e.Deltas)+len(e.Git) == 0 {
		return
	}
	if r.noted == nil {
		r.noted = map[Coverage]string{}
	}
	r.noted[e.Coverage] = c.Author.Step
	if news {
		c.err = cmp.Or(c.err, r.checkpoint.err)
	}
	c.err = cmp.Or(c.err, j.update(func() error {
		defer func() { r.seen = j.last }()
		e.Deltas = unclaimed(e.Deltas, j.after(r.seen))
		return j.add(e)
	}))
	c.deltas = append(c.deltas, e.Deltas...)
}

// unclaimed takes out of a scan's findings what others recorded meanwhile: a
// subagent's edit, or the work of another minder.
func unclaimed(deltas []tree.Delta, meanwhile []*entry) []tree.Delta {
	claimed := map[string]tree.State{}
	for _, e := range meanwhile {
		for _, d := range e.Deltas {
			claimed[d.Path] = d.To
		}
	}
	var rest []tree.Delta
	for _, d := range deltas {
		state, ok := claimed[d.Path]
		if ok = ok && d.MovedFrom == ""; ok {
			d.From = state
		}
		if !ok || d.From != d.To {
			rest = append(rest, d)
		}
	}
	return rest
}

func (j *Journal) recorded(c *call) Recorded {
	chains := chainsOf(c.deltas)
	deltas := make([]tree.Delta, len(chains))
	for i, chain := range chains {
		deltas[i] = chain.ends()
	}
	result := Recorded{Changes: j.describe(deltas), Gap: unsavedGap(deltas)}
	if c.err != nil {
		result.Gap = "What this call changes cannot be undone: " + c.err.Error() + "."
	}
	return result
}
