// Package extensions puts the user's own commands in the prompt, runs their
// shell lines, and shows the MCP servers.
package extensions

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/tools/commands"
	"minder/ui/cells"
	"minder/ui/pane"
)

// Model is the feature's state.
type Model struct {
	env     pane.Env
	actions []pane.Action
	// shown says that the user's last command has a line already, as a call.
	shown bool
}

// New returns the feature for one session.
func New(env pane.Env) *Model {
	m := &Model{env: env}
	m.actions = []pane.Action{
		{ID: "mcp", Slash: []string{"mcp"}, Label: "MCP servers", About: "show each MCP server's state, tools and log", Do: m.showServers},
		{ID: "shell", Slash: []string{"!"}, Args: "COMMAND", Label: "run a command", About: "run your own command, and share its output with the model", Do: m.runShell},
	}
	return m
}

// Update loads the extensions. The commands, a few small files, are read at
// once, so that one which is typed ahead is known; the rest start in the background.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	if _, ok := msg.(pane.Begin); !ok {
		return nil
	}
	for _, command := range m.env.Engine.Commands() {
		m.actions = append(m.actions, m.commandAction(command))
	}
	// Servers that start at once would hold up the first keys. A request starts them sooner.
	const headStart = 100 * time.Millisecond
	return tea.Tick(headStart, func(time.Time) tea.Msg {
		m.env.Engine.Servers()
		return nil
	})
}

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action { return slices.Clip(m.actions) }

// commandAction submits the command as it was typed; the engine expands it.
func (m *Model) commandAction(command commands.Command) pane.Action {
	name, args := cells.Line(command.Name), "[TEXT]"
	if command.Hint != "" {
		args = "[" + strings.TrimSuffix(strings.TrimPrefix(cells.Line(command.Hint), "["), "]") + "]"
	}
	return pane.Action{
		ID: "command." + name, Slash: []string{name}, Args: args, Label: name, About: cells.Line(command.Description),
		Do: func(typed string) tea.Cmd {
			return m.env.Screen.Submit(strings.TrimSpace("/" + command.Name + " " + typed))
		},
	}
}

func (m *Model) runShell(line string) tea.Cmd {
	if m.env.Session.Busy() {
		m.env.Screen.Toast("it will run when this turn ends")
	}
	done := m.env.Session.RunShell(line)
	return pane.Try("", func() error { return <-done })
}

// Narrate shows a command of the user's own with all its output, as a terminal would.
func (m *Model) Narrate(record event.Record) pane.Block {
	if _, started := record.Event.(event.CallStarted); started {
		m.shown = record.Seq == 0
	}
	note, ok := record.Event.(event.Note)
	if !ok || note.Topic != event.TopicShell {
		return nil
	}
	command, output := note.Command()
	shown := m.shown
	return func(c pane.Canvas) (lines []string) {
		if !shown {
			lines = cells.Hang(c.Info.Render("$")+" ", c.Strong.Render(cells.Line(command)), c.Width)
		}
		for _, row := range cells.Break(cells.Clean(strings.TrimRight(output, "\n")), c.Width-2) {
			lines = append(lines, "  "+row)
		}
		return lines
	}
}
