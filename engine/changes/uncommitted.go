package changes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/tools/kit/git"
	"minder/tools/kit/text"
)

// ErrNoGit means that the workspace is in no repository.
var ErrNoGit = errors.New("this is not a git repository")

// Uncommitted returns how the workspace differs from HEAD, whoever changed it.
func (j *Journal) Uncommitted(ctx context.Context) ([]event.Change, error) {
	if j.Tree.GitDir == "" {
		return nil, ErrNoGit
	}
	repo := git.Repo{Dir: j.Tree.Root}
	status, err := repo.Run(ctx, "status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	deltas := parseStatus(string(status))
	budget := j.Tree.MaxCopy
	for i := range deltas {
		d := &deltas[i]
		if info, absent := os.Lstat(j.abs(d.Path)); absent == nil {
			if d.To, err = tree.Save(j.store, j.abs(d.Path), info, min(j.Tree.MaxFile, budget)); err != nil {
				return nil, err
			}
			budget -= j.store.Size(d.To.Hash)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	scratch, err := os.MkdirTemp("", "minder-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	files := checkOut(ctx, repo, deltas, scratch)
	for i, d := range deltas {
		if d.From.Exists() {
			if deltas[i].From, err = j.committedSide(ctx, d, filepath.Join(files, d.Path)); err != nil {
				return nil, err
			}
		}
	}
	return j.describe(deltas), ctx.Err()
}

// checkOut has git write the committed files under scratch, as it would in the
// working tree: with their line endings, their encoding and filters such as
// LFS. It returns their directory. A file that git fails on is missing there.
func checkOut(ctx context.Context, repo git.Repo, deltas []tree.Delta, scratch string) string {
	var index []byte
	var paths []string
	for _, d := range deltas {
		if d.From.Exists() {
			mode := fmt.Sprintf("100%o", d.From.Mode)
			if !d.From.IsFile() {
				mode = "120000"
			}
			index, paths = fmt.Appendf(index, "%s %s\t%s\x00", mode, d.From.Hash, d.Path), append(paths, d.Path)
		}
	}
	files := filepath.Join(scratch, "files")
	repo.Env = []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index"), "GIT_TERMINAL_PROMPT=0"}
	_, _ = repo.Feed(ctx, index, "-c", "core.splitIndex=false", "update-index", "-z", "--index-info")
	// Git stops at a file whose filter fails, so it is started again on the rest.
	const mostFailures = 20
	for range mostFailures {
		_, err := repo.Feed(ctx, []byte(strings.Join(paths, "\x00")), "checkout-index", "-z", "--stdin", "--prefix="+filepath.ToSlash(files)+"/")
		failed := slices.IndexFunc(paths, func(path string) bool {
			_, err := os.Lstat(filepath.Join(files, path))
			return err != nil
		})
		if err == nil || failed < 0 {
			break
		}
		paths = paths[failed+1:]
	}
	return files
}

// committedSide stores a file that was checked out, with what git does not
// record taken from the present one: its permissions and its line endings.
func (j *Journal) committedSide(ctx context.Context, d tree.Delta, file string) (tree.State, error) {
	info, missing := os.Lstat(file)
	if missing != nil {
		return tree.State{Mode: d.From.Mode, Hash: event.Unsaved}, nil //nolint:nilerr // the pane says so
	}
	state, err := tree.Save(j.store, file, info, j.Tree.MaxFile)
	if err != nil || !state.IsFile() || !d.To.IsFile() {
		return state, err
	}
	if d.To.Mode&0o100 == state.Mode&0o100 {
		state.Mode = d.To.Mode
	}
	before, _ := j.Content(state.Hash) // one without a copy is left as it is
	now, _ := j.Content(d.To.Hash)
	lf, crlf := []byte("\n"), []byte("\r\n")
	if bytes.Contains(before, crlf) == bytes.Contains(now, crlf) || !bytes.Contains(now, lf) || text.IsBinary(before) {
		return state, nil
	}
	converted := bytes.ReplaceAll(before, crlf, lf)
	if bytes.Contains(now, crlf) {
		converted = bytes.ReplaceAll(before, lf, crlf)
	}
	object, _ := git.Repo{Dir: j.Tree.Root}.Feed(ctx, converted, "hash-object", "--stdin", "--path="+d.Path)
	if string(bytes.TrimSpace(object)) == d.From.Hash {
		state.Hash, err = j.store.Put(converted)
	}
	return state, err
}

// parseStatus reads git's second porcelain format. From holds the mode and, for
// now, the object that each path has in HEAD.
func parseStatus(status string) []tree.Delta {
	var deltas []tree.Delta
	for record := range strings.SplitSeq(status, "\x00") {
		if path, untracked := strings.CutPrefix(record, "? "); untracked {
			deltas = append(deltas, tree.Delta{Path: strings.TrimSuffix(path, "/")})
		} else if f := strings.SplitN(record, " ", 9); len(f) == 9 && f[0] == "1" {
			deltas = append(deltas, committed(f[8], f[3], f[6]))
		} else if f := strings.SplitN(record, " ", 11); len(f) == 11 && f[0] == "u" {
			deltas = append(deltas, committed(f[10], f[4], f[8])) // our side of a conflict
		}
	}
	// A file that was removed from the index alone is listed again as untracked.
	slices.SortStableFunc(deltas, func(a, b tree.Delta) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(deltas, func(a, b tree.Delta) bool { return a.Path == b.Path })
}

func committed(path, gitMode, object string) tree.Delta {
	d := tree.Delta{Path: path}
	switch mode, _ := strconv.ParseUint(gitMode, 8, 32); mode >> 12 {
	case 0o10:
		d.From = tree.State{Mode: fs.FileMode(mode).Perm(), Hash: object}
	case 0o12:
		d.From = tree.State{Mode: fs.ModeSymlink | fs.ModePerm, Hash: object}
	}
	return d
}
