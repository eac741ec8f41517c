package project

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func runGit(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.invalid"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func TestStoreFollowsTheRepository(t *testing.T) {
	home, top := t.TempDir(), t.TempDir()
	at := func(name string) string { return filepath.Join(top, name) }
	store := func(name string) string {
		p, err := Open(home, at(name))
		must(t, err)
		return p.Store
	}
	write(t, at("a/sub/file"), "x")
	first := store("a")
	if info, _ := os.Stat(first); info.Mode().Perm() != 0o700 {
		t.Errorf("the store's mode is %v", info.Mode())
	}
	runGit(t, at("a"), "init", "-q")
	runGit(t, at("a"), "commit", "-q", "--allow-empty", "-m", "start")
	if store("a") != first || store("a/sub") != first {
		t.Error("git init, or a subdirectory, lost the store")
	}
	runGit(t, at("a"), "worktree", "add", "-q", at("tree"))
	if p, _ := Open(home, at("tree")); p.Store != first || p.Worktree() != "tree" || filepath.Base(p.Root) != "a" {
		t.Errorf("a worktree is not part of its project: %+v", p)
	}
	runGit(t, top, "clone", "-q", "a", "clone")
	must(t, os.CopyFS(at("copy"), os.DirFS(at("a"))))
	if store("clone") == first || store("copy") == first || store("copy") == store("clone") {
		t.Error("a clone or a copy shares a store")
	}
	must(t, os.Rename(at("a"), at("moved")))
	write(t, at("a/other"), "x")
	if store("a") == first {
		t.Error("a new directory at the old path took the store")
	}
	if store("moved") != first {
		t.Error("a move lost the store")
	}
}

func TestInstructionsRunFromTheUserDown(t *testing.T) {
	home, top, outside := t.TempDir(), t.TempDir(), t.TempDir()
	runGit(t, top, "init", "-q")
	write(t, filepath.Join(home, "AGENTS.md"), "user")
	write(t, filepath.Join(top, "AGENTS.md"), "\ufefftop\r\nline\r\n\r\n")
	write(t, filepath.Join(top, "CLAUDE.md"), "shadowed")
	write(t, filepath.Join(top, "a", "claude.md"), "middle")
	write(t, filepath.Join(top, "a", "b", "c", "AGENTS.md"), "below the working directory")
	write(t, filepath.Join(outside, "private"), "private")
	must(t, os.Symlink(filepath.Join(outside, "private"), filepath.Join(top, "a", "b", "AGENTS.md")))

	p, err := Open(home, filepath.Join(top, "a", "b"))
	must(t, err)
	found, problems := p.Instructions(func(string) bool { return false })
	var texts []string
	for _, file := range found {
		texts = append(texts, file.Text)
	}
	if got := strings.Join(texts, "|"); got != "user|top\nline|middle" {
		t.Errorf("got %q", got)
	}
	if len(problems) != 1 || !strings.Contains(problems[0].Error(), "links to") {
		t.Errorf("the link out of the workspace gave %v", problems)
	}
}
