// Package verify is minder's first promise: done means checked. Its gate plans
// and runs the checks for a change set, and gives the verdict.
package verify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"minder/engine/event"
	"minder/engine/verify/source"
	"minder/engine/verify/tamper"
	"minder/engine/verify/toolchain"
	"minder/tools/kit/text"
)

// Gate runs checks in one workspace.
type Gate struct {
	// Main is the project's main working tree, which Workspace may be.
	Workspace, Main string
	// Commands, if there are any, take the place of the planned checks.
	Commands []string
	// Instead says how to have other checks run, where verify.commands is not the way.
	Instead string
	// Limit bounds a whole run.
	Limit  time.Duration
	Memory Memory
	Judge  Judge
	Ask    event.Ask
	// Mask takes secrets out of a check's output.
	Mask func(string) string
	// Around, if set, runs each check.
	Around func(ctx context.Context, check func())
	// Announce hears of each check as it starts.
	Announce func(event.Checking)
}

// Work is a change set to be checked.
type Work struct {
	Changes []event.Change
	// Content returns what a change's Before names.
	Content func(hash string) ([]byte, error)
	// Full asks for every test, whatever changed.
	Full bool
	// OldFailures are the tests that were seen to fail before the first edit.
	OldFailures []string
	// SinceVerified holds each file's first change after the last verified run. It is nil if there was no such run.
	SinceVerified []event.Change
	// Past, if set, returns the session's records. It is slow, and seldom needed.
	Past func() []event.Record
	// Incomplete says that more may have changed than is listed.
	Incomplete bool
}

// Hash names the change set.
func (w Work) Hash() string {
	sum := sha256.New()
	for _, c := range w.Changes {
		if !source.IsArtifact(c.Path) {
			fmt.Fprintf(sum, "%s\x00%s\x00%d\x00", c.Path, c.After, c.AfterMode)
		}
	}
	return fmt.Sprintf("sha256:%x", sum.Sum(nil))
}

// Concerns reports, without touching a file, whether the gate has anything to say of these changes.
func (g Gate) Concerns(changes []event.Change) bool {
	return slices.ContainsFunc(changes, func(c event.Change) bool {
		script := path.Ext(c.Path) == "" && !c.Binary && c.AfterMode&0o111 != 0 && source.IsCode(c.Path+".sh")
		return source.IsCode(c.Path) || script || len(g.Commands) > 0 && !source.IsProse(c.Path) && !source.IsArtifact(c.Path)
	})
}

// Plan is what a run would do, and what is known before it.
type Plan struct {
	toolchain.Plan
	Findings []tamper.Finding

	tree *source.Tree
	// recent is changes, counted from the last verified run if there was one.
	changes, recent []source.Change
}

// Checks lists the commands, in order.
func (p Plan) Checks() (checks []event.Check) {
	for _, step := range p.Steps {
		checks = append(checks, step.Check())
	}
	return checks
}

// Plan reads the tree, and runs none of the project's code.
func (g Gate) Plan(ctx context.Context, work Work) (p Plan, err error) {
	p.tree = source.NewTree(ctx, g.Workspace)
	if p.changes, err = work.against(p.tree); err != nil {
		return p, err
	}
	request := toolchain.Request{Tree: p.tree, Changes: p.changes, Main: g.Main, Full: work.Full}
	if len(g.Commands) > 0 {
		p.Plan = toolchain.Commands(request, g.Commands)
	} else {
		p.Plan = toolchain.For(request)
	}
	var commands []tamper.Command
	for _, step := range p.Steps {
		commands = append(commands, tamper.Command{Line: step.Line, Dir: step.Dir})
	}
	p.Findings = slices.Concat(tamper.Tests(p.changes), tamper.Definitions(p.tree, p.changes, commands))
	p.markFitted(work)
	if p.recent = p.changes; work.SinceVerified != nil { // the tests that the session wrote count too, once they have verified it
		if p.recent, err = (Work{Changes: work.SinceVerified, Content: work.Content}).against(p.tree); err != nil {
			return p, err
		}
		p.Findings = append(p.Findings, slices.DeleteFunc(tamper.Tests(p.recent), func(f tamper.Finding) bool { return slices.Contains(p.Findings, f) })...)
	}
	return p, ctx.Err()
}

// against compares what the session found with the tree as it now is, which the user may have edited too.
func (w Work) against(tree *source.Tree) (changes []source.Change, err error) {
	for _, c := range w.Changes {
		if source.IsArtifact(c.Path) {
			continue
		}
		_, missing := os.Lstat(tree.Abs(c.Path))
		change := source.Change{Path: c.Path, Created: c.Op == event.Created, Deleted: missing != nil}
		if !c.Binary || source.IsCode(c.Path) && c.Before != event.Unsaved {
			before, err := w.Content(c.Before)
			if err != nil {
				return nil, fmt.Errorf("cannot read %s as it was: %w", c.Path, err)
			}
			change.Before, change.After = text.Normalize(before), tree.Read(c.Path)
		}
		undone := !c.Binary && !change.Created && !change.Deleted && change.Before == change.After && c.Added+c.Removed > 0
		if !undone && (!change.Created || !change.Deleted) {
			changes = append(changes, change)
		}
	}
	slices.SortFunc(changes, func(a, b source.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}
