package permit

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"

	"minder/engine/event"
	"minder/policy"
	"minder/tools"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
)

// The answers, besides yes and no.
const (
	keySession = "a"
	keySave    = "s"
)

// refusal is why a call does not run, put for each of its readers.
type refusal struct {
	forModel, forUser string
	// futile marks a call that nobody refused, but that would have failed.
	futile bool
}

// Permit settles a line that minder itself would run, asking under title if need
// be. A yes holds for the rest of the session.
func (g *Guard) Permit(ctx context.Context, title, line, dir string) (start func(*exec.Cmd) error, err error) {
	r := g.Command(ctx, line, dir)
	approved, refused := g.settle(ctx, &r, tools.Tool{}, title)
	if refused != nil {
		return nil, fmt.Errorf("`%s` was %s", text.FirstLine(line, 80), refused.forUser)
	}
	if approved && !r.Insists {
		g.Grants.add(grant{sorts: []string{sortOf(r.verdict.Facts)}})
	}
	return r.Start, nil
}

// settle turns a ruling into yes or no. approved means that a person saw the call and said yes.
// A title is given for a command of minder's own, which stays in the sandbox.
func (g *Guard) settle(ctx context.Context, r *Ruling, tool tools.Tool, title string) (approved bool, refused *refusal) {
	switch r.Action {
	case policy.Allow:
		return false, nil
	case policy.Block:
		return false, &refusal{forModel: "Blocked by policy: " + r.Reason, forUser: "blocked: " + Cite(r.By, r.Reason)}
	}
	question, err := g.question(r, tool)
	if err != nil {
		// An edit that cannot be made is not worth a question.
		return false, &refusal{forModel: err.Error(), futile: true}
	}
	if title != "" {
		question.Title, question.Detail = title, ""
	}
	switch answer := g.Ask(ctx, question); {
	case answer.Key == event.Yes:
	case answer.Key == keySession && r.like.label != "":
		g.Grants.add(r.like)
	case answer.Key == keySave && len(r.rules) > 0:
		g.save(r.rules)
	case answer.Nobody:
		return false, &refusal{
			forModel: fmt.Sprintf("Not run: it needs the user's approval (%s), and nobody is there to give it. "+
				"Do not try to get round this: go on without it, or say what you need. For the user: %s.", r.Reason, r.Remedy),
			forUser: "refused, with nobody to ask: " + r.Remedy,
		}
	case ctx.Err() != nil:
		return false, &refusal{forModel: "Not run: the turn was interrupted.", forUser: "interrupted"}
	case answer.Reason != "":
		return false, &refusal{forModel: "Not run: the user refused, and said: " + answer.Reason, forUser: "refused: " + answer.Reason}
	default:
		return false, &refusal{forModel: "Not run: the user refused. Do not try the same thing another way; if you cannot go on without it, ask.", forUser: "refused"}
	}
	return true, nil
}

func (g *Guard) save(rules []string) {
	patterns, _ := policy.ParsePatterns(rules) // policy spelt them
	g.Policy.Rules.Allow(patterns)
	if err := (policy.Saved{Allow: rules}).AddTo(g.Grants.File); err != nil {
		g.notify(event.Warn, "The rule holds until minder quits, but could not be saved: %v", err)
		return
	}
	g.notify(event.Info, "Saved the allow rule %s in %s", listed(rules), g.Grants.File)
}

func (g *Guard) question(r *Ruling, tool tools.Tool) (event.Question, error) {
	f := r.verdict.Facts
	q := event.Question{Title: "Allow " + f.Name + "?"}
	if r.Insists || f.Outside != "" || f.Doubt != "" {
		q.Reason = strings.ToUpper(text.Cut(r.Reason, 1)) + r.Reason[len(text.Cut(r.Reason, 1)):]
	}
	if r.Insists && !strings.Contains(r.Reason, r.By) {
		q.Reason += " · " + r.By
	}
	switch {
	case f.Kind == policy.Shell:
		q.Title, q.Command = "Run this command?", g.Mask(f.Line)
		if g.Sandbox != nil {
			q.Detail = "A command that you approve runs outside the sandbox."
		}
	case f.Kind == policy.Edits && tool.Preview != nil:
		edit, err := tool.Preview(f.Arguments)
		if err != nil && !r.Insists && f.Outside == "" {
			return q, err
		} else if err == nil && tooLargeToShow(edit) {
			q.Title = editVerb(f.Name, edit) + " " + edit.Path + "?"
			q.Detail = fmt.Sprintf("The file has %s, and the change is too large to show. The call is:\n", text.Size(int64(len(edit.Before))))
		} else if err == nil {
			edit.Before, edit.After = g.Mask(edit.Before), g.Mask(edit.After)
			q.Title, q.Edit = editVerb(f.Name, edit)+" "+edit.Path+"?", &edit
			break
		}
		fallthrough
	default:
		var arguments bytes.Buffer
		_ = json.Indent(&arguments, f.Arguments, "", "  ") // they are an object already
		q.Detail += g.Mask(arguments.String())
	}
	if r.like.label != "" {
		q.Choices = append(q.Choices, event.Choice{Key: keySession, Label: "allow " + r.like.label + " for this session"})
	}
	if len(r.rules) > 0 && g.Mode() != ModeAsk {
		label := "always allow that in this project"
		if rules := listed(r.rules); rules != r.like.label {
			label = "always allow " + rules + " in this project"
		}
		q.Choices = append(q.Choices, event.Choice{Key: keySave, Label: label})
	}
	return q, nil
}

// tooLargeToShow spares a dialog, which draws every line, a diff that nobody would read.
func tooLargeToShow(edit tools.Preview) bool {
	const mostLines = 20_000
	if max(len(edit.Before), len(edit.After)) > diff.MaxText {
		return true
	}
	added, removed := diff.Count(edit.Before, edit.After)
	return added+removed > mostLines
}

func editVerb(tool string, edit tools.Preview) string {
	switch {
	case tool == "delete_file":
		return "Delete"
	case edit.Before == "":
		return "Write"
	}
	return "Edit"
}
