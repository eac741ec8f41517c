package engine

import (
	"context"
	"errors"
	"sync/atomic"

	"minder/engine/event"
	"minder/engine/verify"
	"minder/gauges"
	"minder/policy"
	"minder/tools/kit/text"
)

type verifyState struct {
	keeper verify.Keeper
	// check is a card's own, which takes the place of the project's.
	check atomic.Pointer[string]
	// untracked stays set once any turn may have changed files unseen.
	untracked atomic.Bool
}

func (s *Session) wireVerify() error {
	k, cfg := &s.verify.keeper, s.engine.Config
	k.Gate = func() verify.Gate { return s.gate(s.Project.Workspace, s.verify.check.Load()) }
	k.Work, k.TurnChanges, k.Stamp, k.Record, k.Emit = s.work, s.TurnChanges, s.TreeStamp, s.recordChecks, s.Emit
	k.Automatic = func() bool { return cfg.Autopilot.Verify && !s.engine.options.NoVerify && !s.readOnly() }
	k.Retries, k.Cost = cfg.Checks.Retries, func() *float64 { return s.Status().Cost }
	s.fold(k.Fold)
	if cfg.Gate != "off" {
		s.hook(verify.Checkpoint{Mode: cfg.Gate, Finding: s.failingChecks, Ask: s.Ask, Emit: s.Emit}.Hooks())
	}
	if s.start.Origin == event.OriginSubagent { // its changes are checked with its parent's turn
		return nil
	}
	s.hook(k.Hooks())
	if cfg.Checks.Background && !s.engine.options.NoVerify {
		background := verify.NewBackground(s.life, k)
		s.hook(background.Hooks())
		s.onClose(background.Wait)
	}
	return nil
}

// gate returns the Verify Gate for one of the project's working trees. A check, if given, is all that it runs.
func (s *Session) gate(workspace string, check *string) verify.Gate {
	gate := verify.Gate{
		Workspace: workspace, Main: s.Project.Root, Commands: s.engine.Config.Checks.Commands, Limit: s.engine.Config.Checks.Timeout,
		Memory: s.engine.CheckMemory(), Judge: s.judgeCheck, Ask: s.Ask, Mask: s.mask,
		Announce: func(check event.Checking) {
			s.publish(check)
			if check.Command != "" && s.Busy() {
				s.publish(event.Activity{Doing: "running " + check.Label})
			}
		},
	}
	if workspace == s.Project.Workspace {
		gate.Around = s.journalCheck
	}
	if check != nil && *check != "" {
		gate.Commands, gate.Instead = []string{*check}, "change the card's check"
	}
	return gate
}

// judgeCheck rules on a check as on a model's shell call.
func (s *Session) judgeCheck(ctx context.Context, line, dir string) verify.Ruling {
	judged := s.judgeCommand(ctx, line, dir)
	ruling := verify.Ruling{Right: verify.Unapproved, Reason: judged.Reason, Start: judged.Start}
	switch {
	case judged.Action == policy.Allow:
		ruling.Right = verify.Allowed
	case judged.Action == policy.Block:
		ruling.Right = verify.Blocked
	case judged.Insists:
		ruling.Right = verify.Guarded
	}
	return ruling
}

func (s *Session) work() verify.Work {
	if s.TurnUntracked() {
		s.verify.untracked.Store(true)
	}
	work := verify.Work{Changes: s.SessionChanges(), Content: s.Content, Past: s.Records, Incomplete: s.verify.untracked.Load()}
	if len(work.Changes) > 0 {
		work.OldFailures = s.Gauges().OldFailures
	}
	return work
}

func (s *Session) recordChecks(checked event.Checked) {
	before := s.Gauges().Readings[gauges.Verify].Score
	s.Emit(checked)
	record := s.gateRecord(before, checked)
	if checked.Asked {
		record.HumanDecision = event.DecidedByUser
	}
	s.Emit(record)
}

func (s *Session) failingChecks(context.Context) string {
	finding := s.verify.keeper.Failing(s.Gauges().Evidence)
	if finding == "" && s.start.Origin == event.OriginSubagent {
		return s.parent.verify.keeper.Failing(s.parent.Gauges().Evidence)
	}
	return finding
}

// CheckMemory is where the project keeps its approved checks and known failures.
func (e *Engine) CheckMemory() verify.Memory { return verify.Memory(e.Project.Path("checks.json")) }

// Standing returns the verdict on all that the session has changed. It runs nothing.
func (s *Session) Standing(ctx context.Context) event.Standing { return s.verify.keeper.Standing(ctx) }

// LastChecks returns the latest run of the Verify Gate.
func (s *Session) LastChecks() (event.Checked, bool) { return s.verify.keeper.Last() }

// PlanChecks previews the Verify Gate.
func (s *Session) PlanChecks(ctx context.Context, full bool) (verify.Preview, error) {
	work := s.work()
	work.Full, work.SinceVerified = full, s.verify.keeper.SinceVerified()
	return s.verify.keeper.Gate().Preview(ctx, work)
}

// Verify runs the Verify Gate because the user asked, once the session is between turns.
func (s *Session) Verify(ctx context.Context, full bool) (checked event.Checked, err error) {
	if err := s.engine.PolicyReady(); err != nil { // a guest has not had to show that yet
		return checked, err
	}
	err = <-s.Do("planning the checks", func(job context.Context) error {
		job, cancel := context.WithCancel(job)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		checked = s.verify.keeper.Check(job, verify.Order{Full: full, Asked: true})
		return ctx.Err()
	})
	return checked, err
}

// SkipChecks ends the checks that are running, and reports whether any were.
func (s *Session) SkipChecks() bool { return s.verify.keeper.Skip() }

// RecordKnown makes the last run's failures known for this project, and returns them.
func (s *Session) RecordKnown() ([]verify.Known, error) {
	last, _ := s.LastChecks()
	failures, _ := verify.Recordable(last.Standing)
	if len(failures) == 0 {
		return nil, errors.New("the last run of the checks named no failing test")
	}
	if err := s.engine.CheckMemory().Record(failures); err != nil {
		return nil, err
	}
	s.notify(event.Info, "Recorded %s as known for this project.", text.Count(len(failures), "failure"))
	return failures, nil
}

// SettleChecks gets the right to run the project's checks before unattended
// work begins. The error names the flag that would give it.
func (s *Session) SettleChecks(ctx context.Context) error {
	if s.engine.options.NoVerify {
		return nil
	}
	if err := s.verify.keeper.Gate().Settle(ctx); err != nil && ctx.Err() == nil {
		return UsageError{err}
	}
	return ctx.Err()
}

// useCheck makes one shell line all that this session's gate runs. Empty is the usual plan.
func (s *Session) useCheck(line string) { s.verify.check.Store(&line) }

// settle returns the verdict, after running the gate unless it has run on this very tree.
func (s *Session) settle(ctx context.Context) event.Standing { return s.verify.keeper.Settle(ctx) }

// checkTree runs a check, or else the gate, on changes to any of the project's working trees. It records nothing.
func (s *Session) checkTree(ctx context.Context, workspace, check string, work verify.Work) event.Checked {
	return s.gate(workspace, &check).Run(ctx, work)
}
