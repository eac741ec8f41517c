package headless

import (
	"cmp"
	"fmt"
	"strings"

	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
)

func (t *trace) showDelegation(e event.Event) {
	switch e := e.(type) {
	case event.Delegated:
		if e.Card == "" {
			t.line(accent, "  ┌ "+e.Agent+": "+text.FirstLine(e.Task, maxResultRunes))
		}
	case event.DelegationEnded:
		if e.Card == "" {
			t.line(accent, fmt.Sprintf("  └ %s %s in %s", e.Agent, e.Ending, cells.Duration(e.Took)))
		}
	}
}

func (t *trace) showCard(e event.Event) {
	switch e := e.(type) {
	case event.CardActivity:
		if e.Doing != "" {
			t.line(dim, "  │ "+e.ID+" "+e.Doing)
		}
	case event.CardMoved:
		ink, sign := good, "✓"
		switch {
		case e.Stuck:
			ink, sign = bad, "✕"
		case e.Status == "in_progress":
			t.line(bold, "● "+e.ID+" "+text.FirstLine(e.Title, maxResultRunes))
			return
		case e.Status != "done" && e.Verdict != event.VerdictVerified:
			ink, sign = warn, "!"
		}
		line := fmt.Sprintf("%s %s → %s", sign, e.ID, e.Status)
		if e.Status == "review" && !e.Stuck {
			line += ", " + string(cmp.Or(e.Verdict, event.VerdictUnverified))
		}
		t.line(ink, strings.TrimSuffix(line+": "+e.Detail, ": "))
		t.block(dim, text.Cut(e.Evidence, 4<<10))
	}
}
