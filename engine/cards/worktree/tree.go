package worktree

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
)

// Tree is one card's worktree and branch. Whoever holds the card's lease may change it.
type Tree struct {
	Dir, Branch string

	workspace Workspace
	// given is a ref to the copies of the workspace that the card has been given,
	// each the child of the last. The card's own work is what its branch adds to them.
	given string
	state state
}

// state is kept beside the worktree, where the card's agent cannot write.
type state struct {
	Format int `json:"format"`
	// Name is what git calls the worktree; empty while there is none.
	Name       string `json:"name"`
	CheckedOut bool   `json:"checked_out"`
	// SetUpFor names the last set-up that succeeded.
	SetUpFor string `json:"set_up_for,omitempty"`
	// Scratch says that whatever is uncommitted is a command's leavings, not work.
	Scratch bool `json:"scratch,omitempty"`
	// Conflicts are the files that an Update left for the card's agent to resolve.
	Conflicts []string `json:"conflicts,omitempty"`
	// Skip matches the files that the set-up made, which are not the card's work.
	Skip []string `json:"skip,omitempty"`
}

// Format is the version of a worktree's state, and of a Landing.
const Format = 1

// Tree returns a card's worktree, which need not exist.
func (w Workspace) Tree(card string) *Tree {
	t := &Tree{Dir: filepath.Join(w.Trees, card), Branch: "minder-" + card, workspace: w, given: "refs/minder/given/" + card}
	data, err := os.ReadFile(t.statePath())
	if err != nil || json.Unmarshal(data, &t.state) != nil || !exists(t.gitDir()) {
		t.state = state{}
	} else if !exists(t.Dir) {
		t.state = state{Name: t.state.Name} // git still has to forget it
	}
	return t
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (t *Tree) statePath() string { return t.Dir + ".json" }
func (t *Tree) gitDir() string {
	return filepath.Join(t.workspace.CommonDir, "worktrees", t.state.Name)
}
func (t *Tree) skip() []string { return slices.Concat(litter, t.state.Skip) }

// repo names the git directory outright. Left to search, git would obey a .git
// file that the agent had changed, or find some repository further up.
func (t *Tree) repo() repo {
	return repo{git.Repo{Dir: t.Dir, Env: []string{"GIT_DIR=" + t.gitDir(), "GIT_WORK_TREE=" + t.Dir}}}.asMinder()
}

func (t *Tree) save() error {
	t.state.Format = Format
	data, _ := json.Marshal(t.state) // strings and flags only
	return safefile.Write(t.statePath(), data, 0o600)
}

// Exists reports whether the worktree has its files.
func (t *Tree) Exists() bool { return t.state.CheckedOut }

// HasBranch reports whether the card has a branch, with or without a worktree.
func (t *Tree) HasBranch(ctx context.Context) bool {
	return t.workspace.repo().do(ctx, "rev-parse", "--verify", "--quiet", "refs/heads/"+t.Branch) == nil
}

// Register makes the worktree known to git, on the card's branch, which starts
// at the snapshot unless it is there already. It is quick, and CheckOut follows.
func (t *Tree) Register(ctx context.Context, now Snapshot) error {
	r := t.workspace.repo()
	link := filepath.Join(t.Dir, ".git")
	if t.state.Name != "" && exists(t.Dir) {
		if data, _ := os.ReadFile(link); strings.Contains(string(data), filepath.ToSlash(t.gitDir())) {
			return nil
		}
		return r.do(ctx, "worktree", "repair", t.Dir) // the project has moved
	}
	if !t.HasBranch(ctx) {
		start, err := now.commit(ctx, r, now.Head, now.HeadTree)
		if err != nil {
			return err
		}
		refs := fmt.Sprintf("update %s %s\ncreate refs/heads/%s %[2]s\n", t.given, start, t.Branch)
		if _, err := r.feed(ctx, []byte(refs), "update-ref", "--stdin"); err != nil {
			return err
		}
	}
	if entries, _ := os.ReadDir(t.Dir); len(entries) == 1 && os.Remove(link) == nil {
		os.Remove(t.Dir) // all that a crash during the next command leaves
	}
	if err := os.MkdirAll(t.workspace.Trees, 0o700); err != nil {
		return err
	}
	if err := r.do(ctx, "worktree", "add", "--quiet", "--force", "--force", "--no-checkout", t.Dir, t.Branch); err != nil {
		return err
	}
	data, err := os.ReadFile(link)
	if err != nil {
		return err
	}
	t.state.Name = filepath.Base(strings.TrimSpace(string(data)))
	return t.save()
}

// commit returns a commit that holds the snapshot: parent itself if it does, else its child.
func (s Snapshot) commit(ctx context.Context, r repo, parent, parentTree string) (string, error) {
	if parent != "" && s.Tree == parentTree {
		return parent, nil
	}
	return r.asMinder().commitTree(ctx, s.Tree, parent, "The workspace as it was given to the card")
}

// CheckOut fills a registered worktree, unless that has been done.
func (t *Tree) CheckOut(ctx context.Context) error {
	// A git that outlived a killed minder ends in a moment; any other lock is stale.
	lock := filepath.Join(t.gitDir(), "index.lock")
	for i := 0; i < lockPatience && exists(lock); i++ {
		time.Sleep(lockPause)
	}
	os.Remove(lock)

	if t.state.CheckedOut && !t.state.Scratch {
		return nil
	}
	return t.Tidy(ctx)
}

// Try runs something, such as a check, on the card's committed work, and then
// takes back whatever it did to the files.
func (t *Tree) Try(ctx context.Context, run func() error) error {
	t.state.Scratch = true
	if err := t.save(); err != nil {
		return err
	}
	return errors.Join(run(), t.Tidy(context.WithoutCancel(ctx)))
}

// SetUp copies in the workspace's files that match the globs, then calls run,
// unless a set-up of this name has succeeded here. The files that appear
// meanwhile stay, and never count as the card's work.
func (t *Tree) SetUp(ctx context.Context, name string, globs []string, run func() error) error {
	if t.state.SetUpFor == name {
		return nil
	}
	return t.Try(ctx, func() error {
		if err := t.copyIn(globs); err != nil {
			return err
		}
		if err := run(); err != nil {
			return err
		}
		made, err := t.repo().list(ctx, append([]string{"ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"}, excluding(t.skip())...)...)
		if err != nil {
			return err
		}
		for _, path := range made {
			t.state.Skip = append(t.state.Skip, pattern(path))
		}
		t.state.SetUpFor = name
		return nil
	})
}

func (t *Tree) copyIn(globs []string) error {
	from := os.DirFS(t.workspace.Dir)
	copyMissing := func(path string, entry fs.DirEntry, err error) error {
		to := filepath.Join(t.Dir, path)
		switch {
		case err != nil:
			return err
		case path == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.Type()&^fs.ModeSymlink != 0 || exists(to):
			return nil
		}
		return copyFile(filepath.Join(t.workspace.Dir, path), to)
	}
	for _, glob := range globs {
		err := doublestar.GlobWalk(from, strings.Trim(strings.TrimPrefix(glob, "./"), "/"), func(path string, _ fs.DirEntry) error {
			return fs.WalkDir(from, path, copyMissing)
		}, doublestar.WithNoFollow())
		if err != nil {
			return fmt.Errorf("copying %s: %w", glob, err)
		}
	}
	return nil
}

// Tidy makes the files those of the card's last commit.
func (t *Tree) Tidy(ctx context.Context) error {
	r := t.repo()
	if err := r.do(ctx, "-c", "checkout.workers=0", "reset", "--quiet", "--hard", "--no-recurse-submodules"); err != nil {
		return err
	}
	if t.state.CheckedOut {
		if err := r.do(ctx, append([]string{"clean", "--force", "-d", "--quiet"}, excluding(t.skip())...)...); err != nil {
			return err
		}
	}
	t.state.CheckedOut, t.state.Scratch, t.state.Conflicts = true, false, nil
	return t.save()
}

// Now returns the git trees of the workspace as the card was last given it,
// and of the worktree's files. It changes nothing, so it needs no lease.
func (t *Tree) Now(ctx context.Context) (base, files string, err error) {
	r := t.repo()
	if base, _, err = t.Span(ctx); err != nil {
		return "", "", err
	}
	files, err = r.treeOfFiles(ctx, filepath.Join(t.gitDir(), "index"), t.skip(), true)
	return base, files, err
}
