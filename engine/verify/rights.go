package verify

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/engine/verify/toolchain"
)

// Right is what policy and the approval mode say of a command.
type Right int

// The rights.
const (
	// Allowed runs.
	Allowed Right = iota
	// Unapproved asks, until the user has approved the project's checks.
	Unapproved
	// Guarded asks every time, because a rule or a hook says so.
	Guarded
	// Blocked never runs.
	Blocked
)

// Ruling is the right to run a shell line, and the reason for withholding it.
type Ruling struct {
	Right  Right
	Reason string
	// Start, when set, starts the line's process on policy's terms, such as inside the sandbox.
	Start func(*exec.Cmd) error
}

// Judge rules on a shell line that would run in dir. It never asks.
type Judge func(ctx context.Context, line, dir string) Ruling

// permission is how a step starts, or why it may not.
type permission struct {
	start   func(*exec.Cmd) error
	refusal *event.Doubt
}

// right is Judge, with the project's approval taken into account.
func (g Gate) right(ctx context.Context, step *toolchain.Step, approved []string) Ruling {
	dir := g.dir(step)
	ruling := g.Judge(ctx, step.Line, dir)
	if ruling.Right == Unapproved && (slices.Contains(approved, step.Runner) || slices.ContainsFunc(step.Usual, func(line string) bool {
		return g.Judge(ctx, line, dir).Right == Allowed
	})) {
		ruling.Right = Allowed
	}
	return ruling
}

// permit puts one question for all the steps that need one.
func (g Gate) permit(ctx context.Context, steps []*toolchain.Step, approved []string) ([]permission, error) {
	permissions := make([]permission, len(steps))
	var asking []int
	var lines, runners []string
	question := event.Question{Title: "Run this project's checks?"}
	for i, step := range steps {
		ruling := g.right(ctx, step, approved)
		permissions[i].start = ruling.Start
		switch ruling.Right {
		case Blocked:
			permissions[i].refusal = &event.Doubt{Reason: fmt.Sprintf("`%s` is blocked: %s", step.Runner, ruling.Reason), Cure: g.orInstead("change that rule")}
		case Unapproved:
			runners = append(runners, step.Runner)
			fallthrough
		case Guarded:
			asking, lines = append(asking, i), append(lines, Spell(step.Check()))
			question.Reason = ruling.Reason
		case Allowed:
		}
	}
	if len(asking) == 0 {
		return permissions, nil
	}
	slices.Sort(runners)
	if runners = slices.Compact(runners); len(runners) > 0 {
		question.Reason = "Asked once: a yes lets minder run `" + strings.Join(runners, "` and `") + "` in this project from now on."
	}
	question.Command = strings.Join(lines, "\n")
	answer := g.Ask(ctx, question)
	if answer.Key == event.Yes {
		return permissions, g.Memory.update(func(r *remembered) {
			r.Approved = slices.Compact(slices.Sorted(slices.Values(append(r.Approved, runners...))))
		})
	}
	for _, i := range asking {
		step := steps[i]
		doubt := event.Doubt{Reason: "the checks were declined", Cure: again}
		if answer.Nobody && !slices.Contains(runners, step.Runner) {
			doubt = event.Doubt{Reason: fmt.Sprintf("a rule asks before `%s`, and nobody is there", step.Runner), Cure: "change that rule"}
		} else if answer.Nobody {
			doubt = event.Doubt{Reason: fmt.Sprintf("`%s` needs approval", step.Runner), Cure: "pass " + allowFlag(step) + " or --approve all"}
		}
		permissions[i].refusal = &doubt
	}
	return permissions, nil
}

func allowFlag(step *toolchain.Step) string {
	pattern := step.Runner
	if step.Line != step.Runner {
		pattern += " *"
	}
	return "--allow '" + strings.ReplaceAll(pattern, "'", `'\''`) + "'"
}

// Settle gets the right to run any of the project's checks, for work that must not wait on a question later.
func (g Gate) Settle(ctx context.Context) error {
	memory, err := g.Memory.load()
	if err != nil {
		return err
	}
	plan, err := g.Plan(ctx, Work{Full: true})
	if err != nil {
		return err
	}
	permissions, err := g.permit(ctx, plan.Steps, memory.Approved)
	for i, step := range plan.Steps {
		if why := permissions[i].refusal; why != nil && step.Stage != toolchain.Lint {
			return fmt.Errorf("the project's checks cannot run: %s; %s, or --no-verify to work unchecked", why.Reason, why.Cure)
		}
	}
	return err
}
