package source

import (
	"context"
	"hash/maphash"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
	"minder/tools/kit/spread"
	"minder/tools/kit/text"
	"minder/tools/kit/walk"
)

// Change is a file as it was before the session and as it is now.
type Change struct {
	Path             string
	Before, After    string
	Created, Deleted bool
}

// Tree is a workspace during one run of the gate. It remembers what was read
// from it, so that a run can tell whether it checked what is there now.
// Paths are relative, with forward slashes, and "." is the top.
type Tree struct {
	Root string
	// Files lists what git tracks or does not ignore, sorted. The tree is walked at the first call.
	Files func() []string

	seed maphash.Seed
	mu   sync.Mutex
	read map[string]uint64
}

// NewTree touches no file yet.
func NewTree(ctx context.Context, root string) *Tree {
	files := sync.OnceValue(func() []string { return list(ctx, root) })
	return &Tree{Root: root, Files: files, seed: maphash.MakeSeed(), read: map[string]uint64{}}
}

func list(ctx context.Context, root string) []string {
	// What could not be listed has no tests, and so verifies nothing.
	files, _ := walk.Paths(ctx, root, walk.Options{}, func(e walk.Entry) (keep, enter bool) {
		return !e.IsDir(), !IsArtifact(e.Path + "/_")
	})
	// Adding a directory to .gitignore does not take its tests out of the project.
	tracked, _ := git.Repo{Dir: root}.Run(ctx, "ls-files", "-z", "--cached") // there may be no repository
	walked := files
	for file := range strings.SplitSeq(string(tracked), "\x00") {
		if _, listed := slices.BinarySearch(walked, file); listed {
			continue
		}
		if info, err := os.Lstat(filepath.Join(root, file)); err == nil && !info.IsDir() && !IsArtifact(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Abs returns the file's path for the operating system.
func (t *Tree) Abs(file string) string { return filepath.Join(t.Root, filepath.FromSlash(file)) }

// Exists also sees ignored files and directories.
func (t *Tree) Exists(file string) bool {
	_, err := os.Stat(t.Abs(file))
	return err == nil
}

// Read returns a file's text, which is empty if it is missing or over 4 MB.
// It is safe for concurrent use.
func (t *Tree) Read(file string) string {
	content := t.load(file)
	sum := maphash.String(t.seed, content)
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, seen := t.read[file]; !seen {
		t.read[file] = sum
	}
	return content
}

// MaxFile is the size in bytes of the largest file that is read.
const MaxFile = 4 << 20

func (t *Tree) load(file string) string {
	data, _ := safefile.Read(t.Abs(file), MaxFile)
	return text.Normalize(data)
}

func isSource(file string) bool { return LanguageOf(file) != NotCode && IsCode(file) }

// Watch reads the source files that have not been read yet, so that Moved can speak for them all.
func (t *Tree) Watch() {
	unread := slices.DeleteFunc(t.Where(isSource), func(file string) bool {
		_, read := t.read[file]
		return read
	})
	spread.Each(len(unread), func(i int) { t.Read(unread[i]) })
}

// Moved returns the files that no longer hold what was read from them, and the source files that are new since Watch.
func (t *Tree) Moved(ctx context.Context) []string {
	moved := slices.DeleteFunc(list(ctx, t.Root), func(file string) bool {
		_, read := t.read[file]
		return read || !isSource(file)
	})
	read := slices.Collect(maps.Keys(t.read))
	for i, sum := range spread.Map(read, func(file string) uint64 { return maphash.String(t.seed, t.load(file)) }) {
		if sum != t.read[read[i]] {
			moved = append(moved, read[i])
		}
	}
	slices.Sort(moved)
	return moved
}

// Above returns the nearest file with one of the names, in dir or above it.
func (t *Tree) Above(dir string, names ...string) (string, bool) {
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if file := path.Join(dir, name); t.Exists(file) {
				return file, true
			}
		}
		if dir == "." || dir == "/" {
			return "", false
		}
	}
}

// Where returns the listed files for which keep is true.
func (t *Tree) Where(keep func(file string) bool) []string {
	var files []string
	for _, file := range t.Files() {
		if keep(file) {
			files = append(files, file)
		}
	}
	return files
}

// Named returns the listed files with one of the names.
func (t *Tree) Named(names ...string) []string {
	return t.Where(func(file string) bool { return slices.Contains(names, path.Base(file)) })
}
