package tree

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"minder/engine/event"
	"minder/tools/kit/spread"
)

// leastCost is what a copy counts for however small it is, since making a
// file costs more than filling it.
const leastCost = 8 << 10

func (seen *sighting) cost() int64 { return max(seen.now.Seen.Size, leastCost) }

func costOf(sightings []*sighting) (total int64) {
	for _, seen := range sightings {
		total += seen.cost()
	}
	return total
}

// finish reads the contents of what was sighted. Those that are to be reported
// are copied even if git holds them.
func (s *scan) finish(report bool) error {
	if s.overflowed() {
		return fmt.Errorf("%w (over %d)", ErrTooLarge, s.MaxPaths)
	}
	s.paths += int(s.added.Load())
	if !report {
		s.sightUnheld()
	}
	var unread []*sighting
	for _, seen := range s.sightings {
		if seen.now == nil {
			continue
		}
		seen.now.Hash, seen.now.Object = "", ""
		if !seen.now.Hidden && !seen.now.Mode.IsDir() {
			unread = append(unread, seen)
		}
	}
	unread = s.dropUnchanged(unread)
	if !report {
		unread = s.dropHeld(unread)
	}
	if err := cmp.Or(s.copy(unread), s.ctx.Err()); err != nil {
		return err
	}
	for _, seen := range s.sightings {
		if now := seen.mark(); now != seen.was {
			s.stamp += now.weight(seen.path) - seen.was.weight(seen.path)
			if s.logged {
				s.unlogged = append(s.unlogged, seen.path)
			}
		}
	}
	s.git.forget()
	return nil
}

func (seen *sighting) mark() Mark {
	if seen.now == nil {
		return Mark{}
	}
	return seen.now.Mark
}

// sightUnheld finds the files that git has let go of, and so may prune.
func (s *scan) sightUnheld() {
	if !s.git.indexMoved() {
		return
	}
	s.root.each(".", func(name string, n *node) {
		if n.Object != "" && s.git.tracked()[name].object != n.Object {
			s.sight(name, n.Mark, n, false).was.Object = ""
		}
	})
}

// each runs work for every sighting, on all cores, until one fails.
func (s *scan) each(sightings []*sighting, work func(*sighting) error) error {
	ctx, fail := context.WithCancelCause(s.ctx)
	defer fail(nil)
	spread.Each(len(sightings), func(i int) {
		if ctx.Err() == nil {
			if err := work(sightings[i]); err != nil {
				fail(err)
			}
		}
	})
	return context.Cause(ctx)
}

// dropUnchanged settles the files that still are what git holds.
func (s *scan) dropUnchanged(unread []*sighting) []*sighting {
	_ = s.each(unread, func(seen *sighting) error {
		if seen.was.Object != "" && seen.now.Mode.IsRegular() && seen.was.Seen.Size == seen.now.Seen.Size &&
			hashesTo(s.abs(seen.path), seen.was.Object) {
			seen.now.Object = seen.was.Object
		}
		return nil
	})
	return slices.DeleteFunc(unread, settled)
}

// dropHeld settles the files that git holds byte for byte. The index says which
// of them git has not seen change; the size of the object says whether line
// endings were converted on the way in. A hash decides the rest.
func (s *scan) dropHeld(unread []*sighting) []*sighting {
	if costOf(unread) <= s.CopyBelow {
		return unread
	}
	index := s.git.tracked()
	tracked, objects := make([]*sighting, 0, len(unread)), make([]string, 0, len(unread))
	for _, seen := range unread {
		if entry, ok := index[seen.path]; ok && seen.now.Mode.IsRegular() && seen.now.Seen.Size <= s.MaxFile {
			tracked, objects = append(tracked, seen), append(objects, entry.object)
		}
	}
	var pinning sync.WaitGroup
	pinning.Go(func() { s.git.pin(objects) })
	defer pinning.Wait()
	var doubted []*sighting
	for i, size := range s.git.sizes(objects) {
		switch seen := tracked[i]; {
		case size != seen.now.Seen.Size:
		case s.git.vouches(index[seen.path], seen.now.Seen):
			seen.now.Object = strings.Clone(objects[i]) // without the rest of the listing's line
		default:
			doubted = append(doubted, seen)
		}
	}
	_ = s.each(doubted, func(seen *sighting) error {
		if object := index[seen.path].object; hashesTo(s.abs(seen.path), object) {
			seen.now.Object = object
		}
		return nil
	})
	s.git.holding = s.git.holding || len(tracked) > 0
	return slices.DeleteFunc(unread, settled)
}

func settled(seen *sighting) bool { return seen.now.Object != "" }

// urgency is lowest for the files whose copies matter most: those that were
// covered already, and then any but what tools install or build.
func (seen *sighting) urgency() int {
	if seen.was.Hash != "" || seen.was.Object != "" {
		return 0
	}
	for dir := range strings.SplitSeq(path.Dir(seen.path), "/") {
		switch dir {
		case "node_modules", ".venv", "venv", "target", "vendor", "__pycache__", ".cache":
			return 2
		}
	}
	return 1
}

// copy saves files, the urgent and the small first, until the budget is spent.
func (s *scan) copy(unread []*sighting) error {
	if costOf(unread) > s.MaxCopy {
		slices.SortFunc(unread, func(a, b *sighting) int {
			return cmp.Or(a.urgency()-b.urgency(), cmp.Compare(a.cost(), b.cost()), cmp.Compare(a.path, b.path))
		})
	}
	var affordable []*sighting
	left := s.MaxCopy
	for _, seen := range unread {
		if seen.now.Hash = event.Unsaved; seen.cost() <= left && seen.now.Seen.Size <= s.MaxFile {
			left -= seen.cost()
			affordable = append(affordable, seen)
		}
	}
	return s.each(affordable, func(seen *sighting) (err error) {
		seen.now.Hash, err = saveContent(s.Store, s.abs(seen.path), seen.now.Mode, s.MaxFile)
		return err
	})
}

// report turns the sightings into changes, and saves both sides of each.
func (s *scan) report(since time.Time) ([]Found, error) {
	var changed []*sighting
	var objects []string
	slices.SortFunc(s.sightings, func(a, b *sighting) int { return strings.Compare(a.path, b.path) })
	for _, seen := range s.sightings {
		if !seen.unveiled && seen.differs() {
			changed = append(changed, seen)
			objects = append(objects, seen.was.Object, seen.mark().Object)
		}
	}
	hashes, err := s.git.fetch(objects, s.Store)
	if err != nil {
		return nil, err
	}
	state := func(m Mark) State {
		switch {
		case m.Hidden:
			return State{}
		case m.Object != "":
			return State{m.Mode, cmp.Or(hashes[m.Object], event.Unsaved)}
		}
		return m.State
	}
	origins := s.origins(since)
	found := make([]Found, 0, len(changed))
	for _, seen := range changed {
		f := Found{At: s.nearest(seen.path).Seen.lastTouched(), Delta: Delta{
			Path: seen.path, From: state(seen.was), To: state(seen.mark()), Shared: seen.was.Seen.Shared,
			Foreign: origins.foreign(seen), MovedFrom: origins.carriedFrom[seen],
		}}
		if path.Base(seen.path) == ".git" && seen.now == nil && !origins.carried[seen] {
			f.From.Hash = event.Unsaved // the user should hear that a repository is gone
		}
		if f.From != f.To || f.To.Unsaved() || f.MovedFrom != "" {
			found = append(found, f)
		}
	}
	return found, nil
}

func (seen *sighting) differs() bool {
	was, now := seen.was, seen.mark()
	if was.Unsaved() || now.Unsaved() {
		return was.Mode != now.Mode || was.Seen.Size != now.Seen.Size || was.Seen.Modified != now.Seen.Modified
	}
	return was.State != now.State || was.Object != now.Object
}

// nearest returns a path's node, or that of its nearest ancestor.
func (t *Tree) nearest(name string) *node {
	if n := t.find(name); n != nil {
		return n
	}
	return t.nearest(path.Dir(name))
}
