package repo

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minder/tools"
	"minder/tools/internal/tooltest"
	"minder/tools/kit/git"
)

type args = tooltest.Args

func open(t *testing.T) (box tooltest.Box, dir string) {
	t.Setenv("HOME", tooltest.Tree(t, map[string]string{".gitconfig": "[user]\nname=t\nemail=t@example.invalid\n"}))
	dir = tooltest.Tree(t, map[string]string{"-f": "one\n", ".env": "KEY=old\n"})
	for _, command := range []string{"init -b main", "add .", "commit -m first"} {
		_, err := git.Repo{Dir: dir}.Run(t.Context(), strings.Fields(command)...)
		tooltest.Check(t, err)
	}
	tooltest.Check(t, os.WriteFile(filepath.Join(dir, "-f"), []byte("two\n"), 0o644))
	return tooltest.Box{T: t, Tools: Tools(tools.Place{Dir: dir, Workspace: dir})}, dir
}

func TestHistory(t *testing.T) {
	box, dir := open(t)
	box.Gives("git_status", args{"path": "-f"}, "## main\n M -f")
	tooltest.Has(t, box.OK("git_diff", args{"ref": "HEAD", "path": "-f"}), "-one\n+two")
	box.Gives("git_diff", args{"staged": true}, "(empty)")

	hook := filepath.Join(dir, ".git/hooks/pre-commit")
	tooltest.Check(t, os.WriteFile(hook, []byte("#!/bin/sh\necho lint failed; exit 1"), 0o755))
	box.Fails("git_commit", args{"message": "--amend", "all": true}, "lint failed")
	tooltest.Check(t, os.Remove(hook))
	box.OK("git_commit", args{"message": "--amend", "all": true})
	tooltest.Has(t, box.OK("git_log", nil), " --amend\n", " first")
	tooltest.Has(t, box.OK("git_log", args{"oneline": false, "max_count": 1}), "Author: t")
}

func TestStatusSpellsNamesAsToolsTakeThem(t *testing.T) {
	box, dir := open(t)
	for name, shown := range map[string]string{"caf\xe9.py": `"caf\xe9.py"`, "日 本.py": "日 本.py", "a\nb": `"a\nb"`} {
		tooltest.Check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
		box.Gives("git_status", args{"path": shown}, "## main\n?? "+shown)
	}
}

func TestDiffKeepsSecrets(t *testing.T) {
	box, dir := open(t)
	t.Setenv("GIT_LITERAL_PATHSPECS", "1")
	box.Terms.Secret = func(path string) bool { return path == filepath.Join(dir, ".env") }
	tooltest.Check(t, os.WriteFile(filepath.Join(dir, ".env"), []byte("KEY=new\n"), 0o644))
	got := box.OK("git_diff", nil)
	if tooltest.Has(t, got, "+two", "secrets: .env"); strings.Contains(got, "KEY") {
		t.Error(got)
	}
	box.Fails("git_diff", args{"ref": "HEAD:.env", "path": "-f"}, "not a branch")
}

func TestWorktrees(t *testing.T) {
	box, _ := open(t)
	box.OK("worktree_add", args{"path": "--force", "branch": "side", "create_branch": true, "start_point": "HEAD"})
	tooltest.Has(t, box.OK("worktree_list", nil), "/--force", "[side]")
	box.OK("worktree_remove", args{"path": "--force"})
	box.OK("worktree_add", args{"path": "again", "branch": "side"})
	box.Fails("worktree_add", args{"path": "x", "create_branch": true}, "needs a branch")
	box.Fails("worktree_add", args{"path": "x", "branch": "--detach"}, "not a branch")
	box.Fails("git_diff", args{"ref": "--output=x"}, "not a branch")
}
