package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/engine/mention"
	"minder/providers"
	"minder/tools"
)

// Input is a message for the model.
type Input struct {
	Text        string
	Attachments []event.Attachment
	// Literal marks text that the user did not type, in which @paths and
	// commands mean nothing.
	Literal bool
}

func (s *Session) turn(j *job, input Input) (ended event.TurnEnded) {
	defer agent.OnPanic(func(fault error) {
		ended = event.TurnEnded{Ending: event.Failed, Error: fault.Error()}
		s.Emit(ended)
	})
	prompt, err := s.prompt(j.ctx, input)
	if err != nil {
		ended = event.TurnEnded{Ending: event.Failed, Error: err.Error()}
		s.publish(ended) // no turn began, so there is none to store
		return ended
	}
	loop := agent.Agent{
		Model:    s.model(),
		Context:  s.request,
		Tools:    s.tools,
		Hooks:    s.plugs.hooks,
		Emit:     s.Emit,
		Keep:     s.keepImage,
		MaxSteps: s.engine.Config.MaxSteps,
		Abandon:  j.abandoned,
	}
	return loop.Turn(j.ctx, prompt)
}

// prompt expands what was typed and attaches what it mentions. Text that a
// model wrote for a subagent attaches nothing, since no policy would judge it.
func (s *Session) prompt(ctx context.Context, input Input) (event.Prompt, error) {
	if !input.Literal && s.parent == nil {
		for _, prepare := range s.plugs.prepare {
			if err := prepare(ctx, &input); err != nil {
				return event.Prompt{}, err
			}
		}
		attached, problems := mention.Attach(input.Text, s.Project.Dir, s.isSecret, s.keepImage)
		for _, problem := range problems {
			s.notify(event.Warn, "%v", problem)
		}
		input.Attachments = append(input.Attachments, attached...)
	}
	if strings.TrimSpace(input.Text) == "" && len(input.Attachments) == 0 {
		return event.Prompt{}, errors.New("the message is empty")
	}
	for i := range input.Attachments {
		input.Attachments[i].Text = s.mask(input.Attachments[i].Text)
	}
	return event.Prompt{Text: s.mask(input.Text), Attachments: input.Attachments, Plan: s.Status().Plan}, nil
}

// request returns the model's context as it stands, without tools.
func (s *Session) request() providers.Request {
	return providers.Request{System: s.history.System().Text, Messages: s.history.Messages(), Conversation: s.ID}
}

func (s *Session) keepImage(image tools.Image) (event.Image, error) {
	hash, err := s.engine.images.Put(image.Data)
	return event.Image{MediaType: image.MediaType, Blob: hash}, err
}

// instruct records the system prompt, unless the one in force still fits. The
// date is left out of that test, so that a new day does not cost the cache.
func (s *Session) instruct(ctx context.Context) (err error) {
	instructions, problems := s.Project.Instructions(s.isSecret)
	system := s.mask(agent.System(s.Project, instructions, s.child.System))
	source := fmt.Sprintf("%x", sha256.Sum256([]byte(system)))[:16]
	if source == s.history.System().Source {
		return nil
	}
	for _, problem := range problems {
		s.notify(event.Warn, "%v", problem)
	}
	system += "\n\nThese instructions date from " + time.Now().Format(time.DateOnly) + "."
	for _, rewrite := range s.plugs.instruct {
		if system, err = rewrite(ctx, system); err != nil {
			return err
		}
	}
	s.Emit(event.Instructed{Text: system, Source: source})
	return nil
}

func (s *Session) beforeStep(ctx context.Context) error {
	err := s.catchUp()
	s.steer(ctx)
	return err
}

func (s *Session) beforeEnd(ctx context.Context) (goOn bool, err error) { return s.steer(ctx), nil }

// steer gives the model the messages that were queued, and reports whether there were any.
func (s *Session) steer(ctx context.Context) (steered bool) {
	if ctx.Err() != nil {
		return false
	}
	for _, input := range s.dequeue(math.MaxInt) {
		prompt, err := s.prompt(ctx, input)
		if err != nil {
			s.notify(event.Error, "%v", err)
			continue
		}
		prompt.Steering, steered = true, true
		s.Emit(prompt)
	}
	return steered
}

// Clear empties the model's context. The ledger, undo and the gauges' change set stay.
func (s *Session) Clear() <-chan error {
	return s.Do("clearing", func(context.Context) error {
		s.Emit(event.Cleared{})
		return nil
	})
}
