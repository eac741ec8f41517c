package changes

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/tools/kit/diff"
	"minder/tools/kit/spread"
	"minder/tools/kit/text"
)

// Scope picks changes by their author.
type Scope func(Author) bool

// Net returns what the changes in a scope add up to, sorted by path. What was
// undone is left out, and so are the edits that others made in between.
func (j *Journal) Net(scope Scope) []event.Change {
	var deltas []tree.Delta
	_ = j.view(func() { // what is known will do; a write reports the trouble
		touched := map[string]bool{}
		for _, e := range j.inEffectOrder(func(e *entry) bool { return scope(e.Author) && e.Cause != event.ByCheck || e.Cause == event.ByRevert }) {
			for _, d := range e.Deltas {
				// A revert counts against the changes that it was made in.
				if e.holds(d.Path) && (e.Cause != event.ByRevert || touched[d.Path]) {
					touched[d.Path] = true
					deltas = append(deltas, d)
				}
			}
		}
	})
	chains := chainsOf(deltas)
	deltas = deltas[:0]
	for _, c := range chains {
		d := c.ends()
		if without, err := j.reverse(c, d.To); err == nil {
			d.From = without
		}
		deltas = append(deltas, d)
	}
	return j.describe(deltas)
}

// Unscanned reports whether a command in the scope ran with nothing watching.
func (j *Journal) Unscanned(scope Scope) (found bool) {
	err := j.view(func() {
		found = slices.ContainsFunc(j.entries, func(e *entry) bool { return e.Coverage == Unscanned && scope(e.Author) })
	})
	return found || err != nil
}

// inEffectOrder returns the entries that keep accepts, undos and redos apart.
func (j *Journal) inEffectOrder(keep func(*entry) bool) []*entry {
	var entries []*entry
	for _, e := range j.entries {
		if !e.reverses() && keep(e) {
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, byEffect)
	return entries
}

// maxText is the size past which lines are neither counted nor merged.
const maxText = diff.MaxText

// describe returns the changes to the workspace's files and links.
func (j *Journal) describe(deltas []tree.Delta) []event.Change {
	described, isFile := make([]event.Change, len(deltas)), make([]bool, len(deltas))
	spread.Each(len(deltas), func(i int) { described[i], isFile[i] = j.describeOne(deltas[i]) })
	var changes []event.Change
	for i, change := range described {
		if isFile[i] && !filepath.IsAbs(change.Path) {
			changes = append(changes, change)
		}
	}
	return changes
}

func (j *Journal) describeOne(d tree.Delta) (change event.Change, isFile bool) {
	change = event.Change{Path: d.Path, Op: event.Modified, Before: d.From.Hash, After: d.To.Hash}
	if d.From == d.To && !d.To.Unsaved() || change.Before == "" && change.After == "" {
		return change, false
	}
	if change.BeforeMode = d.From.Mode; change.Before == "" {
		change.Op, change.BeforeMode = event.Created, 0
	}
	if change.AfterMode = d.To.Mode; change.After == "" {
		change.Op, change.AfterMode = event.Deleted, 0
	}
	size := j.count([2]string{change.Before, change.After})
	change.Added, change.Removed, change.Binary = size.added, size.removed, size.binary
	return change, true
}

type lineCount struct {
	added, removed int
	binary         bool
}

func (j *Journal) count(hashes [2]string) lineCount {
	size, ok := j.memo.counts.get(hashes)
	if ok {
		return size
	}
	var texts [2]string
	for i, hash := range hashes {
		if j.store.Size(hash) > maxText {
			return lineCount{binary: true}
		}
		content, err := j.Content(hash)
		size.binary = size.binary || err != nil || text.IsBinary(content)
		texts[i] = string(content)
	}
	if !size.binary {
		size.added, size.removed = diff.Count(texts[0], texts[1])
	}
	j.memo.counts.put(hashes, size)
	return size
}

// unsavedGap names the changes that cannot be undone for want of a copy.
func unsavedGap(deltas []tree.Delta) string {
	var paths []string
	for _, d := range deltas {
		if d.From.Unsaved() || d.To.Unsaved() || d.Foreign {
			paths = append(paths, d.Path)
		}
	}
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf("Undo does not cover %s. It leaves what is too large or unreadable, was moved in from elsewhere, or is git's own.", text.List(paths, 3))
}

// memo spares a net change, which is asked for again and again, its diffs.
type memo struct {
	counts cache[[2]string, lineCount]
	merges cache[[3]string, string]
}

// clear forgets the merges, whose results a prune may have removed.
func (m *memo) clear() { m.merges.clear() }

// cache is a bounded map that starts afresh when it is full.
type cache[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

func (c *cache[K, V]) get(key K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, ok := c.values[key]
	return value, ok
}

func (c *cache[K, V]) put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.values == nil || len(c.values) == 1<<15 {
		c.values = map[K]V{}
	}
	c.values[key] = value
}

func (c *cache[K, V]) clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.values = nil
}
