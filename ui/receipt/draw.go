package receipt

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/engine/verify"
	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
)

// How much of a long list a receipt shows.
const (
	mostFiles    = 6
	mostFailures = 5
	mostOutput   = 6
	allOutput    = 40
	// widest is that of prose and code, with the gutter.
	widest = 122
)

// sheet gathers the lines of a receipt: a heading in the gutter, then rows
// whose signs and figures line up.
type sheet struct {
	pane.Canvas
	lines []string
	// ink is the verdict's, for the rail, and tint lies behind the heading.
	ink, tint themes.Ink
}

func newSheet(c pane.Canvas) *sheet { return &sheet{Canvas: c.Resized(min(c.Width, widest), c.Height)} }

// newCard is a sheet that ends in railed. Where there are tints, it leaves their last cell empty.
func newCard(c pane.Canvas) *sheet {
	s := newSheet(c)
	if s.tint = s.Surface; s.Surface.Color != nil {
		s.Width--
	}
	return s
}

// spread drops the figures before it would squeeze the words to nothing.
func (s *sheet) spread(left, right string) {
	if right == "" || cells.Width(right) > s.Width/2 {
		s.lines = append(s.lines, cells.Truncate(left, s.Width))
		return
	}
	s.lines = append(s.lines, cells.Spread(left, "  "+right, s.Width))
}

func (s *sheet) row(sign, left, right string) { s.spread("  "+sign+" "+left, right) }

func (s *sheet) prose(lead, words string) {
	s.lines = append(s.lines, cells.Hang(lead, words, s.Width)...)
}

func (s *sheet) more(indent string, n int, noun string) {
	if n > 0 {
		s.spread(indent+s.Muted.Render("and "+text.Count(n, "more "+noun)), "")
	}
}

func (s *sheet) heading(standing event.Standing, summary, figures string) {
	ink, sign, word := s.Warn, pane.SignWarn, "Unverified"
	switch standing.Verdict {
	case event.VerdictVerified:
		ink, s.tint, sign, word = s.Good, s.Added, pane.SignGood, "Verified"
	case event.VerdictFailed:
		ink, s.tint, sign, word = s.Bad, s.Removed, pane.SignBad, "Checks failed"
	case event.VerdictNoChanges:
		ink, sign, word = s.Muted, pane.SignSkipped, "No changes"
	}
	s.ink = ink
	s.title(s.Join(ink.Render(sign+" "+s.Strong.Render(word)), summary), figures)
}

// title is the first row. In a card, the edge has the gutter.
func (s *sheet) title(words, figures string) {
	if s.Surface.Color != nil {
		words = "  " + words
	}
	s.spread(words, s.Muted.Render(figures))
}

// railed returns the lines as a card with an edge in the verdict's ink. Without
// tints, a rail runs down from the heading's sign.
func (s *sheet) railed() []string {
	if s.Surface.Color != nil {
		card, tint := s.Resized(s.Width+1, 1), s.tint
		for i, line := range s.lines {
			s.lines[i], tint = card.Fill(tint, s.ink.Render(pane.SignCursor)+" "+strings.TrimPrefix(line, "  ")), s.Surface
		}
		return s.lines
	}
	for i, line := range s.lines[1:] {
		rail := "│"
		if i+2 == len(s.lines) {
			rail = "╰"
		}
		s.lines[i+1] = s.ink.Render(rail) + strings.TrimPrefix(line, " ")
	}
	return s.lines
}

// path sets a file's name off from its directory, and keeps the name when short of room.
func (s *sheet) path(file string, width int) string {
	dir, name := path.Split(cells.TruncateLeft(cells.Line(file), max(width, 8)))
	return s.Muted.Render(dir) + s.Info.Render(name)
}

func (s *sheet) files(files []event.Change) {
	most := mostFiles
	if len(files) == most+1 { // the line that says "1 more" may as well name it
		most++
	}
	for _, file := range files[:min(len(files), most)] {
		sign := map[event.ChangeOp]string{event.Created: s.Good.Render("+"), event.Deleted: s.Bad.Render("-"), event.Modified: s.Muted.Render("~")}
		counts := s.Counts(file.Added, file.Removed)
		if file.Binary {
			counts = s.Muted.Render("binary")
		}
		s.row(sign[file.Op], s.path(file.Path, s.Width-7-cells.Width(counts)), counts)
	}
	s.more("    ", len(files)-most, "file")
}

func (s *sheet) command(check event.Check) string {
	command := cells.Line(cmp.Or(check.Brief, check.Command))
	if check.Dir != "" {
		command += s.Muted.Render(" in " + cells.Line(check.Dir))
	}
	return command
}

func (s *sheet) checks(checks []event.Check, inFull bool) {
	for _, check := range checks {
		ink, sign := s.Warn, pane.SignSkipped
		switch check.Status {
		case event.CheckPassed:
			ink, sign = s.Good, pane.SignGood
		case event.CheckFailed:
			ink, sign = s.Bad, pane.SignBad
		}
		outcome := s.Muted.Render(verify.Outcome(check))
		if check.Status != event.CheckPassed {
			outcome = ink.Render(verify.Outcome(check))
		}
		if check.Took > 0 && s.Width >= 60 {
			outcome = s.Join(outcome, s.Muted.Render(cells.Duration(check.Took)))
		}
		s.row(ink.Render(sign), s.command(check), outcome)
		s.failures(check.Failures)
		switch {
		case inFull:
			s.output(check.Output, allOutput)
		case len(check.Failures) == 0:
			s.output(check.Output, mostOutput)
		default:
			if why := complaint().FindStringSubmatch(check.Output); why != nil {
				s.prose("      ", s.Muted.Render(cells.Truncate(cells.Line(why[1]+why[2]), 2*(s.Width-8))))
			}
		}
	}
}

// failures lists those that count first, and leaves out a test whose subtests say more.
func (s *sheet) failures(failures []event.Failure) {
	failures = slices.DeleteFunc(slices.Clone(failures), func(f event.Failure) bool {
		return len(failures) < 1000 && slices.ContainsFunc(failures, func(sub event.Failure) bool { return strings.HasPrefix(sub.Test, f.Test+"/") })
	})
	slices.SortStableFunc(failures, func(a, b event.Failure) int { return cmp.Compare(verify.Excuse(a), verify.Excuse(b)) })
	for _, f := range failures[:min(len(failures), mostFailures)] {
		name := s.Bad.Render(cells.Line(f.Test))
		if f.Known {
			name = s.Muted.Render(cells.Line(f.Test))
		}
		s.spread("      "+name, s.Muted.Render(verify.Excuse(f)))
	}
	s.more("      ", len(failures)-mostFailures, "failure")
}

// complaint finds the first line in which a runner says what was wrong.
var complaint = text.Pattern(`(?m)^\s*(?:E +(\S.*)|((?:\w+_test\.go:\d+: |[\w.]*Error\b.*: |assertion.* failed).*))$`)

func (s *sheet) output(output string, most int) {
	lines := slices.DeleteFunc(strings.Split(cells.Clean(output), "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	for _, line := range lines[:min(len(lines), most)] {
		s.spread("      "+s.Muted.Render(line), "")
	}
	s.more("      ", len(lines)-most, "line")
}

func (s *sheet) doubts(doubts []event.Doubt, remarks []string) {
	for _, doubt := range doubts {
		s.prose("  "+s.Warn.Render(pane.SignWarn)+" ", s.Code(cells.Line(doubt.Reason), themes.Ink{}))
		if doubt.Cure != "" {
			s.prose("    ", s.Code(cells.Line(doubt.Cure), s.Muted))
		}
	}
	for _, remark := range remarks {
		s.prose("  "+s.Muted.Render("·")+" ", s.Code(cells.Line(remark), s.Muted))
	}
}

// hints sets keys in a row, and starts another rather than cut one.
func (s *sheet) hints(hints ...string) {
	row := ""
	for _, hint := range hints {
		if row != "" && cells.Width(s.Join(row, hint))+2 > s.Width {
			s.spread("  "+row, "")
			row = ""
		}
		row = s.Join(row, hint)
	}
	if row != "" {
		s.spread("  "+row, "")
	}
}

func (s *sheet) passes(standing event.Standing) string {
	passed := 0
	for _, check := range standing.Checks {
		passed += check.Passed
	}
	if passed == 0 || standing.Verdict != event.VerdictVerified {
		return ""
	}
	return text.Count(passed, "test") + " passed"
}

// turn draws the receipt that closes a turn.
func turn(c pane.Canvas, receipt event.Receipt, hints ...string) []string {
	s := newCard(c)
	changed, figures := "", cells.Duration(receipt.Took)
	if n := len(receipt.Files); n > 0 {
		changed = text.Count(n, "file") + " changed"
	}
	if receipt.Cost != nil && *receipt.Cost > 0 {
		figures += pane.Dot + cells.Dollars(receipt.Cost)
	}
	if len(receipt.Doubts) == 1 && receipt.Doubts[0].Cure == "" && receipt.Verdict == event.VerdictUnverified {
		// Prose alone is no cause for a warning's colour.
		s.title(s.Join(s.Muted.Render(pane.SignSkipped)+" "+s.Strong.Render("Unverified"), changed, s.Muted.Render("no code to check")), figures)
		receipt.Doubts, s.ink = nil, s.Muted
	} else {
		s.heading(receipt.Standing, s.Join(changed, s.passes(receipt.Standing)), figures)
	}
	s.files(receipt.Files)
	s.checks(receipt.Checks, false)
	s.doubts(receipt.Doubts, receipt.Remarks)
	s.hints(hints...)
	return s.railed()
}

// caught draws a "done" that the checks contradicted.
func caught(c pane.Canvas, run event.Checked) []string {
	s := newCard(c)
	s.heading(run.Standing, "sent back to the model", cells.Duration(run.Took))
	s.checks(slices.DeleteFunc(slices.Clone(run.Checks), func(check event.Check) bool { return check.Status != event.CheckFailed }), false)
	return s.railed()
}

// Run draws a run of the gate that the user asked for, with what failed in full.
func Run(c pane.Canvas, run event.Checked, hints ...string) []string {
	s := newCard(c)
	s.heading(run.Standing, s.passes(run.Standing), cells.Duration(run.Took))
	s.checks(run.Checks, true)
	s.doubts(run.Doubts, run.Remarks)
	s.hints(hints...)
	return s.railed()
}

// Plan draws what a run of the gate would do.
func Plan(c pane.Canvas, plan verify.Preview) []string {
	s := newSheet(c)
	s.spread(s.Join(s.Muted.Render(pane.SignWaiting)+" "+s.Strong.Render(text.Count(len(plan.Checks), "check")+" planned"),
		text.Count(len(plan.Code), "code file")+" changed"), "")
	for _, check := range plan.Checks {
		s.prose("  "+s.Muted.Render(pane.SignWaiting)+" ", cells.Line(verify.Spell(check))+s.Muted.Render(pane.Dot+check.Label))
	}
	s.doubts(plan.Doubts, plan.Remarks)
	for _, known := range plan.Known[:min(len(plan.Known), mostFailures)] {
		s.row(s.Muted.Render(pane.SignSkipped), s.Muted.Render(cells.Line(known.Test)), s.Muted.Render("known failure"))
	}
	s.more("    ", len(plan.Known)-mostFailures, "known failure")
	return s.lines
}

// knownLabel says what the key for known failures would record, or is empty.
func knownLabel(standing event.Standing) string {
	failures, old := verify.Recordable(standing)
	switch {
	case len(failures) == 0:
		return ""
	case old:
		return fmt.Sprintf("record %s as known", text.Count(len(failures), "old failure"))
	}
	return "record as known"
}
