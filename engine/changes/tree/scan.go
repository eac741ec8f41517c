package tree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"minder/tools/kit/walk"
)

// scan is one comparison of the checkpoint with the disk. Its first half, in
// this file, goes by stat alone; finish then reads the contents.
type scan struct {
	*Tree
	ctx     context.Context
	started time.Time
	workers errgroup.Group
	added   atomic.Int64

	mu        sync.Mutex
	sightings []*sighting
	// byPath is nil in a tree's first scan, which sees no path twice.
	byPath map[string]*sighting
}

// sighting is a path that may have changed.
type sighting struct {
	path string
	was  Mark
	// now is nil for a path that is gone.
	now *node
	// unveiled marks a path that was there all along, but ignored.
	unveiled bool
}

func (t *Tree) newScan(ctx context.Context) *scan {
	s := &scan{Tree: t, ctx: ctx, started: time.Now()}
	s.workers.SetLimit(runtime.GOMAXPROCS(0))
	return s
}

func (s *scan) everything() {
	s.scanned = s.started
	if info, err := os.Stat(s.Root); err == nil {
		s.root.Seen = signatureOf(info)
	}
	s.list(".", s.root, walk.RulesAbove(s.Root, ""), false)
	_ = s.workers.Wait() // they return no errors
}

// only looks at the given paths, and at everything under them.
func (s *scan) only(touched []string) {
	for i, name := range touched {
		if base := path.Base(name); base == ".gitignore" || base == ".git" {
			touched[i] = path.Dir(name)
		}
	}
	slices.Sort(touched)
	touched = slices.Compact(touched)
	if slices.Contains(touched, ".") {
		s.everything()
		return
	}
	for _, name := range touched {
		if parent := s.find(path.Dir(name)); parent != nil && parent.rules != nil {
			s.visit(parent, name, false)
			_ = s.workers.Wait()
		}
	}
}

func (s *scan) sawShared() bool {
	for _, seen := range s.sightings {
		if seen.now != nil && seen.now.Seen.Shared && !seen.now.Hidden {
			return true
		}
	}
	return false
}

func (s *scan) overflowed() bool { return s.paths+int(s.added.Load()) > s.MaxPaths }

// list compares a directory's entries. One that cannot be read stays as it was.
func (s *scan) list(dir string, n *node, inherited walk.Rules, unveiled bool) {
	if s.ctx.Err() != nil || s.overflowed() {
		return
	}
	abs := s.abs(dir)
	if s.watcher != nil {
		s.watcher.add(abs, dir)
	}
	entries, err := os.ReadDir(abs)
	if err != nil {
		return
	}
	n.rules = new(inherited.Within(abs, entries))
	for base := range n.children {
		if _, found := slices.BinarySearchFunc(entries, base, compareName); !found {
			s.drop(n, join(dir, base))
		}
	}
	for _, entry := range entries {
		s.visit(n, join(dir, entry.Name()), unveiled)
	}
}

func compareName(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) }

// visit compares one path, and goes on into a directory.
func (s *scan) visit(parent *node, name string, unveiled bool) {
	info, err := os.Lstat(s.abs(name))
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		s.drop(parent, name)
	}
	if err != nil {
		return
	}
	base := path.Base(name)
	n := parent.children[base]
	if n != nil && n.Mode.IsDir() != info.IsDir() {
		s.drop(parent, name)
		n = nil
	}
	ignored := parent.ignored || parent.rules.Ignores(base, info.IsDir())
	// A path that is covered stays so, whatever the rules come to say.
	hidden := base == ".git" || special(info.Mode()) || info.IsDir() && s.abs(name) == s.Exclude ||
		ignored && (n == nil || n.Hidden) && !s.tracks(name)
	if n == nil {
		n = &node{}
		parent.children[strings.Clone(base)] = n // so that the whole path can be freed
		s.added.Add(1)
	}
	unveiled = unveiled || n.Hidden && !special(n.Mode)
	n.ignored = ignored

	mode, seen := modeOf(info), signatureOf(info)
	if n.Hidden != hidden || n.Mode != mode || !info.IsDir() && (n.Unsettled || n.Seen != seen) {
		s.sight(name, n.Mark, n, unveiled)
		n.Mode, n.Hidden = mode, hidden
		n.Unsettled = !hidden && s.started.Sub(seen.lastTouched()) < settling
	}
	if n.Seen = seen; seen.Shared && !hidden {
		s.mu.Lock()
		s.shared[name] = true
		s.mu.Unlock()
	}
	if info.IsDir() && !hidden {
		s.enter(name, n, parent.rules.Below(base), unveiled)
	}
}

// enter lists a directory on a spare worker, or on this one if all are busy.
func (s *scan) enter(name string, n *node, rules walk.Rules, unveiled bool) {
	if n.children == nil {
		n.children = map[string]*node{}
	}
	list := func() error {
		s.list(name, n, rules, unveiled)
		return nil
	}
	if !s.workers.TryGo(list) {
		_ = list()
	}
}

// tracks reports whether git tracks an ignored path, or something under it.
func (s *scan) tracks(name string) bool {
	tracked := s.git.tracks(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	if tracked {
		s.forced[name] = true
	}
	return s.forced[name]
}

func (s *scan) drop(parent *node, name string) {
	base := path.Base(name)
	if n := parent.children[base]; n != nil {
		delete(parent.children, base)
		n.each(name, func(name string, n *node) {
			s.added.Add(-1)
			s.sight(name, n.Mark, nil, false)
		})
	}
}

// sight notes a path. One that is seen twice keeps what it was at first.
func (s *scan) sight(name string, was Mark, now *node, unveiled bool) *sighting {
	seen := &sighting{name, was, now, unveiled}
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := s.byPath[name]; first != nil {
		first.now = now
		return first
	}
	if s.sightings = append(s.sightings, seen); s.byPath != nil {
		s.byPath[name] = seen
	}
	return seen
}
