package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"minder/engine/event"
	"minder/engine/verify/tamper"
	"minder/engine/verify/toolchain"
	"minder/tools/kit/proc"
)

// ErrSkipped is the cause with which a run's context is ended when the user skips it.
var ErrSkipped = errors.New("the checks were skipped")

var errTimedOut = errors.New("out of time")

// Run plans and runs the checks. If they rewrite the code, as a formatter or
// a generator does, they get one more run, on what they left.
func (g Gate) Run(ctx context.Context, work Work) event.Checked {
	began := time.Now()
	r := g.attempt(ctx, work)
	if len(r.moved) > 0 && ctx.Err() == nil {
		r = g.attempt(ctx, work)
	}
	checked := r.verdict()
	checked.DiffHash, checked.Took = work.Hash(), time.Since(began)
	return checked
}

// run is one pass over a plan.
type run struct {
	Gate
	Plan
	work   Work
	memory remembered

	// permissions has one for each step.
	permissions []permission
	checks      []event.Check
	// obstacles say why planned checks did not run.
	obstacles []event.Doubt
	// silences name the checks that passed without running their tests.
	silences []event.Doubt
	remarks  []string
	// passed lists the test files that passed, and moved the files that changed meanwhile.
	passed, moved []string
}

func (g Gate) attempt(ctx context.Context, work Work) *run {
	r := &run{Gate: g, work: work}
	var err error
	if r.Plan, err = g.Plan(ctx, work); err != nil {
		r.obstacles = append(r.obstacles, stopped(ctx, err))
		return r
	}
	if len(r.Steps) == 0 {
		return r
	}
	r.memory, err = g.Memory.load()
	r.note(err)
	approved := r.memory.Approved
	if slices.ContainsFunc(r.Findings, func(f tamper.Finding) bool { return f.Harm == tamper.Redefined }) {
		approved = nil // it was given to the checks as they were
	}
	r.permissions, err = g.permit(ctx, r.Steps, approved)
	r.note(err)
	r.tree.Watch()
	began := time.Now()
	ctx, cancel := context.WithTimeoutCause(ctx, g.Limit, errTimedOut)
	defer cancel()
	defer g.Announce(event.Checking{})
	for i, step := range r.Steps {
		if why := r.permissions[i].refusal; why != nil {
			r.skip(step, *why)
			continue
		}
		g.Announce(event.Checking{Check: step.Check(), Index: i + 1, Total: len(r.Steps)})
		if goOn := r.step(ctx, step, r.permissions[i].start); !goOn {
			break
		}
	}
	if doubts, _ := r.Doubts(); r.status() == event.CheckPassed && len(doubts) == 0 {
		r.Findings = append(r.Findings, r.tryOldTests(ctx, time.Since(began))...)
		if errors.Is(ctx.Err(), context.Canceled) {
			r.obstacles = append(r.obstacles, stopped(ctx, nil))
		}
	}
	if len(r.obstacles) == 0 {
		r.moved = r.tree.Moved(ctx)
	}
	return r
}

func (r *run) note(err error) {
	if err != nil {
		r.remarks = append(r.remarks, err.Error())
	}
}

// The cures that several doubts share.
const (
	again   = "run /verify or `minder verify --apply`"
	addTest = "add a test, or set verify.commands"
)

func (g Gate) orInstead(cure string) string {
	return cure + ", or " + cmp.Or(g.Instead, "set verify.commands")
}

func stopped(ctx context.Context, err error) event.Doubt {
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, ErrSkipped):
		return event.Doubt{Reason: cause.Error(), Cure: again}
	case cause != nil:
		return event.Doubt{Reason: "the checks were interrupted", Cure: again}
	}
	return event.Doubt{Reason: err.Error(), Cure: again}
}

// skip records a step that did not run. A lint never stands between a change and its verdict.
func (r *run) skip(step *toolchain.Step, why event.Doubt) {
	if step.Stage == toolchain.Lint {
		return
	}
	check := step.Check()
	check.Status = event.CheckSkipped
	r.checks = append(r.checks, check)
	if !slices.Contains(r.obstacles, why) {
		r.obstacles = append(r.obstacles, why)
	}
}

// step runs one check. A new failure ends the run; an old one would hide what the rest may show.
func (r *run) step(ctx context.Context, step *toolchain.Step, start func(*exec.Cmd) error) (goOn bool) {
	began := time.Now()
	var report toolchain.Report
	if check := func() { report = step.Run(ctx, r.tree, start) }; r.Around != nil {
		r.Around(ctx, check)
	} else {
		check()
	}
	check := step.Check()
	check.Took, check.Passed, check.Output = time.Since(began), report.Passed, excerpt(r.Mask(report.Output))
	switch {
	case errors.Is(context.Cause(ctx), errTimedOut):
		check.Status = event.CheckTimedOut
		r.checks = append(r.checks, check)
		r.obstacles = append(r.obstacles, event.Doubt{
			Reason: fmt.Sprintf("`%s` was still running after %s", step.Runner, r.Limit), Cure: "look for a test that hangs, or raise verify.timeout",
		})
		return false
	case ctx.Err() != nil:
		r.obstacles = append(r.obstacles, stopped(ctx, nil))
		r.skip(step, stopped(ctx, nil))
		return false
	case report.CannotStart != "":
		r.skip(step, event.Doubt{
			Reason: fmt.Sprintf("`%s` could not start: %s", step.Runner, r.Mask(report.CannotStart)), Cure: r.orInstead("install what it needs"),
		})
		return true
	}
	fresh, counts := report.Unnamed, report.Unnamed
	for _, f := range report.Failures {
		f.Test = r.Mask(f.Test)
		f.Known, f.Old = r.memory.knows(f), slices.Contains(r.work.OldFailures, f.Test)
		counts, fresh = counts || !f.Known, fresh || !f.Known && !f.Old
		check.Failures = append(check.Failures, f)
	}
	check.ExitCode, check.Status = &report.ExitCode, event.CheckFailed
	if !report.Failed || !counts {
		check.Status, check.Output = event.CheckPassed, ""
	}
	r.checks, r.passed = append(r.checks, check), append(r.passed, report.Files...)
	if report.CutShort && !report.Failed {
		r.silences = append(r.silences, event.Doubt{
			Reason: fmt.Sprintf("`%s` ended without running all its tests", step.Runner), Cure: "look for code that exits early",
		})
	}
	r.forgetMended(step, report)
	return !report.Failed || !fresh
}

// forgetMended makes a known failure count again once it has passed.
func (r *run) forgetMended(step *toolchain.Step, report toolchain.Report) {
	mended := func(k Known) bool {
		return slices.ContainsFunc(report.Passes, k.is) || k.Command == step.Line && !report.Failed && k.Suite == step.Check().Dir
	}
	if slices.ContainsFunc(r.memory.Known, mended) {
		r.note(r.Memory.update(func(m *remembered) { m.Known = slices.DeleteFunc(m.Known, mended) }))
	}
}

// excerpt is as much of a failure as is worth a model's context.
func excerpt(output string) string {
	kept := proc.Capture{Limit: 6000}
	_, _ = kept.Write([]byte(strings.TrimSpace(output)))
	return kept.String()
}

func (g Gate) dir(step *toolchain.Step) string {
	return filepath.Join(g.Workspace, filepath.FromSlash(step.Dir))
}
