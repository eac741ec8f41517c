package changes

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/tools/kit/safefile"
	"minder/tools/kit/spread"
)

// ErrStale means that another minder undid or redid the same steps first.
var ErrStale = errors.New("those changes were undone or redone in the meantime")

// LeaveOut takes a path out of the plan.
func (p *Plan) LeaveOut(path string) { p.keep(map[string]error{path: errors.New("left out")}) }

// keep marks paths as left alone, each for its reason.
func (p *Plan) keep(reasons map[string]error) {
	p.deltas = slices.DeleteFunc(p.deltas, func(d tree.Delta) bool { return reasons[d.Path] != nil || reasons[d.Path+"/"] != nil })
	for i, file := range p.Files {
		for _, path := range []string{file.Path, strings.TrimSuffix(file.Path, "/")} {
			if err := reasons[path]; err != nil {
				p.Files[i] = File{Change: event.Change{Path: file.Path}, Kept: reason(err)}
			}
		}
	}
}

// Apply carries a plan out, and updates it with the files that it had to leave
// after all. It returns the sessions that have News of it.
func (j *Journal) Apply(p *Plan, author Author) (sessions []string, err error) {
	r := &j.recorder
	r.Lock()
	defer r.Unlock()
	j.settle()
	// The recorder is what tells the next minder that there was a crash.
	if err := j.logFlight(nil); err != nil {
		return nil, err
	}
	err = j.update(func() error {
		for _, e := range j.numbered(p.takes) {
			if e.undone() == (p.Cause == event.ByUndo) {
				return ErrStale
			}
		}
		intent := &entry{Cause: p.Cause, Author: author, Deltas: p.deltas, Takes: p.takes, Of: p.of, Git: p.Git, Intent: true}
		for _, file := range p.Files {
			if file.Kept != "" {
				intent.Kept = append(intent.Kept, strings.TrimSuffix(file.Path, "/"))
			}
		}
		if err := j.add(intent); err != nil {
			return err
		}
		failures, err := j.fulfil(intent, false)
		p.keep(failures)
		for _, failure := range failures {
			if _, fromSystem := errors.AsType[*fs.PathError](failure); fromSystem {
				p.failed++
			}
		}
		sessions = j.concerned(intent)
		return err
	})
	return sessions, err
}

// fulfil writes what an intent lists, and records how that went. Doing it again
// after a crash is safe, since each path is first checked.
func (j *Journal) fulfil(intent *entry, resumed bool) (failures map[string]error, err error) {
	w := writer{Journal: j, resumed: resumed, failures: map[string]error{}}
	contents, moves := splitMoves(intent.Deltas)
	w.pass(slices.All(contents), w.unlock)
	files, ordered := splitPlainFiles(contents)
	w.pass(slices.Backward(ordered), w.clear)
	w.passAtOnce(files, w.clear)
	w.pass(slices.All(ordered), w.fill)
	w.passAtOnce(files, w.fill)
	w.pass(slices.All(moves), w.move)
	// The moves may have emptied directories.
	blocked := slices.DeleteFunc(slices.Clone(contents), func(d tree.Delta) bool { return !errors.Is(w.failures[d.Path], errNotEmpty) })
	for _, d := range blocked {
		delete(w.failures, d.Path)
	}
	w.pass(slices.Backward(blocked), w.clear)
	w.pass(slices.All(blocked), w.fill)
	w.pass(slices.Backward(contents), w.setMode)

	done := *intent
	done.Intent, done.Deltas = false, nil
	for _, d := range intent.Deltas {
		if w.failures[d.Path] == nil {
			done.Deltas = append(done.Deltas, d)
		} else {
			done.Kept = append(done.Kept, d.Path)
		}
	}
	slices.Sort(done.Kept)
	return w.failures, j.add(&done)
}

// writer changes the disk in passes, so that a directory is emptied before it
// goes, and is there and writable before it is filled.
type writer struct {
	*Journal
	resumed  bool
	failures map[string]error
}

func (w *writer) pass(deltas func(func(int, tree.Delta) bool), do func(tree.Delta) error) {
	for _, d := range deltas {
		if w.failures[d.Path] != nil {
			continue
		}
		if err := do(d); err != nil {
			w.failures[d.Path] = err
		}
	}
}

// passAtOnce is a pass in no order, on all cores.
func (w *writer) passAtOnce(deltas []tree.Delta, do func(tree.Delta) error) {
	for i, err := range spread.Map(deltas, func(d tree.Delta) error {
		if err := w.failures[d.Path]; err != nil {
			return err
		}
		return do(d)
	}) {
		if err != nil {
			w.failures[deltas[i].Path] = err
		}
	}
}

// splitPlainFiles sets apart the files whose writing bears on no other path.
func splitPlainFiles(deltas []tree.Delta) (files, rest []tree.Delta) {
	for _, d := range deltas {
		if d.To.IsFile() && !d.Shared && (d.From.IsFile() || !d.From.Exists()) {
			files = append(files, d)
		} else {
			rest = append(rest, d)
		}
	}
	return files, rest
}

const ownerRights = 0o700

// unlock opens up a directory that was made read-only.
func (w *writer) unlock(d tree.Delta) error {
	if info, err := os.Lstat(w.abs(d.Path)); err == nil && info.IsDir() && info.Mode()&ownerRights != ownerRights && w.reachable(d.Path) {
		return os.Chmod(w.abs(d.Path), info.Mode()|ownerRights)
	}
	return nil
}

// sameContent compares two states but for their permissions.
func sameContent(a, b tree.State) bool { return a.Hash == b.Hash && a.Mode.Type() == b.Mode.Type() }

var errNotEmpty = errors.New("it holds other files")

// clear checks that a path is as planned, and removes what cannot be overwritten.
func (w *writer) clear(d tree.Delta) error {
	if !w.reachable(d.Path) {
		return nil // fill tries again, once the parents are restored
	}
	if w.resumed && d.To.IsFile() {
		safefile.Sweep(w.abs(d.Path))
	}
	now, info, err := w.look(d.Path)
	switch {
	case err != nil:
		return err
	case sameContent(now, d.To), !now.Exists() && w.resumed:
		return nil
	case !sameContent(now, d.From):
		return errReplaced
	case !now.Exists(), now.IsFile() && d.To.IsFile() && (d.Shared || !tree.Shared(info)):
		// Writing to a hard link that was not one before would change another file.
		return nil
	}
	if _, err := w.Content(d.To.Hash); err != nil {
		return errNoCopy
	}
	err = os.Remove(w.abs(d.Path))
	if now.Mode.IsDir() && errors.Is(err, fs.ErrExist) {
		return errNotEmpty
	}
	return err
}

// fill writes a path's new content.
func (w *writer) fill(d tree.Delta) error {
	if !d.To.Exists() {
		return nil
	}
	if !w.reachable(d.Path) {
		return errors.New("a link has replaced its directory")
	}
	abs := w.abs(d.Path)
	now, _, err := w.look(d.Path)
	switch {
	case err != nil || sameContent(now, d.To):
		return err
	case now.Exists() && !sameContent(now, d.From):
		return errReplaced
	}
	content, err := w.Content(d.To.Hash)
	if err != nil {
		return errNoCopy
	}
	if err := os.MkdirAll(filepath.Dir(abs), fs.ModePerm); err != nil {
		return err
	}
	switch {
	case d.To.Mode.IsDir():
		return os.Mkdir(abs, ownerRights)
	case d.To.IsFile():
		return safefile.Write(abs, content, d.To.Mode.Perm())
	default:
		return os.Symlink(string(content), abs)
	}
}

func (w *writer) setMode(d tree.Delta) error {
	if !d.To.IsFile() && !d.To.Mode.IsDir() {
		return nil
	}
	if info, err := os.Lstat(w.abs(d.Path)); err != nil || info.Mode() == d.To.Mode {
		return err
	}
	return os.Chmod(w.abs(d.Path), d.To.Mode)
}
