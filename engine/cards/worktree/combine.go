package worktree

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// Conflict is the error for files that the card and the workspace changed in
// ways that git cannot combine.
type Conflict struct {
	Paths []string
	// Uncommitted says that the workspace's side is not committed.
	Uncommitted bool
}

func (c *Conflict) Error() string {
	names := text.List(c.Paths, 5)
	if c.Uncommitted {
		return "conflict with uncommitted changes in " + names
	}
	return "conflict in " + names
}

// Span returns the commit of the workspace that the card's work stands on, and
// the card's last commit.
func (t *Tree) Span(ctx context.Context) (base, result string, err error) {
	// "A...B" is printed as B, A, then their merge base after a "^".
	out, err := t.repo().line(ctx, "rev-parse", t.given+"...HEAD")
	if hashes := strings.Fields(out); err == nil && len(hashes) >= 3 {
		return hashes[2][1:], hashes[0], nil
	}
	return "", "", cmp.Or(err, errors.New("its branch no longer starts from the workspace"))
}

func (t *Tree) unmerged(ctx context.Context) ([]string, error) {
	return t.repo().list(ctx, "diff", "-z", "--name-only", "--diff-filter=U")
}

// Commit puts all the work in the worktree on the card's branch. While files
// still hold the markers of a conflict, it returns a *Conflict instead.
func (t *Tree) Commit(ctx context.Context, message string) error {
	ctx = context.WithoutCancel(ctx)
	r := t.repo()
	merging := exists(filepath.Join(t.gitDir(), "MERGE_HEAD"))
	open := slices.Clone(t.state.Conflicts)
	if merging && open == nil { // a crash came before they were noted
		open, _ = t.unmerged(ctx)
	}
	if open = slices.DeleteFunc(open, t.isResolved); len(open) > 0 {
		return &Conflict{Paths: open}
	}
	if err := r.stage(ctx, t.skip(), true); err != nil {
		return err
	}
	if !merging && r.do(ctx, "diff-index", "--quiet", "--cached", "HEAD", "--") == nil {
		return nil
	}
	_, err := r.feed(ctx, []byte(strings.ReplaceAll(message, "\x00", "")), "commit", "--quiet", "--no-gpg-sign", "--cleanup=verbatim", "--file=-")
	return err
}

func (t *Tree) isResolved(path string) bool {
	text, _ := safefile.ReadText(filepath.Join(t.Dir, path)) // a file that is gone holds no markers
	return !strings.Contains("\n"+text, "\n>>>>>>> "+t.given)
}

// IsUpToDate reports whether the card's work already stands on the workspace as it is now.
func (t *Tree) IsUpToDate(ctx context.Context, now Snapshot) bool {
	base, _, err := t.Span(ctx)
	if err != nil {
		return false
	}
	tree, _ := t.repo().line(ctx, "rev-parse", base+"^{tree}")
	return tree == now.Tree
}

// Update merges the workspace into the card's committed work. After a *Conflict
// the files hold git's markers, to be resolved and committed, or taken back by Tidy.
func (t *Tree) Update(ctx context.Context, now Snapshot) error {
	ctx = context.WithoutCancel(ctx) // half a merge would pass for the card's work
	r := t.repo()
	both, err := r.line(ctx, "rev-parse", t.given, t.given+"^{tree}")
	if err != nil {
		return err
	}
	last, lastTree, _ := strings.Cut(both, "\n")
	next, err := now.commit(ctx, r, last, lastTree)
	if err == nil && next != last {
		err = r.do(ctx, "update-ref", t.given, next)
	}
	if err != nil {
		return err
	}
	err = r.do(ctx, "-c", "rerere.enabled=false", "merge", "--quiet", "--ff", "--no-edit", "--no-gpg-sign", "--no-verify-signatures",
		"--message=Take in the workspace's changes", t.given)
	if git.ExitCode(err) != 1 {
		return err
	}
	paths, _ := t.unmerged(ctx)
	if len(paths) == 0 {
		return err
	}
	t.state.Conflicts = paths
	if err := t.save(); err != nil {
		return err
	}
	uncommitted, err := t.workspace.Changes(ctx, now.HeadTree, now.Tree)
	if err != nil {
		return err
	}
	return &Conflict{paths, slices.ContainsFunc(uncommitted, func(c Change) bool { return slices.Contains(paths, c.Path) })}
}
