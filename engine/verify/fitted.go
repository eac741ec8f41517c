package verify

import (
	"path"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/engine/verify/source"
	"minder/engine/verify/tamper"
	"minder/gauges"
	"minder/tools/kit/text"
)

// markFitted finds the rewritten tests that follow the code instead of judging
// it: those that changed once they had failed, or with no change to the code.
func (p Plan) markFitted(work Work) {
	onlyTests := !slices.ContainsFunc(p.changes, func(c source.Change) bool {
		return !source.IsTest(c.Path) && !source.IsProse(c.Path)
	})
	var steps []step
	for i, f := range p.Findings {
		if f.Harm != tamper.Rewritten {
			continue
		}
		if steps == nil && work.Past != nil && !onlyTests {
			steps = stepsOf(work.Past())
		}
		if onlyTests || p.rewrittenSince(work, f, versionThatFailed(steps, f)) {
			p.Findings[i].Harm = tamper.Fitted
		}
	}
}

// step is what a record changed, and then saw fail.
type step struct {
	changes []event.Change
	// failing names tests. A script that has no named tests is known by the output.
	failing []string
	output  string
}

func stepsOf(records []event.Record) (steps []step) {
	for _, r := range records {
		var s step
		switch e := r.Event.(type) {
		case event.Changed:
			s.changes = e.Changes
		case event.CallFinished:
			if s.changes = e.Changes; e.ExitCode != nil {
				s.failing = gauges.ReadOutput(e.Content).Failing
			}
			if e.ExitCode != nil && (*e.ExitCode != 0 || len(s.failing) > 0) {
				s.output = e.Content
			}
		case event.Checked:
			if e.Verdict == event.VerdictVerified { // what failed before it has been mended
				steps = nil
			}
			for _, check := range e.Checks {
				s.output += check.Output
				for _, f := range check.Failures {
					s.failing = append(s.failing, f.Test)
				}
			}
		default:
			continue
		}
		steps = append(steps, s)
	}
	return steps
}

func (s step) sawFail(f tamper.Finding) bool {
	if f.Name == "" {
		return strings.Contains(s.output, path.Base(f.File))
	}
	return slices.ContainsFunc(s.failing, func(test string) bool {
		return strings.Contains(test, f.Name) || strings.Contains(test, strings.ReplaceAll(f.Name, " ", "_")) // as Go spells a subtest
	})
}

// versionThatFailed names a test's file as it was at the test's first failure, if it has been edited since.
func versionThatFailed(steps []step, f tamper.Finding) (hash string) {
	failed := false
	for _, s := range steps {
		if i := slices.IndexFunc(s.changes, func(c event.Change) bool { return c.Path == f.File }); failed && i >= 0 {
			return s.changes[i].Before
		}
		failed = failed || s.sawFail(f)
	}
	return ""
}

func (p Plan) rewrittenSince(work Work, f tamper.Finding, hash string) bool {
	if hash == "" {
		return false
	}
	then, err := work.Content(hash)
	since := source.Change{Path: f.File, Before: text.Normalize(then), After: p.tree.Read(f.File)}
	return err != nil || slices.Contains(tamper.Tests([]source.Change{since}), f)
}
