package claude

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/segmentio/encoding/json"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// Input is what Claude Code gives a hook or the status line on stdin.
type Input struct {
	Session    string `json:"session_id"`
	Dir        string `json:"cwd"`
	Transcript string `json:"transcript_path"`

	Source  string `json:"source"`
	Prompt  string `json:"prompt"`
	Answer  string `json:"last_assistant_message"`
	Summary string `json:"compact_summary"`

	CallID       string          `json:"tool_use_id"`
	Tool         string          `json:"tool_name"`
	Arguments    json.RawMessage `json:"tool_input"`
	Response     json.RawMessage `json:"tool_response"`
	Error        json.RawMessage `json:"error"`
	ToolError    json.RawMessage `json:"tool_error"`
	Milliseconds float64         `json:"duration_ms"`
	Interrupted  bool            `json:"is_interrupt"`

	// Model is a name in a hook's input, and an object in the status line's.
	Model     json.RawMessage `json:"model"`
	Workspace struct {
		Project string `json:"project_dir"`
		Current string `json:"current_dir"`
	} `json:"workspace"`
	Context struct {
		Percent *float64 `json:"used_percentage"`
		Window  int      `json:"context_window_size"`
	} `json:"context_window"`

	// Raw is the input as it came.
	Raw []byte `json:"-"`
}

// ReadInput reads one JSON object. After an error, Raw is still set.
func ReadInput(r io.Reader) (in Input, err error) {
	if in.Raw, err = io.ReadAll(io.LimitReader(r, maxLine)); err != nil {
		return in, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(in.Raw, []byte(text.BOM)), &in); err != nil {
		return in, fmt.Errorf("the input is not Claude Code's JSON: %w", err)
	}
	if in.Session == "" {
		return in, errors.New("the input has no session_id")
	}
	return in, nil
}

// ProjectDir is the directory that Claude Code was started in, which holds
// even after the agent has changed directory. It is empty when none exists.
func (in Input) ProjectDir() string {
	for _, dir := range []string{in.Workspace.Project, os.Getenv("CLAUDE_PROJECT_DIR"), in.Workspace.Current, in.Dir} {
		if safefile.IsDir(dir) {
			return dir
		}
	}
	return ""
}

// ModelName is the model's name for people, if the input gives one.
func (in Input) ModelName() string {
	var model struct {
		ID   string `json:"id"`
		Name string `json:"display_name"`
	}
	if json.Unmarshal(in.Model, &model) != nil {
		_ = json.Unmarshal(in.Model, &model.ID) // else there is no name
	}
	return cmp.Or(model.Name, model.ID)
}

// output gives a tool's response, or its error, as the model reads it.
func output(value json.RawMessage) string {
	var whole content
	if json.Unmarshal(value, &whole) == nil && whole != nil {
		return whole.text()
	}
	var parts struct {
		Stdout, Stderr *string
		Message, Error string
		ExitCode       *int   `json:"exit_code"`
		Task           string `json:"backgroundTaskId"`
		Content        content
		File           struct{ Content string }
	}
	_ = json.Unmarshal(value, &parts) // what has another shape is given as JSON
	var streams string
	if parts.Stdout != nil || parts.Stderr != nil {
		streams = strings.TrimSpace(*cmp.Or(parts.Stdout, new("")) + "\n" + *cmp.Or(parts.Stderr, new("")))
	}
	said := cmp.Or(parts.Message, streams, parts.Error, parts.File.Content, parts.Content.text())
	switch {
	case parts.Task != "":
		return strings.TrimSpace(said + "\n" + inBackground + parts.Task)
	case parts.ExitCode != nil && *parts.ExitCode != 0 && !strings.HasPrefix(said, "Exit code "):
		return fmt.Sprintf("Exit code %d\n%s", *parts.ExitCode, said)
	case said == "" && parts.Stdout == nil:
		return string(value)
	default:
		return said
	}
}

// Output is a hook's answer. The zero value says nothing.
type Output struct {
	// Notice is shown to the user, and not to the model.
	Notice   string    `json:"systemMessage,omitempty"`
	Specific *Specific `json:"hookSpecificOutput,omitempty"`
}

// Specific is the part of an answer that depends on the event.
type Specific struct {
	Event string `json:"hookEventName"`
	// Context is added to what the model reads.
	Context string `json:"additionalContext,omitempty"`
	// Decision is "deny" or "ask". minder never answers "allow", which would skip Claude Code's own permissions.
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
}

// replacedFile reports whether a Write's response says that the file was there before.
func replacedFile(response json.RawMessage) bool {
	var r struct{ Type string }
	return json.Unmarshal(response, &r) == nil && r.Type == "update"
}

// wasInterrupted reports whether a call was stopped, which a command's response may say too.
func (in Input) wasInterrupted() bool {
	var r struct{ Interrupted bool }
	return in.Interrupted || json.Unmarshal(in.Response, &r) == nil && r.Interrupted
}
