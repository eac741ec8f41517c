// Package export writes a session as Markdown, or as one HTML page.
package export

import (
	"cmp"
	"fmt"
	"strings"

	"minder/engine/correct"
	"minder/engine/event"
	"minder/engine/history"
	"minder/gauges"
	"minder/tools/kit/text"
	"minder/ui/cells"
)

// Document is a session as a reader wants it, in no format yet. All its text is foreign.
type Document struct {
	title   string
	facts   []string
	entries []entry
	// scores holds each gauge's score after every step.
	scores [len(gauges.All)][]int
	final  correct.Snapshot
}

type kind string

const (
	fromUser  kind = "user"
	fromModel kind = "model"
	thinking  kind = "thinking"
	call      kind = "call"
	remark    kind = "remark"
)

// entry is one thing that happened. Its body is Markdown only from the model.
type entry struct {
	kind    kind
	heading string
	body    string
	failed  bool
	// verdict is set on a turn's receipt.
	verdict event.Verdict
	diffs   []string
}

// New reads a session's records. unified returns a change's diff.
func New(records []event.Record, unified func(event.Change) string) *Document {
	b := builder{unified: unified, calls: map[string]event.CallStarted{}}
	var meter correct.Meter
	var tally history.Tally
	for _, r := range records {
		meter.Fold(r)
		tally.Fold(r)
		b.fold(r)
		switch r.Event.(type) {
		case event.CallFinished, event.Checked, event.Corrected, event.TurnEnded: // a peak lasts only until its correction
			now := meter.Scores()
			for g, level := range [...]gauges.Level{now.Rot, now.Verify, now.Blast, now.Loop} {
				b.scores[g] = append(b.scores[g], level.Score)
			}
		}
	}
	b.final = meter.Snapshot()
	cost := "cost unknown"
	if dollars := tally.Cost(); dollars != nil {
		cost = cells.Dollars(dollars)
	}
	b.facts = append(b.facts, fmt.Sprintf("%d tokens in, %d out", tally.Usage.Input, tally.Usage.Output), cost)
	b.title = cmp.Or(b.title, "A minder session")
	return &b.Document
}

type builder struct {
	Document
	unified func(event.Change) string
	calls   map[string]event.CallStarted
}

func (b *builder) add(e entry) {
	e.heading, e.body = strings.ReplaceAll(text.Printable(e.heading), "\n", " "), text.Printable(e.body)
	if e.heading != "" || strings.TrimSpace(e.body) != "" {
		b.entries = append(b.entries, e)
	}
}

func (b *builder) fold(r event.Record) {
	switch e := r.Event.(type) {
	case event.Started:
		b.facts = append(b.facts, "session "+e.ID, r.At.UTC().Format("2006-01-02 15:04 UTC"))
	case event.ModelChosen:
		b.facts = append(b.facts, e.Provider+" "+e.Model)
	case event.Prompt:
		b.title = cmp.Or(b.title, text.FirstLine(text.Printable(e.Text), 80))
		b.add(entry{kind: fromUser, body: e.Text})
		for _, attachment := range e.Attachments {
			b.add(entry{kind: call, heading: "attached " + attachment.Name, body: attachment.Text})
		}
	case event.Reply:
		b.add(entry{kind: thinking, body: e.Message.Thinking()})
		b.add(entry{kind: fromModel, body: e.Message.Text()})
	case event.CallStarted:
		b.calls[e.ID] = e
	case event.CallFinished:
		b.add(b.call(b.calls[e.ID], e))
		delete(b.calls, e.ID)
	case event.Changed:
		b.add(entry{kind: remark, heading: cmp.Or(e.Summary, "Files changed"), diffs: b.diffs(e.Changes)})
	case event.Receipt:
		b.add(receipt(e))
	default:
		b.add(aside(e))
	}
}

func (b *builder) call(started event.CallStarted, finished event.CallFinished) entry {
	subject := started.Subject()
	e := entry{
		kind: call, heading: strings.TrimSpace(finished.Name + " " + text.FirstLine(subject, 120)),
		body: finished.Content, failed: finished.Outcome != event.CallOK, diffs: b.diffs(finished.Changes),
	}
	if !strings.HasSuffix(e.heading, subject) {
		e.body = subject + "\n\n" + e.body
	}
	if finished.Summary != "" {
		e.heading += " · " + finished.Summary
	}
	return e
}

func (b *builder) diffs(changes []event.Change) (diffs []string) {
	for _, change := range changes {
		diffs = append(diffs, text.Printable(b.unified(change)))
	}
	return diffs
}

func receipt(e event.Receipt) entry {
	var lines []string
	for _, check := range e.Checks {
		lines = append(lines, fmt.Sprintf("%s: %s", check.Status, check.Command))
	}
	for _, doubt := range e.Doubts {
		lines = append(lines, doubt.Reason)
	}
	return entry{
		kind: remark, heading: fmt.Sprintf("%s · %s changed", e.Verdict, text.Count(len(e.Files), "file")),
		body: strings.Join(lines, "\n"), failed: e.Verdict == event.VerdictFailed, verdict: e.Verdict,
	}
}

// aside returns the entry for something that minder did or said, or an empty one.
func aside(e event.Event) entry {
	switch e := e.(type) {
	case event.Note:
		return entry{kind: remark, heading: "minder to the model: " + e.Topic, body: e.Text}
	case event.Notice:
		return entry{kind: remark, heading: e.Text, failed: e.Level == event.Error}
	case event.Corrected:
		return entry{kind: remark, heading: correct.Describe(e)}
	case event.Compacted:
		return entry{kind: remark, heading: fmt.Sprintf("Context reduced from %d to about %d tokens", e.Before, e.After)}
	case event.Spawned:
		return entry{kind: remark, heading: fmt.Sprintf("Delegated to %s, in session %s", e.Name, e.Session)}
	case event.Cleared:
		return entry{kind: remark, heading: "Context cleared"}
	case event.Rewound:
		return entry{kind: remark, heading: "Conversation rewound"}
	case event.TurnEnded:
		if e.Ending != event.Finished {
			return entry{kind: remark, heading: "Turn " + string(e.Ending), body: e.Error, failed: true}
		}
	}
	return entry{}
}
