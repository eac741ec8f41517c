// Package palette has the two ways to find an action: a search over all of
// them, and the sheet of keys.
package palette

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/chrome"
	"minder/ui/keys"
	"minder/ui/pane"
	"minder/ui/widget"
)

// The headings, in their order. The focused side pane's keys come before them all.
const (
	usual       = "Often used"
	session     = "Session"
	checks      = "Checks and gauges"
	delegation  = "Board and subagents"
	onScreen    = "Screen"
	unavailable = "Not now"
)

var headings = []string{usual, session, checks, delegation, onScreen, chrome.Name(pane.Trace), chrome.Name(pane.Diff), unavailable}

// topics sorts actions by the first word of their names. The rest are the session's.
var topics = map[string][]string{
	checks:                  {"verify", "split", "repair", "loop-stop", "loop-release", "gauges"},
	delegation:              {"board", "tasks", "agents", "workflow"},
	onScreen:                {"show", "pane", "previous-pane", "layout", "conversation", "unfold", "thinking", "mouse", "redraw", "suspend"},
	chrome.Name(pane.Trace): {"trace"},
	chrome.Name(pane.Diff):  {"diff"},
}

func heading(b keys.Binding, focus pane.ID) string {
	switch {
	case b.Blocked() != "":
		return unavailable
	case b.Scope == focus && focus != pane.Conversation:
		return "In the " + string(focus)
	case b.IsForemost():
		return usual
	}
	word, _, _ := strings.Cut(b.ID, ".")
	for topic, words := range topics {
		if slices.Contains(words, word) {
			return topic
		}
	}
	return session
}

// Open shows every action, those that can act first, and performs the one chosen.
func Open(screen pane.Screen, table keys.Table, focus pane.ID) {
	var items []widget.Item[keys.Binding]
	for _, group := range focusFirst(table, focus) {
		for _, b := range group.Bindings {
			if b.IsMovement() || b.ID == "palette" || strings.HasPrefix(b.ID, "prompt.") {
				continue
			}
			item := widget.Item[keys.Binding]{Label: b.Label, Detail: b.About, Group: heading(b, focus), Value: b}
			item.Note, _, _ = strings.Cut(b.Command(), " ")
			if len(b.Keys) > 0 {
				item.Key = b.Shown()
			}
			if b.Scope != keys.Everywhere && b.Scope != keys.SidePanes && b.Scope != pane.Conversation {
				item.Label = string(b.Scope) + ": " + item.Label
			}
			if why := b.Blocked(); why != "" {
				item.Dim, item.Detail = true, why
			}
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b widget.Item[keys.Binding]) int {
		return slices.Index(headings, a.Group) - slices.Index(headings, b.Group)
	})
	picker := &widget.Picker[keys.Binding]{Title: "Commands", Verb: "run", Choose: func(b keys.Binding) tea.Cmd { return perform(screen, b) }}
	screen.Open(picker.Set(items))
}

func perform(screen pane.Screen, b keys.Binding) tea.Cmd {
	if b.Scope != keys.Everywhere && b.Scope != keys.SidePanes {
		screen.Focus(b.Scope)
	}
	if !b.NeedsArgs() || b.Blocked() != "" {
		return screen.Run(b.ID, "")
	}
	screen.Open(&widget.Form{
		Title: b.Command(), Intro: b.Describe(), Verb: "run", Inputs: []widget.Input{{Required: true}},
		Submit: func(values []string) tea.Cmd { return screen.Run(b.ID, values[0]) },
	})
	return nil
}

// focusFirst puts a side pane's own keys ahead of the rest.
func focusFirst(table keys.Table, focus pane.ID) []keys.Group {
	groups := table.Groups()
	at := slices.IndexFunc(groups, func(g keys.Group) bool { return g.Title == chrome.Name(focus) })
	if at < 0 {
		return groups
	}
	return slices.Concat(groups[at:at+1], groups[:at], groups[at+1:])
}

// OpenSheet shows every key, by where it works, and then every command.
func OpenSheet(screen pane.Screen, table keys.Table, focus pane.ID) {
	body := func(c pane.Canvas) []string {
		var lines []string
		var commands keys.Table
		for _, group := range focusFirst(table, focus) {
			lines = append(append(lines, c.Accent.Bold(group.Title)), keyColumns(c, group.Bindings)...)
			lines, commands = append(lines, ""), append(commands, group.Bindings...)
		}
		return append(append(lines, c.Accent.Bold("Commands")), commandRows(c, commands)...)
	}
	screen.Open(&widget.Sheet{Title: "Keys and commands", Body: body, Answers: []pane.Action{
		{Keys: []string{"/", "ctrl+p"}, Label: "search", Hint: true, Closes: true, Do: pane.Does(func() { Open(screen, table, focus) })},
		{Keys: []string{"esc", "?", "q", "f1"}, Label: "close", Hint: true, Closes: true},
	}}, pane.Wide)
}

func keyColumns(c pane.Canvas, bindings keys.Table) []string {
	const narrowest, keyWidth = 38, 11
	var hints []string
	for _, b := range bindings {
		if len(b.Keys) > 0 {
			hints = append(hints, c.Strong.Render(b.Shown())+cells.Spaces(max(keyWidth-cells.Width(b.Shown()), 1))+b.Label)
		}
	}
	return chrome.Columns(hints, narrowest, c.Width)
}

func commandRows(c pane.Canvas, bindings keys.Table) (rows []string) {
	bindings = slices.DeleteFunc(bindings, func(b keys.Binding) bool { return len(b.Slash) == 0 })
	slices.SortFunc(bindings, func(a, b keys.Binding) int { return strings.Compare(a.Slash[0], b.Slash[0]) })
	for _, b := range bindings {
		lead := cells.Fit(c.Strong.Render(cells.Line(b.Command())), min(26, c.Width/2)) + " "
		rows = append(rows, cells.Hang(lead, cells.Line(b.Describe()), c.Width)...)
	}
	return rows
}
