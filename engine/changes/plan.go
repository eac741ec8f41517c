package changes

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/tools/kit/spread"
)

// The reasons for which there is no plan.
var (
	ErrNothingToUndo = errors.New("nothing to undo")
	ErrNothingToRedo = errors.New("nothing to redo")
)

// Plan is an undo, a redo or a revert, worked out against the disk. After
// Apply it says what was done.
type Plan struct {
	Cause event.Cause
	// Steps are what it takes back or puts back, the latest first.
	Steps []Step
	// Earlier says that there are more steps to undo.
	Earlier bool
	// Resumed marks one that a crash had cut off.
	Resumed bool
	Files   []File
	// Git lists the commits and other moves of HEAD that remain.
	Git []string
	// Coverage is set when commands ran in the steps.
	Coverage Coverage

	// deltas include the directories, which Files mostly leaves out.
	deltas []tree.Delta
	takes  []int
	of     int
	failed int
}

// Step is a turn, or something done between turns.
type Step struct {
	Author
	At time.Time
}

// File is what a plan does to one path. The path of a directory ends in a slash.
type File struct {
	event.Change
	// Merged marks a file that keeps edits which were made since.
	Merged bool
	// MovedFrom is where something ignored lies that is moved to the path.
	MovedFrom string
	// Kept says why the file is left as it is; it is empty for one that changes.
	Kept string
}

// PlanUndo plans to take back the latest n steps in a scope.
func (j *Journal) PlanUndo(scope Scope, n int) (*Plan, error) {
	p := &Plan{Cause: event.ByUndo}
	var deltas []tree.Delta
	err := j.view(func() {
		standing := j.inEffectOrder(func(e *entry) bool { return !e.undone() && scope(e.Author) })
		chosen := map[string]bool{}
		for _, e := range slices.Backward(standing) {
			if len(e.Deltas) > 0 && len(chosen) < n {
				chosen[e.Step] = true
			}
			p.Earlier = p.Earlier || len(e.Deltas) > 0 && !chosen[e.Step]
		}
		taken := slices.DeleteFunc(standing, func(e *entry) bool { return !chosen[e.Step] })
		for _, e := range taken {
			deltas = append(deltas, slices.DeleteFunc(slices.Clone(e.Deltas), func(d tree.Delta) bool { return !e.holds(d.Path) })...)
		}
		j.describeSteps(p, taken)
	})
	if err == nil && len(p.takes) == 0 {
		err = ErrNothingToUndo
	}
	if err != nil {
		return nil, err
	}
	j.planFiles(p, deltas)
	return p, nil
}

// PlanRedo plans to reverse the latest undo that concerns a scope.
func (j *Journal) PlanRedo(scope Scope) (*Plan, error) {
	p := &Plan{Cause: event.ByRedo}
	var deltas []tree.Delta
	err := j.view(func() {
		for _, e := range slices.Backward(j.entries) {
			if e.Cause == event.ByUndo && e.last == nil && j.concerns(e, scope) {
				p.of, deltas = e.N, e.Deltas
				j.describeSteps(p, j.numbered(e.Takes))
				return
			}
		}
	})
	if err == nil && p.of == 0 {
		err = ErrNothingToRedo
	}
	if err != nil {
		return nil, err
	}
	j.planFiles(p, deltas)
	return p, nil
}

// PlanRevert plans to take back one change.
func (j *Journal) PlanRevert(change event.Change) *Plan {
	p := &Plan{Cause: event.ByRevert}
	j.planFiles(p, []tree.Delta{{
		Path: change.Path,
		From: tree.State{Mode: change.BeforeMode, Hash: change.Before},
		To:   tree.State{Mode: change.AfterMode, Hash: change.After},
	}})
	return p
}

// Part returns the piece of a change to a file that leads from before to its
// present content, such as one hunk.
func (j *Journal) Part(change event.Change, before []byte) (event.Change, error) {
	hash, err := j.store.Put(before)
	change.Before, change.BeforeMode = hash, change.AfterMode
	return change, err
}

func (j *Journal) describeSteps(p *Plan, taken []*entry) {
	listed := map[string]bool{}
	for _, e := range slices.Backward(taken) {
		p.takes = append(p.takes, e.N)
		p.Coverage = max(p.Coverage, e.Coverage) // Unscanned outranks Scanned
		if !listed[e.Step] {
			listed[e.Step] = true
			p.Steps = append(p.Steps, Step{e.Author, e.At})
		}
	}
	slices.Sort(p.takes)
	if p.Cause == event.ByUndo && len(p.takes) > 0 {
		// A later turn may have done nothing but commit these changes.
		for _, e := range j.after(p.takes[0] - 1) {
			if listed[e.Step] || !e.undone() {
				p.Git = append(p.Git, e.Git...)
			}
		}
	}
}

// planFiles works out how each path would be without the given changes.
func (j *Journal) planFiles(p *Plan, deltas []tree.Delta) {
	deltas, moves := splitMoves(deltas)
	chains := chainsOf(deltas)
	aliases := j.aliases(chains)
	planned, files := make([]tree.Delta, len(chains)), make([]File, len(chains))
	spread.Each(len(chains), func(i int) { planned[i], files[i] = j.planFile(chains[i], aliases) })
	parents := map[string]bool{}
	for i, d := range slices.Backward(planned) {
		file := files[i]
		if file.Kept == "" {
			if d.From == d.To {
				continue
			}
			p.deltas = append(p.deltas, d)
		}
		// A directory is news only if nothing in it is.
		if !strings.HasSuffix(file.Path, "/") || !parents[d.Path] {
			p.Files = append(p.Files, file)
		}
		parents[path.Dir(filepath.ToSlash(d.Path))] = true
	}
	slices.Reverse(p.deltas)
	slices.Reverse(p.Files)
	j.planMoves(p, moves)
}

// planFile works out what would take one path's changes back, or why nothing can.
func (j *Journal) planFile(c chain, aliases map[string]bool) (tree.Delta, File) {
	ends := c.ends()
	d := tree.Delta{Path: ends.Path, Shared: ends.Shared}
	var err error
	if !aliases[d.Path] && j.reachable(d.Path) {
		d.From, _, err = j.look(d.Path)
	}
	if err == nil {
		d.To, err = j.reverse(c, d.From)
	}
	if err != nil {
		return d, File{Change: event.Change{Path: d.Path}, Kept: reason(err)}
	}
	change, isFile := j.describeOne(d)
	if !isFile {
		change.Path += "/"
		if !d.From.Exists() {
			change.Op = event.Created
		} else if !d.To.Exists() {
			change.Op = event.Deleted
		}
	}
	return d, File{Change: change, Merged: d.To.Hash != ends.From.Hash}
}

// reachable reports whether a path's parents are what they seem. Through a link
// that has taken a directory's place it would name another file.
func (j *Journal) reachable(path string) bool {
	for dir := filepath.Dir(j.abs(path)); dir != j.Tree.Root && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return false
		}
	}
	return true
}

// aliases returns the deleted paths that only seem to exist, because a file was
// renamed to another letter case on a system that ignores case.
func (j *Journal) aliases(chains []chain) map[string]bool {
	created := map[string]string{}
	for _, c := range chains {
		if d := c.ends(); !d.From.Exists() {
			created[strings.ToLower(d.Path)] = d.Path
		}
	}
	aliases := map[string]bool{}
	for _, c := range chains {
		if d := c.ends(); !d.To.Exists() && d.From.Exists() && created[strings.ToLower(d.Path)] != "" {
			old, _ := os.Lstat(j.abs(d.Path))
			renamed, _ := os.Lstat(j.abs(created[strings.ToLower(d.Path)]))
			aliases[d.Path] = os.SameFile(old, renamed)
		}
	}
	return aliases
}

// reason returns an error's text without the path, which the reader has.
func reason(err error) string {
	if failed, ok := errors.AsType[*os.PathError](err); ok {
		err = failed.Err
	}
	return err.Error()
}
