package ui

import (
	"fmt"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/pane"
	"minder/ui/tty"
)

func TestASearchCountsAndMarksWhereItStands(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 24)
	h.hears(event.Prompt{Text: "a Fig"}, event.Delta{Text: paragraphs(0, 30) + "世界 fig-a `fig`-b"})
	h.draw()
	h.do("search", "fig")
	current := h.canvas(0, 0).Warn.Bold("fig")
	marks := func(before string) {
		t.Helper()
		view := strings.Join(h.conversation.View(h.canvas(76, 16)).Lines, "\n")
		if _, rest, _ := strings.Cut(view, current); strings.Count(view, current) != 1 || strings.Contains(rest, "-a") != (before == "-a") {
			t.Errorf("the match before %s is not the one marked in %q", before, view)
		}
	}
	h.expect("3 of 3")
	marks("-b")
	h.send(tea.KeyPressMsg{Code: tea.KeyUp})
	h.expect("2 of 3")
	marks("-a")
	h.send(tea.KeyPressMsg{Code: tea.KeyUp})
	h.expect("1 of 3", "a Fig")
	h.send(tea.KeyPressMsg{Code: tea.KeyUp})
	h.expect("3 of 3")
	h.send(tea.KeyPressMsg{Code: tea.KeyDown})
	h.expect("1 of 3")
}

func TestASearchStopsCountingAGreatMany(t *testing.T) {
	h := newHarness(t)
	h.hears(event.Prompt{Text: "first figs"}, reply(strings.Repeat("fig ", 1000)))
	h.draw()
	h.do("search", "fig")
	h.expect("over 999 matches")
	h.send(tea.KeyPressMsg{Code: 's', Text: "s"})
	h.expect("1 of 1", "first figs")
}

func TestADialogDoesNotTakeAPasteThatWasCut(t *testing.T) {
	h := newHarness(t)
	h.do("search", "")
	h.send(tea.PasteMsg{Content: "fig" + tty.PasteCut})
	if h.search.Query() != "" {
		t.Errorf("the search took %q", h.search.Query())
	}
}

func TestADragPastTheEdgeScrolls(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 24)
	// drag goes from one row to past an edge, is held until the words are in view, and lets go.
	drag := func(from, to int, words string) (size string) {
		t.Helper()
		h.draw()
		h.send(tea.MouseClickMsg{Button: tea.MouseLeft, X: either(to < from, 79, 2), Y: from})
		h.send(tea.MouseMotionMsg{Button: tea.MouseLeft, X: either(to < from, 0, 79), Y: to})
		h.shows(words)
		h.until(func() bool { return !h.selection.pulling })
		h.send(tea.MouseReleaseMsg{})
		h.expect(words)
		return h.toast.text
	}
	copied := func(toast, want string) {
		t.Helper()
		if !strings.HasSuffix(toast, fmt.Sprintf("(%d bytes)", len(want))) {
			t.Errorf("%s, want the %d bytes of %q", toast, len(want), want)
		}
	}
	answer := strings.TrimSpace(paragraphs(0, 12))
	h.hears(event.Delta{Text: answer})
	last := strings.Count(h.text()[:strings.Index(h.text(), "paragraph 11.")], "\n")
	copied(drag(last, 0, "paragraph 0."), answer)
	copied(drag(1, 23, "paragraph 11."), answer)

	var rows []string
	var files []event.Change
	for i := range 25 {
		h.hears(event.Prompt{Text: fmt.Sprint("task ", i, ".")})
		rows = append(rows, fmt.Sprint("› task ", i, "."))
		files = append(files, event.Change{Path: fmt.Sprintf("file%02d", i), Op: event.Created})
	}
	h.Focus(pane.Trace)
	h.draw()
	h.send(tea.KeyPressMsg{Code: tea.KeyHome})
	copied(drag(2, 23, "task 24."), strings.Join(rows, "\n"))

	h.start(h.settle(h.Tell(pane.ShowChanges{Title: "step", Changes: files[:12]})))
	h.Focus(pane.Diff)
	h.shows("▾ file00")
	drag(10, 23, "▾ file11")
}

func TestAReadUnfolds(t *testing.T) {
	h := newHarness(t)
	h.hears(
		event.CallStarted{ID: "1", Name: "read_file", Arguments: []byte(`{"path":"a.go"}`)},
		event.CallFinished{ID: "1", Outcome: event.CallOK, Summary: "30 lines", Content: paragraphs(0, 15)},
	)
	h.expect("!paragraph 0.")
	h.do("unfold", "")
	h.expect("paragraph 0.", "paragraph 9.", "!paragraph 10.", "9 more lines in the trace")
}

func TestAResumedTraceKnowsHowASubagentEnded(t *testing.T) {
	h := newHarness(t)
	h.hears(
		event.Delegated{Session: "child", Agent: "explore", Task: "find it"}, event.Spawned{Session: "child", Name: "explore"},
		event.DelegationEnded{Session: "child", Ending: event.Finished},
	)
	h.expect("✓ explore ▸ find it")
}

func TestTheTraceNamesAMessageByItsFirstLine(t *testing.T) {
	h := newHarness(t)
	h.hears(event.Prompt{Text: "## Plan\n\n1. Add it"})
	h.expect("› Plan", "!Plan  1.")
}
