package verify

import (
	"maps"
	"slices"
	"sync"

	"minder/engine/event"
)

// keptRuns bounds how far back an undo finds the verdict that it returns to.
const keptRuns = 32

// Runs is the fold of a session's checks. It is safe for concurrent use.
type Runs struct {
	mu     sync.Mutex
	recent []event.Checked
	// failing is the last failed run, until a later one passes.
	failing *event.Checked
	// old names the tests that the gate saw fail before the first edit.
	old    []string
	edited bool
	// sinceVerified has each file's first change after the last verified run, and is nil while none stands.
	sinceVerified map[string]event.Change
	// sinceRun says what has happened after the last run.
	sinceRun  struct{ wrote, prompted bool }
	ranInTurn bool
}

// Fold takes the ledger's next record.
func (rs *Runs) Fold(r event.Record) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	switch e := r.Event.(type) {
	case event.Prompt:
		rs.sinceRun.prompted = true
		rs.ranInTurn = rs.ranInTurn && e.Steering
	case event.CallFinished:
		rs.noteFirst(e.Changes)
		rs.edited = rs.edited || len(e.Changes) > 0
		rs.sinceRun.wrote = rs.sinceRun.wrote || len(e.Changes) > 0 || !e.ReadOnly && e.ExitCode != nil
	case event.Changed:
		rs.edited, rs.sinceRun.wrote = true, true
		rs.noteFirst(e.Changes)
		if e.Cause == event.ByUndo || e.Cause == event.ByRevert { // the user's own wish, which may go back past that run
			rs.sinceVerified = nil
		}
	case event.Checked:
		rs.add(e)
	}
}

func (rs *Runs) noteFirst(changes []event.Change) {
	for _, c := range changes {
		if _, seen := rs.sinceVerified[c.Path]; !seen && rs.sinceVerified != nil {
			rs.sinceVerified[c.Path] = c
		}
	}
}

// SinceVerified returns what Work's field of that name holds.
func (rs *Runs) SinceVerified() []event.Change {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.sinceVerified == nil {
		return nil
	}
	return slices.AppendSeq([]event.Change{}, maps.Values(rs.sinceVerified))
}

func (rs *Runs) add(run event.Checked) {
	if run.Verdict == event.VerdictVerified {
		rs.sinceVerified = map[string]event.Change{}
	}
	rs.recent = append(rs.recent[max(len(rs.recent)+1-keptRuns, 0):], run)
	rs.sinceRun.wrote, rs.sinceRun.prompted, rs.ranInTurn = false, false, true
	switch {
	case run.Verdict == event.VerdictFailed && run.Status == event.CheckFailed:
		rs.failing = &run
	case run.Verdict != event.VerdictFailed:
		rs.failing = nil
	}
	for _, check := range run.Checks {
		for _, f := range check.Failures {
			if !rs.edited {
				rs.old = append(rs.old, f.Test)
			}
		}
	}
}

// Last returns the latest run.
func (rs *Runs) Last() (event.Checked, bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if len(rs.recent) == 0 {
		return event.Checked{}, false
	}
	return rs.recent[len(rs.recent)-1], true
}

// view is what the fold knows of one change set.
type view struct {
	// run is the latest on that change set, and latest says that none has come since.
	run     *event.Checked
	latest  bool
	failing *event.Checked
	old     []string

	wrote, prompted, ranInTurn bool
}

func (rs *Runs) on(hash string) view {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	v := view{failing: rs.failing, old: slices.Clone(rs.old), wrote: rs.sinceRun.wrote, prompted: rs.sinceRun.prompted, ranInTurn: rs.ranInTurn}
	for i, run := range slices.Backward(rs.recent) {
		if run.DiffHash == hash {
			v.run, v.latest = &run, i == len(rs.recent)-1
			break
		}
	}
	return v
}
