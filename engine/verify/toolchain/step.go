package toolchain

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"minder/engine/event"
	"minder/engine/verify/source"
	"minder/gauges"
	"minder/tools/kit/proc"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

// Stage says why a step runs, and when: the quick and the likely to fail come first.
type Stage int

// The stages, in order.
const (
	Lint Stage = iota
	Related
	Dependent
	Whole
	// Given is a command from the settings or from a card.
	Given
)

func (s Stage) String() string {
	return [...]string{"lint", "related tests", "dependent tests", "all tests", "project check"}[s]
}

// Step is one command of a plan.
type Step struct {
	Stage Stage
	// Line runs in Dir, where "." is the workspace.
	Line, Dir string
	// Runner is Line without the arguments that vary with the change. It is what the user approves.
	Runner string
	// Usual lists how people spell the same check. A rule that allows one of them allows this step.
	Usual []string

	brief string
	env   []string
	// tests are the files that can be seen to pass.
	tests []string
	// chained marks several commands in a row: a failure may have kept the rest from running.
	chained bool
	prepare func()
	// scratch, when set, turns a temporary directory into one more variable for the environment.
	scratch func(dir string) string
	// listen, when set, reads each line as it comes and returns what to keep of it.
	listen func(r *Report) func(line string) string
	// rename, when set, corrects the names of the failures.
	rename func(names []string, output string) []string
	// conclude, when set, reads the whole output once the command has ended.
	conclude func(r *Report)
}

func newStep(stage Stage, dir string, runner []string, args ...string) *Step {
	plain := shell.Join(runner)
	targets := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	return &Step{
		Stage: stage, Dir: dir, Runner: plain, Usual: []string{plain},
		Line: shell.Join(slices.Concat(runner, args)), brief: shell.Join(slices.Concat(runner, targets)),
	}
}

// Commands is the plan for lines that the user or a card gave.
func Commands(request Request, lines []string) Plan {
	var plan Plan
	for _, line := range lines {
		plan.Steps = append(plan.Steps, &Step{
			Stage: Given, Dir: ".", Line: line, Runner: line, chained: len(shell.Commands(line)) > 1,
			env: borrowedEnv(request), prepare: request.outdateBuilds, conclude: countPassed,
		})
	}
	return plan
}

// Check describes a step that has not run.
func (s *Step) Check() event.Check {
	check := event.Check{Label: s.Stage.String(), Command: s.Line}
	if s.brief != s.Line {
		check.Brief = s.brief
	}
	if s.Dir != "." {
		check.Dir = s.Dir
	}
	return check
}

// Report is what a step showed.
type Report struct {
	ExitCode int
	Output   string
	// Failed is set by the exit code, or by the runner's own word when that is masked.
	Failed   bool
	Failures []event.Failure
	// Unnamed says that more went wrong than Failures lists, so that no known failure excuses it.
	Unnamed bool
	// CutShort says that tests which should have reported never did, as when the code exits under them.
	CutShort bool
	// CannotStart says what the machine lacks for the step to run at all.
	CannotStart string
	// Passed counts tests, and Files lists the test files in which one passed.
	Passed int
	Files  []string
	// Passes names the tests that passed, where the runner says, as Failures would.
	Passes []event.Failure
}

// maxOutput is how much of a step's output is read for failures.
const maxOutput = 2 << 20

// Run runs the step, inside the sandbox if start is given.
func (s *Step) Run(ctx context.Context, tree *source.Tree, start func(*exec.Cmd) error) Report {
	if s.prepare != nil {
		s.prepare()
	}
	var r Report
	kept := &proc.Capture{Limit: maxOutput}
	out := &lineWriter{each: func(line string) { _, _ = kept.Write([]byte(line)) }}
	if s.listen != nil {
		read := s.listen(&r)
		out.each = func(line string) { _, _ = kept.Write([]byte(read(line))) }
	}
	cmd := proc.Shell(ctx, s.Line)
	cmd.Dir, cmd.Env = tree.Abs(s.Dir), append(cmd.Env, s.env...)
	if s.scratch != nil {
		dir, err := os.MkdirTemp("", "minder-check-")
		if err != nil {
			return Report{CannotStart: err.Error()}
		}
		defer os.RemoveAll(dir)
		cmd.Env = append(cmd.Env, s.scratch(dir))
	}
	result, err := proc.Run(cmd, proc.Options{Start: start, Copy: out, Limit: 1})
	if err != nil {
		return Report{CannotStart: err.Error()}
	}
	out.flush()
	r.ExitCode, r.Output = result.ExitCode, text.Printable(kept.String())
	r.Unnamed = r.Unnamed || s.chained || kept.Truncated()
	s.readFailures(&r)
	if s.conclude != nil {
		s.conclude(&r)
	}
	return r
}

var (
	lacking = text.Pattern(`(?m)^.*(?:: (?:command )?not found$|is not recognized as an internal|No module named '?(?:pytest|django)'?$|` +
		`Failed to spawn|dial tcp|toolchain not available|rustup could not choose|Could not transfer artifact|` +
		`in offline mode|failed to download|Could not resolve host|JAVA_HOME (?:is not set|environment variable)).*`)
	cutShort = text.Pattern(`\[(?:build|setup) failed\]|(?m:^panic: )|could not compile|Interrupted: |stopping after \d|` +
		`Test suite failed to run|Unhandled Error|COMPILATION ERROR|process didn't exit successfully`)
	failedCount = text.Pattern(`(?m)\b(\d+) fail(?:ed|ing)\b|^(?:#|ℹ) fail (\d+)`)
	passedCount = text.Pattern(`(?m)^(?:#|ℹ) +pass +(\d+)|(?:Test (?:Suites|Files)|Snapshots).*|\b(\d+) (?:tests? )?pass(?:ed|ing)?\b|\b(\d+) specs?, 0 failures`)
)

func (s *Step) readFailures(r *Report) {
	shown := gauges.ReadOutput(r.Output)
	// A runner that is listened to is started directly, so nothing masks its exit code.
	masked := s.listen == nil && shown.Shows == gauges.ShowsFailure
	r.Failed = r.Failed || r.ExitCode != 0 || masked
	if !r.Failed {
		return
	}
	if s.rename != nil {
		shown.Failing = s.rename(shown.Failing, r.Output)
	}
	if len(r.Failures) == 0 {
		for _, name := range shown.Failing {
			r.Failures = append(r.Failures, event.Failure{Test: name, Suite: s.Check().Dir})
		}
	}
	counted := slices.Max(append(numbers(failedCount(), r.Output), 0))
	r.Unnamed = r.Unnamed || len(r.Failures) == 0 || counted > len(r.Failures) || cutShort().MatchString(r.Output)
	if len(r.Failures) == 0 && r.Passed == 0 && !masked {
		r.CannotStart = text.FirstLine(lacking().FindString(r.Output), 200)
	}
}

func numbers(re *regexp.Regexp, output string) (found []int) {
	for _, match := range re.FindAllStringSubmatch(output, -1) {
		if n, err := strconv.Atoi(strings.Join(match[1:], "")); err == nil {
			found = append(found, n)
		}
	}
	return found
}

func countPassed(r *Report) {
	for _, n := range numbers(passedCount(), r.Output) {
		r.Passed += n
	}
}

// outdateBuilds keeps tools that trust modification times from testing an
// earlier build: a file may have been moved into place, or edited twice in a second.
func (r Request) outdateBuilds() {
	now := time.Now()
	for _, c := range r.Changes {
		switch source.LanguageOf(c.Path) {
		case source.Python:
			removeBytecode(r.Tree.Abs(c.Path))
		case source.Rust, source.JVM, source.Other:
			_ = os.Chtimes(r.Tree.Abs(c.Path), now, now) // it may be gone
		}
	}
}

// lineWriter hands on whole lines, and long ones in pieces.
type lineWriter struct {
	each    func(line string)
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	const longest = 1 << 20
	for piece := range bytes.Lines(p) {
		if w.pending = append(w.pending, piece...); piece[len(piece)-1] == '\n' || len(w.pending) > longest {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if len(w.pending) > 0 {
		w.each(string(w.pending))
		w.pending = w.pending[:0]
	}
}

var finding = text.Pattern(`(?m)^(\S.*?)[:(]\d+[:,]\d+\)?: (.+)$`)

// nameFindings names a linter's findings without their lines, so that an old one can be known.
func nameFindings(r *Report) {
	r.Failures = nil
	for _, match := range finding().FindAllStringSubmatch(r.Output, -1) {
		r.Failures = append(r.Failures, event.Failure{Test: match[1] + ": " + match[2]})
	}
	r.Unnamed = len(r.Failures) == 0
	// A linter that fails and finds nothing has trouble of its own.
	if r.Failed && r.Unnamed && r.CannotStart == "" {
		r.CannotStart, _, _ = strings.Cut(strings.TrimSpace(r.Output+"\nit printed nothing"), "\n")
	}
}

// relative spells files as arguments of a command that runs in dir.
func relative(dir string, files []string) (args []string) {
	for _, file := range files {
		if file = source.Rel(dir, file); strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		args = append(args, file)
	}
	return args
}

// plain returns a line of output without colours and the space around it.
func plain(line string) string { return strings.TrimSpace(text.Printable(line)) }
