package tree

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"minder/engine/blob"
	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
)

// repository answers what git holds. When git fails it holds nothing, and
// files are copied as they are without it.
type repository struct {
	git.Repo
	gitDir, pins string
	// holding is set once any file relies on git for its content.
	holding bool

	mu sync.Mutex
	// index is the listing, kept for one scan; written is the file that it came from.
	index   map[string]indexEntry
	written signature
	// listed holds the tracked paths and their directories, for the first scan only.
	listed  map[string]bool
	scanned bool
}

// indexEntry is a tracked file, and how it looked when git last read it.
type indexEntry struct {
	object            string
	changed, modified int64
}

func newRepository(options Options) *repository {
	return &repository{Repo: git.Repo{Dir: options.Root}, gitDir: options.GitDir, pins: options.Pins}
}

func (r *repository) indexSignature() signature {
	info, err := os.Stat(filepath.Join(r.gitDir, "index"))
	if err != nil || r.gitDir == "" {
		return signature{}
	}
	return signatureOf(info)
}

// indexMoved reports whether git may have let go of a file that relies on it.
func (r *repository) indexMoved() bool { return r.holding && r.indexSignature() != r.written }

// unfiltered selects the files that no attribute rewrites on their way into
// git, line endings apart. A filter may keep the size and change the bytes.
const unfiltered = ":(attr:!filter !ident !working-tree-encoding)"

// tracked returns the index by path.
func (r *repository) tracked() map[string]indexEntry {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.index == nil {
		r.index = map[string]indexEntry{}
		if r.written = r.indexSignature(); r.written != (signature{}) {
			stream(r.Repo, nil, func(listing *bufio.Reader) { r.index = parseIndex(listing, r.written.Size) },
				"ls-files", "-z", "--stage", "--debug", "--", unfiltered)
		}
	}
	return r.index
}

// parseIndex reads entries of this form. Times that it cannot read stay zero,
// which only means that the file is hashed.
//
//	100644 OBJECT 0\tPATH\0  ctime: 1:2\n  mtime: 3:4\n  dev: …\n  uid: …\n  size: …\n
func parseIndex(listing *bufio.Reader, indexSize int64) map[string]indexEntry {
	const usualEntry = 100 // bytes of the index
	index := make(map[string]indexEntry, indexSize/usualEntry)
	for {
		head, err := listing.ReadString(0)
		if err != nil {
			return index
		}
		stage, name, _ := strings.Cut(head[:len(head)-1], "\t")
		_, stage, _ = strings.Cut(stage, " ")
		var entry indexEntry
		entry.object, _, _ = strings.Cut(stage, " ")
		for indent, _ := listing.Peek(2); string(indent) == "  "; indent, _ = listing.Peek(2) {
			line, _ := listing.ReadSlice('\n')
			if value, ok := bytes.CutPrefix(line, []byte("  ctime: ")); ok {
				entry.changed = parseTime(value)
			} else if value, ok := bytes.CutPrefix(line, []byte("  mtime: ")); ok {
				entry.modified = parseTime(value)
			}
		}
		index[name] = entry
	}
}

func parseTime(value []byte) int64 {
	whole, part, _ := bytes.Cut(bytes.TrimSpace(value), []byte(":"))
	seconds, _ := strconv.ParseInt(string(whole), 10, 64)
	nanoseconds, _ := strconv.ParseInt(string(part), 10, 64)
	return seconds*1e9 + nanoseconds
}

// vouches reports whether a file is untouched since git read it. One written in
// the same tick as the index may have changed unseen.
func (r *repository) vouches(entry indexEntry, seen signature) bool {
	return entry.changed == seen.Changed && entry.modified == seen.Modified && seen.Modified < r.written.Modified
}

// tracks reports, during the first scan, whether name is tracked or holds
// something that is.
func (r *repository) tracks(name string) bool {
	if r.scanned {
		return false
	}
	index := r.tracked()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.listed == nil {
		r.listed = map[string]bool{}
		for file := range index {
			for dir := path.Dir(file); dir != "." && !r.listed[dir]; dir = path.Dir(dir) {
				r.listed[dir] = true
			}
		}
	}
	_, isFile := index[name]
	return isFile || r.listed[name]
}

// forget frees the listing at the end of a scan.
func (r *repository) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.index, r.listed, r.scanned = nil, nil, true
}

// sizes returns the size of each object, or -1 for one that is missing.
func (r *repository) sizes(objects []string) []int64 {
	sizes := slices.Repeat([]int64{-1}, len(objects))
	if len(objects) > 0 {
		stream(r.Repo, objects, func(out *bufio.Reader) {
			for i := range sizes {
				sizes[i] = readSize(out)
			}
		}, "cat-file", "--buffer", "--batch-check=%(objectsize)")
	}
	return sizes
}

func readSize(out *bufio.Reader) int64 {
	line, _ := out.ReadSlice('\n')
	if size, missing := strconv.ParseInt(string(bytes.TrimSpace(line)), 10, 64); missing == nil {
		return size
	}
	return -1
}

// fetch copies objects into the store and returns their hashes there. One that
// git no longer has is left out; the error is the store's.
func (r *repository) fetch(objects []string, store *blob.Store) (map[string]string, error) {
	slices.Sort(objects)
	objects = slices.DeleteFunc(slices.Compact(objects), func(object string) bool { return object == "" })
	hashes := map[string]string{}
	err := copyObjects(r.Repo, objects, store, hashes)
	objects = slices.DeleteFunc(objects, func(object string) bool { return hashes[object] != "" })
	if err == nil && len(objects) > 0 {
		if pinned, ok := r.pinned(objects[0]); ok {
			err = copyObjects(pinned, objects, store, hashes)
		}
	}
	return hashes, err
}

func copyObjects(repo git.Repo, objects []string, store *blob.Store, hashes map[string]string) (err error) {
	if len(objects) == 0 {
		return nil
	}
	stream(repo, objects, func(out *bufio.Reader) {
		for i := 0; i < len(objects) && err == nil; i++ {
			if size := readSize(out); size >= 0 {
				var hash string
				hash, err = store.PutFrom(out, size)
				// Without its newline the content was cut short.
				if _, cut := out.ReadByte(); cut == nil {
					hashes[objects[i]] = hash
				}
			}
		}
	}, "--no-replace-objects", "cat-file", "--buffer", "--batch=%(objectsize)")
	return err
}

// stream feeds git some lines, and hands its output to read as it comes.
func stream(repo git.Repo, lines []string, read func(*bufio.Reader), args ...string) {
	cmd := repo.Command(context.Background(), args...)
	cmd.Stdin = strings.NewReader(strings.Join(lines, "\n"))
	pipe, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return
	}
	read(bufio.NewReaderSize(pipe, 64<<10))
	pipe.Close()
	_ = cmd.Wait()
}

// hashesTo reports whether git would name a file's bytes object.
func hashesTo(file, object string) bool {
	f, info, err := safefile.Open(file)
	if err != nil {
		return false
	}
	defer f.Close()
	sum := sha1.New()
	if len(object) == 2*sha256.Size {
		sum = sha256.New()
	}
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	_, err = io.CopyN(sum, f, info.Size())
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == object
}
