// Package git runs the git program for minder's own ends, so that no hook,
// monitor or diff driver that a repository configures is ever started, and
// no setting that suits a person changes what is read.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"

	"minder/tools/kit/proc"
)

// Repo is where git runs.
type Repo struct {
	Dir string
	// Env holds extra NAME=value entries, such as GIT_INDEX_FILE.
	Env []string
}

// Error is a git command that ran and failed.
type Error struct {
	Command  string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string { return "git " + e.Command + ": " + cmp.Or(e.Stderr, "failed") }

// ExitCode returns the status of the git command that err reports, or -1.
func ExitCode(err error) int {
	if failed, ok := errors.AsType[*Error](err); ok {
		return failed.ExitCode
	}
	return -1
}

var (
	// Before git 2.36, core.fsmonitor=false would name a program.
	settings = []string{
		"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=", "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "core.safecrlf=false", "-c", "core.ignoreStat=false",
		"-c", "core.quotePath=false", "-c", "color.ui=false", "-c", "log.showSignature=false",
		"-c", "diff.noprefix=false", "-c", "diff.mnemonicPrefix=false", "-c", "diff.relative=false", "-c", "diff.submodule=short",
	}
	// diffing are the commands that can start a diff driver.
	diffing = []string{"diff", "diff-files", "diff-index", "diff-tree", "log", "show"}
	// misleading are the variables that would point git away from Dir, or change
	// what a path means. A minder that is started by a git hook or an editor inherits them.
	misleading = []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
	}
)

// Command returns a git command that has not been started.
func (r Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	if i := subcommand(args); i < len(args) && slices.Contains(diffing, args[i]) {
		args = slices.Concat(args[:i+1], []string{"--no-ext-diff", "--no-textconv"}, args[i+1:])
	}
	cmd := r.UserCommand(ctx, slices.Concat(settings, args)...)
	cmd.Env = slices.Concat(cmd.Env, []string{"GIT_OPTIONAL_LOCKS=0", "LC_ALL=C"}, r.Env)
	return cmd
}

// UserCommand returns a git command that runs as it would for the user, hooks
// included. It is for what they have approved, such as a commit.
func (r Repo) UserCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := proc.Command(ctx, "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(slices.DeleteFunc(cmd.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(misleading, name)
	}), r.Env...)
	return cmd
}

// subcommand returns the index of the first argument that is not git's own option.
func subcommand(args []string) int {
	i := 0
	for i < len(args) && strings.HasPrefix(args[i], "-") {
		if args[i] == "-c" || args[i] == "-C" {
			i++
		}
		i++
	}
	return i
}

// Run returns what git printed on stdout, also when it failed with an *Error.
func (r Repo) Run(ctx context.Context, args ...string) ([]byte, error) {
	return r.Feed(ctx, nil, args...)
}

// Feed is Run with an input.
func (r Repo) Feed(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	cmd := r.Command(ctx, args...)
	if stdin != nil {
		cmd.Stdin = bytes.NewReader(stdin)
	}
	out, err := cmd.Output()
	if err != nil && ctx.Err() != nil {
		return out, ctx.Err()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		name := args[min(subcommand(args), len(args)-1)]
		return out, &Error{name, exit.ExitCode(), strings.TrimSpace(string(exit.Stderr))}
	}
	return out, err
}

// Line is Run for a command that prints one line.
func (r Repo) Line(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}
