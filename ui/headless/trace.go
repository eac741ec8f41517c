package headless

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"minder/engine"
	"minder/engine/correct"
	"minder/engine/event"
	"minder/tools/kit/text"
)

const maxResultRunes = 300

// trace writes the conversation to stdout and the steps to stderr.
type trace struct {
	session  *engine.Session
	out, err *bufio.Writer
	// streams says that stdout is a terminal, which gets the words as they come.
	streams bool
	colour  bool
	// midLine says that streamed words have left the cursor in a line.
	midLine bool
	// from names the subagent or card whose event is being shown.
	from  string
	calls map[string]event.CallStarted
}

func newTrace(s *engine.Session, format Format) *trace {
	return &trace{
		session: s,
		out:     bufio.NewWriter(os.Stdout),
		err:     bufio.NewWriter(os.Stderr),
		streams: format == Text && term.IsTerminal(int(os.Stdout.Fd())),
		colour:  term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
		calls:   map[string]event.CallStarted{},
	}
}

func (t *trace) show(e event.Event) {
	switch e := e.(type) {
	case event.Nested:
		outer := t.from
		t.from = e.Name
		t.show(e.Record.Event)
		t.from = outer
	case event.Delta:
		if t.streams && t.from == "" && !e.Thinking {
			t.say(e.Text)
		}
	case event.Reply:
		t.endLine()
		if words := e.Message.Text(); len(e.Message.Calls()) > 0 && (!t.streams || t.from != "") {
			t.block(dim, words)
		}
	case event.CallStarted:
		t.calls[e.ID] = e
		t.shown(e.Display, bold, strings.TrimSpace("● "+e.Name+" "+text.FirstLine(e.Subject(), maxResultRunes)))
	case event.CallFinished:
		delete(t.calls, e.ID)
		t.finished(e)
	case event.Retrying:
		t.line(warn, fmt.Sprintf("↻ %s; retry %d of %d in %s", e.Reason, e.Attempt, e.Max, e.Delay.Round(100*time.Millisecond)))
	case event.Notice:
		t.line(map[event.Level]style{event.Info: dim, event.Warn: warn, event.Error: bad}[e.Level], "! "+e.Text)
	case event.Note:
		t.line(dim, fmt.Sprintf("→ to the model (%s): %s", e.Topic, text.FirstLine(e.Text, maxResultRunes)))
	case event.Compacted:
		t.line(dim, fmt.Sprintf("… context reduced from %d to about %d tokens", e.Before, e.After))
	case event.TurnEnded:
		if e.Ending != event.Finished {
			t.line(bad, "✕ "+cmp.Or(e.Error, "interrupted"))
		}
	case event.Corrected:
		if correct.Notable(e) {
			t.line(warn, "◆ "+correct.Describe(e))
		}
	case event.Changed:
		if e.Summary != "" {
			t.line(dim, "· "+e.Summary)
		}
	default:
		t.showChecks(e)
		t.showDelegation(e)
		t.showCard(e)
		t.showChecklist(e)
	}
}

func (t *trace) finished(e event.CallFinished) {
	summary := cmp.Or(e.Summary, text.FirstLine(e.Content, maxResultRunes))
	switch e.Outcome {
	case event.CallOK:
		t.shown(e.Display, good, "  ✓ "+summary)
	case event.CallDenied:
		t.line(warn, "  ✕ "+summary) // no hook may hide a refusal
	default:
		t.shown(e.Display, bad, "  ✕ "+summary)
	}
	if e.Display == nil {
		t.changes(e.Changes)
	}
}

// shown writes a line, or what a display hook wants in its place.
func (t *trace) shown(display *event.Display, s style, line string) {
	switch {
	case display == nil:
		t.line(s, line)
	case !display.Hide:
		t.line(hookStyles[display.Style], display.Text)
	}
}
