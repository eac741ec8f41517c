// Package keys is the one table of actions. Dispatch, the help line, the key
// sheet, the palette, slash commands and the key reference all read it.
package keys

import (
	"cmp"
	"slices"
	"strings"

	"minder/ui/pane"
)

// Scopes that are no one pane's: a key works everywhere, or in every pane but
// the conversation, where the prompt has the plain keys.
const (
	Everywhere pane.ID = ""
	SidePanes  pane.ID = "panes"
)

// Binding is an action and where its keys work.
type Binding struct {
	pane.Action
	Scope pane.ID
	// added are those of its keys that only the user gave it.
	added []string
}

// Table lists bindings. Of those that share a key, the first that can act has it.
type Table []Binding

// Add appends a feature's actions, under the user's keys. The local ones work in scope.
func (t Table) Add(scope pane.ID, actions []pane.Action, remap Remap) Table {
	for _, action := range actions {
		b := Binding{Action: action}
		if action.Local {
			b.Scope = scope
		}
		if keys, ok := remap[action.ID]; ok {
			b.Keys, b.added = keys, slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(action.Keys, key) })
		}
		t = append(t, b)
	}
	return t
}

// In returns the bindings that work while a pane has the focus, its own first.
func (t Table) In(focus pane.ID) Table {
	scopes := []pane.ID{focus, SidePanes, Everywhere}
	if focus == pane.Conversation {
		scopes = slices.Delete(scopes, 1, 2)
	}
	in := make(Table, 0, len(t))
	for _, scope := range scopes {
		for _, b := range t {
			if b.Scope == scope {
				in = append(in, b)
			}
		}
	}
	return in
}

// Match returns the binding that a key performs. If none that has the key can
// act, it returns the first of them, to say why not.
func (t Table) Match(key string) (Binding, bool) {
	return t.best(func(b Binding) bool { return slices.Contains(b.Keys, key) })
}

// Find returns the action with an id.
func (t Table) Find(id string) (Binding, bool) {
	return t.best(func(b Binding) bool { return b.ID == id })
}

// Has reports whether a key is one of an action's.
func (t Table) Has(id, key string) bool {
	return slices.ContainsFunc(t, func(b Binding) bool { return b.ID == id && slices.Contains(b.Keys, key) })
}

// Command returns the action of a slash command, in any letter case.
func (t Table) Command(name string) (Binding, bool) {
	return t.best(func(b Binding) bool {
		return slices.ContainsFunc(b.Slash, func(slash string) bool { return strings.EqualFold(slash, name) })
	})
}

func (t Table) best(wanted func(Binding) bool) (first Binding, found bool) {
	for _, b := range t {
		if !wanted(b) {
			continue
		}
		if b.Blocked() == "" {
			return b, true
		}
		if !found {
			first, found = b, true
		}
	}
	return first, found
}

// After returns the bindings of the chords that begin with a key, each with
// only the key that would finish it.
func (t Table) After(first string) Table {
	var after Table
	for _, b := range t {
		for _, key := range b.Keys {
			if rest, ok := strings.CutPrefix(key, first+" "); ok {
				b.Keys = []string{rest}
				after = append(after, b)
				break
			}
		}
	}
	return after
}

// Key returns how to perform an action: its first key, or else its command.
func (t Table) Key(id string) string {
	for _, b := range t {
		switch {
		case b.ID != id:
		case len(b.Keys) > 0:
			return Show(b.Keys[0])
		case len(b.Slash) > 0:
			b.Args = ""
			return b.Command()
		}
	}
	return ""
}

// Hints returns the bindings that want a hint, and that their key would perform now.
func (t Table) Hints() Table {
	var hints Table
	for i, b := range t {
		if !b.Hint || len(b.Keys)+len(b.Slash) == 0 || b.Blocked() != "" {
			continue
		}
		if len(b.Keys) > 0 {
			if earlier, shared := t[:i].Match(b.Keys[0]); shared && earlier.Blocked() == "" {
				continue
			}
		}
		hints = append(hints, b)
	}
	return hints
}

// Shown is the one way to perform it that a hint names.
func (b Binding) Shown() string { return Table{b}.Key(b.ID) }

// Command returns its slash command with its arguments, or "".
func (b Binding) Command() string {
	switch {
	case len(b.Slash) == 0:
		return ""
	case b.Slash[0] == "!":
		return "!" + b.Args
	}
	return strings.TrimSpace("/" + b.Slash[0] + " " + b.Args)
}

// Describe returns the longer line about it.
func (b Binding) Describe() string {
	if b.About != "" {
		return b.About
	}
	return b.Label
}

// Show writes a key for the screen.
func Show(key string) string {
	if arrow := map[string]string{"up": "↑", "down": "↓", "left": "←", "right": "→"}[key]; arrow != "" {
		return arrow
	}
	return key
}

// Group is the bindings of one scope, under a heading.
type Group struct {
	Title    string
	Bindings Table
}

// foremost are the actions that a new user should meet first.
var foremost = []string{
	"palette", "undo", "redo", "plan.toggle", "model", "sessions", "new", "approve.cycle", "search", "copy", "next-pane",
	"zoom", "theme", "history", "editor", "cancel", "quit", "help", "prompt.send", "prompt.new-line", "interrupt",
}

// Groups sorts the table for reading: each action once, under where it works.
func (t Table) Groups() []Group {
	groups := []Group{{Title: "Everywhere"}, {Title: "Prompt and conversation"}, {Title: "Every other pane"}, {Title: "Trace"}, {Title: "Diff"}, {Title: "Board"}, {Title: "Gauges"}}
	scopes := []pane.ID{Everywhere, pane.Conversation, SidePanes, pane.Trace, pane.Diff, pane.Board, pane.Gauges}
	seen := map[string]bool{}
	rank := func(b Binding) uint { return uint(slices.Index(foremost, b.ID)) } // the rest come last
	for _, b := range slices.SortedStableFunc(slices.Values(t), func(a, b Binding) int { return cmp.Compare(rank(a), rank(b)) }) {
		if b.IsMovement() {
			b.Scope = SidePanes
		}
		if b.ID != "" && !seen[b.ID] {
			seen[b.ID] = true
			group := &groups[slices.Index(scopes, b.Scope)]
			group.Bindings = append(group.Bindings, b)
		}
	}
	return slices.DeleteFunc(groups, func(g Group) bool { return len(g.Bindings) == 0 })
}

// IsMovement reports whether it is one of the keys that every list shares.
func (b Binding) IsMovement() bool { return strings.HasPrefix(b.ID, "move.") }

// IsForemost reports whether a new user should meet it first.
func (b Binding) IsForemost() bool { return slices.Contains(foremost, b.ID) }
