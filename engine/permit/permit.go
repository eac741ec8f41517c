// Package permit stands between a call and its tool. It puts the call to policy,
// then to the approval mode and, if need be, to the user; it sets the terms that
// the call runs on; and it runs the other hooks at their points in the loop.
package permit

import (
	"context"
	"fmt"
	"sync"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/policy"
	"minder/policy/sandbox"
	"minder/providers"
	"minder/tools"
	"minder/tools/kit/text"
)

// Guard watches the calls of one session.
type Guard struct {
	Policy policy.Policy
	Grants *Grants
	// Sandbox is nil when commands are not confined.
	Sandbox *sandbox.Sandbox
	// Mode returns the approval mode, and LookOnly why the session may change nothing, if so.
	Mode     func() string
	LookOnly func() string
	// Tool finds one of the session's tools.
	Tool func(name string) (tools.Tool, bool)
	// Keys returns the values that must never be shown.
	Keys func() []string
	Ask  event.Ask
	Emit event.Emit

	// complained holds the hook failures that the user has been told of.
	complained sync.Map
}

// Mask takes known key values out of text.
func (g *Guard) Mask(text string) string { return providers.Mask(text, g.Keys()) }

// AroundCall lets a call through, on its terms, or refuses it.
func (g *Guard) AroundCall(ctx context.Context, call *agent.Call, next agent.Runner) agent.Outcome {
	r := g.rule(ctx, g.policyFor(call.Tool), policy.Call{ID: call.ID, Name: call.Tool.Name, Arguments: call.Arguments})
	if by := r.verdict.RewrittenBy; by != "" {
		call.Tool, _ = g.Tool(r.verdict.Name) // policy has checked the name
		call.Arguments = r.verdict.Arguments
		g.notify(event.Info, "The hook %s rewrote the call: %s %s", by, call.Tool.Name, g.Mask(text.FirstLine(string(call.Arguments), 400)))
	}
	var outcome agent.Outcome
	if approved, refusal := g.settle(ctx, &r, call.Tool, ""); refusal != nil {
		outcome = agent.Deny(refusal.forModel, refusal.forUser)
		outcome.Denied = !refusal.futile
	} else {
		outcome = g.run(ctx, call, r.verdict, approved, next)
		if r.verdict.Kind == policy.Shell {
			outcome.Content = g.Policy.Withhold(r.verdict.Facts, outcome.Content)
		}
		outcome.Content = g.Mask(outcome.Content)
		g.onToolResult(ctx, call, &outcome)
	}
	outcome.Content, outcome.Summary = g.Mask(outcome.Content), g.Mask(outcome.Summary)
	outcome.Display = g.renderResult(ctx, r.verdict.Facts, outcome)
	return outcome
}

// run runs a call that may run. approved means that a person said yes to this very one.
func (g *Guard) run(ctx context.Context, call *agent.Call, v policy.Verdict, approved bool, next agent.Runner) agent.Outcome {
	if given := v.Override; given != nil {
		call.ReadOnly = true
		return agent.Outcome{Result: tools.Result{
			Content: given.Content, IsError: given.IsError, Metadata: given.Metadata, Summary: "answered by the hook " + given.By,
		}}
	}
	call.ReadOnly, call.Secret = v.ReadOnly, g.Policy.Secret
	// A commit runs the repository's hooks, which are shell commands like any other.
	if (v.Kind == policy.Shell || v.Name == "git_commit") && !approved && g.Sandbox != nil {
		call.Start = g.Sandbox.Start
		if !v.ReadOnly {
			call.Tool.Run = g.confined(v.Facts, call.Tool.Run)
		}
	}
	if call.Output != nil {
		stream := &providers.MaskedStream{Secrets: g.Keys(), Send: call.Output}
		call.Output = stream.Write
		defer stream.Flush()
	}
	return next(ctx, call)
}

// policyFor returns the policy for a call to tool. Other tools are looked up only if a hook names one.
func (g *Guard) policyFor(tool tools.Tool) policy.Policy {
	p := g.Policy
	p.Tool = func(call policy.Call) (kind policy.Kind, paths []string, ok bool) {
		named, ok := tool, true
		if call.Name != tool.Name {
			named, ok = g.Tool(call.Name)
		}
		if named.Paths != nil {
			paths = named.Paths(call.Arguments)
		}
		return kinds[named.Effect], paths, ok
	}
	return p
}

var kinds = [...]policy.Kind{
	tools.Acts: policy.Acts, tools.Internal: policy.Internal, tools.Reads: policy.Reads,
	tools.Edits: policy.Edits, tools.Shell: policy.Shell, tools.Fetches: policy.Fetches,
}

func (g *Guard) notify(level event.Level, format string, args ...any) {
	g.Emit(event.Notice{Level: level, Text: fmt.Sprintf(format, args...)})
}
