package delegate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"minder/engine/event"
)

// Job is one task for one agent.
type Job struct {
	Agent Agent
	Task  string
	// Call is the agent call that asked for it, if any.
	Call string
	// Card is set when the agent works a card.
	Card *Card
}

// Card is what sets a card's agent apart from a subagent.
type Card struct {
	ID, Title string
	// Workspace is its worktree; empty to work in place.
	Workspace string
	// Check stands in for the Verify Gate.
	Check string
	// Session names its ledger, which goes on from one attempt to the next.
	Session string
}

// Child is the session that the engine has opened for a job.
type Child struct {
	Session, Model string
	// Run takes the task through one turn.
	Run func(ctx context.Context, task string) Result
	// Steer queues a message for the next step.
	Steer func(text string)
	Close func()
}

// Result is what came of a job.
type Result struct {
	Ending event.Ending
	// Error says why a job did not finish.
	Error string
	// Answer is the agent's last message, finished or not.
	Answer string
	// Cost is that of the whole session, and nil when a price was unknown.
	Cost *float64
	// Standing is what a card's checks showed at the end of its turn.
	Standing event.Standing
}

// Text returns the answer, after the reason if the agent did not finish.
func (r Result) Text() string {
	switch {
	case r.Ending == event.Finished && r.Answer == "":
		return "(It finished without an answer.)"
	case r.Ending == event.Finished:
		return r.Answer
	case r.Answer == "":
		return "It did not finish: " + r.Error
	}
	return "It did not finish: " + r.Error + "\n\nIts last message:\n" + r.Answer
}

// Team runs a session's subagents.
type Team struct {
	// Roster is read for each order, so that edits to agents count at once.
	Roster func() Roster
	Spawn  func(Job) (Child, error)
	Emit   event.Emit
	// Records is the directory of the delegation records.
	Records string

	running sync.Map // by session, a member
}

type member struct {
	steer func(string)
	stop  func()
}

// Stopped is the Error of a job that the user ended.
const Stopped = "stopped by the user"

// Run does one job, and leaves a record of it.
func (t *Team) Run(ctx context.Context, job Job) Result {
	if ctx.Err() != nil {
		return Result{Ending: event.Interrupted, Error: "interrupted"}
	}
	child, err := t.Spawn(job)
	if err != nil {
		return Result{Ending: event.Failed, Error: err.Error()}
	}
	defer child.Close()
	record := newRecord(t.Records, job, child)
	if err := record.write("unfinished", ""); err != nil {
		return Result{Ending: event.Failed, Error: err.Error()}
	}
	announcement := event.Delegated{Session: child.Session, Call: job.Call, Agent: job.Agent.Name, Task: job.Task}
	if job.Card != nil {
		announcement.Card = job.Card.ID
	}

	own, stop := context.WithCancel(ctx)
	defer stop()
	t.running.Store(child.Session, member{child.Steer, stop})
	t.Emit(announcement)
	began := time.Now()
	result := child.Run(own, job.Task)
	t.running.Delete(child.Session)

	if result.Ending == event.Interrupted {
		if result.Error = "interrupted"; own.Err() != nil && ctx.Err() == nil {
			result.Error = Stopped
		}
	}
	if err := record.write(result.Ending, result.Text()); err != nil {
		t.Emit(event.Notice{Level: event.Warn, Text: fmt.Sprintf("The record of this delegation lacks its result: %v", err)})
	}
	t.Emit(event.DelegationEnded{
		Session: child.Session, Agent: job.Agent.Name, Card: announcement.Card,
		Ending: result.Ending, Error: result.Error, Cost: result.Cost, Took: time.Since(began),
	})
	return result
}

func (t *Team) member(session string) (member, error) {
	if m, ok := t.running.Load(session); ok {
		return m.(member), nil
	}
	return member{}, errors.New("that subagent is not running in this session")
}

// Steer gives a running subagent a message at its next step.
func (t *Team) Steer(session, text string) error {
	m, err := t.member(session)
	if err == nil {
		m.steer(text)
	}
	return err
}

// Stop ends one subagent. Its caller is told, and the others go on.
func (t *Team) Stop(session string) error {
	m, err := t.member(session)
	if err == nil {
		m.stop()
	}
	return err
}
