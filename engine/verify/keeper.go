package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/engine/verify/toolchain"
)

// Keeper holds one session to its checks: it runs the gate on the session's
// change set, when a turn is about to end or when asked, and keeps the verdict.
type Keeper struct {
	Runs

	// Gate and Work return the session's, as they now are.
	Gate func() Gate
	Work func() Work
	// TurnChanges returns what the latest turn changed.
	TurnChanges func() []event.Change
	// Stamp is the same twice only if no file has changed in between, and empty if that is unknown.
	Stamp func(context.Context) string
	// Record stores a run, and Emit any other event.
	Record func(event.Checked)
	Emit   event.Emit
	// Cost returns what the session has spent, or nil if that is unknown.
	Cost func() *float64
	// Automatic reports whether a turn's end runs the gate.
	Automatic func() bool
	// Retries is how often in a turn a failure goes back to the model.
	Retries int

	// running is held for a whole run, and guards nothing else.
	running sync.Mutex
	// control guards stop and the two flags.
	control sync.Mutex
	stop    context.CancelCauseFunc
	// inBackground and ranHere describe the run under way, and the last: one
	// from before a restart says less of the tree than one that just ended.
	inBackground, ranHere bool

	// The rest is the turn's. sentBack holds the change sets whose failure the model has heard of.
	sentBack   []string
	began      time.Time
	costBefore *float64
}

// Hooks plugs the keeper into the loop.
func (k *Keeper) Hooks() agent.Hooks {
	return agent.Hooks{BeforeTurn: k.beforeTurn, BeforeEnd: k.beforeEnd, AfterTurn: k.afterTurn}
}

func (k *Keeper) beforeTurn(context.Context) error {
	k.sentBack, k.began, k.costBefore = nil, time.Now(), k.Cost()
	return nil
}

// sendBack is what the model hears of a failure.
const sendBack = "minder ran the project's checks on your change. %s.\n\n%s\n\nFix the cause, without deleting, skipping or " +
	"weakening a test or changing how the checks run. If a failure has nothing to do with your change, leave it, say so, and stop."

func (k *Keeper) beforeEnd(ctx context.Context) (goOn bool, err error) {
	if !k.Automatic() {
		return false, nil
	}
	work := k.Work()
	if !k.Gate().Concerns(work.Changes) {
		return false, nil
	}
	k.yield()
	changed, v := len(k.TurnChanges()) > 0, k.on(work.Hash())
	goesBack := func(run event.Checked) bool {
		return changed && run.Status == event.CheckFailed && len(k.sentBack) < k.Retries && !slices.Contains(k.sentBack, run.DiffHash)
	}
	if due := v.run == nil || v.wrote && (changed || v.run.Unmet) || v.run.Background; due && !k.holds(ctx, v) {
		v.run = new(k.Check(ctx, Order{goesBack: goesBack}))
	}
	if ctx.Err() != nil || !goesBack(*v.run) {
		return false, ctx.Err()
	}
	k.sentBack = append(k.sentBack, v.run.DiffHash)
	k.Emit(event.Note{Topic: "checks", Text: fmt.Sprintf(sendBack, failure(v.run.Standing), Evidence(v.run.Standing))})
	return true, nil
}

// holds reports whether a run came to a result that running it again would not change.
func (k *Keeper) holds(ctx context.Context, v view) bool {
	return v.run != nil && (v.run.Status == event.CheckPassed || v.run.Status == event.CheckFailed && !v.wrote) && k.fresh(ctx, v)
}

// fresh reports whether a run was on the tree as it now is. One that has only
// just ended was, even if a log has grown since.
func (k *Keeper) fresh(ctx context.Context, v view) bool {
	k.control.Lock()
	justNow := k.ranHere && v.latest && !v.wrote && !v.prompted && !v.run.Background && !v.run.Asked
	k.control.Unlock()
	return justNow || v.run.Tree != "" && v.run.Tree == k.Stamp(ctx)
}

func (k *Keeper) afterTurn(event.Ending) {
	files := k.TurnChanges()
	if len(files) == 0 && !k.on("").ranInTurn {
		return
	}
	receipt := event.Receipt{Standing: k.Standing(context.Background()), Files: files, Took: time.Since(k.began), Cost: k.Cost()}
	if receipt.Cost != nil && k.costBefore != nil {
		receipt.Cost = new(*receipt.Cost - *k.costBefore)
	}
	k.Emit(receipt)
}

// Standing returns the session's verdict. It runs nothing.
func (k *Keeper) Standing(ctx context.Context) event.Standing {
	work := k.Work()
	if len(work.Changes) == 0 && !work.Incomplete {
		return event.Standing{Verdict: event.VerdictNoChanges}
	}
	v := k.on(work.Hash())
	open := event.Doubt{Reason: "the checks have not run", Cure: again}
	switch {
	case v.run != nil && (v.run.Verdict != event.VerdictVerified || k.fresh(ctx, v)):
		return v.run.Standing
	case v.run != nil:
		open.Reason = "the tree has changed since the checks ran"
	case work.Incomplete:
		open = unrecorded
	case !k.Gate().Concerns(work.Changes):
		open = noCode
	case v.failing != nil:
		return stillFailing(*v.failing, event.Standing{Doubts: []event.Doubt{open}})
	}
	return event.Standing{Verdict: event.VerdictUnverified, Doubts: []event.Doubt{open}}
}

// stillFailing keeps a failure standing while nothing has shown it mended.
func stillFailing(failed event.Checked, now event.Standing) event.Standing {
	now.Verdict, now.Unmet, now.Checks = event.VerdictFailed, true, failed.Checks
	now.Doubts = slices.Insert(now.Doubts, 0, event.Doubt{Reason: "no test has passed since these failed"})
	return now
}

// Order says how to run the gate.
type Order struct {
	// Full runs every test, and Asked marks the user's own wish.
	Full, Asked bool
	background  bool
	goesBack    func(event.Checked) bool
}

// Check runs the gate and records the result.
func (k *Keeper) Check(ctx context.Context, order Order) event.Checked {
	if !order.background {
		k.yield()
	}
	k.running.Lock()
	defer k.running.Unlock()
	run, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	k.begin(stop, order.background)
	defer k.begin(nil, false)

	gate, work := k.Gate(), k.Work()
	v := k.on(work.Hash())
	work.Full, work.OldFailures = order.Full, append(work.OldFailures, v.old...)
	work.SinceVerified = k.SinceVerified()
	if order.background {
		gate.Announce = func(event.Checking) {}
		gate.Ask = func(context.Context, event.Question) event.Answer { return event.Answer{Key: event.No, Nobody: true} }
	}
	checked := gate.Run(run, work)
	checked.Asked, checked.Background = order.Asked, order.background
	checked.SentBack = order.goesBack != nil && order.goesBack(checked)
	if order.background && (checked.Status == event.CheckSkipped || k.Work().Hash() != checked.DiffHash) {
		return checked // overtaken by an edit, whose own run follows
	}
	if failed := v.failing; failed != nil && checked.Verdict == event.VerdictUnverified && !tested(checked) && gate.Concerns(work.Changes) {
		checked.Standing = stillFailing(*failed, checked.Standing)
	}
	checked.Tree = k.Stamp(context.WithoutCancel(ctx))
	k.Record(checked)
	return checked
}

// tested reports whether a run passed, with more than a lint.
func tested(run event.Checked) bool {
	return run.Status == event.CheckPassed && slices.ContainsFunc(run.Checks, func(c event.Check) bool { return c.Label != toolchain.Lint.String() })
}

func (k *Keeper) begin(stop context.CancelCauseFunc, inBackground bool) {
	k.control.Lock()
	defer k.control.Unlock()
	k.stop, k.inBackground, k.ranHere = stop, inBackground, true
}

// Settle returns the verdict, after running the gate unless it has run on this very tree.
func (k *Keeper) Settle(ctx context.Context) event.Standing {
	if v := k.on(k.Work().Hash()); k.holds(ctx, v) {
		return v.run.Standing
	}
	return k.Check(ctx, Order{}).Standing
}

// Conclude returns the verdict after a turn, and first runs the gate if the turn ended before it could.
func (k *Keeper) Conclude(ctx context.Context) event.Standing {
	if work := k.Work(); k.Automatic() && k.Gate().Concerns(work.Changes) && k.on(work.Hash()).run == nil {
		return k.Check(ctx, Order{}).Standing
	}
	return k.Standing(ctx)
}

// Skip ends the run under way, and reports whether there was one.
func (k *Keeper) Skip() bool {
	k.control.Lock()
	defer k.control.Unlock()
	if k.stop != nil {
		k.stop(ErrSkipped)
	}
	return k.stop != nil
}

var errOvertaken = errors.New("a later run has begun")

// yield ends a background run.
func (k *Keeper) yield() {
	k.control.Lock()
	defer k.control.Unlock()
	if k.inBackground {
		k.stop(errOvertaken)
	}
}
