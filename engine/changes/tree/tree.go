// Package tree keeps a checkpoint of a workspace, and says what has changed
// since. It can produce the old bytes of any file that it covers.
package tree

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"minder/engine/blob"
	"minder/tools/kit/walk"
)

// Options say which tree to keep, and how much that may cost.
type Options struct {
	Root string
	// GitDir is empty outside a repository.
	GitDir string
	// Exclude is a directory that is never entered: minder's own.
	Exclude string
	// Pins is a directory for hard links to git's objects. Close removes it.
	Pins  string
	Store *blob.Store

	MaxPaths int
	MaxFile  int64
	// MaxCopy bounds the bytes that one refresh copies into the store.
	MaxCopy int64
	// CopyBelow is the cost in bytes under which copying beats asking git.
	CopyBelow int64
	// Unwatched makes every refresh a scan, as it is on other systems than Linux.
	Unwatched bool
}

// ErrTooLarge means that a tree has more paths than Options.MaxPaths.
var ErrTooLarge = errors.New("the workspace has too many files")

// Tree is the checkpoint. It is not safe for concurrent use.
type Tree struct {
	Options
	root    *node
	paths   int
	watcher *watcher
	git     *repository
	// forced are the paths that git tracks although they are ignored.
	forced map[string]bool
	// shared are the files with hard links. A write through another name raises no event here.
	shared map[string]bool
	// scanned is when the whole tree was last compared.
	scanned time.Time
	stamp   uint64
	// unlogged are the paths that changed since the last call of Marks, once there has been one.
	unlogged []string
	logged   bool
}

// node is one path.
type node struct {
	Mark
	children map[string]*node
	// rules hold inside a directory that has been listed, and ignored says that they are moot.
	rules   *walk.Rules
	ignored bool
}

// Mark is all that a checkpoint knows of a path.
type Mark struct {
	State
	Seen signature
	// Object is set in place of a hash while git holds the file byte for byte.
	Object string
	// Unsettled marks a signature that was taken too soon to vouch for the content.
	Unsettled bool
	// Hidden marks an ignored path. It is noted so that it does not look newly
	// created when the rules change.
	Hidden bool
}

// New takes the first checkpoint.
func New(ctx context.Context, options Options) (*Tree, error) {
	t := blank(options)
	if !options.Unwatched {
		t.watcher = newWatcher()
	}
	var listing sync.WaitGroup
	listing.Go(func() { t.git.tracked() })
	s := t.newScan(ctx)
	s.everything()
	listing.Wait()
	if err := s.finish(false); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func blank(options Options) *Tree {
	return &Tree{
		Options: options,
		root:    &node{children: map[string]*node{}},
		git:     newRepository(options),
		forced:  map[string]bool{},
		shared:  map[string]bool{},
	}
}

// Close stops watching.
func (t *Tree) Close() {
	if t.watcher != nil {
		t.watcher.close()
	}
	os.RemoveAll(t.Pins)
}

// Changes brings the checkpoint up to date and returns what differed, sorted
// by path, with both sides saved. A new file that is older than since was moved
// in. After an error the tree is of no more use.
func (t *Tree) Changes(since time.Time) ([]Found, error) {
	s := t.look(false)
	if err := s.finish(true); err != nil {
		return nil, err
	}
	return s.report(since)
}

// Accept brings the checkpoint up to date with changes that need no record. It
// compares the whole tree unless that was done after since, for some writes
// raise no event: through a mapping, or through a link made elsewhere.
func (t *Tree) Accept(since time.Time) error { return t.look(t.scanned.Before(since)).finish(false) }

// Found is a change, and when the path (or, for a deletion, its directory) was
// last touched.
type Found struct {
	Delta
	At time.Time
}

// look sights what may have changed. It is not interrupted, since half of it would lose changes.
func (t *Tree) look(whole bool) *scan {
	s := t.newScan(context.Background())
	s.byPath = map[string]*sighting{}
	touched, complete := []string(nil), false
	if t.watcher != nil {
		touched, complete = t.watcher.drain()
	}
	touched = slices.AppendSeq(touched, maps.Keys(t.shared))
	clear(t.shared)
	if whole = whole || !complete; !whole {
		s.only(touched)
	}
	// The other names of a new hard link are not known.
	if whole || s.sawShared() {
		s.everything()
	}
	return s
}

// Stamp is the same for two checkpoints only if no file changed between them.
func (t *Tree) Stamp() string { return strconv.FormatUint(t.stamp, 16) }

// weight is a path's share of the stamp.
func (m Mark) weight(name string) uint64 {
	if m.Hidden || m.Mode.IsDir() || m == (Mark{}) {
		return 0
	}
	sum := fnv.New64a()
	facts := append(make([]byte, 0, 128), name...)
	for _, n := range [...]int64{int64(m.Mode), m.Seen.Size, m.Seen.Modified, m.Seen.Changed} {
		facts = binary.AppendVarint(facts, n)
	}
	sum.Write(facts)
	return sum.Sum64()
}

// Marks visits all paths, or those that changed since it was last called,
// parents first. The zero Mark stands for a path that is gone.
func (t *Tree) Marks(all bool, visit func(NamedMark)) {
	if all || !t.logged {
		for base, child := range t.root.children {
			child.each(base, func(name string, n *node) { visit(NamedMark{name, n.Mark}) })
		}
	} else {
		slices.Sort(t.unlogged)
		for _, name := range slices.Compact(t.unlogged) {
			visit(NamedMark{name, cmp.Or(t.find(name), &node{}).Mark})
		}
	}
	t.unlogged, t.logged = nil, true
}

// NamedMark is a mark with its path.
type NamedMark struct {
	Path string
	Mark Mark
}

// Restore returns the checkpoint that successive calls of Marks described.
func Restore(options Options, marks []NamedMark) *Tree {
	t := blank(options)
	for _, m := range marks {
		parent, name := t.find(path.Dir(m.Path)), path.Base(m.Path)
		switch {
		case parent == nil || parent.children == nil:
		case m.Mark == Mark{}:
			delete(parent.children, name)
		case !m.Mark.Mode.IsDir() || m.Mark.Hidden:
			parent.children[name] = &node{Mark: m.Mark}
		case parent.children[name] == nil || parent.children[name].children == nil:
			parent.children[name] = &node{Mark: m.Mark, children: map[string]*node{}}
		default:
			parent.children[name].Mark = m.Mark
		}
	}
	return t
}

func (t *Tree) find(name string) *node {
	n := t.root
	for part := range strings.SplitSeq(name, "/") {
		if n != nil && part != "." {
			n = n.children[part]
		}
	}
	return n
}

// each visits a node and everything under it.
func (n *node) each(name string, visit func(name string, n *node)) {
	visit(name, n)
	for base, child := range n.children {
		child.each(join(name, base), visit)
	}
}

func join(dir, base string) string {
	if dir == "." {
		return base
	}
	return dir + "/" + base
}

func (t *Tree) abs(name string) string { return filepath.Join(t.Root, filepath.FromSlash(name)) }
