package engine

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"minder/engine/agent"
	"minder/engine/delegate"
	"minder/engine/event"
	"minder/tools"
)

type delegateState struct {
	team *delegate.Team
	// due is the workflow that the next step begins with.
	due atomic.Pointer[invocation]
	// reading holds the rest of a turn to reading, after a workflow that changes nothing.
	reading atomic.Bool
}

type invocation struct {
	delegate.Workflow
	order delegate.Order
}

func (s *Session) wireDelegate() error {
	if s.parent != nil {
		s.hook(delegate.StopRepeats())
		return nil
	}
	e := s.engine
	s.delegate.team = &delegate.Team{Roster: e.Roster, Spawn: s.spawnFor, Emit: s.Emit, Records: e.Project.Path("delegations")}
	// The description names the roster as it first was, so that the cached prefix holds.
	roster := sync.OnceValue(e.Roster)
	s.offerLater(sync.OnceValue(func() []tools.Tool { return []tools.Tool{s.delegate.team.Tool(roster(), s.workCard)} }))
	reportProblems := sync.OnceFunc(func() {
		for _, problem := range roster().Problems(s.toolNames()) {
			s.notify(event.Warn, "%v", problem)
		}
	})
	s.prepare(s.noticeWorkflow)
	s.hook(agent.Hooks{
		BeforeStep: func(ctx context.Context) error {
			reportProblems()
			return s.runWorkflow(ctx)
		},
		AfterTurn: func(event.Ending) {
			s.delegate.due.Store(nil)
			s.delegate.reading.Store(false)
		},
	})
	return nil
}

// Roster reads the agents: the bundled ones, the user's, then a trusted project's.
func (e *Engine) Roster() delegate.Roster {
	var dirs []string
	if home, err := os.UserHomeDir(); err == nil {
		dirs = append(dirs, filepath.Join(home, ".claude", delegate.AgentsDir))
	}
	dirs = append(dirs, e.Project.UserDir(delegate.AgentsDir))
	if e.Trusted() {
		dirs = append(dirs, filepath.Join(e.Project.Root, ".claude", delegate.AgentsDir), e.Project.AgentDir(delegate.AgentsDir))
	}
	return delegate.LoadRoster(dirs)
}

// Workflows reads the workflows as Roster does the agents, with the files that cannot be used.
func (e *Engine) Workflows() ([]delegate.Workflow, []error) {
	dirs := []string{e.Project.UserDir(delegate.WorkflowsDir)}
	if e.Trusted() {
		dirs = append(dirs, e.Project.AgentDir(delegate.WorkflowsDir))
	}
	return delegate.LoadWorkflows(dirs)
}

// AgentModel returns the model or tier of an agent, by the settings as they are now.
// It is empty for the session's own.
func (e *Engine) AgentModel(a delegate.Agent, provider string) (string, error) {
	settings, err := e.Config.Reload()
	if err != nil {
		settings = e.Config
	}
	return a.ModelFor(provider, settings.AgentModels, settings.AgentModel), err
}

// Steer gives a running subagent, or a card's agent, a message at its next step.
func (s *Session) Steer(session, text string) error { return s.delegate.team.Steer(session, text) }

// StopAgent ends one subagent, and lets the turn go on.
func (s *Session) StopAgent(session string) error { return s.delegate.team.Stop(session) }

func (s *Session) toolNames() (names []string) {
	for _, tool := range s.tools() {
		names = append(names, tool.Name)
	}
	return names
}

func (s *Session) spawnFor(job delegate.Job) (delegate.Child, error) {
	model, err := s.engine.AgentModel(job.Agent, s.Status().Provider)
	if err != nil {
		s.notify(event.Warn, "The settings cannot be read again, so the earlier ones hold: %v", err)
	}
	spec := Child{
		Origin: event.OriginSubagent, Name: job.Agent.Name, Call: job.Call, System: job.Agent.System(),
		Tools: job.Agent.ToolsAmong(s.toolNames()), ReadOnly: job.Agent.ReadOnly, Model: model,
	}
	if card := job.Card; card != nil {
		spec.Origin, spec.Name, spec.Workspace, spec.Resume = event.OriginCard, s.cardName(card.ID, card.Title), card.Workspace, card.Session
	}
	child, err := s.Spawn(spec)
	if err != nil {
		return delegate.Child{}, err
	}
	if job.Card != nil {
		child.useCheck(job.Card.Check)
	}
	return delegate.Child{
		Session: child.ID,
		Model:   child.Status().Model,
		Run:     child.serve,
		Steer:   func(text string) { child.Submit(Input{Text: text, Literal: true}) },
		Close:   child.Close,
	}, nil
}

// serve is a child's whole life: one turn, and for a card its checks.
func (s *Session) serve(ctx context.Context, task string) delegate.Result {
	ended := s.Run(ctx, Input{Text: task, Literal: true})
	if ended.Ending == event.Finished {
		defer context.AfterFunc(ctx, s.Interrupt)()
		s.wait() // steering that came too late for the turn has begun another
		ended = s.Tally().Ended
	}
	result := delegate.Result{Ending: ended.Ending, Error: ended.Error}
	if ended.Ending == event.Finished && s.child.Origin == event.OriginCard {
		result.Standing = s.cardStanding(ctx)
	}
	if s.parent.life.Err() != nil {
		<-ctx.Done() // a closing parent ends its children a moment before their callers, who would take this for a failure
	}
	tally := s.Tally()
	result.Answer, result.Cost = tally.Answer, tally.Cost()
	return result
}

// noticeWorkflow leaves a prompt such as "/review" as it is, and has the next step run it.
func (s *Session) noticeWorkflow(_ context.Context, input *Input) error {
	workflow, args, ok := delegate.Invoked(input.Text, func() []delegate.Workflow {
		workflows, problems := s.engine.Workflows()
		for _, problem := range problems {
			s.notify(event.Warn, "%v", problem)
		}
		return workflows
	})
	if !ok {
		return nil
	}
	order, err := workflow.Order(s.mask(args))
	if err == nil {
		s.delegate.due.Store(&invocation{workflow, order})
	}
	return err
}

func (s *Session) runWorkflow(ctx context.Context) error {
	due := s.delegate.due.Swap(nil)
	if due == nil {
		return nil
	}
	s.publish(event.Activity{Doing: "running /" + due.Name})
	report, err := s.delegate.team.Carry(ctx, due.order)
	if err != nil || ctx.Err() != nil {
		return err
	}
	s.delegate.reading.Store(due.ReadOnly)
	s.Emit(event.Note{Topic: "/" + due.Name, Text: due.Handover(report)})
	return nil
}

func init() {
	examine("agents", func(_ context.Context, e *Engine) []Finding {
		roster := e.Roster()
		workflows, problems := e.Workflows()
		findings := []Finding{fine("%d agents and %d workflows", len(roster.Agents), len(workflows))}
		for _, problem := range append(roster.Problems(nil), problems...) {
			findings = append(findings, warn(problem.Error(), "mend the file"))
		}
		return findings
	})
}
