// Package checklist works a Markdown task list unattended: one item a turn,
// and a tick stands only if the checks do.
package checklist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"minder/engine/event"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// patience is how many turns in a row may finish nothing.
const patience = 2

// Options say how a list is worked.
type Options struct {
	// Name is the file as the model and the user should hear of it.
	Name, Goal string
	// Once ends the run when no item is open. KeepGoing passes over one that is stuck.
	Once, KeepGoing bool
	MaxIterations   int
	Poll            time.Duration
}

// Session is what the loop needs of the session that it drives.
type Session struct {
	// Turn takes one turn, and returns its id too.
	Turn func(ctx context.Context, prompt string) (id int, ended event.TurnEnded)
	// Settle returns the verdict, running the checks if they are due.
	Settle func(context.Context) event.Standing
	// SetAside undoes the turns from one on, and returns the patch that holds their changes, if any.
	SetAside func(ctx context.Context, turn int) (patch string, err error)
	// Cost is what the session has spent, or nil if that is unknown.
	Cost func() *float64
	// Spent says why no further turn may start.
	Spent func() error
	Emit  event.Emit
}

// Loop is one run over a list.
type Loop struct {
	Options
	List    *List
	Session Session

	// Items holds the latest word on each item that was taken up, in order.
	Items []event.ItemEnded

	iteration int
	// fruitless counts the turns in a row that finished nothing, from turn since on.
	fruitless, since int
	// why is what the next prompt says of the last turn.
	why string
}

// Unfinished returns the item that a run was working on when it was killed, if any.
func Unfinished(records []event.Record) (item string, found bool) {
	for _, r := range slices.Backward(records) {
		switch e := r.Event.(type) {
		case event.ItemEnded:
			return "", false
		case event.ItemBegan:
			return e.Item, true
		}
	}
	return "", false
}

// Recheck holds to its checks a tick that was made just before a crash.
func (l *Loop) Recheck(ctx context.Context, item string) error {
	now, err := l.List.read(ctx)
	if err != nil || slices.Contains(now.open, item) || untick(now.raw, []string{item}) == now.raw {
		return err
	}
	standing, state := l.Session.Settle(ctx), event.ItemDone
	if standing.Unmet {
		state, err = event.ItemWithdrawn, safefile.Write(l.List.Path, text.EncodeLike(now.data, untick(now.raw, []string{item})), 0o644)
	}
	l.report(event.ItemEnded{Item: item, State: state, Verdict: standing.Verdict, Cost: new(0.0)})
	return err
}

// Run works until the list is done, with Once, or else until ctx ends.
func (l *Loop) Run(ctx context.Context) error {
	for idle, missed := false, false; ctx.Err() == nil; {
		now, err := l.List.read(ctx)
		// An editor that saves by renaming leaves no file for a moment.
		if missed = errors.Is(err, fs.ErrNotExist) && idle && !missed; err != nil && !missed {
			return err
		}
		open := without(now.open, l.setAside())
		switch {
		case len(open) > 0:
			idle = false
			if err := l.work(ctx, now, open); err != nil {
				return err
			}
			continue
		case l.Once:
			if l.iteration == 0 {
				l.Session.Emit(event.Notice{Level: event.Info, Text: fmt.Sprintf("No open items in %s. An item is a line such as `- [ ] text`.", l.Name)})
			}
			return nil
		case !idle:
			idle, l.fruitless = true, 0
			l.Session.Emit(event.Notice{Level: event.Info, Text: fmt.Sprintf("No open items in %s. Waiting for more; Ctrl-C ends.", l.Name)})
		}
		select {
		case <-ctx.Done():
		case <-time.After(l.Poll):
		}
	}
	return ctx.Err()
}

func (l *Loop) setAside() (items []string) {
	for _, item := range l.Items {
		if item.State == event.ItemSetAside {
			items = append(items, item.Item)
		}
	}
	return items
}

// work takes one turn on the first open item.
func (l *Loop) work(ctx context.Context, before version, open []string) error {
	if l.iteration++; l.iteration > l.MaxIterations {
		return fmt.Errorf("stopped after %s with %s open: run it again, or raise MINDER_LOOP_MAX_ITERATIONS",
			text.Count(l.MaxIterations, "turn"), text.Count(len(open), "item"))
	}
	l.Session.Emit(event.ItemBegan{File: l.Name, Item: open[0], Open: len(open), Iteration: l.iteration, Max: l.MaxIterations})
	costBefore := l.Session.Cost()
	turn, ended := l.Session.Turn(ctx, l.prompt(open))
	if l.fruitless == 0 {
		l.since = turn
	}
	outcome := event.ItemEnded{Item: open[0], State: event.ItemOpen, Cost: difference(l.Session.Cost(), costBefore)}
	finished, err := l.judge(ctx, before, &outcome)
	stuck := l.fruitless >= patience
	if err == nil {
		err = l.mayGoOn(ctx, ended)
	}
	if err == nil && stuck {
		err = l.giveUp(ctx, &outcome)
	}
	if len(finished) == 0 {
		finished = open[:1]
	}
	for _, item := range finished { // a turn that finished several shares its cost out
		share := outcome
		if share.Item = item; outcome.Cost != nil {
			share.Cost = new(*outcome.Cost / float64(len(finished)))
		}
		l.report(share)
	}
	return err
}

// judge decides whether the ticks of a turn stand, even of one that was interrupted.
func (l *Loop) judge(ctx context.Context, before version, outcome *event.ItemEnded) (finished []string, err error) {
	standing := l.Session.Settle(ctx)
	outcome.Verdict = standing.Verdict
	ctx = context.WithoutCancel(ctx)
	after, err := l.List.read(ctx)
	if err != nil {
		return nil, err
	}
	switch finished = l.List.finished(before, after); {
	case len(finished) == 0:
		l.fruitless, l.why = l.fruitless+1, "The last turn ticked nothing."
	case standing.Unmet:
		l.fruitless, l.why = l.fruitless+1, "minder took your last tick back, because the project's checks failed or could not run."
		outcome.State, err = event.ItemWithdrawn, l.List.withdraw(ctx, before, after)
	default:
		l.fruitless, l.why, outcome.State = 0, "", event.ItemDone
	}
	return finished, err
}

// mayGoOn lets KeepGoing outlast a turn that ran into a limit, but not a model that cannot be reached.
func (l *Loop) mayGoOn(ctx context.Context, ended event.TurnEnded) error {
	switch {
	case ctx.Err() != nil || ended.Ending == event.Interrupted:
		return context.Canceled
	case ended.Ending == event.Failed && (!l.KeepGoing || ended.Steps == 0 || l.Session.Spent() != nil):
		return ErrTurnFailed
	}
	return nil
}

// ErrTurnFailed ends a run whose turn failed, and has said why.
var ErrTurnFailed = errors.New("the turn failed")

func (l *Loop) giveUp(ctx context.Context, outcome *event.ItemEnded) (err error) {
	if !l.KeepGoing {
		return fmt.Errorf("stopped, since %d turns in a row finished nothing; %q is still open (--keep-going would set it aside)",
			patience, text.FirstLine(outcome.Item, 80))
	}
	if outcome.Patch, err = l.Session.SetAside(ctx, l.since); err != nil {
		return fmt.Errorf("cannot set %q aside: %w", text.FirstLine(outcome.Item, 80), err)
	}
	outcome.State, l.fruitless = event.ItemSetAside, 0
	l.why = "The item before was set aside, and its changes were undone. Leave it."
	return nil
}

// report adds a turn's cost to what the item has cost already.
func (l *Loop) report(outcome event.ItemEnded) {
	i := slices.IndexFunc(l.Items, func(e event.ItemEnded) bool {
		return e.Item == outcome.Item && (e.State == event.ItemOpen || e.State == event.ItemWithdrawn)
	})
	if i < 0 {
		i, l.Items = len(l.Items), append(l.Items, outcome)
	} else if earlier := l.Items[i].Cost; earlier != nil && outcome.Cost != nil {
		outcome.Cost = new(*earlier + *outcome.Cost)
	}
	l.Items[i] = outcome
	l.Session.Emit(outcome)
}

func difference(now, before *float64) *float64 {
	if now == nil || before == nil {
		return now
	}
	return new(*now - *before)
}

func (l *Loop) prompt(open []string) string {
	const mostListed = 30
	var b strings.Builder
	if l.Goal != "" {
		fmt.Fprintf(&b, "Goal: %s\n\n", l.Goal)
	}
	fmt.Fprintf(&b, "Do this item of the checklist %s, and only this one:\n\n%s\n\n", l.Name, open[0])
	if l.List.query == nil {
		b.WriteString(`When it is really done, tick it there: change its "[ ]" to "[x]".`)
	} else {
		b.WriteString("When it is really done, mark it as done there, in the file's own way.")
	}
	b.WriteString(" If you cannot finish it, leave it open and say why. Nobody is here to answer questions. " + l.why)
	if later := open[1:]; len(later) > 0 {
		b.WriteString("\n\nOpen items for later turns:\n- " + strings.Join(later[:min(len(later), mostListed)], "\n- "))
		if len(later) > mostListed {
			fmt.Fprintf(&b, "\n… and %d more", len(later)-mostListed)
		}
	}
	return strings.TrimSpace(b.String())
}
