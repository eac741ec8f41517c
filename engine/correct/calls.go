package correct

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"minder/engine/event"
	"minder/gauges"
	"minder/tools/kit/text"
)

const shellTool = "bash"

var (
	// waitingTools answer differently as time passes, so repeating them is no loop.
	waitingTools = []string{"bash_job", "check_messages"}
	// lookingTools change nothing, wherever they look.
	lookingTools = []string{"read_file", "grep", "glob", "ls", "todo_write", "skill", "web_fetch", "web_search"}
	// targetKeys are the arguments that say what a call is about, best first.
	targetKeys = []string{"command", "pattern", "path", "url", "query", "name"}
)

// callOf turns a call and its result into what the gauges observe.
func callOf(tool string, arguments json.RawMessage, result event.CallFinished) gauges.Call {
	call := askedBy(tool, arguments)
	call.Output, call.ExitCode = result.Content, result.ExitCode
	call.Failed, call.Denied = result.Outcome != event.CallOK, result.Outcome == event.CallDenied
	call.ReadOnly = result.ReadOnly || slices.Contains(lookingTools, tool)
	call.Changes = changesOf(result.Changes)
	return call
}

// askedBy reads what a call asks for. Its fingerprint ignores the order of
// the arguments and the model's own description of them.
func askedBy(tool string, arguments json.RawMessage) gauges.Call {
	fields := map[string]json.RawMessage{} // the decoder would make a far larger one
	_ = json.Unmarshal(arguments, &fields) // broken arguments are none
	delete(fields, "description")
	call := gauges.Call{Tool: tool, Blank: len(fields) == 0, Waits: slices.Contains(waitingTools, tool) || string(fields["background"]) == "true"}

	var target string
	for _, key := range targetKeys {
		if raw, ok := fields[key]; ok && json.Unmarshal(raw, &target) == nil {
			target = strings.TrimSpace(target)
			fields[key] = []byte(target)
			break
		}
	}
	call.Target = text.FirstLine(target, 120)
	if tool == shellTool {
		call.Command = target
	}

	hash := sha256.New()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		hash.Write([]byte("\x00" + key + "\x00"))
		hash.Write(fields[key])
	}
	call.Fingerprint = tool + ":" + hex.EncodeToString(hash.Sum(nil)[:8])
	return call
}

func changesOf(changes []event.Change) []gauges.Change {
	var observed []gauges.Change
	for _, c := range changes {
		if c.Before == event.Unsaved && c.After == event.Unsaved { // too large to hash, but it did change
			c.After += " again"
		}
		observed = append(observed, gauges.Change{Path: c.Path, Before: c.Before, After: c.After, Added: c.Added, Removed: c.Removed})
	}
	return observed
}

// Showing names a streak's call for people, as in `go test ./...` or read_file `a.go`.
func Showing(tool, target string) string {
	switch {
	case target == "":
		return tool
	case tool == shellTool:
		return "`" + target + "`"
	default:
		return tool + " `" + target + "`"
	}
}
