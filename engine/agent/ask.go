package agent

import (
	"context"
	"slices"
	"strings"
	"time"

	"minder/engine/event"
	"minder/providers"
	"minder/tools"
)

// ask gets the model's next reply and records it.
func (a *Agent) ask(ctx context.Context) (providers.Reply, error) {
	for {
		request, err := a.request(ctx)
		if err != nil {
			return providers.Reply{}, err
		}
		reply, err := a.stream(ctx, request)
		cured := func(h Hooks) bool { return h.Recover != nil && h.Recover(ctx, err) }
		if err == nil || ctx.Err() != nil || !slices.ContainsFunc(a.Hooks, cured) {
			return reply, err
		}
	}
}

func (a *Agent) request(ctx context.Context) (*providers.Request, error) {
	request := a.Context()
	request.Tools = Specs(a.Tools())
	for _, h := range a.Hooks {
		if h.OnRequest != nil {
			if err := h.OnRequest(ctx, &request); err != nil {
				return nil, err
			}
		}
	}
	return &request, nil
}

// Specs describes tools to a model.
func Specs(offered []tools.Tool) (specs []providers.ToolSpec) {
	for _, tool := range offered {
		specs = append(specs, providers.ToolSpec{Name: tool.Name, Description: tool.Description, Schema: tool.Schema})
	}
	return specs
}

// stream passes the reply on as it arrives. What the user has read before an
// interrupt is kept.
func (a *Agent) stream(ctx context.Context, request *providers.Request) (providers.Reply, error) {
	a.Emit(event.Activity{Doing: "thinking"})
	began := time.Now()
	var said strings.Builder
	reply, err := a.Model.Send(ctx, request, providers.Listener{
		Text: func(delta string) {
			said.WriteString(delta)
			a.Emit(event.Delta{Text: delta})
		},
		Thinking: func(delta string) { a.Emit(event.Delta{Text: delta, Thinking: true}) },
		Retry: func(retry providers.Retry) {
			said.Reset()
			a.Emit(event.Retrying{Retry: retry})
		},
	})
	switch {
	case err == nil:
		a.Emit(event.Reply{Message: reply.Message, Stop: reply.Stop, Usage: reply.Usage, Cost: reply.Cost, Took: time.Since(began)})
	case ctx.Err() != nil && strings.TrimSpace(said.String()) != "":
		partial := &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{{Kind: providers.BlockText, Text: said.String()}}}
		a.Emit(event.Reply{Message: partial, Stop: event.StopInterrupted, Took: time.Since(began)})
	}
	return reply, err
}
