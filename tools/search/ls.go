package search

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"minder/tools"
	"minder/tools/kit/text"
	"minder/tools/kit/walk"
)

const defaultDepth = 3

type lsArgs struct {
	Path       string `json:"path,omitempty"`
	Recursive  bool   `json:"recursive,omitempty"`
	MaxDepth   int    `json:"max_depth,omitempty" doc:"default 3"`
	ShowHidden bool   `json:"show_hidden,omitempty"`
}

func (s searcher) lsTool() tools.Tool {
	return tools.New(tools.Tool{
		Name:        "ls",
		Description: "List a directory. Skips what git ignores.",
		Effect:      tools.Reads,
		Core:        true,
		Paths:       tools.PathOf(func(args lsArgs) string { return s.Resolve(args.Path) }),
	}, s.ls)
}

func (s searcher) ls(ctx context.Context, _ tools.Call, args lsArgs) tools.Result {
	root, deepest := s.Resolve(args.Path), 1
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return tools.Result{Content: s.Show(root), Summary: "1 entry"}
	}
	if args.Recursive {
		deepest = cmp.Or(max(args.MaxDepth, 0), defaultDepth)
	}
	paths, err := walk.Paths(ctx, root, s.walkOptions(), func(e walk.Entry) (keep, enter bool) {
		keep = args.ShowHidden || !strings.HasPrefix(e.Name(), ".")
		return keep, keep && e.Depth() < deepest
	})
	if err != nil {
		return s.Failure(err)
	}
	total := len(paths)
	if total > maxPaths {
		paths = shallowest(paths, maxPaths)
	}
	lines := outline(paths)
	if total > maxPaths {
		lines = append(lines, fmt.Sprintf("[… %d more; list a sub-directory, or use glob]", total-maxPaths))
	}
	return tools.Result{
		Content:  tools.Bound(cmp.Or(strings.Join(lines, "\n"), "(empty)"), "list a sub-directory"),
		Summary:  text.Count(total, "entry"),
		Metadata: map[string]any{"count": len(paths), "truncated": total > maxPaths},
	}
}

func depth(p string) int { return strings.Count(strings.TrimSuffix(p, "/"), "/") }

// shallowest keeps the top of the tree whole, rather than its first branch.
func shallowest(paths []string, n int) []string {
	var levels [][]string
	for _, p := range paths {
		d := depth(p)
		for len(levels) <= d {
			levels = append(levels, nil)
		}
		levels[d] = append(levels[d], p)
	}
	return slices.Concat(levels...)[:n]
}

// outline returns sorted paths as an indented tree, with directories first.
func outline(paths []string) []string {
	children := map[string][]string{}
	for _, p := range paths {
		parent, _ := path.Split(strings.TrimSuffix(p, "/"))
		children[parent] = append(children[parent], p)
	}
	var (
		lines []string
		list  func(dir, indent string)
	)
	list = func(dir, indent string) {
		var files []string
		for _, p := range children[dir] {
			name, isDir := strings.CutSuffix(p[len(dir):], "/")
			if isDir {
				lines = append(lines, indent+text.QuotePath(name)+"/")
				list(p, indent+"  ")
			} else {
				files = append(files, indent+text.QuotePath(name))
			}
		}
		lines = append(lines, files...)
	}
	list("", "")
	return lines
}
