package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"minder/engine/event"
	"minder/providers"
	"minder/tools"
)

// Model answers requests.
type Model interface {
	Send(ctx context.Context, request *providers.Request, listener providers.Listener) (providers.Reply, error)
}

// Agent takes a conversation from a prompt to an answer. It keeps no history
// of its own: it emits events, and Context returns their fold.
type Agent struct {
	Model Model
	// Context returns the next request, without its tools.
	Context func() providers.Request
	Tools   func() []tools.Tool
	Hooks   []Hooks
	Emit    event.Emit
	// Keep stores a picture that a tool returned.
	Keep     func(tools.Image) (event.Image, error)
	MaxSteps int
	// Abandon, once closed, stops the wait for a call that ignores an interrupt.
	Abandon <-chan struct{}

	steps int
}

// Turn records the prompt and works until the model has no more to do.
func (a *Agent) Turn(ctx context.Context, prompt event.Prompt) event.TurnEnded {
	began := time.Now()
	a.Emit(prompt)
	ended := ending(ctx, a.work(ctx))
	for _, h := range a.Hooks {
		if h.AfterTurn != nil {
			h.AfterTurn(ended.Ending)
		}
	}
	ended.Steps, ended.Took = a.steps, time.Since(began)
	a.Emit(ended)
	return ended
}

func (a *Agent) work(ctx context.Context) (err error) {
	defer OnPanic(func(fault error) { err = fault })
	if err := a.each(ctx, func(h Hooks) stage { return h.BeforeTurn }); err != nil {
		return err
	}
	for a.steps < a.MaxSteps {
		if err := a.each(ctx, func(h Hooks) stage { return h.BeforeStep }); err != nil {
			return err
		}
		reply, err := a.ask(ctx)
		if err != nil {
			return err
		}
		a.steps++
		if calls := reply.Message.Calls(); len(calls) > 0 {
			a.answer(ctx, calls)
		} else if goOn, err := a.beforeEnd(ctx, reply); !goOn {
			return err
		}
	}
	return fmt.Errorf("stopped after %d steps: send a message to go on, or raise --max-steps", a.MaxSteps)
}

type stage = func(context.Context) error

// each runs one stage of every hook, until one fails or the turn is cancelled.
func (a *Agent) each(ctx context.Context, pick func(Hooks) stage) error {
	for _, h := range a.Hooks {
		if run := pick(h); run != nil && ctx.Err() == nil {
			if err := run(ctx); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// beforeEnd decides whether a reply without calls really ends the turn.
func (a *Agent) beforeEnd(ctx context.Context, reply providers.Reply) (goOn bool, err error) {
	switch reply.Stop {
	case providers.StopMaxTokens:
		a.Emit(event.Notice{Level: event.Warn, Text: "The reply was cut off at the model's output limit. Send a message to let it go on."})
	case providers.StopRefusal:
		a.Emit(event.Notice{Level: event.Warn, Text: "The model declined to answer. Reword the task, or switch with /model."})
	}
	for _, h := range a.Hooks {
		if h.BeforeEnd != nil {
			if goOn, err := h.BeforeEnd(ctx); goOn || err != nil {
				return err == nil, err
			}
		}
	}
	return false, ctx.Err()
}

// ending tells an interrupt, which cancels with no cause, from a failure.
func ending(ctx context.Context, err error) event.TurnEnded {
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	switch {
	case err == nil:
		return event.TurnEnded{Ending: event.Finished}
	case errors.Is(err, context.Canceled):
		return event.TurnEnded{Ending: event.Interrupted}
	}
	return event.TurnEnded{Ending: event.Failed, Error: err.Error()}
}
