package changes

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"os"
	"path/filepath"
	"time"

	"minder/engine/changes/tree"
	"minder/engine/event"
)

const (
	// awaitedDir holds the state before each call that another program is running.
	awaitedDir = "awaited"
	// awaitFor is how long that is kept for a call that never reports its end.
	awaitFor = 6 * time.Hour
)

// Begin notes the state before a call that another program runs, for End to
// compare in a later process. Key names the call, and is a file name. Without
// paths, which are absolute, the call may change any.
func (j *Journal) Begin(ctx context.Context, key string, paths []string) (err error) {
	record := flightRecord{Format: format}
	if err := j.view(func() { record.Seen = j.last }); err != nil {
		return err
	}
	if len(paths) > 0 {
		record.Edit = &call{}
		if record.Edit.Before, err = j.saveNamed(paths); err != nil {
			return err
		}
	} else {
		options := j.Tree
		options.Unwatched = true
		checkpoint, err := tree.New(ctx, options)
		if err != nil {
			return err
		}
		defer checkpoint.Close()
		record.Command = &call{Reflog: j.reflogSize()}
		checkpoint.Marks(true, func(mark tree.NamedMark) { record.Marks = append(record.Marks, mark) })
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(record); err != nil {
		return err
	}
	j.sweepAwaited()
	if err := os.MkdirAll(j.path(awaitedDir), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(j.path(awaitedDir), key), encoded.Bytes(), 0o600)
}

// End records what has changed since Begin. It reports false if there was no Begin.
func (j *Journal) End(key string, author Author) (Recorded, bool) {
	file := filepath.Join(j.path(awaitedDir), key)
	record, _ := readFlight(file)
	c := cmp.Or(record.Edit, record.Command)
	if c == nil {
		return Recorded{}, false
	}
	defer os.Remove(file)
	e := &entry{Cause: event.ByCall, Author: author}
	if record.Edit != nil {
		e.Deltas, c.err = j.compareNamed(c.Before)
	} else {
		var found []tree.Found
		found, c.err = tree.Restore(j.Tree, record.Marks).Changes(time.Time{})
		for _, f := range found {
			e.Deltas = append(e.Deltas, f.Delta)
		}
		e.Coverage, e.Git = Scanned, j.gitMoves(c.Reflog)
	}
	if len(e.Deltas)+len(e.Git) > 0 {
		c.err = cmp.Or(c.err, j.update(func() error {
			e.Deltas = unclaimed(e.Deltas, j.after(record.Seen))
			return j.add(e)
		}))
	}
	c.deltas = e.Deltas
	return j.recorded(c), true
}

func (j *Journal) sweepAwaited() {
	entries, _ := os.ReadDir(j.path(awaitedDir)) // no directory, nothing to sweep
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > awaitFor {
			os.Remove(filepath.Join(j.path(awaitedDir), entry.Name()))
		}
	}
}
