package keys

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"minder/tools/kit/text"
	"minder/ui/pane"
)

// Remap holds the user's keys by action. An empty list unbinds one.
type Remap map[string][]string

// ParseRemap reads the [keys] table of the settings. What is wrong in it is
// left out, and named in the error.
func ParseRemap(table map[string]any) (Remap, error) {
	remap := Remap{}
	return remap, remap.read("", table)
}

func (r Remap) read(prefix string, table map[string]any) (problems error) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		id, values := prefix+strings.ReplaceAll(strings.ToLower(name), "_", "-"), []any{table[name]}
		switch value := table[name].(type) {
		case map[string]any:
			problems = errors.Join(problems, r.read(id+".", value))
			continue
		case []any:
			values = value
		}
		keys, err := parseKeys(values)
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("keys.%s: %w", id, err))
			continue
		}
		r[id] = keys
	}
	return problems
}

func parseKeys(values []any) (keys []string, err error) {
	for _, value := range values {
		presses := strings.Fields(fmt.Sprint(value))
		if len(presses) > 2 {
			return nil, fmt.Errorf("%q is more than two presses", value)
		}
		for i, press := range presses {
			if presses[i], err = parsePress(press); err != nil {
				return nil, err
			}
		}
		if len(presses) > 0 {
			keys = append(keys, strings.Join(presses, " "))
		}
	}
	return keys, nil
}

// parsePress returns one press as Bubble Tea names it: "Ctrl-T" is "ctrl+t".
func parsePress(written string) (string, error) {
	modifiers := []string{"ctrl", "alt", "shift", "super"}
	var held []string
	name := written
	for len(name) > 2 {
		at := strings.IndexAny(name, "+-")
		if at <= 0 || !slices.Contains(modifiers, usualName(name[:at])) {
			break
		}
		held, name = append(held, usualName(name[:at])), name[at+1:]
	}
	if utf8.RuneCountInString(name) == 1 {
		if len(held) == 0 {
			return name, nil
		} else if slices.Equal(held, []string{"shift"}) {
			return strings.ToUpper(name), nil
		}
	} else if name = usualName(name); !isNamed(name) {
		return "", fmt.Errorf(`%q is no key; write one like "ctrl+t", "f2" or "ctrl+x u"`, written)
	}
	held = slices.DeleteFunc(modifiers, func(m string) bool { return !slices.Contains(held, m) })
	return strings.Join(append(held, strings.ToLower(name)), "+"), nil
}

// otherNames are what keyboards and other programs call the keys.
var otherNames = map[string]string{
	"c": "ctrl", "control": "ctrl", "m": "alt", "meta": "alt", "option": "alt", "s": "shift", "cmd": "super",
	"escape": "esc", "return": "enter", "del": "delete", "pageup": "pgup", "pagedown": "pgdown", "pgdn": "pgdown",
}

func usualName(name string) string {
	return cmp.Or(otherNames[strings.ToLower(name)], strings.ToLower(name))
}

func isNamed(key string) bool {
	if n, err := strconv.Atoi(strings.TrimPrefix(key, "f")); err == nil {
		return strings.HasPrefix(key, "f") && n >= 1 && n <= 24
	}
	return slices.Contains(strings.Fields("enter tab esc space backspace delete insert home end pgup pgdown up down left right"), key)
}

// Check reports the remapped actions that do not exist, and those whose key is
// also another action's.
func (t Table) Check(remap Remap) (problems error) {
	var ids []string
	for _, b := range t {
		ids = append(ids, b.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(remap)) {
		if !slices.Contains(ids, id) {
			hint := "docs/keys.md lists them"
			if nearest, ok := text.Nearest(id, ids); ok {
				hint = fmt.Sprintf("did you mean %q?", nearest)
			}
			problems = errors.Join(problems, fmt.Errorf("keys.%s: no such action; %s", id, hint))
		}
	}
	for _, b := range t {
		for _, key := range b.added {
			first, _, _ := strings.Cut(key, " ")
			if (utf8.RuneCountInString(first) == 1 || first == "space") && overlap(b.Scope, pane.Conversation) && !b.IsMovement() {
				problems = errors.Join(problems, fmt.Errorf("keys.%s: %s clashes with typing, and works only while the prompt is empty; add ctrl or alt", b.ID, first))
			}
		}
	}
	for _, clash := range t.Clashes() {
		// The keys that actions share as they come are no fault of the user's.
		if slices.ContainsFunc(t, func(b Binding) bool {
			return (b.ID == clash.A || b.ID == clash.B) && slices.ContainsFunc(b.added, clash.collides)
		}) {
			problems = errors.Join(problems, fmt.Errorf("keys: %s clashes, as the key of both %s and %s; give one of them another", clash.Key, clash.A, clash.B))
		}
	}
	return problems
}

// Clash is a key that two actions have in the same place.
type Clash struct{ Key, A, B string }

func (c Clash) collides(key string) bool {
	return strings.HasPrefix(c.Key+" ", key+" ") || strings.HasPrefix(key, c.Key+" ")
}

// Clashes lists the keys that two actions share, or that one has whole and
// another as the start of a chord.
func (t Table) Clashes() (clashes []Clash) {
	for i, a := range t {
		for _, b := range t[i+1:] {
			if a.ID == b.ID || !overlap(a.Scope, b.Scope) {
				continue
			}
			for _, key := range a.Keys {
				if clash := (Clash{key, a.ID, b.ID}); slices.ContainsFunc(b.Keys, clash.collides) && !slices.Contains(clashes, clash) {
					clashes = append(clashes, clash)
				}
			}
		}
	}
	return clashes
}

func overlap(a, b pane.ID) bool {
	holds := func(outer, inner pane.ID) bool {
		return outer == inner || outer == Everywhere || outer == SidePanes && inner != pane.Conversation
	}
	return holds(a, b) || holds(b, a)
}
