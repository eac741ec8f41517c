package trace

import (
	"cmp"
	"encoding/json"
	"slices"

	"minder/engine/event"
	"minder/ui/calls"
)

// step is a line of the trace: a call, a delegated session, or something said.
type step struct {
	call  *calls.Call
	child *session
	// words are a prompt, or a delegated session's reply.
	words    string
	isPrompt bool
	// below are the sessions that a call delegated to.
	below []*step
	open  bool
	// output is the rows of an open step, as they were last laid out.
	output []string
	laid   layoutKey
}

// session holds the steps of one ledger.
type session struct {
	id, name, task string
	steps          []*step
	calls          int
	running        calls.Open
	// ended is how its last turn ended, and nil while one runs.
	ended *event.TurnEnded
	// heard says that its records have been folded; a resumed child's have not.
	heard    bool
	checking *step
}

func newSession(id, name string) *session {
	return &session{id: id, name: name, running: calls.Open{}}
}

func (s *session) busy() bool { return s.heard && s.ended == nil }

// tree is a session and all that it delegated to.
type tree struct {
	root     *session
	children map[string]*session
	tasks    map[string]string
}

func (t *tree) fold(s *session, r event.Record) {
	s.heard = true
	if call := s.running.Fold(r); call != nil {
		s.steps = append(s.steps, &step{call: call})
		s.calls++
	}
	switch e := r.Event.(type) {
	case event.Prompt:
		s.steps, s.ended = append(s.steps, &step{words: e.Text, isPrompt: true}), nil
	case event.Reply:
		if s != t.root && e.Message != nil && e.Message.Text() != "" {
			s.steps = append(s.steps, &step{words: e.Message.Text()})
		}
	case event.TurnEnded:
		s.ended = &e
	case event.Spawned:
		t.child(s, e.Session, e.Name, e.Call)
	case event.Delegated: // with its end, all that a resumed session knows of a child
		t.tasks[e.Session] = e.Task
	case event.DelegationEnded:
		if child := t.children[e.Session]; child != nil {
			if child.task = t.tasks[e.Session]; !child.heard {
				child.ended = &event.TurnEnded{Ending: e.Ending, Took: e.Took}
			}
		}
	case event.Nested:
		t.fold(t.child(s, e.Session, e.Name, e.Call), e.Record)
	case event.Checking:
		if s.endCheck(); e.Command != "" {
			s.checking = checkStep(e.Check, r)
			s.steps = append(s.steps, s.checking)
		}
	case event.Checked:
		s.endCheck()
		for _, check := range e.Checks {
			if check.Status != "" {
				s.steps = append(s.steps, checkStep(check, r))
			}
		}
	}
}

// child returns a delegated session, which it first places under the call that started it.
func (t *tree) child(parent *session, id, name, callID string) *session {
	if known := t.children[id]; known != nil {
		return known
	}
	added := &step{child: newSession(id, name)}
	t.children[id] = added.child
	for _, s := range slices.Backward(parent.steps) {
		if callID == "" {
			break
		} else if s.call != nil && s.call.ID == callID {
			s.below = append(s.below, added)
			return added.child
		}
	}
	parent.steps = append(parent.steps, added)
	return added.child
}

func (s *session) endCheck() {
	if s.checking != nil {
		s.steps = slices.DeleteFunc(s.steps, func(other *step) bool { return other == s.checking })
		s.checking = nil
	}
}

// checkStep shows one of minder's own checks as the call that it is.
func checkStep(check event.Check, r event.Record) *step {
	arguments, _ := json.Marshal(map[string]string{"command": check.Command}) // strings always encode
	call := &calls.Call{CallStarted: event.CallStarted{Name: "check", Arguments: arguments}, At: r.At}
	call.Brief(check.Brief)
	if check.Status != "" {
		outcome := map[event.CheckStatus]event.Outcome{event.CheckPassed: event.CallOK, event.CheckSkipped: event.CallInterrupted}[check.Status]
		call.Result = &event.CallFinished{Outcome: cmp.Or(outcome, event.CallFailed), Summary: string(check.Status), Content: check.Output, Took: check.Took}
	}
	return &step{call: call}
}

// text is what a step unfolds to, and what copying it gives.
func (s *step) text() string {
	if s.call != nil {
		return s.call.Output()
	}
	return s.words
}
