package agent

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"minder/engine/event"
	"minder/providers"
	"minder/tools"
	"minder/tools/kit/text"
)

// answer gives each call exactly one result. Calls run in order, except that
// concurrent ones run together after the rest.
func (a *Agent) answer(ctx context.Context, calls []providers.Call) {
	offered := a.Tools()
	var together []providers.Call
	for _, call := range calls {
		if tool, _ := Find(offered, call.Name); tool.Concurrent {
			together = append(together, call)
		} else {
			a.call(ctx, offered, call)
		}
	}
	var running sync.WaitGroup
	for _, call := range together {
		running.Go(func() { a.call(ctx, offered, call) })
	}
	running.Wait()
}

// Find returns the tool of that name.
func Find(offered []tools.Tool, name string) (tools.Tool, bool) {
	if i := slices.IndexFunc(offered, func(t tools.Tool) bool { return t.Name == name }); i >= 0 {
		return offered[i], true
	}
	return tools.Tool{Name: name}, false
}

// call is the whole way of one call: recorded, through the hooks, run, recorded.
func (a *Agent) call(ctx context.Context, offered []tools.Tool, asked providers.Call) {
	tool, known := Find(offered, asked.Name)
	call := &Call{Tool: tool, Call: tools.Call{
		ID:        asked.ID,
		Arguments: asked.Arguments,
		Output:    func(chunk string) { a.Emit(event.CallOutput{ID: asked.ID, Text: chunk}) },
	}}
	switch {
	case !known:
		call.Tool.Effect, call.Tool.Run = tools.Internal, refuse(unknownTool(asked.Name, offered))
	case asked.Arguments == nil:
		call.Arguments = []byte("{}")
		call.Tool = tools.Tool{Name: tool.Name, Effect: tools.Internal, Run: refuse(brokenArguments)}
	}
	a.Emit(event.CallStarted{ID: asked.ID, Name: asked.Name, Arguments: asked.Arguments, Display: a.display(ctx, call)})
	a.Emit(event.Activity{Doing: "running " + asked.Name})

	outcome := Outcome{Result: tools.Failed("Not run: the turn was interrupted.")}
	if ctx.Err() == nil {
		outcome = a.through(a.Hooks)(ctx, call)
	}
	a.Emit(a.finished(ctx, asked, call, outcome))
}

func (a *Agent) display(ctx context.Context, call *Call) *event.Display {
	defer OnPanic(func(error) {}) // the call is then shown in the usual way
	for _, h := range a.Hooks {
		if h.Display != nil {
			return h.Display(ctx, call)
		}
	}
	return nil
}

// through returns a runner that passes a call through hooks, then to its tool.
func (a *Agent) through(hooks []Hooks) Runner {
	i := slices.IndexFunc(hooks, func(h Hooks) bool { return h.AroundCall != nil })
	if i < 0 {
		return a.run
	}
	return func(ctx context.Context, call *Call) (outcome Outcome) {
		defer OnPanic(func(fault error) { outcome.Result = tools.Failed("%v", fault) })
		return hooks[i].AroundCall(ctx, call, a.through(hooks[i+1:]))
	}
}

func (a *Agent) run(ctx context.Context, call *Call) Outcome {
	began := time.Now()
	defer func() { call.took = time.Since(began) }()
	done := make(chan tools.Result, 1)
	go func() {
		defer OnPanic(func(fault error) { done <- tools.Failed("%v", fault) })
		done <- call.Tool.Run(ctx, call.Call)
	}()
	select {
	case result := <-done:
		return Outcome{Result: result}
	case <-a.Abandon:
		return Outcome{Result: tools.Failed("Interrupted. The call did not stop when asked, so its result is unknown.")}
	}
}

func (a *Agent) finished(ctx context.Context, asked providers.Call, call *Call, outcome Outcome) event.CallFinished {
	e := event.CallFinished{
		ID: asked.ID, Name: asked.Name, Outcome: event.CallOK,
		Content: outcome.Content, Summary: outcome.Summary, ExitCode: outcome.ExitCode,
		ReadOnly: call.ReadOnly, Changes: outcome.Changes, Took: call.took, Display: outcome.Display,
	}
	switch {
	case outcome.IsError && ctx.Err() != nil:
		e.Outcome = event.CallInterrupted
	case outcome.Denied:
		e.Outcome = event.CallDenied
	case outcome.IsError:
		e.Outcome = event.CallFailed
	}
	for _, image := range outcome.Images {
		if kept, err := a.Keep(image); err != nil {
			e.Content += fmt.Sprintf("\n(An image could not be stored: %v)", err)
		} else {
			e.Images = append(e.Images, kept)
		}
	}
	return e
}

const brokenArguments = "Not run: the arguments were cut off, nested too deeply, or were not a JSON object. " +
	"Call it again; if the content is long, split it over several calls."

func unknownTool(name string, offered []tools.Tool) string {
	names := make([]string, len(offered))
	for i, tool := range offered {
		names[i] = tool.Name
	}
	hint := ""
	if nearest, ok := text.Nearest(name, names); ok {
		hint = fmt.Sprintf(" Did you mean %s?", nearest)
	}
	return fmt.Sprintf("There is no tool %q.%s The tools are: %s.", name, hint, strings.Join(names, ", "))
}

// refuse stands in for a tool that cannot be called. The call still passes the
// hooks, so that a model which keeps making it is stopped like any other loop.
func refuse(reason string) func(context.Context, tools.Call) tools.Result {
	return func(context.Context, tools.Call) tools.Result { return tools.Failed("%s", reason) }
}

// OnPanic, when deferred, turns a panic into an error, so that a fault in one
// tool or feature does not end the session.
func OnPanic(handle func(fault error)) {
	if value := recover(); value != nil {
		handle(fmt.Errorf("minder hit a bug: %v\n%s", value, text.Cut(string(debug.Stack()), 2000)))
	}
}
