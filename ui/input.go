package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"minder/tools/kit/text"
	"minder/ui/keys"
	"minder/ui/pane"
	"minder/ui/tty"
)

// input is the state of the keyboard and the mouse.
type input struct {
	// chord is the first key of two, while the second is awaited.
	chord string
	// quitUntil is how long a second Ctrl-C will quit.
	quitUntil time.Time
	mouse     bool
	selection *selection
}

// bindings returns the table of every action.
func (r *root) bindings() keys.Table {
	if r.table != nil {
		return r.table
	}
	const usualCount = 200
	table := make(keys.Table, 0, usualCount)
	for _, f := range r.features {
		table = table.Add(f.scope, f.Actions(), r.remap)
	}
	table = table.Add(keys.SidePanes, r.paneActions(), r.remap).Add(pane.Conversation, r.actions(), r.remap)
	r.table = slices.DeleteFunc(table, func(b keys.Binding) bool { return r.watching() && !b.Passive })
	return r.table
}

func (r *root) watching() bool { return r.prompt == nil }

// typing reports whether plain keys go to the prompt.
func (r *root) typing() bool { return r.focus == pane.Conversation && !r.watching() }

// here returns the bindings that work where the focus is.
func (r *root) here() keys.Table {
	table := r.bindings()
	if r.watching() && r.focus == pane.Conversation {
		return append(table.In(r.focus), table.In(keys.SidePanes)...)
	}
	return table.In(r.focus)
}

func (r *root) press(key tea.KeyPressMsg) tea.Cmd {
	if r.selection, r.calling = nil, ""; !r.bindings().Has("cancel", key.String()) {
		r.quitUntil = time.Time{}
	}
	if d := r.top(); d != nil {
		r.chord = ""
		return r.pressIn(d, key)
	}
	if r.typing() && r.chord == "" && key.Text != "" && !r.prompt.Empty() {
		return r.prompt.Update(key)
	}
	name, here := key.String(), r.here()
	if first := r.chord; first != "" {
		r.chord = ""
		b, ok := here.After(first).Match(name)
		if !ok && slices.Contains([]string{"esc", "ctrl+c", "ctrl+g"}, name) {
			return nil
		} else if !ok {
			b, ok = here.After(first).Match(strings.TrimPrefix(name, "ctrl+")) // Ctrl is often still down
		}
		if !ok {
			r.Warn(first + " " + name + " does nothing")
			return nil
		}
		return r.perform(b.Action, "")
	}
	if len(here.After(name)) > 0 {
		r.chord = name
		return nil
	}
	b, bound := here.Match(name)
	defer r.changed()
	switch {
	case r.typing() && (!bound || b.Local && b.Blocked() != ""):
		return r.prompt.Update(key)
	case !bound:
		return r.panes[r.focus].Update(key)
	}
	return r.perform(b.Action, "")
}

// perform does an action, or says why not.
func (r *root) perform(action pane.Action, args string) tea.Cmd {
	defer r.changed()
	if why := action.Blocked(); why != "" {
		r.Warn(why)
		return nil
	}
	if r.toast = (toast{}); action.Do == nil {
		return nil
	}
	return action.Do(args)
}

func (r *root) paste(msg tea.PasteMsg) tea.Cmd {
	defer r.changed()
	d := r.top()
	switch {
	case strings.HasSuffix(msg.Content, tty.PasteCut) && !r.watching():
		return r.prompt.Update(msg) // which refuses it
	case d != nil && (!d.is(pane.Unasked) || r.frame.dialogTypes):
		return d.Update(msg)
	case r.watching():
		return nil
	case d != nil:
		r.disarm(d)
	}
	r.Focus(pane.Conversation)
	return r.prompt.Update(msg)
}

// Commands lists the actions that have a slash command, for the prompt to complete.
func (r *root) Commands() (commands []pane.Action) {
	for _, b := range r.bindings() {
		if len(b.Slash) > 0 {
			commands = append(commands, b.Action)
		}
	}
	return commands
}

// Enter takes a finished draft: a command, or else a message. A word that is
// nearly a command is a slip, and never becomes a paid task.
func (r *root) Enter(draft string) (cmd tea.Cmd, taken bool) {
	name, args := splitCommand(draft)
	b, known := r.bindings().Command(name)
	if known && b.Blocked() == "" && b.NeedsArgs() && args == "" && name != "!" && len(b.Keys) == 0 {
		r.Warn("usage: " + b.Command())
		return nil, false
	} else if known && b.Args == "" && args != "" {
		r.Warn(fmt.Sprintf("/%s takes nothing after it. Begin with a space to send it as it is", name))
		return nil, false
	} else if known {
		taken = b.Blocked() == "" || args == ""
		return r.perform(b.Action, args), taken
	}
	var names []string
	for _, action := range r.Commands() {
		names = append(names, action.Slash...)
	}
	if nearest, ok := text.Nearest(name, names); ok && name != "" && nearest != "!" {
		r.Warn(fmt.Sprintf("there is no /%s; did you mean /%s? Begin with a space to send it as it is", name, nearest))
		return nil, false
	}
	if r.lacksModel() {
		return nil, false
	}
	return r.Submit(draft), true
}

// lacksModel reports whether there is no model to ask, and then offers to set one up.
func (r *root) lacksModel() bool {
	if r.session.ModelReady() == nil {
		return false
	}
	r.later = append(r.later, r.Tell(pane.ModelNeeded{}))
	return true
}

// splitCommand returns no name for a draft that is no command, such as a path.
func splitCommand(draft string) (name, args string) {
	if line, ok := strings.CutPrefix(draft, "!"); ok {
		return "!", strings.TrimSpace(line)
	}
	end := strings.IndexFunc(draft+" ", unicode.IsSpace)
	if word, ok := strings.CutPrefix(draft[:end], "/"); ok && !strings.Contains(word, "/") {
		return word, strings.TrimSpace(draft[end:])
	}
	return "", ""
}
