package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"minder/tools/kit/text"
)

// Rules are the user's and the project's own. They are safe for concurrent use.
type Rules struct {
	ask, deny []Pattern
	off       []string

	mu    sync.RWMutex
	allow []Pattern
}

// NewRules checks lists of patterns, and the ids of the default rules that are turned off.
func NewRules(allow, ask, deny, off []string) (*Rules, error) {
	r := &Rules{}
	var errs [3]error
	r.allow, errs[0] = ParsePatterns(allow)
	r.ask, errs[1] = ParsePatterns(ask)
	r.deny, errs[2] = ParsePatterns(deny)
	for _, id := range off {
		id = strings.ToLower(strings.TrimSpace(id))
		if ids := RuleIDs(); !slices.Contains(ids, id) {
			return nil, text.Unknown("default rule", id, ids)
		}
		r.off = append(r.off, id)
	}
	return r, errors.Join(errs[:]...)
}

// Allowed returns the allow rules.
func (r *Rules) Allowed() []Pattern {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.allow
}

// Allow adds allow rules.
func (r *Rules) Allow(patterns []Pattern) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allow = slices.Concat(r.allow, patterns)
}

// IsOff reports whether a default rule is turned off.
func (r *Rules) IsOff(id string) bool { return slices.Contains(r.off, id) }

// object applies the deny and ask lists.
func (r *Rules) object(f *Facts) []Objection {
	var objections []Objection
	try := func(patterns []Pattern, list string, action Action) {
		for _, p := range patterns {
			by := fmt.Sprintf("%s rule %q", list, p.Text)
			if f.resembles(p) {
				objections = append(objections, Objection{Action: action, By: by, Reason: "it matches the " + by})
			} else if slices.ContainsFunc(f.commands, func(c *command) bool { return !c.Certain() && p.mayResemble(c.knownWords()) }) {
				objections = append(objections, Objection{Action: Ask, By: by, Reason: "once its words are known, it may match the " + by})
			}
		}
	}
	try(r.deny, "deny", Block)
	try(r.ask, "ask", Ask)
	return objections
}

func (c *command) knownWords() []string {
	return c.use.Argv[:max(0, len(c.use.Argv)-(len(c.Argv)-c.Known))]
}

func (f *Facts) resembles(p Pattern) bool {
	if f.Kind == Shell {
		absent := func(part Pattern) bool {
			return !slices.ContainsFunc(f.commands, func(c *command) bool {
				return part.resembles(c.use.Argv) || part.resembles(append(c.use.Argv[:1:1], c.Argv[1:]...))
			})
		}
		// A rule of several commands, such as `curl * | sh`, needs them all.
		return p.Text == f.Name || p.Text == strings.TrimSpace(f.Line) || !slices.ContainsFunc(p.commands(), absent)
	}
	return p.resembles(f.asCommand()) || slices.ContainsFunc(f.paths, func(named path) bool {
		return p.resembles([]string{strings.ToLower(f.Name), named.real}) || p.resembles([]string{strings.ToLower(f.Name), f.place.show(named.named)})
	})
}
