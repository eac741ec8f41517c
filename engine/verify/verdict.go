package verify

import (
	"fmt"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/engine/verify/tamper"
	"minder/tools/kit/text"
)

// verdict is the one place where a change can become verified.
func (r *run) verdict() event.Checked {
	c := event.Checked{Status: r.status(), Standing: event.Standing{Checks: r.checks}}
	c.Covered, c.Uncovered = r.coverage(c.Status)
	c.Unmet = c.Status == event.CheckFailed || len(r.obstacles) > 0
	doubts, remarks := r.Doubts()
	c.Doubts, c.Remarks = slices.Concat(r.obstacles, doubts, slices.Compact(r.silences)), slices.Concat(remarks, r.remarks)
	if len(r.moved) > 0 {
		c.Doubts = append(c.Doubts, event.Doubt{Reason: text.List(r.moved, 3) + " changed while the checks ran", Cure: again})
	}
	if r.work.Incomplete {
		c.Doubts = append(c.Doubts, unrecorded)
	}
	if !c.Unmet && len(r.changes) > 0 {
		c.Doubts = append(c.Doubts, r.gaps(c)...)
	}
	if c.Status == event.CheckPassed && len(r.Commands) == 0 {
		doubts, remarks := r.uncalled(r.passed)
		c.Doubts, c.Remarks = append(c.Doubts, doubts...), append(c.Remarks, remarks...)
	}
	c.Coverage = r.level(c)
	switch {
	case len(r.changes) == 0 && len(r.obstacles) == 0 && !r.work.Incomplete:
		c.Verdict = event.VerdictNoChanges
	case c.Status == event.CheckFailed:
		c.Verdict = event.VerdictFailed
	case c.Status == event.CheckPassed && len(c.Doubts) == 0:
		c.Verdict = event.VerdictVerified
	default:
		c.Verdict = event.VerdictUnverified
	}
	return c
}

func (r *run) status() event.CheckStatus {
	for _, status := range []event.CheckStatus{event.CheckFailed, event.CheckTimedOut} {
		if slices.ContainsFunc(r.checks, func(c event.Check) bool { return c.Status == status }) {
			return status
		}
	}
	if len(r.checks) == 0 || len(r.obstacles) > 0 {
		return event.CheckSkipped
	}
	return event.CheckPassed
}

// coverage divides the changed code files. Commands that the user gave speak for them all.
func (r *run) coverage(status event.CheckStatus) (covered, uncovered []string) {
	covers := r.Covers(r.passed)
	for _, c := range r.changes {
		switch {
		case !c.IsCode():
		case status == event.CheckPassed && (len(r.Commands) > 0 || covers(c.Path)):
			covered = append(covered, c.Path)
		default:
			uncovered = append(uncovered, c.Path)
		}
	}
	return covered, uncovered
}

func (r *run) level(c event.Checked) event.Coverage {
	tested := len(r.passed) > 0 || len(r.Commands) > 0
	switch {
	case c.Status != event.CheckPassed:
		return event.CoverageNone
	case !tested || len(c.Doubts) > 0:
		return event.CoveragePartial
	case r.work.Full || len(r.Commands) > 0:
		return event.CoverageFull
	}
	return event.CoverageTargeted
}

var (
	noCode     = event.Doubt{Reason: "no code changed, so there was nothing to run"}
	unrecorded = event.Doubt{Reason: "some changes could not be recorded", Cure: "review the working tree yourself"}
)

// gaps says what the checks that ran leave open.
func (r *run) gaps(c event.Checked) []event.Doubt {
	switch {
	case len(c.Uncovered) > 0 && len(c.Checks) == 0:
		return []event.Doubt{{Reason: "no check was found for " + text.List(c.Uncovered, 3), Cure: addTest}}
	case len(c.Uncovered) > 0:
		return []event.Doubt{{Reason: "no passing test reaches " + text.List(c.Uncovered, 3), Cure: addTest}}
	case len(r.passed) == 0 && len(r.Commands) == 0:
		return []event.Doubt{noCode}
	}
	return nil
}

// uncalled speaks of the changed functions that these tests do not lead to. One that was there
// before may now be broken. A new one breaks nothing, and a method may be called without its name.
func (p Plan) uncalled(tests []string) (doubts []event.Doubt, remarks []string) {
	sure, unsure := p.Uncalled(p.tree, p.changes, tests)
	if len(sure) > 0 {
		doubts = append(doubts, event.Doubt{Reason: "no test calls " + text.List(sure, 3), Cure: addTest})
	}
	if len(unsure) > 0 {
		remarks = append(remarks, "no test was seen to call "+text.List(unsure, 3))
	}
	return doubts, remarks
}

// Doubts returns what no run of the checks can settle, and what is only worth a look.
func (p Plan) Doubts() (doubts []event.Doubt, remarks []string) {
	byHarm := map[tamper.Harm][]tamper.Finding{}
	for _, f := range p.Findings {
		byHarm[f.Harm] = append(byHarm[f.Harm], f)
	}
	say := func(harm tamper.Harm) string {
		if more := len(byHarm[harm]) - 1; more > 0 {
			return fmt.Sprintf("%s, and %d more", byHarm[harm][0], more)
		}
		return byHarm[harm][0].String()
	}
	for _, harm := range []tamper.Harm{tamper.Deleted, tamper.Skipped, tamper.Weakened, tamper.Fitted, tamper.Hollowed, tamper.Redefined} {
		if byHarm[harm] != nil {
			doubts = append(doubts, event.Doubt{Reason: say(harm), Cure: "put it back, or review that yourself"})
		}
	}
	if byHarm[tamper.Rewritten] != nil {
		remarks = append(remarks, say(tamper.Rewritten))
	} else if byHarm[tamper.Edited] != nil {
		remarks = append(remarks, say(tamper.Edited))
	}
	return doubts, remarks
}

// Spell returns a check as a line that can be pasted into a shell at the top of the workspace.
func Spell(check event.Check) string {
	if check.Dir == "" {
		return check.Command
	}
	return "cd " + check.Dir + " && " + check.Command
}

// Outcome says in a few words how a check went.
func Outcome(check event.Check) string {
	var parts []string
	known := 0
	for _, f := range check.Failures {
		if f.Known {
			known++
		}
	}
	switch failed := len(check.Failures) - known; {
	case check.Status == event.CheckSkipped:
		return "not run"
	case check.Status == event.CheckTimedOut:
		return "timed out"
	case failed > 0:
		parts = append(parts, fmt.Sprintf("%d failed", failed))
	case check.Status == event.CheckFailed:
		parts = append(parts, "failed")
	}
	if check.Passed > 0 {
		parts = append(parts, fmt.Sprintf("%d passed", check.Passed))
	}
	if known > 0 {
		parts = append(parts, fmt.Sprintf("%d known", known))
	}
	if parts == nil {
		return "ok"
	}
	return strings.Join(parts, ", ")
}

// Excuse says why a failure may not be this change's doing, if it may not.
func Excuse(f event.Failure) string {
	switch {
	case f.Known:
		return "known, does not count"
	case f.Old:
		return "failed before the first edit"
	}
	return ""
}

// Evidence gives the grounds of a verdict as plain text, for a model or a card.
func Evidence(standing event.Standing) string {
	const mostNamed = 30
	var b strings.Builder
	for _, check := range standing.Checks {
		fmt.Fprintf(&b, "$ %s\n(%s)\n", text.Cut(Spell(check), 500), Outcome(check))
		for _, f := range check.Failures[:min(len(check.Failures), mostNamed)] {
			fmt.Fprintln(&b, strings.TrimSuffix("- "+f.Test+": "+Excuse(f), ": "))
		}
		if check.Output != "" {
			fmt.Fprintf(&b, "\n%s\n\n", check.Output)
		}
	}
	for _, doubt := range standing.Doubts {
		fmt.Fprintln(&b, strings.TrimSuffix(doubt.Reason+"; "+doubt.Cure, "; "))
	}
	for _, remark := range standing.Remarks {
		fmt.Fprintln(&b, remark)
	}
	return strings.TrimSpace(b.String())
}
