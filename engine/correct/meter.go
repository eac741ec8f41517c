// Package correct folds a session's records into the four gauges, and holds
// the corrections that need only the ledger: Context Repair and Loop Stop.
package correct

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"minder/engine/event"
	"minder/gauges"
)

// historyLength is how many steps of each gauge's past are kept.
const historyLength = 48

// Meter is the fold from records to readings. It takes any ledger: minder's
// own, a Claude Code session's, or a fixture. The zero value is ready, and it
// is safe for concurrent use.
type Meter struct {
	mu      sync.Mutex
	started event.Started
	session gauges.Session
	// open are the calls that have no result yet.
	open map[string]event.CallStarted
	// system is the system prompt's size in bytes.
	system int

	conversation conversation
	marks        []mark

	// signals are those that the tracks were last read from.
	signals     gauges.Signals
	tracks      [len(gauges.All)]track
	corrections []event.Corrected
	// unmeasured is the number, from 1, of a repair that waits for a measure of what it did.
	unmeasured int
	// pending marks a repair that waits for another program to clear its context.
	pending bool
}

// track is one gauge over time.
type track struct {
	now     gauges.Reading
	history []int
	max     int
	alerts  int
	// corrected says that the reading has not moved since the gauge's last correction.
	corrected bool
}

// mark is the conversation as it was just before a record that a rewind can return to.
type mark struct {
	seq          int
	context      gauges.Context
	conversation conversation
}

// Fold takes the next record of the ledger.
func (m *Meter) Fold(r event.Record) {
	m.mu.Lock()
	defer m.mu.Unlock()
	newStep := false
	switch e := r.Event.(type) {
	case event.Started:
		m.started = e
	case event.Instructed:
		m.system = len(e.Text)
	case event.ModelChosen:
		m.session.Window = e.Window
	case event.Measured:
		m.session.Window = e.Window
		m.session.Measured(e.Tokens)
		m.measure(e.Tokens)
	case event.CallStarted:
		if m.open == nil {
			m.open = map[string]event.CallStarted{}
		}
		m.open[e.ID] = e
		return
	case event.FileSeen:
		return
	case event.CallFinished:
		m.called(e)
	case event.Changed:
		if e.Cause == event.ByRevert {
			m.session.Reverted(changesOf(e.Changes))
		} else {
			m.session.Changed(changesOf(e.Changes))
		}
	case event.Checked:
		m.session.Checked(evidenceOf(e))
	case event.Corrected:
		m.corrected(e)
		return
	case event.Released:
		m.session.Release()
	default:
		newStep = m.converse(r)
	}
	m.read(newStep)
}

// converse folds what changes the model's context, and reports whether a new step began.
func (m *Meter) converse(r event.Record) bool {
	switch e := r.Event.(type) {
	case event.Prompt:
		m.mark(r.Seq)
		attached := 0
		for _, attachment := range e.Attachments {
			attached += len(attachment.Text)
		}
		m.session.Prompted(e.Text, attached)
	case event.Reply:
		m.replied(e)
	case event.Compacted:
		m.mark(r.Seq)
		if e.Repair {
			m.session.Restarted(e.After)
		} else {
			m.session.Compacted(e.After)
		}
	case event.Cleared:
		m.mark(r.Seq)
		m.session.Restarted(0)
		m.pending = false
	case event.Rewound:
		m.mark(r.Seq)
		then := m.marks[sort.Search(len(m.marks)-1, func(i int) bool { return m.marks[i].seq >= e.To })]
		m.session.Context, m.conversation, m.unmeasured = then.context, then.conversation.branch(), 0
	default:
		m.conversation.fold(r, m.session.Turn())
		return false
	}
	m.conversation.fold(r, m.session.Turn())
	return true
}

func (m *Meter) mark(seq int) {
	m.marks = append(m.marks, mark{seq, m.session.Context, m.conversation})
}

func (m *Meter) replied(e event.Reply) {
	if e.Message == nil {
		return
	}
	tokens := 0
	if e.Usage.Input > 0 {
		tokens = e.Usage.Input + e.Usage.Output
	}
	m.session.Replied(e.Message.Text(), tokens, len(e.Message.Calls()) == 0)
	m.measure(tokens)
}

// measure completes the record of a repair, once the new context has been counted.
func (m *Meter) measure(tokens int) {
	if m.unmeasured > 0 && tokens > 0 {
		record := &m.corrections[m.unmeasured-1]
		record.RepairRecord = new(*record.RepairRecord) // others hold the old one
		record.MeasuredAfter, m.unmeasured = new(m.session.Read(gauges.Rot).Score), 0
	}
}

func (m *Meter) called(e event.CallFinished) {
	started := m.open[e.ID]
	delete(m.open, e.ID)
	call := callOf(e.Name, started.Arguments, e)
	m.conversation.called(call)
	if e.Outcome == event.CallInterrupted { // it says nothing of the model or the code
		m.session.Changed(call.Changes)
		return
	}
	m.session.Called(call)
}

func (m *Meter) corrected(e event.Corrected) {
	if e.StopRecord != nil {
		m.session.Stop(e.Fingerprint)
	}
	if e.RepairRecord != nil && m.pending { // this record supersedes the one that was waiting
		m.corrections = slices.DeleteFunc(m.corrections, func(old event.Corrected) bool { return old.Status == Pending })
	}
	m.corrections = append(m.corrections, e)
	if e.RepairRecord != nil {
		m.pending, m.unmeasured = e.Status == Pending, 0
		if !m.pending {
			m.unmeasured = len(m.corrections)
		}
	}
	m.read(e.StopRecord != nil)
	if g, ok := GaugeOf(e.Type); ok {
		m.tracks[g].corrected = true
	}
}

func (m *Meter) read(newStep bool) {
	signals := m.session.Signals()
	for _, g := range gauges.All {
		t := &m.tracks[g]
		reading := t.now
		if reading.Terms == nil || !signals.Same(g, &m.signals) {
			reading = signals.Read(g)
		}
		if reading.Band == gauges.Alert && t.now.Band != gauges.Alert {
			t.alerts++
		}
		t.corrected = t.corrected && reading.Score == t.now.Score
		t.now, t.max = reading, max(t.max, reading.Score)
		if newStep || len(t.history) == 0 {
			t.history = append(t.history[max(len(t.history)-historyLength+1, 0):], 0)
		}
		t.history[len(t.history)-1] = reading.Score
	}
	m.signals = signals
}

// Snapshot is the gauges at one moment. Its arrays are indexed by gauges.Gauge.
type Snapshot struct {
	Readings [len(gauges.All)]gauges.Reading
	Signals  gauges.Signals
	// History holds a score for each recent step, oldest first.
	History [len(gauges.All)][]int
	// Alerts counts how often each gauge has entered ALERT.
	Alerts [len(gauges.All)]int
	// Evidence is the last check's result, and OldFailures the tests that failed before the first edit.
	Evidence    gauges.Evidence
	OldFailures []string
	// Loop is the call that LOOP is about; its Times is 0 when there is none.
	Loop       gauges.Streak
	Boundaries []gauges.Streak
}

// Snapshot returns the gauges as they now read.
func (m *Meter) Snapshot() Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := Snapshot{Signals: m.session.Signals(), Evidence: m.session.Evidence(), OldFailures: m.session.OldFailures(), Boundaries: m.session.Boundaries()}
	s.Loop, _ = m.session.Looping()
	for _, g := range gauges.All {
		s.Readings[g], s.History[g], s.Alerts[g] = m.session.Read(g), slices.Clone(m.tracks[g].history), m.tracks[g].alerts
	}
	return s
}

// Scores returns the readings by name. It is cheaper than a Snapshot.
func (m *Meter) Scores() gauges.Scores {
	m.mu.Lock()
	defer m.mu.Unlock()
	of := func(g gauges.Gauge) gauges.Level { return m.tracks[g].now.Level }
	return gauges.Scores{Rot: of(gauges.Rot), Verify: of(gauges.Verify), Blast: of(gauges.Blast), Loop: of(gauges.Loop)}
}

// Last returns the latest stored record of a correction.
func (m *Meter) Last(kind event.Correction) (event.Corrected, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.last(kind)
}

func (m *Meter) last(kind event.Correction) (event.Corrected, bool) {
	for _, record := range slices.Backward(m.corrections) {
		if record.Type == kind {
			return record, true
		}
	}
	return event.Corrected{}, false
}

// Started returns the ledger's first record.
func (m *Meter) Started() event.Started {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.started
}

// RepairPending reports whether a repair waits for Claude Code's /clear.
func (m *Meter) RepairPending() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.pending
}

// LastMeasure returns the latest count of the context's tokens, and the window's.
func (m *Meter) LastMeasure() event.Measured {
	m.mu.Lock()
	defer m.mu.Unlock()
	return event.Measured{Tokens: m.session.Context.Counted, Window: m.session.Window}
}

// LastPrompt returns the record of the user's latest message; its Seq is 0 when there is none.
func (m *Meter) LastPrompt() event.Record {
	m.mu.Lock()
	defer m.mu.Unlock()
	var last utterance
	if said := m.conversation.said; len(said) > 0 {
		last = said[len(said)-1]
	}
	return event.Record{Seq: last.Seq, Event: last.Prompt}
}

// GateRecord makes the record of a run of the Verify Gate that has just been
// folded, given VERIFY's score before it.
func (m *Meter) GateRecord(before int, checked event.Checked) event.Corrected {
	evidence := evidenceOf(checked)
	now := m.Snapshot().Readings[gauges.Verify].Score
	ran := 0
	for _, check := range checked.Checks {
		if check.Status != "" && check.Status != event.CheckSkipped {
			ran++
		}
	}
	return event.Corrected{
		Type: event.VerifyGate, Applied: true, Before: before, Status: string(checked.Status),
		Labels: map[string]any{"verify_status": checked.Status, "verify_coverage": checked.Coverage, "verdict": checked.Verdict},
		GateRecord: &event.GateRecord{
			After:    gauges.GateScore(before, now, evidence.Status, evidence.Coverage),
			Coverage: string(checked.Coverage), DiffHash: checked.DiffHash, CommandsRun: ran,
		},
	}
}

func evidenceOf(checked event.Checked) gauges.Evidence {
	evidence := gauges.Evidence{Status: gauges.Status(checked.Status), Coverage: gauges.Coverage(checked.Coverage)}
	var commands []string
	for _, check := range checked.Checks {
		if check.Status == checked.Status {
			commands = append(commands, check.Command)
		}
		for _, failure := range check.Failures {
			evidence.Failing = append(evidence.Failing, failure.Test)
		}
	}
	evidence.Command = strings.Join(commands, "; ")
	return evidence
}
