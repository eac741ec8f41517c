package walk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"minder/tools/kit/git"
)

func tree(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAgreesWithGit(t *testing.T) {
	t.Setenv("HOME", tree(t, map[string]string{".config/git/ignore": "*.swp\n"}))
	t.Setenv("XDG_CONFIG_HOME", "")
	files := map[string]string{
		".gitignore":        "\uFEFF*.log\r\n!keep.log\r\nbuild/\n/top\ndoc/**/gen\n\\#x\ntrail  \n",
		"a/.gitignore":      "!build/\n!*.log\n/top\n",
		"only/.gitignore":   "/*\n!src/\n",
		".git/info/exclude": "private\n",
	}
	for _, dir := range []string{"", "a/", "a/b/", "doc/x/", "only/", "only/src/"} {
		for _, name := range []string{"x.log", "keep.log", "build/f", "top", "gen", "#x", "trail", "private", "f.swp", "a b", "-n"} {
			files[dir+name] = ""
		}
	}
	dir := tree(t, files)
	if _, err := (git.Repo{Dir: dir}).Run(t.Context(), "init"); err != nil {
		t.Fatal(err)
	}
	for _, start := range []string{"", "a", "a/b", "only/src"} {
		root := filepath.Join(dir, start)
		out, _ := git.Repo{Dir: root}.Run(t.Context(), "ls-files", "-z", "--others", "--exclude-standard")
		want := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
		got, err := Paths(t.Context(), root, Options{}, func(e Entry) (keep, enter bool) { return !e.IsDir(), true })
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("from %q:\ngot  %q, %v\nwant %q", start, got, err, want)
		}
	}
}

func TestWithoutGit(t *testing.T) {
	dir := tree(t, map[string]string{".gitignore": "deps\n*.o", "deps/x.o": "", "src/a.c": "", "src/a.o": ""})
	if err := os.Symlink("..", filepath.Join(dir, "src/loop")); err != nil {
		t.Skip(err)
	}
	for start, want := range map[string][]string{"src": {"a.c", "loop"}, "deps": {"x.o"}} {
		got, _ := Paths(t.Context(), filepath.Join(dir, start), Options{Top: dir}, func(Entry) (bool, bool) { return true, true })
		if !slices.Equal(got, want) {
			t.Errorf("from %s: %q", start, got)
		}
	}
}
