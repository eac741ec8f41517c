// Package rig tests minder as people use it: the real binary, real git and a
// real pty, with a scripted model on loopback. See ../README.md.
package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// Key is the only API key that a test's minder has.
const Key = "sk-rig-dummy-key-0123456789"

// Patience bounds every wait. It is spent only by a test that is about to fail.
var Patience = map[bool]time.Duration{false: 30 * time.Second, true: 2 * time.Minute}[InCI()]

// Root returns the module's directory.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "testdata", "rig")); err == nil {
			break
		}
	}
	return dir
})

// Binary returns the path of minder, built from this tree. With MINDER_TEST_RACE
// set, it has the race detector; MINDER_TEST_BINARY names an installed one instead.
func Binary(t testing.TB) string {
	t.Helper()
	if installed := os.Getenv("MINDER_TEST_BINARY"); installed != "" {
		return installed
	}
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// build uses one place for all test packages, so that only the first pays for the link.
var build = sync.OnceValues(func() (string, error) {
	race := os.Getenv("MINDER_TEST_RACE") != ""
	place := sha256.Sum256(fmt.Append(nil, Root(), race, os.Getuid()))
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("minder-test-%x", place[:6]))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path := filepath.Join(dir, "minder")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", fmt.Sprintf("-race=%t", race), "-ldflags=-w", "-o", path, ".")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Env returns a cleared environment, with a throw-away home and a dummy key for the server at url.
func Env(t testing.TB, home, url string) []string {
	t.Helper()
	return environment(Binary(t), home, url)
}

func environment(binary, home, url string) []string {
	return append(goEnv(),
		"PATH="+filepath.Dir(binary)+string(os.PathListSeparator)+os.Getenv("PATH"),
		"HOME="+home, "USERPROFILE="+home, "MINDER_HOME="+filepath.Join(home, ".minder"),
		"ANTHROPIC_API_KEY="+Key, "ANTHROPIC_BASE_URL="+url,
		"OPENAI_BASE_URL="+url+"/v1", "GOOGLE_GEMINI_BASE_URL="+url, "OLLAMA_BASE_URL="+url,
		"TERM=xterm-256color", "LANG=C.UTF-8", "GORACE=halt_on_error=1 atexit_sleep_ms=0",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	)
}

// goEnv lets a scenario's `go test` use the build cache, and nothing from the network.
func goEnv() []string {
	return []string{"GOCACHE=" + goCache(), "GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=" + os.Getenv("GOFLAGS")}
}

var goCache = sync.OnceValue(func() string {
	out, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(out))
})

// InCI reports whether a test that lacks something must fail rather than skip.
func InCI() bool { return os.Getenv("CI") != "" }

// Lacks skips a test for want of something, or fails it in CI.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if InCI() {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("needs %s", what)
}

// Need skips the test unless the programs are on PATH.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			Lacks(t, program)
		}
	}
}

// NeedEnv returns a variable that .ci/run sets, and skips the test without it.
func NeedEnv(t testing.TB, name string) string {
	t.Helper()
	if os.Getenv(name) == "" {
		Lacks(t, "$"+name)
	}
	return os.Getenv(name)
}

// Shared returns a path in the directory of recordings beside the project, and skips the test without it.
func Shared(t testing.TB, parts ...string) string {
	t.Helper()
	if os.Getenv("MINDER_TEST_NO_RECORDINGS") != "" {
		t.Skip("needs the recordings, which are not published")
	}
	path := filepath.Join(Root(), "..", "shared", filepath.Join(parts...))
	if _, err := os.Stat(path); err != nil {
		Lacks(t, path)
	}
	return path
}
