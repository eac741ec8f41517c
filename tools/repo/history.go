package repo

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"minder/tools"
	"minder/tools/kit/text"
)

const (
	usualCommits = 20
	maxCommits   = 1000
)

type statusArgs struct {
	Path string `json:"path,omitempty"`
}

func (r repo) statusTool() tools.Tool {
	return tools.New(tools.Tool{
		Name: "git_status", Description: "Show the branch and the changed files.", Effect: tools.Reads,
		Paths: tools.PathOf(func(args statusArgs) string { return r.place.Resolve(args.Path) }),
	}, func(ctx context.Context, _ tools.Call, args statusArgs) tools.Result {
		result := r.read(ctx, append([]string{"-c", "core.quotePath=true", "status", "--porcelain=v1", "--branch"}, pathspec(args.Path)...)...)
		result.Content = requote(result.Content)
		if !result.IsError && !strings.Contains(result.Content, "\n") {
			result.Summary = "clean"
		}
		return result
	})
}

var quotedName = text.Pattern(`"(\\.|[^"\\\n])*"`)

// requote spells the names that git quoted as the other tools do. Left unquoted,
// bytes that are not UTF-8 would be lost on the way to the model.
func requote(output string) string {
	return quotedName().ReplaceAllStringFunc(output, func(quoted string) string {
		return text.QuotePath(text.UnquotePath(quoted))
	})
}

type diffArgs struct {
	Ref    string `json:"ref,omitempty"`
	Path   string `json:"path,omitempty"`
	Staged bool   `json:"staged,omitempty"`
}

func (r repo) diffTool() tools.Tool {
	return tools.New(tools.Tool{
		Name: "git_diff", Description: "Show unstaged or staged changes, or those since a ref.", Effect: tools.Reads,
		Paths: tools.PathOf(func(args diffArgs) string { return r.place.Resolve(args.Path) }),
	}, r.diff)
}

func (r repo) diff(ctx context.Context, call tools.Call, args diffArgs) tools.Result {
	if err := checkRefs(args.Ref); err != nil {
		return tools.Failed("%v", err)
	}
	command := []string{"diff", "--no-color"}
	if args.Staged {
		command = append(command, "--staged")
	}
	if args.Ref != "" {
		command = append(command, args.Ref)
	}
	command = append(command, pathspec(args.Path)...)
	secrets := r.secretsIn(ctx, command, call.Secret)
	for _, name := range secrets {
		command = append(command, ":(top,exclude,literal)"+name)
	}
	result := r.read(ctx, command...)
	if len(secrets) > 0 {
		result.Content += "\n[left out, as they hold secrets: " + strings.Join(secrets, ", ") + "]"
	}
	return result
}

// secretsIn returns the secret files that a diff command would show.
func (r repo) secretsIn(ctx context.Context, command []string, secret func(string) bool) []string {
	if secret == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	// If this fails so does the diff itself, which reports it.
	names, _ := r.git.Run(ctx, slices.Insert(slices.Clone(command), 1, "--name-only", "--no-renames", "-z")...)
	return slices.DeleteFunc(strings.Split(string(names), "\x00"), func(name string) bool {
		return name == "" || !secret(filepath.Join(r.place.Workspace, name))
	})
}

type logArgs struct {
	MaxCount int    `json:"max_count,omitempty" doc:"default 20"`
	Path     string `json:"path,omitempty"`
	Oneline  *bool  `json:"oneline,omitempty" doc:"default true"`
}

func (r repo) logTool() tools.Tool {
	return tools.New(tools.Tool{
		Name: "git_log", Description: "List recent commits.", Effect: tools.Reads,
		Paths: tools.PathOf(func(args logArgs) string { return r.place.Resolve(args.Path) }),
	}, func(ctx context.Context, _ tools.Call, args logArgs) tools.Result {
		count := min(cmp.Or(max(args.MaxCount, 0), usualCommits), maxCommits)
		command := []string{"log", "--no-color", fmt.Sprintf("--max-count=%d", count)}
		if args.Oneline == nil || *args.Oneline {
			command = append(command, "--oneline")
		}
		return r.read(ctx, append(command, pathspec(args.Path)...)...)
	})
}

type commitArgs struct {
	Message string `json:"message"`
	All     bool   `json:"all,omitempty" doc:"stage changes to tracked files first"`
}

func (r repo) commitTool() tools.Tool {
	return tools.New(tools.Tool{
		Name: "git_commit", Description: "Commit what is staged.",
	}, func(ctx context.Context, call tools.Call, args commitArgs) tools.Result {
		command := []string{"commit", "--message=" + args.Message}
		if args.All {
			command = append(command, "--all")
		}
		result := r.write(ctx, call, command...)
		if hash, err := r.git.Line(ctx, "rev-parse", "HEAD"); err == nil && !result.IsError {
			result.Summary, result.Metadata["commit_hash"] = "committed "+text.Cut(hash, 7), hash
		}
		return result
	})
}
