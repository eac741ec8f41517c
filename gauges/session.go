package gauges

import (
	"maps"
	"slices"
)

const (
	// stepsPerTurn model steps count as a turn, so that an unattended run ages too.
	stepsPerTurn = 10
	largeOutput  = 2000
	// BytesPerToken estimates what no server has counted.
	BytesPerToken = 4
	// usualWindow stands in, in tokens, for a window that is not known.
	usualWindow = 200_000
)

// Call is a finished tool call.
type Call struct {
	Tool string
	// Fingerprint is equal for calls that ask for the same thing; Target says what, for people.
	Fingerprint, Target string
	// Blank marks a call with no arguments, or none that could be read.
	Blank bool
	// Command is the line, when the tool is a shell.
	Command  string
	Output   string
	ExitCode *int
	// Failed marks an error result, and Denied one that never ran.
	Failed, Denied bool
	// ReadOnly marks a call that is known to change nothing, and Waits one that looks at a background job.
	ReadOnly, Waits bool
	Changes         []Change
}

func (c *Call) changesCode() bool {
	return slices.ContainsFunc(c.Changes, func(change Change) bool {
		kind := KindOf(change.Path)
		return kind != Neutral && kind != Docs
	})
}

// Evidence is the result of a check, whether minder ran it or the agent did.
type Evidence struct {
	Status   Status
	Coverage Coverage
	Command  string
	Failing  []string
	// Own marks a run of the agent's. It feeds the gauge, never the verdict.
	Own bool
	// Fresh marks a result for the files as they now are.
	Fresh bool
}

// Context is the part of a session that ROT measures. It is a plain value, so
// that a rewind can put an earlier one back.
type Context struct {
	Turns, ContractAge, LargeOutputs, Corrections int
	// Counted is the tokens that the last step used, and Since the bytes added after it.
	Counted, Since int
	// Measured says that Counted is the server's figure.
	Measured bool
}

// Session turns what happens in a session into signals. An observation costs
// the same however many came before. The zero value is a new session.
type Session struct {
	Context Context
	// Window is the size of the model's context in tokens, when it is known.
	Window int

	turn, steps int
	changes     changeSet
	loops       loops

	evidence Evidence
	// checked and checkedTurn are the change set's state and the turn at the last evidence.
	checked     uint64
	checkedTurn int
	claimed     bool
	edited      bool
	oldFailures map[string]bool
}

// Prompted observes a message from the user; attached is the size of what came with it.
func (s *Session) Prompted(text string, attached int) {
	first := s.turn == 0
	s.nextTurn()
	if substantive(text) {
		s.Context.ContractAge = 0
	}
	if !first && Corrects(text) {
		s.Context.Corrections++
	}
	s.Context.Since += len(text) + attached
	s.loops.moveOn(nil)
}

// Replied observes one step of the model. Tokens is the context's size after
// it, or 0 when the server gave none. A final reply calls no tool.
func (s *Session) Replied(text string, tokens int, final bool) {
	if s.steps++; s.steps == stepsPerTurn {
		s.nextTurn()
	}
	s.Context.Since += len(text)
	s.Measured(tokens)
	if final && !s.claimed && len(s.changes.files) > 0 && !s.passedFresh() {
		s.claimed = claimsDone(text)
	}
}

// Measured observes the context's real size in tokens. Zero says nothing.
func (s *Session) Measured(tokens int) {
	if tokens > 0 {
		s.Context.Counted, s.Context.Since, s.Context.Measured = tokens, 0, true
	}
}

func (s *Session) nextTurn() {
	s.turn++
	s.steps = 0
	s.Context.Turns++
	s.Context.ContractAge++
}

// Called observes a finished call.
func (s *Session) Called(call Call) {
	s.Context.Since += len(call.Target) + len(call.Output)
	if !call.Failed && len(call.Output) >= largeOutput {
		s.Context.LargeOutputs++
	}
	a := attempt{Call: &call, failed: call.Failed, changed: s.change(call.Changes)}
	a.state = s.changes.state
	if call.Command != "" && !call.Denied {
		a.purpose = purposeOf(call.Command)
	}
	status := Unknown
	if call.Command != "" && !call.Denied && !call.Waits && (a.checks != "" || !call.ReadOnly) {
		status = s.weigh(a)
	}
	switch {
	case status != Unknown:
		a.failed = status != Pass
	case a.searches && foundNothing(call):
		a.failed = false
	}
	s.loops.observe(a, s.turn)
}

// foundNothing tells a search's "no" from its faults.
func foundNothing(call Call) bool {
	if call.ExitCode == nil {
		return len(call.Output) <= len("Error\n")
	}
	category := categorize(call.Output, true)
	return *call.ExitCode == 1 && category != NotFound && category != Permission && !ReadOutput(call.Output).Failed()
}

// weigh takes a command as evidence, if it was a check.
func (s *Session) weigh(a attempt) Status {
	report := ReadOutput(a.Output)
	if a.checks == "" { // a command of the project's own is known by its runner's summary
		if report.Shows != ShowsFailure && (report.Shows != ShowsPass || a.Failed) {
			return Unknown
		}
		a.checks = Partial
	}
	status := a.judge(report, a.Failed)
	if status == Fail && a.Failed && a.ExitCode == nil && categorize(a.Output, false) == TimedOut {
		status = Timeout
	}
	if status != Unknown && (status != Pass || !s.outweighs(a.checks)) {
		s.Checked(Evidence{Status: status, Coverage: a.checks, Command: a.Target, Failing: report.Failing, Own: true})
	}
	return status
}

// outweighs reports whether the last result still stands against a pass of
// this coverage: a lint or a script neither clears failed tests nor lessens passed ones.
func (s *Session) outweighs(pass Coverage) bool {
	if last := s.evidence; last.Status == Fail {
		return pass == Partial && (!last.Own || last.Coverage != Partial)
	}
	return s.passedFresh() && s.evidence.Coverage.credit() > pass.credit()
}

// Checked observes the result of a check on the files as they now are.
func (s *Session) Checked(evidence Evidence) {
	if evidence.Status == Skipped && s.evidence.Status != Unknown && s.checked == s.changes.state {
		return // finding nothing to run neither clears a failure nor spoils a pass
	}
	s.evidence, s.checked, s.checkedTurn = evidence, s.changes.state, s.turn
	s.claimed = s.claimed && evidence.Status != Pass
	if !s.edited {
		if s.oldFailures == nil {
			s.oldFailures = map[string]bool{}
		}
		for _, name := range evidence.Failing {
			s.oldFailures[name] = true
		}
	}
}

// Changed observes changes that no call made, such as an undo.
func (s *Session) Changed(changes []Change) {
	if s.change(changes) {
		s.loops.moveOn(nil)
	}
}

// Reverted observes what the user took back in a review. Their own older changes are not the session's.
func (s *Session) Reverted(changes []Change) {
	s.Changed(slices.DeleteFunc(changes, func(change Change) bool { return s.changes.files[change.Path] == nil }))
}

func (s *Session) change(changes []Change) bool {
	if len(changes) == 0 || !s.changes.apply(changes) {
		return false
	}
	s.edited = true
	if len(s.changes.files) == 0 { // all is taken back, and the debt with it
		s.claimed = false
		if s.evidence.Status != Pass {
			s.evidence = Evidence{}
		}
	}
	return true
}

// Compacted observes that the context has shrunk to about this many tokens.
// What the model has read is gone, so reading it again is no repeat.
func (s *Session) Compacted(tokens int) {
	s.Context.Counted, s.Context.Since, s.Context.Measured = tokens, 0, false
	s.loops.moveOn(func(other *streak) bool { return other.Category != Repeated })
}

// Restarted observes a context that was repaired or cleared: all of ROT's signals start again.
func (s *Session) Restarted(tokens int) {
	s.Context, s.steps = Context{}, 0
	s.Compacted(tokens)
}

// Stop sets a boundary on the call with this fingerprint, if it is still repeating.
func (s *Session) Stop(fingerprint string) {
	if looping := s.loops.streaks[fingerprint]; looping != nil {
		looping.Stopped = true
	}
}

// Release lifts every boundary, and forgets the loops behind them.
func (s *Session) Release() {
	s.loops.moveOn(func(other *streak) bool { return !other.Stopped })
}

// Signals are the inputs of all four scorers.
type Signals struct {
	Rot    RotSignals
	Verify VerifySignals
	Blast  BlastSignals
	Loop   LoopSignals
}

// Signals returns the signals as they now are.
func (s *Session) Signals() Signals {
	return Signals{s.rot(s.Context), s.verify(), s.changes.signals(), s.loops.signals(s.turn)}
}

// Read scores one gauge.
func (s *Session) Read(g Gauge) Reading { return s.Signals().Read(g) }

// Read scores one gauge.
func (s Signals) Read(g Gauge) Reading {
	switch g {
	case Rot:
		return s.Rot.Read()
	case Verify:
		return s.Verify.Read()
	case Blast:
		return s.Blast.Read()
	default:
		return s.Loop.Read()
	}
}

// Same reports whether a gauge has the same signals in both, and so the same reading.
func (s Signals) Same(g Gauge, other *Signals) bool {
	return [...]bool{s.Rot == other.Rot, s.Verify == other.Verify, s.Blast == other.Blast, s.Loop == other.Loop}[g]
}

// RotAfterRestart models ROT once the context is replaced by this many tokens.
func (s *Session) RotAfterRestart(tokens int) Reading {
	return s.rot(Context{Counted: tokens}).Read()
}

// Tokens is the context's size: what the server last counted, and an estimate of the rest.
func (c Context) Tokens() int { return c.Counted + c.Since/BytesPerToken }

func (s *Session) rot(c Context) RotSignals {
	window := s.Window
	if window <= 0 {
		window = usualWindow
	}
	return RotSignals{
		Mass: min(100*float64(c.Tokens())/float64(window), 100), MassMeasured: c.Measured,
		Turns: c.Turns, LargeOutputs: c.LargeOutputs, ContractAge: c.ContractAge, Corrections: c.Corrections, RepairAge: c.Turns,
	}
}

func (s *Session) verify() VerifySignals {
	spread := s.changes.signals()
	signals := VerifySignals{
		Files: spread.Files, Lines: spread.Lines, TurnsSincePass: s.turn,
		Status: s.evidence.Status, Fresh: s.passedFresh(), Coverage: s.evidence.Coverage,
		ProdChanged: spread.ProdChanged, ProdWithoutTests: spread.ProdWithoutTests, ConfigMixed: spread.ConfigMixed,
		Claim: s.claimed && !s.passedFresh(),
	}
	switch signals.Status {
	case Pass:
		signals.TurnsSincePass = s.turn - s.checkedTurn
	case Fail:
		signals.Failures = 1
	}
	return signals
}

func (s *Session) passedFresh() bool {
	return s.evidence.Status == Pass && s.checked == s.changes.state
}

// Turn is the number of the turn under way.
func (s *Session) Turn() int { return s.turn }

// Files lists the change set, by path.
func (s *Session) Files() []File { return s.changes.list() }

// Evidence returns the last check's result.
func (s *Session) Evidence() Evidence {
	evidence := s.evidence
	evidence.Fresh = s.checked == s.changes.state
	return evidence
}

// OldFailures names the tests that failed before the first edit.
func (s *Session) OldFailures() []string { return slices.Sorted(maps.Keys(s.oldFailures)) }

// Looping returns the streak that LOOP is showing.
func (s *Session) Looping() (Streak, bool) {
	if active := s.loops.active(); active != nil {
		return active.Streak, true
	}
	return Streak{}, false
}

// Due lists the loops that have earned a boundary and have none: by a call's
// third identical failure, or its fifth identical result.
func (s *Session) Due() []Streak {
	return s.loops.where(func(other *streak) bool { return other.failures() >= failuresToStop && !other.Stopped })
}

// Tipped reports whether a call's latest result is the one that made it a loop.
func (s *Session) Tipped(fingerprint string) bool {
	looping := s.loops.streaks[fingerprint]
	return looping != nil && looping.failures() == failuresToStop
}

// Boundaries lists the calls that are being refused.
func (s *Session) Boundaries() []Streak {
	return s.loops.where(func(other *streak) bool { return other.Stopped })
}

// State returns pointers to all that a Session holds, for a snapshot to write
// or to fill. Call Restored after filling them.
func (s *Session) State() []any {
	l := &s.loops
	return []any{
		&s.Context, &s.Window, &s.turn, &s.steps, &s.changes.files,
		&s.evidence, &s.checked, &s.checkedTurn, &s.claimed, &s.edited, &s.oldFailures,
		&l.streaks, &l.lead, &l.calls, &l.novel, &l.recent, &l.successTurn,
	}
}

// Restored works out again what State leaves out.
func (s *Session) Restored() {
	for _, f := range s.changes.files {
		f.placed = place(f.Path)
		s.changes.account(f, +1)
	}
}
