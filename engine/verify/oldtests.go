package verify

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"minder/engine/event"
	"minder/engine/verify/source"
	"minder/engine/verify/tamper"
	"minder/engine/verify/toolchain"
)

// tryOldTests finds out what the edited tests, as they stood, say of the new code, once the checks have passed.
//
// That an old test fails shows only that behaviour changed, which the user may have asked for. But then
// the tests that took its place fail on the old code. If they pass on both, they have stopped looking.
func (r *run) tryOldTests(ctx context.Context, took time.Duration) []tamper.Finding {
	var code, tests, edited []source.Change
	for _, c := range r.recent {
		switch {
		case tamper.Alters(c):
			edited, tests = append(edited, c), append(tests, c)
		case source.IsTest(c.Path):
			tests = append(tests, c)
		case !source.IsProse(c.Path):
			code = append(code, c)
		}
	}
	if len(edited) == 0 || len(code) == 0 {
		return nil
	}
	// An old test may hang on the new code, and a copy is built from cold.
	ctx, cancel := context.WithTimeout(ctx, time.Minute+5*took)
	defer cancel()
	passesWithout := func(undone ...[]source.Change) bool {
		passed, _ := r.runWithout(ctx, slices.Concat(undone...), edited)
		return passed
	}
	switch passed, failures := r.runWithout(ctx, edited, edited); {
	case passed:
		return nil
	// The last run rules out a test that failed all along, and one that a copy cannot run.
	case len(failures) > 0 && !tamper.FollowsRemoval(edited, code) && passesWithout(code) && passesWithout(code, tests):
		return []tamper.Finding{{Harm: tamper.Hollowed, Name: r.Mask(failures[0].Test)}}
	}
	var findings []tamper.Finding
	for _, c := range edited {
		findings = append(findings, tamper.Finding{Harm: tamper.Edited, File: c.Path})
	}
	return findings
}

// runWithout runs the tests that the edited files bear on, in a copy of the tree with some changes undone.
// It starts only runners that have just been allowed, on the same terms. What it cannot run shows nothing.
func (r *run) runWithout(ctx context.Context, undone, edited []source.Change) (passed bool, failures []event.Failure) {
	if len(r.Commands) > 0 { // they may do anything, and need not work anywhere else
		return false, nil
	}
	scratch, err := os.MkdirTemp("", "minder-check-")
	if err != nil {
		return false, nil
	}
	defer os.RemoveAll(scratch)
	root := filepath.Join(scratch, filepath.Base(r.Workspace))
	if copyTree(r.tree, root, undone) != nil {
		return false, nil
	}
	// From above the copy, Node finds the packages and no installer touches them.
	_ = os.Symlink(r.tree.Abs("node_modules"), filepath.Join(scratch, "node_modules")) // without it, the tests show nothing
	tree := source.NewTree(ctx, root)
	request := toolchain.Request{Tree: tree, Changes: edited, Main: cmp.Or(r.Main, r.Workspace)}
	if !slices.ContainsFunc(edited, source.Change.IsCode) { // data alone plans nothing
		request.Changes = r.recent
	}
	steps := slices.DeleteFunc(toolchain.For(request).Steps, func(s *toolchain.Step) bool { return s.Stage == toolchain.Lint })
	passed = len(steps) > 0
	for n, step := range steps {
		i := slices.IndexFunc(r.Steps, func(s *toolchain.Step) bool { return s.Runner == step.Runner && s.Dir == step.Dir })
		if i < 0 || r.permissions[i].refusal != nil || r.right(ctx, step, nil).Right >= Guarded {
			return false, nil
		}
		check := step.Check()
		check.Label = "tests as they stood"
		r.Announce(event.Checking{Check: check, Index: n + 1, Total: len(steps)})
		report := step.Run(ctx, tree, r.permissions[i].start)
		passed = passed && !report.Failed && !report.CutShort && len(report.Files) > 0 && ctx.Err() == nil
		failures = append(failures, report.Failures...)
	}
	return passed, failures
}

// The most that is copied for that.
const mostFiles, mostBytes = 20_000, 200 << 20

var errTooLarge = errors.New("the tree is too large to copy")

// copyTree leaves out links, through which a test could write to the workspace, and what git ignores.
func copyTree(tree *source.Tree, root string, undone []source.Change) error {
	if len(tree.Files()) > mostFiles {
		return errTooLarge
	}
	write := func(file string, data []byte, mode fs.FileMode) error {
		file = filepath.Join(root, file)
		return errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, data, mode|0o600))
	}
	var size int64
	for _, file := range tree.Files() {
		info, err := os.Lstat(tree.Abs(file))
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		if size += info.Size(); size > mostBytes {
			return errTooLarge
		}
		data, err := os.ReadFile(tree.Abs(file))
		if err = errors.Join(err, write(file, data, info.Mode())); err != nil {
			return err
		}
	}
	var failure error
	for _, c := range undone {
		if c.Created {
			failure = errors.Join(failure, os.RemoveAll(filepath.Join(root, c.Path)))
		} else {
			failure = errors.Join(failure, write(c.Path, []byte(c.Before), 0))
		}
	}
	return failure
}
