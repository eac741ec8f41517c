//go:build unix

package safefile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestWriteKeepsLinksAndMode(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("script", []byte("old"), 0o755), os.Symlink("script", "soft"),
		os.WriteFile("one", []byte("a long old text"), 0o644), os.Link("one", "two"), os.Symlink("new/deep", "dangling"))
	for _, name := range []string{"soft", "one", "dangling", strings.Repeat("n", 255)} {
		check(t, Write(name, []byte("new"), 0o600))
	}
	for _, name := range []string{"script", "two", "new/deep"} {
		if got, err := ReadText(name); got != "new" {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
	for name, want := range map[string]string{"script": "-rwxr-xr-x", "soft": "L", "new": "drwx------"} {
		if info, err := os.Lstat(name); err != nil || !strings.HasPrefix(info.Mode().String(), want) {
			t.Errorf("%s is %v, %v; want %s", name, info, err, want)
		}
	}
}

func TestNothingHangs(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, syscall.Mkfifo("fifo", 0o600), os.Symlink("loop", "loop"), os.WriteFile("big", make([]byte, 11), 0o600))
	for name, want := range map[string]error{"fifo": ErrNotRegular, ".": ErrNotRegular, "loop": syscall.ELOOP} {
		if _, err := Read(name, 10); !errors.Is(err, want) {
			t.Errorf("reading %s: %v", name, err)
		}
		if err := Write(name, nil, 0o600); !errors.Is(err, want) {
			t.Errorf("writing %s: %v", name, err)
		}
	}
	if _, err := Read("big", 10); !errors.Is(err, ErrTooLarge) {
		t.Errorf("reading past the limit: %v", err)
	}
}

func TestSweepTakesOnlyItsOwn(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile(tempPrefix("a")+"1.tmp", nil, 0o600), os.WriteFile(tempPrefix("b")+"1.tmp", nil, 0o600))
	Sweep("a")
	if left, _ := filepath.Glob(".minder-*"); len(left) != 1 || !strings.HasPrefix(left[0], tempPrefix("b")) {
		t.Errorf("left %v", left)
	}
}

func TestResolve(t *testing.T) {
	dir := Resolve(".", t.TempDir())
	t.Chdir(dir)
	t.Setenv("HOME", dir+"/home")
	check(t, os.MkdirAll("far/in", 0o755), os.Symlink("far/in", "link"), os.Symlink(dir+"/link/gone", "dangling"))
	for path, want := range map[string]string{
		"": "", "link/../x": "/far/x", "link/a/b": "/far/in/a/b", "dangling": "/far/in/gone",
		"missing/../link/x": "/far/in/x", "~/x": "/home/x", "~x": "/~x",
	} {
		if got := Resolve(dir, path); got != dir+want {
			t.Errorf("%q is %s, want %s", path, got, dir+want)
		}
	}
	if !Within("/a", "/a") || !Within("/a", "/a/..b") || Within("/a", "/ab") || Within("/a/b", "/a") {
		t.Error("Within is wrong")
	}
}

func TestOnWindowsAPathFromARootIsNotInTheDirectory(t *testing.T) {
	dir := Resolve("", t.TempDir())
	for path, inside := range map[string]bool{"a/b": true, "c/new": true, "/etc/passwd": false, "/c/Users/x": false, "/c": false} {
		if got := windowsPath(dir, path); Within(dir, got) != inside {
			t.Errorf("%s is %s", path, got)
		}
	}
}
