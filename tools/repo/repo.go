// Package repo holds the git tools. They use no shell, and no argument can
// become an option: values are joined to their flag, checked, or put after "--".
package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"minder/tools"
	"minder/tools/kit/git"
	"minder/tools/kit/proc"
	"minder/tools/kit/text"
)

const (
	readTimeout = 30 * time.Second
	// writeTimeout leaves time for the user's hooks, which may run tests.
	writeTimeout = 10 * time.Minute
)

type repo struct {
	place tools.Place
	git   git.Repo
}

// Tools returns the git and worktree tools for a place that is in a repository.
func Tools(place tools.Place) []tools.Tool {
	r := repo{place, git.Repo{Dir: place.Dir}}
	return []tools.Tool{
		r.statusTool(), r.diffTool(), r.logTool(), r.commitTool(),
		r.worktreeAddTool(), r.worktreeListTool(), r.worktreeRemoveTool(),
	}
}

// read runs a command that changes nothing, and so starts none of the user's hooks.
func (r repo) read(ctx context.Context, args ...string) tools.Result {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return run(ctx, r.git.Command(ctx, args...), tools.Call{})
}

// write runs a command as the user would. A commit must not slip past their hooks.
func (r repo) write(ctx context.Context, call tools.Call, args ...string) tools.Result {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	return run(ctx, r.git.UserCommand(ctx, args...), call)
}

func run(ctx context.Context, cmd *exec.Cmd, call tools.Call) tools.Result {
	ran, err := proc.Run(cmd, proc.Options{Start: call.Start, Output: call.Output, Limit: tools.MaxContent, SpareDaemons: true})
	switch {
	case err != nil:
		return tools.Failed("git did not start: %v", err)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return tools.Failed("%s\n[git timed out]", ran.Output)
	case ctx.Err() != nil:
		return tools.Failed("%s\n[interrupted]", ran.Output)
	}
	output := strings.TrimSuffix(ran.Output, "\n")
	result := tools.Result{
		Content: cmp.Or(output, "(empty)"), Summary: text.Count(strings.Count(ran.Output, "\n"), "line"),
		ExitCode: &ran.ExitCode, Metadata: map[string]any{"exit_code": ran.ExitCode},
	}
	if ran.ExitCode != 0 {
		result.IsError, result.Summary = true, fmt.Sprintf("exit %d", ran.ExitCode)
	}
	if ran.Truncated {
		result.Content += "\n[to see the rest, name one path at a time]"
	}
	return result
}

// checkRefs refuses what git would take for an option, or for a file in a
// commit, which policy has not judged.
func checkRefs(refs ...string) error {
	for _, ref := range refs {
		if strings.HasPrefix(ref, "-") || strings.Contains(ref, ":") {
			return fmt.Errorf("%q is not a branch, commit or range; for options, run git with bash", ref)
		}
	}
	return nil
}

// pathspec ends a command's arguments with the path, if one was given.
func pathspec(path string) []string {
	if path == "" {
		return []string{"--"}
	}
	if path = text.UnquotePath(path); strings.HasPrefix(path, ":") {
		path = "./" + path // a leading colon is pathspec magic
	}
	return []string{"--", path}
}
