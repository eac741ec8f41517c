// Package files holds the tools that read and change one file.
package files

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"minder/tools"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// maxFile is the largest file that can be edited or replaced.
const maxFile = 32 << 20

// Desk is shared by the sessions of one process, which may work in one tree.
// The zero value is ready to use.
type Desk struct {
	// mu is held from reading a file to writing it, so that no edit is lost.
	mu      sync.Mutex
	writers map[string]*Files // who last wrote each path
}

// Files is one session's view of the files: it knows what its model has seen.
type Files struct {
	place tools.Place
	desk  *Desk
	saw   func(path, hash string)

	mu   sync.Mutex
	seen map[string]string
}

// New returns a session's file tools. They call saw whenever the model learns
// of a file's content; saw is to store that, and pass it to Remember.
func New(place tools.Place, desk *Desk, saw func(path, hash string)) *Files {
	return &Files{place: place, desk: desk, saw: saw, seen: map[string]string{}}
}

// Tools returns read_file, write_file, edit_file and delete_file.
func (f *Files) Tools() []tools.Tool {
	return []tools.Tool{f.readTool(), f.writeTool(), f.editTool(), f.deleteTool()}
}

// Remember notes that the model knows the content of path that has this hash.
func (f *Files) Remember(path, hash string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen[path] = hash
}

func (f *Files) lastSeen(path string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.seen[path]
}

func (f *Files) see(path, hash string) {
	if f.lastSeen(path) != hash {
		f.saw(path, hash)
	}
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return shortHash(sum[:])
}

func shortHash(sum []byte) string { return hex.EncodeToString(sum[:8]) }

// unseen returns an error if the file holds work that the model does not know of.
// The caller holds the desk's lock.
func (f *Files) unseen(path string, content []byte) error {
	switch seen, writer := f.lastSeen(path), f.desk.writers[path]; {
	case seen == hashOf(content):
		return nil
	case writer != nil && writer != f:
		return fmt.Errorf("another agent has changed %s; read it first", f.place.Show(path))
	case seen != "":
		return fmt.Errorf("%s has changed since you read it; read it again first", f.place.Show(path))
	}
	return nil
}

// explain adds the likely next move to a missing file's error.
func (f *Files) explain(path string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	entries, _ := os.ReadDir(filepath.Dir(path)) // no directory, no suggestion
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	if near, ok := text.Nearest(filepath.Base(path), names); ok {
		return fmt.Errorf("%s does not exist; did you mean %s?", f.place.Show(path), f.place.Show(filepath.Join(filepath.Dir(path), near)))
	}
	return fmt.Errorf("%s does not exist; find it with glob", f.place.Show(path))
}

// load returns a file that is about to be changed.
func load(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o222 == 0 {
		return nil, &fs.PathError{Op: "write", Path: path, Err: errors.New("the file is read-only")}
	}
	return safefile.Read(path, maxFile)
}
