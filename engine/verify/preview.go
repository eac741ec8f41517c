package verify

import (
	"context"

	"minder/engine/event"
	"minder/tools/kit/text"
)

// Preview is what a run of the gate would do.
type Preview struct {
	// Code lists the changed files that need checking.
	Code   []string      `json:"changed_files"`
	Checks []event.Check `json:"checks"`
	// Doubts would stand even if every check passed.
	Doubts   []event.Doubt `json:"doubts,omitempty"`
	Remarks  []string      `json:"remarks,omitempty"`
	Known    []Known       `json:"known_failures,omitempty"`
	DiffHash string        `json:"-"`
}

// Preview writes nothing and runs no check.
func (g Gate) Preview(ctx context.Context, work Work) (Preview, error) {
	plan, err := g.Plan(ctx, work)
	if err != nil {
		return Preview{}, err
	}
	p := Preview{Code: []string{}, Checks: append([]event.Check{}, plan.Checks()...), DiffHash: work.Hash()}
	p.Doubts, p.Remarks = plan.Doubts()
	var unreached []string
	covers := plan.Covers(plan.Tests())
	for _, c := range plan.changes {
		if !c.IsCode() {
			continue
		}
		if p.Code = append(p.Code, c.Path); len(g.Commands) == 0 && !covers(c.Path) {
			unreached = append(unreached, c.Path)
		}
	}
	if len(unreached) > 0 {
		p.Doubts = append(p.Doubts, event.Doubt{Reason: "no test reaches " + text.List(unreached, 3), Cure: addTest})
	}
	if len(g.Commands) == 0 {
		doubts, remarks := plan.uncalled(plan.Tests())
		p.Doubts, p.Remarks = append(p.Doubts, doubts...), append(p.Remarks, remarks...)
	}
	p.Known, err = g.Memory.Known()
	return p, err
}
