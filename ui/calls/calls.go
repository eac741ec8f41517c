// Package calls says how a tool call looks, in the conversation and the trace alike.
package calls

import (
	"cmp"
	"strings"
	"time"

	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
)

const (
	// liveBytes is how much of a running command's output is kept for the screen.
	liveBytes = 16 << 10
	// quick is how long a call runs before its time is worth showing.
	quick     = 200 * time.Millisecond
	verbWidth = 6
)

// Call is a tool call, from its start to its result.
type Call struct {
	event.CallStarted
	At time.Time
	// Result is nil while it runs.
	Result *event.CallFinished

	// asks is the question that it waits on, or 0.
	asks    int
	live    string
	subject *string
}

// Open holds the calls that have no result yet, by id.
type Open map[string]*Call

// Fold applies a record, and returns the call that it started, if it did.
func (open Open) Fold(r event.Record) (started *Call) {
	switch e := r.Event.(type) {
	case event.CallStarted:
		started = &Call{CallStarted: e, At: r.At}
		open[e.ID] = started
	case event.CallOutput:
		if call := open[e.ID]; call != nil {
			call.live += e.Text[max(len(e.Text)-liveBytes, 0):]
			call.live = call.live[max(len(call.live)-liveBytes, 0):]
		}
	case event.CallFinished:
		if call := open[e.ID]; call != nil {
			call.Result, call.live, call.asks = &e, "", 0
			delete(open, e.ID)
		}
	case event.Question:
		for _, call := range open {
			if e.From == "" && len(open) == 1 { // a question does not name its call
				call.asks = e.ID
			}
		}
	case event.Answered:
		for _, call := range open {
			if call.asks == e.ID {
				call.asks, call.At = 0, r.At
			}
		}
	case event.TurnEnded:
		for _, call := range open { // only in a ledger that another program wrote
			call.Result, call.asks = &event.CallFinished{Outcome: event.CallInterrupted}, 0
		}
		clear(open)
	}
	return started
}

// Running reports whether the call has no result yet.
func (call *Call) Running() bool { return call.Result == nil }

// Failed reports whether it ran and went wrong.
func (call *Call) Failed() bool { return !call.Running() && call.Result.Outcome == event.CallFailed }

// Hidden reports whether a display hook hides it. None can hide a refusal.
func (call *Call) Hidden() bool {
	return call.Display != nil && call.Display.Hide && (call.Running() || call.Result.Outcome != event.CallDenied)
}

// Verb is the tool's name as a person would say it.
func (call *Call) Verb() string {
	if server, ok := strings.CutPrefix(call.Name, "mcp__"); ok {
		return cells.Line(strings.Replace(server, "__", " ", 1))
	}
	switch call.Name {
	case "bash":
		return "run"
	case "todo_write":
		return "todo"
	}
	return cells.Line(strings.ReplaceAll(strings.TrimSuffix(call.Name, "_file"), "_", " "))
}

// Subject is what it acts on. The arguments are read only once it is in view.
func (call *Call) Subject() string {
	if call.subject == nil {
		call.subject = new(cells.Line(call.CallStarted.Subject()))
	}
	return *call.subject
}

// Brief gives it a shorter subject than its arguments do, unless that is empty.
func (call *Call) Brief(subject string) {
	if subject != "" {
		call.subject = new(cells.Line(subject))
	}
}

// Output is what it has printed so far, or its result.
func (call *Call) Output() string {
	switch {
	case call.Running():
		return call.live
	case call.Result.Display == nil:
		return call.Result.Content
	case call.Result.Display.Hide:
		return ""
	}
	return call.Result.Display.Text
}

// Prints reports whether it is a command, or may yet turn out to be one.
func (call *Call) Prints() bool {
	return call.Running() || call.Name == "bash" && call.Result.Outcome != event.CallDenied || call.Result.ExitCode != nil
}

// Printed is Output less the remarks for the model that its title already makes.
func (call *Call) Printed() string {
	printed := call.Output()
	if !call.Running() {
		printed = strings.TrimSuffix(strings.TrimPrefix(printed, "(no output)"), "["+call.Result.Summary+"]")
	}
	return strings.TrimRight(printed, "\n")
}

// Changes are what it did to the workspace.
func (call *Call) Changes() []event.Change {
	if call.Running() {
		return nil
	}
	return call.Result.Changes
}

// Tail returns the last lines of its output that are not blank, cleaned. Of a
// line that redraws itself, as a progress bar does, only the last state shows.
func (call *Call) Tail(count int) []string {
	var tail []string
	for rest := call.Printed(); rest != "" && len(tail) < count; {
		start := strings.LastIndexByte(rest, '\n')
		line := strings.TrimRight(rest[start+1:], "\r")
		line = cells.Clean(text.Cut(line[strings.LastIndexByte(line, '\r')+1:], 1000))
		if strings.TrimSpace(line) != "" {
			tail = append([]string{line}, tail...)
		}
		rest = rest[:max(start, 0)]
	}
	return tail
}

// Sign is one cell that says how it stands.
func (call *Call) Sign(c pane.Canvas) string {
	switch {
	case call.asks != 0:
		return c.Warn.Render(pane.SignWaiting)
	case call.Running():
		return c.Spinner()
	case call.Result.Outcome == event.CallOK:
		return c.Good.Render(pane.SignGood)
	case call.Result.Outcome == event.CallDenied:
		return c.Warn.Render(pane.SignBad)
	case call.Result.Outcome == event.CallInterrupted:
		return c.Muted.Render(pane.SignSkipped)
	}
	return c.Bad.Render(pane.SignBad)
}

// Title is the sign, the verb and the subject, or what a display hook wants instead.
func (call *Call) Title(c pane.Canvas) string {
	if d := call.Display; d != nil && d.Text != "" {
		return call.Sign(c) + " " + c.Named(d.Style).Render(cells.Line(d.Text))
	}
	verb := call.Verb()
	return call.Sign(c) + " " + c.Info.Render(verb) + cells.Spaces(max(verbWidth-cells.Width(verb), 1)) + call.Subject()
}

// Outcome is its result in a few words.
func (call *Call) Outcome(c pane.Canvas) string {
	if call.asks != 0 {
		return c.Warn.Render("waiting for you")
	} else if call.Running() {
		return ""
	}
	r := call.Result
	summary := cells.Line(r.Summary)
	switch {
	case r.Outcome == event.CallDenied:
		return c.Warn.Render(cmp.Or(summary, "refused"))
	case r.Display != nil:
		return c.Named(r.Display.Style).Render(cells.Line(text.FirstLine(call.Output(), 200)))
	case r.Outcome == event.CallFailed:
		why := cmp.Or(summary, cells.Line(text.FirstLine(r.Content, 200)))
		return c.Bad.Render(strings.TrimPrefix(why, call.Subject()+" "))
	case r.Outcome == event.CallInterrupted:
		return c.Muted.Render(cmp.Or(summary, "interrupted"))
	}
	added, removed := event.Lines(r.Changes)
	return cmp.Or(c.Counts(added, removed), c.Muted.Render(summary))
}

// Took is how long it has run, or took. It is "" while that is too short to matter.
func (call *Call) Took(c pane.Canvas, always bool) string {
	took := c.Now.Sub(call.At)
	if !call.Running() {
		took = call.Result.Took
	}
	if call.asks != 0 || took < quick && (call.Running() || !always || call.Result.Outcome == event.CallDenied) {
		return ""
	}
	return c.Muted.Render(cells.Duration(took))
}

// Matches reports whether a search finds it, by its name, arguments or output.
func (call *Call) Matches(query string) bool {
	return pane.Matches(call.Name, query) || pane.Matches(call.Output(), query) || pane.Matches(string(call.Arguments), query)
}
