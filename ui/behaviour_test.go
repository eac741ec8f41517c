package ui

import (
	"fmt"
	"image/color"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/themes"
	"minder/ui/pane"
)

// expect checks for words on the screen, or after a "!" for their absence.
func (h *harness) expect(all ...string) {
	h.tb.Helper()
	screen := h.text()
	for _, words := range all {
		if words, absent := strings.CutPrefix(words, "!"); strings.Contains(screen, words) == absent {
			h.tb.Fatalf("%q: want present=%v in\n%s", words, !absent, screen)
		}
	}
}

func paragraphs(from, to int) (text string) {
	for i := from; i < to; i++ {
		text += fmt.Sprintf("paragraph %d.\n\n", i)
	}
	return text
}

func TestAReaderWhoScrollsUpStaysPut(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 24)
	h.hears(event.Prompt{Text: "go"}, event.Delta{Text: paragraphs(0, 30)})
	h.expect("paragraph 29.")
	h.send(tea.KeyPressMsg{Code: tea.KeyPgUp})
	h.expect("paragraph 15.", "more below", "esc back to the end")
	h.hears(event.Delta{Text: paragraphs(30, 60)}, event.Notice{Text: "meanwhile"})
	h.expect("paragraph 15.", "new below")
	h.hears(reply(paragraphs(0, 60)))
	h.expect("paragraph 15.", "!paragraph 59.")
	for range 10 {
		h.send(tea.KeyPressMsg{Code: tea.KeyPgDown})
	}
	h.hears(reply("the end"))
	h.expect("the end", "! below")
}

func TestARetryNeverDoublesTheText(t *testing.T) {
	h := newHarness(t)
	h.hears(event.Delta{Text: "half of it"})
	h.expect("half of it")
	h.hears(event.Retrying{}, event.Delta{Text: "all of it"}, reply("all of it"))
	if screen := h.text(); strings.Count(screen, " of it") != 1 {
		t.Fatal(screen)
	}
}

func TestResizingBackGivesTheSameScreen(t *testing.T) {
	h := newHarness(t)
	h.hears(longSession(20)...)
	h.resize(120, 40)
	before := h.View().Content
	h.resize(80, 24)
	h.View()
	if h.resize(120, 40); h.View().Content != before {
		t.Fatal(h.text())
	}
}

func TestAnIdleScreenHasNoTimer(t *testing.T) {
	h := newHarness(t)
	h.hears(event.Activity{Doing: "thinking"})
	if _, cmd := h.Update(tick{}); cmd == nil {
		t.Error("the spinner of a busy session stands still")
	}
	h.hears(event.Activity{})
	if _, cmd := h.Update(tick{}); cmd != nil {
		t.Error("an idle screen still ticks")
	}
}

func TestARewindCanReachBehindAClear(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 24)
	seq := 100
	hear := func(events ...event.Event) {
		for _, e := range events {
			seq++
			h.Tell(pane.Records{Batch: []event.Record{{Seq: seq, Event: e}}})
		}
	}
	hear(event.Prompt{Text: "first"}, event.Prompt{Text: "second"}, event.Cleared{}, event.Prompt{Text: "third"})
	h.expect("!first", "third")
	hear(event.Rewound{To: 102})
	h.expect("first", "!second", "!third", "rewound")
	hear(event.Rewound{To: 105})
	h.expect("!first", "third")
}

func TestTheTraceNestsASubagent(t *testing.T) {
	h := newHarness(t)
	nested := func(e event.Event) event.Event {
		return event.Nested{Session: "child", Name: "explore", Call: "1", Record: event.Now(e)}
	}
	h.hears(event.CallStarted{ID: "1", Name: "agent"}, bash("2", "sibling"), nested(event.Prompt{Text: "look"}), nested(bash("1", "inner command")))
	if screen := h.text(); !strings.Contains(screen, "inner command") || strings.Index(screen, "explore") > strings.LastIndex(screen, "sibling") {
		t.Fatal(screen)
	}
	h.hears(nested(event.TurnEnded{Ending: event.Finished}))
	h.expect("✓ explore ▸", "!inner command")
	h.Focus(pane.Board)
	h.Tell(pane.ShowTrace{Session: "child"})
	h.expect("Trace · explore", "inner command")
	h.send(tea.KeyPressMsg{Code: tea.KeyEscape})
	if h.expect("!Trace · explore"); h.focus != pane.Board {
		t.Errorf("esc went to the %s, and not back to the board", h.focus)
	}
}

func TestQuestionsQueueAndNameWhoAsks(t *testing.T) {
	h := newHarness(t)
	h.hears(event.Question{ID: 1, From: "t-1", Title: "First?"}, event.Question{ID: 2, Title: "Second?"}, event.Question{ID: 3, Title: "Third?"})
	h.shows("y allow")
	h.expect("t-1 asks: First?", "2 more waiting")
	yes := tea.KeyPressMsg{Code: 'y', Text: "y"}
	h.send(yes)
	h.top().armsAt = h.top().armsAt.Add(armDelay * 1000) // however slow the machine, the second press comes too soon
	h.send(yes)
	h.expect("Second?", "› y")
	h.hears(event.Answered{ID: 2})
	h.expect("Third?", "!more waiting")
}

func TestAWatchedSessionIsReadOnly(t *testing.T) {
	h := newHarness(t)
	driven, records := h.scene, make(chan []event.Record, 1)
	defer func() { h.scene = driven }()
	records <- []event.Record{{Seq: 1, Event: event.Prompt{Text: "their task"}}, {Seq: 2, Event: reply(paragraphs(0, 50))}}
	close(records)
	h.stage(nil, records)
	h.start(h.Init())
	h.shows("paragraph 49.")
	h.expect("read-only", "!Describe a task", "!Board")
	h.send(tea.KeyPressMsg{Code: 'g', Text: "g"})
	h.expect("▌ their task")
	for _, b := range h.bindings() {
		h.do(b.ID, "")
		h.expect("!screen failed", "!cannot be drawn")
	}
	h.dialogs = nil
	h.sweep("a watched session")
}

func TestPastesAreExactAndBounded(t *testing.T) {
	h := newHarness(t)
	h.send(tea.PasteMsg{Content: "before\nafter"})
	h.send(tea.KeyPressMsg{Code: tea.KeyUp})
	h.send(tea.KeyPressMsg{Code: tea.KeyEnd})
	h.send(tea.PasteMsg{Content: strings.Repeat("\tline\r\n", 2000)})
	h.expect("before[paste 1: 2000 lines]")
	if want := "before" + strings.Repeat("\tline\n", 2000) + "\nafter"; h.prompt.Text() != want {
		t.Errorf("the draft is %d bytes, not %d", len(h.prompt.Text()), len(want))
	}
	h.send(tea.PasteMsg{Content: strings.Repeat("x", 9<<20)})
	h.expect("over the limit of 8", "[paste 1: 2000 lines]")
	h.send(tea.KeyPressMsg{Code: tea.KeyBackspace})
	h.send(tea.KeyPressMsg{Code: '!', Text: "!"})
	if got := h.prompt.Text(); got != "before!\nafter" {
		t.Errorf("the draft is %q", got)
	}
}

func TestTheDefaultThemeFollowsTheTerminal(t *testing.T) {
	h := newHarness(t)
	if h.send(tea.BackgroundColorMsg{Color: color.White}); h.look.Current().Name != themes.Light || h.look.Paints() {
		t.Errorf("on white the theme is %s", h.look.Current().Name)
	}
	if h.send(tea.BackgroundColorMsg{Color: color.Black}); h.look.Current().Name != themes.Dark {
		t.Errorf("on black the theme is %s", h.look.Current().Name)
	}
}

func TestACallShowsWhatItDid(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 40)
	h.hears(
		bash("1", "make "+strings.Repeat("target ", 14)+"last"), event.CallFinished{
			ID: "1", Outcome: event.CallFailed, ExitCode: new(2), Summary: "exit 2", Content: paragraphs(0, 9) + "[exit 2]",
			Changes: []event.Change{{Path: "out/stamp", Op: event.Created}},
		},
		event.CallStarted{ID: "2", Name: "read_file", Arguments: []byte(`{"path":"gone.go"}`)},
		event.CallFinished{ID: "2", Outcome: event.CallFailed, Content: "gone.go does not exist, " + strings.Repeat("and ", 20) + "so on"},
		event.CallStarted{ID: "3", Name: "agent"}, event.Delegated{Session: "child", Call: "3", Agent: "explore", Task: "find it"},
		event.Nested{Session: "child", Call: "3", Record: event.Now(bash("1", "inner"))},
	)
	h.expect("target last  exit 2", "paragraph 8.", "!paragraph 0.", "17 lines in all", "![exit 2]", "+ out/stamp", "!gone.go does", "so on", "explore find it · run inner")
	if h.conversation.Find("paragraph 8", 0).Of == 0 {
		t.Error("a search misses output that is in view")
	}
	h.do("unfold", "")
	h.hears(event.DelegationEnded{Session: "child", Ending: event.Finished})
	h.expect("paragraph 0.", "✓ explore find it", "!run inner")
}

func TestTheFrameAt80Columns(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 24)
	h.hears(event.Delta{Text: "1. one\n2."})
	h.expect("\n    2.")
	h.hears(event.Delta{Text: "\n\n| a | b |\n|--"})
	h.expect("a │ b", "!| a")
	h.Toast("saved")
	h.expect("✓ saved", "ctrl+p commands")
	h.hears(bash("1", "make"), event.Question{ID: 1, Title: "First?"})
	h.expect("First?", "make  waiting for you", "approve edits", "!›")
	h.hears(event.Answered{ID: 1})
	h.expect("!waiting for you", "›")
}

func TestALongTurnCallsWithHowItEnded(t *testing.T) {
	h := newHarness(t)
	h.send(tea.BlurMsg{})
	for want, ended := range map[string]event.TurnEnded{"done": {Ending: event.Finished}, "failed": {Ending: event.Failed, Error: "no credit"}} {
		h.hears(event.Activity{Doing: "thinking"})
		h.status.Since = h.status.Since.Add(-longTurn)
		h.hear(pane.Records{Batch: []event.Record{event.Now(ended)}})
		h.hear(pane.Records{Batch: []event.Record{event.Now(event.Activity{})}})
		if !strings.HasPrefix(h.title(), want) {
			t.Errorf("the title is %q, want %s", h.title(), want)
		}
	}
}

func TestWhatIsSettledIsNotOfferedOrSaidAgain(t *testing.T) {
	h := newHarness(t)
	h.resize(80, 40)
	h.hears(event.Prompt{Text: "plan it", Plan: true}, reply("## Steps"), event.Prompt{Text: "## Steps"})
	h.expect("The plan above, accepted", "!## Steps")
	receipt := event.Record{Seq: 9, Event: event.Receipt{Files: []event.Change{{Path: "a.go", Op: event.Created}}}}
	h.Tell(pane.Records{Batch: []event.Record{receipt}})
	h.expect("ctrl+x u undo")
	h.hears(event.Changed{Cause: event.ByUndo})
	h.expect("a.go", "!ctrl+x u undo")
}
