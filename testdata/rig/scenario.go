package rig

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/itchyny/gojq"
	"github.com/rogpeppe/go-internal/testscript"

	"minder/testdata/yardstick/model"
)

// Command is one verb of a scenario file.
type Command = func(ts *testscript.TestScript, neg bool, args []string)

// commands holds the verbs. A file of this package may add its own from init.
var commands = map[string]Command{
	"repo": cmdRepo, "exits": cmdExits, "json": cmdJSON, "await": cmdAwait, "need": cmdNeed, "capture": cmdCapture,
}

// scene is what one scenario has started.
type scene struct {
	model    *Model
	terminal *Terminal
	t        testscript.T
	// names lists the variables that the scenario began with.
	names []string
}

func sceneOf(ts *testscript.TestScript) *scene { return ts.Value(sceneKey{}).(*scene) }

type sceneKey struct{}

// Scenarios runs every file in each directory of testdata/scenarios.
func Scenarios(t *testing.T) {
	binary := Binary(t)
	areas, _ := filepath.Glob(filepath.Join(Root(), "testdata", "scenarios", "*"))
	for _, dir := range areas {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir: dir, Cmds: commands, RequireExplicitExec: true, Condition: condition,
				Setup: func(env *testscript.Env) error { return setUp(t, env, binary) },
			})
		})
	}
}

// condition adds [race], which holds when the binary has the race detector.
func condition(name string) (bool, error) {
	if name != "race" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return os.Getenv("MINDER_TEST_RACE") != "", nil
}

// setUp makes $WORK the workspace, with the archive's home/ moved out to $HOME
// and its model.json loaded as the script.
func setUp(t *testing.T, env *testscript.Env, binary string) error {
	outside, err := os.MkdirTemp(filepath.Dir(env.WorkDir), "outside-")
	if err != nil {
		return err
	}
	home, tmp := filepath.Join(outside, "home"), filepath.Join(outside, "tmp")
	if os.Rename(filepath.Join(env.WorkDir, "home"), home) != nil {
		err = os.Mkdir(home, 0o755)
	}
	err = errors.Join(err, os.Rename(filepath.Join(env.WorkDir, ".tmp"), tmp))

	s := &scene{model: NewModel(), t: env.T()}
	env.Values[sceneKey{}] = s
	env.Vars = append(env.Vars, environment(binary, home, s.model.URL)...)
	env.Vars = append(env.Vars, "TMPDIR="+tmp, "MODEL_URL="+s.model.URL, "ROOT="+Root())
	for _, variable := range env.Vars {
		name, _, _ := strings.Cut(variable, "=")
		s.names = append(s.names, name)
	}
	env.Defer(func() {
		if s.terminal != nil {
			s.terminal.Close()
		}
		s.model.Close()
		if err := s.model.Refused(); err != nil {
			t.Errorf("%s: %v", filepath.Base(env.WorkDir), err)
		}
		_ = os.RemoveAll(outside) // the parent directory goes too, at the end
	})
	script := filepath.Join(env.WorkDir, "model.json")
	if _, missing := os.Stat(script); missing == nil {
		steps, readErr := model.ReadScript(script)
		s.model.Add("", steps...)
		err = errors.Join(err, readErr, os.Remove(script))
	}
	return err
}

// repo: make the current directory a repository, with everything committed.
func cmdRepo(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "start"))
}

// exits CODE PROGRAM [ARG...]
func cmdExits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// json FILTER [FILE]: the jq filter is true of the JSON in stdout, or in FILE. Several values are read as an array.
func cmdJSON(ts *testscript.TestScript, neg bool, args []string) {
	assertJSON(ts, neg, args[0], ts.ReadFile(append(args, "stdout")[1]))
}

func assertJSON(ts *testscript.TestScript, neg bool, filter, data string) {
	if got := evaluate(ts, filter, data); (got == true) == neg {
		ts.Fatalf("%s gave %v on:\n%.6000s", filter, got, data)
	}
}

func evaluate(ts *testscript.TestScript, filter, data string) any {
	query, err := gojq.Parse(filter)
	ts.Check(err)
	var values []any
	for decoder := json.NewDecoder(strings.NewReader(data)); decoder.More(); {
		var value any
		ts.Check(decoder.Decode(&value))
		values = append(values, value)
	}
	var input any = values
	if len(values) == 1 {
		input = values[0]
	}
	result, _ := query.Run(input).Next()
	if err, failed := result.(error); failed {
		ts.Fatalf("%s: %v on:\n%.6000s", filter, err, data)
	}
	return result
}

// capture NAME [FILTER]: set a variable to stdout, or to what the jq filter takes from it.
func cmdCapture(ts *testscript.TestScript, _ bool, args []string) {
	value := strings.TrimSpace(ts.ReadFile("stdout"))
	if len(args) > 1 {
		value = fmt.Sprint(evaluate(ts, args[1], value))
	}
	ts.Setenv(args[0], value)
	sceneOf(ts).names = append(sceneOf(ts).names, args[0])
}

// await FILE: wait until another process has made it.
func cmdAwait(ts *testscript.TestScript, neg bool, args []string) {
	for deadline := time.Now().Add(Patience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		if _, err := os.Lstat(ts.MkAbs(args[0])); (err == nil) != neg {
			return
		}
	}
	ts.Fatalf("waited in vain for %s", args[0])
}

// need PROGRAM...: skip without them, except in CI. "env:NAME" needs a variable, and passes it on.
func cmdNeed(ts *testscript.TestScript, _ bool, args []string) {
	for _, what := range args {
		_, err := exec.LookPath(what)
		present := err == nil
		if name, ok := strings.CutPrefix(what, "env:"); ok {
			present = os.Getenv(name) != ""
			ts.Setenv(name, os.Getenv(name))
			sceneOf(ts).names = append(sceneOf(ts).names, name)
		}
		if !present && InCI() {
			ts.Fatalf("CI must provide %s", what)
		} else if !present {
			sceneOf(ts).t.Skip("needs " + what)
		}
	}
}
