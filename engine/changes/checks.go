package changes

import (
	"bytes"
	"context"
	"slices"

	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/tools/kit/text"
)

// WatchCheck runs one of minder's own checks. No call is running, so a change
// made meanwhile may be the user's, and only what loses no one's work goes to
// the author's step: white space that a formatter moved, and new files in
// caches. Undo takes those back, but they are no part of a net change.
func (j *Journal) WatchCheck(ctx context.Context, author Author, isCache func(path string) bool, check func()) {
	j.Stamp(ctx) // what has changed until now is the user's
	check()
	r := &j.recorder
	r.Lock()
	defer r.Unlock()
	if r.checkpoint == nil || r.checkpoint.tree == nil || len(r.open) > 0 {
		return
	}
	defer j.endFlight()
	found, err := r.checkpoint.tree.Changes(r.turnBegan)
	r.checkpoint.check(err)
	e := &entry{Cause: event.ByCheck, Author: author}
	for _, f := range found {
		if d := f.Delta; !d.From.Exists() && !d.Foreign && !d.To.Unsaved() && isCache(d.Path) || j.onlyRespaced(d) {
			e.Deltas = append(e.Deltas, d)
		}
	}
	if len(e.Deltas) > 0 {
		_ = j.update(func() error { // what is not recorded stays the user's
			e.Deltas = unclaimed(e.Deltas, j.after(r.seen))
			return j.add(e)
		})
	}
}

func (j *Journal) onlyRespaced(d tree.Delta) bool {
	if !d.From.IsFile() || d.From.Mode != d.To.Mode || max(j.store.Size(d.From.Hash), j.store.Size(d.To.Hash)) > maxText {
		return false
	}
	squeezed := func(hash string) ([]byte, bool) {
		content, err := j.store.Get(hash)
		return bytes.Join(bytes.Fields(content), nil), err == nil && !text.IsBinary(content)
	}
	before, hasBefore := squeezed(d.From.Hash)
	after, hasAfter := squeezed(d.To.Hash)
	return hasBefore && hasAfter && bytes.Equal(before, after)
}

// withoutChecks drops from an undo's or a redo's changes the paths that only
// checks had written: the session never counted those as its own.
func withoutChecks(changes []event.Change, taken []*entry) []event.Change {
	onlyChecks := map[string]bool{}
	for _, e := range taken {
		for _, d := range e.Deltas {
			only, seen := onlyChecks[d.Path]
			onlyChecks[d.Path] = e.Cause == event.ByCheck && (only || !seen)
		}
	}
	return slices.DeleteFunc(changes, func(c event.Change) bool { return onlyChecks[c.Path] })
}
