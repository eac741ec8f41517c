// Package claude brings the gauges to Claude Code. Its hooks and its
// transcripts both become ordinary ledger records, so that the same folds
// score and correct them.
package claude

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"minder/engine/event"
	"minder/providers"
)

// toolNames gives Claude Code's tools the names of minder's. Any other keeps its own.
var toolNames = map[string]string{
	"Bash": "bash", "PowerShell": "bash", "BashOutput": "bash_job", "TaskOutput": "bash_job", "KillShell": "bash_job", "TaskStop": "bash_job", "Monitor": "bash_job",
	"Read": "read_file", "NotebookRead": "read_file", "Write": "write_file", "Edit": "edit_file", "MultiEdit": "edit_file", "NotebookEdit": "edit_file",
	"Grep": "grep", "Glob": "glob", "LS": "ls", "WebFetch": "web_fetch", "WebSearch": "web_search",
	"TodoWrite": "todo_write", "Task": "agent", "Agent": "agent", "Skill": "skill",
}

var argumentNames = map[string]string{"file_path": "path", "notebook_path": "path", "cmd": "command", "run_in_background": "background"}

// call is one use of a tool, in minder's terms.
type call struct {
	providers.Call
	arguments
	// at is when it was made, if that is known.
	at time.Time
}

// arguments are those that say what a call changes.
type arguments struct {
	Command    string `json:"command"`
	Background bool   `json:"background"`
	// Path is as Claude Code gave it.
	Path      string        `json:"-"`
	Content   string        `json:"content"`
	NewSource string        `json:"new_source"`
	Edits     []replacement `json:"edits"`
	Todos     []event.Todo  `json:"todos"`
	replacement
}

type replacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
}

// newCall renames a call and its arguments, and spells a path inside the workspace from its top.
func newCall(id, tool string, input json.RawMessage, workspace string) call {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil || fields == nil {
		fields = map[string]json.RawMessage{}
	}
	for theirs, ours := range argumentNames {
		if value, ok := fields[theirs]; ok {
			fields[ours] = value
			delete(fields, theirs)
		}
	}
	c := call{Call: providers.Call{ID: id, Name: cmp.Or(toolNames[tool], tool)}}
	var file string
	_ = json.Unmarshal(fields["path"], &file) // many calls have none
	if name, ok := inside(workspace, within("", file)); ok {
		fields["path"], _ = json.Marshal(name)
	}
	c.Arguments, _ = json.Append(nil, fields, json.SortMapKeys|json.TrustRawMessage) // the values were just decoded
	if c.writesFile() || c.Name == "bash" || c.Name == "todo_write" {
		_ = json.Unmarshal(c.Arguments, &c.arguments) // what has another shape stays empty
	}
	c.Path = file
	return c
}

func (c call) writesFile() bool { return c.Name == "edit_file" || c.Name == "write_file" }

func (c call) block() providers.Block {
	return providers.Block{Kind: providers.BlockCall, Call: &c.Call}
}

func (c call) started() event.CallStarted {
	return event.CallStarted{ID: c.ID, Name: c.Name, Arguments: c.Arguments}
}

// refusals are how Claude Code words a call that it did not let run.
var refusals = []string{
	"requires approval", "requested permissions", "doesn't want to proceed", "was blocked", "has been denied", "hook error", "Refused by Loop Stop",
}

// handedOff are how it words a command that goes on in the background, such as after its time limit.
var handedOff = []string{inBackground, "moved to the background (ID: ", "backgrounded by user with ID: "}

const inBackground = "Command running in background with ID: "

// finished reads a call's result, but for its changes.
func (c call) finished(content string, isError bool) event.CallFinished {
	result := event.CallFinished{ID: c.ID, Name: c.Name, Outcome: event.CallOK, Content: content}
	if !isError {
		// It has not ended, so it must not pass for a check that succeeded.
		if c.Name == "bash" && !c.Background && slices.ContainsFunc(handedOff, func(words string) bool { return strings.Contains(content, words) }) {
			result.Outcome, result.Summary = event.CallInterrupted, "still running"
		}
		return result
	}
	result.Outcome = event.CallFailed
	first, rest, _ := strings.Cut(strings.TrimPrefix(content, "Error: "), "\n")
	if digits, ok := strings.CutPrefix(strings.TrimSpace(first), "Exit code "); ok {
		if code, err := strconv.Atoi(digits); err == nil {
			result.ExitCode, result.Content, result.Summary = &code, rest, "exit "+digits
			return result
		}
	}
	if strings.HasPrefix(first, "[Request interrupted") {
		result.Outcome = event.CallInterrupted
	}
	for _, refusal := range refusals {
		if strings.Contains(first, refusal) {
			result.Outcome = event.CallDenied
		}
	}
	return result
}

// todos returns the list that a successful call has set, if it did.
func (c call) todos(result event.CallFinished) (event.Todos, bool) {
	return event.Todos{Items: c.Todos}, c.Name == "todo_write" && result.Outcome == event.CallOK
}

func reply(blocks ...providers.Block) event.Reply {
	r := event.Reply{Message: &providers.Message{Role: providers.RoleAssistant, Blocks: blocks}, Stop: providers.StopEnd}
	if len(r.Message.Calls()) > 0 {
		r.Stop = providers.StopToolUse
	}
	return r
}

// isOwnCommand reports whether a prompt is one of the slash commands that
// install adds. Those say nothing of the task, and must not lift a boundary.
func isOwnCommand(prompt string) bool {
	return strings.HasPrefix(strings.TrimSpace(prompt), "/"+commandPrefix)
}

// runsOwnCommand reports whether a call only runs what one of those commands asks for.
// It is the user's act and not the agent's, and as a call it would lift the boundary that it sets.
func (c call) runsOwnCommand() bool {
	program, _ := os.Executable()
	argv := minderArguments(c.Command, program)
	return len(argv) > 0 && slices.ContainsFunc(slashCommands, func(own slashCommand) bool { return own.name == argv[0] })
}
