// Package agent is the loop: ask the model, run its calls, and go round again.
package agent

import (
	"context"
	"time"

	"minder/engine/event"
	"minder/providers"
	"minder/tools"
)

// Hooks is how a feature plugs into the loop. Any field may be nil. An error
// from a hook ends the turn, with the error as the reason.
type Hooks struct {
	// BeforeTurn runs once the prompt is recorded.
	BeforeTurn func(ctx context.Context) error
	// BeforeStep runs before each request is built.
	BeforeStep func(ctx context.Context) error
	// OnRequest may change this one request; the history stays as it is.
	OnRequest func(ctx context.Context, request *providers.Request) error
	// Recover may cure the cause of a failed request, which is then built and sent again.
	Recover func(ctx context.Context, err error) (cured bool)
	// Display may say how a call is shown, before it starts.
	Display func(ctx context.Context, call *Call) *event.Display
	// AroundCall wraps every call. The first hook is the outermost.
	AroundCall func(ctx context.Context, call *Call, next Runner) Outcome
	// BeforeEnd runs when the model has stopped calling tools. A hook that has
	// more for the model emits a Note and returns true.
	BeforeEnd func(ctx context.Context) (goOn bool, err error)
	// AfterTurn runs however the turn ended, just before TurnEnded is recorded.
	AfterTurn func(ending event.Ending)
}

// Runner takes a call to its outcome.
type Runner func(ctx context.Context, call *Call) Outcome

// Call is a call on its way through the hooks, which may rewrite it or set
// the terms that it runs on.
type Call struct {
	tools.Call
	Tool tools.Tool
	// ReadOnly is set by policy once the call is known to change nothing.
	ReadOnly bool

	// took is the tool's own time, without the wait for approval.
	took time.Duration
}

// Outcome is a result on its way back through the hooks.
type Outcome struct {
	tools.Result
	// Denied marks a call that was refused and never ran.
	Denied  bool
	Changes []event.Change
	Display *event.Display
}

// Deny refuses a call. The model reads the reason; summary is for the user,
// and should name the flag or rule that would allow the call.
func Deny(reason, summary string) Outcome {
	return Outcome{Result: tools.Result{Content: reason, Summary: summary, IsError: true}, Denied: true}
}
