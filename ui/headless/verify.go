package headless

import (
	"fmt"
	"strings"

	"minder/engine/event"
	"minder/engine/verify"
	"minder/tools/kit/text"
	"minder/ui/cells"
)

func (t *trace) showChecks(e event.Event) {
	switch e := e.(type) {
	case event.Checking:
		if e.Command != "" {
			t.line(bold, "● check "+text.FirstLine(verify.Spell(e.Check), maxResultRunes))
		}
	case event.Checked:
		if !e.Asked { // the command that asked prints the result itself
			t.checks(e)
		}
	case event.Receipt:
		t.verdict(e.Standing, changeSummary(e.Files))
	case event.Boundary:
		if e.Decision == "would_block" {
			t.line(warn, "! a "+e.Action+" while checks fail: "+e.Finding)
		}
	}
}

func (t *trace) checks(run event.Checked) {
	const mostNamed = 10
	for _, check := range run.Checks {
		ink, sign := warn, "–"
		switch check.Status {
		case event.CheckPassed:
			ink, sign = good, "✓"
		case event.CheckFailed:
			ink, sign = bad, "✕"
		}
		line := fmt.Sprintf("  %s %s: %s", sign, check.Label, verify.Outcome(check))
		if check.Took > 0 {
			line += " in " + cells.Duration(check.Took)
		}
		t.line(ink, line)
		for _, f := range check.Failures[:min(len(check.Failures), mostNamed)] {
			t.line(dim, "    "+strings.TrimSuffix(f.Test+" · "+verify.Excuse(f), " · "))
		}
		if len(check.Failures) == 0 {
			t.block(dim, check.Output)
		}
	}
}

func (t *trace) verdict(standing event.Standing, changed string) {
	ink, sign := warn, "!"
	switch standing.Verdict {
	case event.VerdictVerified:
		ink, sign = good, "✓"
	case event.VerdictFailed:
		ink, sign = bad, "✕"
	case event.VerdictNoChanges:
		ink, sign = dim, "–"
	}
	t.line(ink, strings.TrimSuffix(sign+" "+strings.ReplaceAll(string(standing.Verdict), "_", " ")+" · "+changed, " · "))
	for _, doubt := range standing.Doubts {
		t.line(plain, "  "+strings.TrimSuffix(doubt.Reason+"; "+doubt.Cure, "; "))
	}
	for _, remark := range standing.Remarks {
		t.line(dim, "  "+remark)
	}
	if failures, old := verify.Recordable(standing); old {
		t.line(dim, fmt.Sprintf("  %s failed before the first edit; `minder verify --known` records that", text.Count(len(failures), "test")))
	}
}

func changeSummary(files []event.Change) string {
	if len(files) == 0 {
		return ""
	}
	added, removed := event.Lines(files)
	return fmt.Sprintf("%s changed, +%d -%d", text.Count(len(files), "file"), added, removed)
}
