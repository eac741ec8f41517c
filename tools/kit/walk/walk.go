// Package walk lists a tree on all cores, leaving out what git ignores.
package walk

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// Entry is a file, link or directory under the root. Links are never followed.
type Entry struct {
	fs.DirEntry
	// Path is relative to the root, with forward slashes.
	Path string
	// Ignored is set only with Options.Ignored.
	Ignored bool
}

// Options vary a walk. The zero value is ready to use.
type Options struct {
	// Top is the highest directory whose .gitignore counts when the root is in
	// no repository. It defaults to the root.
	Top string
	// Ignored has ignored entries visited too, marked as such.
	Ignored bool
}

// Walk calls visit, from several goroutines and in no order, for everything
// under root but .git. A directory is entered if visit returns true.
//
// The rules are git's: .gitignore files from the top of the repository down,
// info/exclude and the user's excludes file. A root that is itself ignored was
// asked for by name, so it is walked. Unreadable sub-directories are passed over.
func Walk(ctx context.Context, root string, options Options, visit func(Entry) (enter bool)) error {
	entries, err := os.ReadDir(root)
	if err != nil {
		return err
	}
	w := &walker{ctx: ctx, root: root, options: options, visit: visit, spare: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
	w.list("", entries, RulesAbove(root, options.Top))
	w.running.Wait()
	return ctx.Err()
}

// Paths returns the sorted paths of the entries that choose keeps. A directory's
// ends in a slash. Choose is called as Walk calls visit.
func Paths(ctx context.Context, root string, options Options, choose func(Entry) (keep, enter bool)) ([]string, error) {
	var (
		mu    sync.Mutex
		paths []string
	)
	err := Walk(ctx, root, options, func(e Entry) bool {
		keep, enter := choose(e)
		if keep {
			if e.IsDir() {
				e.Path += "/"
			}
			mu.Lock()
			paths = append(paths, e.Path)
			mu.Unlock()
		}
		return enter
	})
	slices.Sort(paths)
	return paths, err
}

// Depth is 1 for an entry of the root itself.
func (e Entry) Depth() int { return strings.Count(e.Path, "/") + 1 }

type walker struct {
	ctx     context.Context
	root    string
	options Options
	visit   func(Entry) bool
	spare   chan struct{} // one token for each goroutine at work
	running sync.WaitGroup
}

// list visits the entries of one directory. Dir is empty or ends in a slash.
func (w *walker) list(dir string, entries []fs.DirEntry, r Rules) {
	r = r.Within(filepath.Join(w.root, dir), entries)
	for _, entry := range entries {
		if entry.Name() == ".git" {
			continue
		}
		e := Entry{DirEntry: entry, Path: dir + entry.Name(), Ignored: r.Ignores(entry.Name(), entry.IsDir())}
		if e.Ignored && !w.options.Ignored {
			continue
		}
		if w.visit(e) && e.IsDir() {
			w.enter(e.Path+"/", r.Below(entry.Name()))
		}
	}
}

// enter lists a directory on a spare goroutine, or on this one if all are busy.
func (w *walker) enter(dir string, r Rules) {
	if w.ctx.Err() != nil {
		return
	}
	read := func() {
		entries, _ := os.ReadDir(filepath.Join(w.root, dir)) // on an error, those that could be read
		w.list(dir, entries, r)
	}
	select {
	case w.spare <- struct{}{}:
		w.running.Go(func() {
			defer func() { <-w.spare }()
			read()
		})
	default:
		read()
	}
}
