package claude

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"minder/engine/changes"
	"minder/engine/config"
	"minder/engine/event"
	"minder/engine/ledger"
	"minder/engine/project"
	"minder/gauges"
	"minder/providers"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// maxOutput bounds what is kept of one result, in bytes.
const maxOutput = 100_000

// Host is the project that a hook or the status line runs in.
type Host struct {
	Project *project.Project
	Config  *config.Config
	Ledgers ledger.Store
	Journal *changes.Journal
}

// hook is one event on its way through.
type hook struct {
	*Host
	*session
	in Input
}

// handler is an event that minder listens to, as settings.json must describe it.
type handler struct {
	event   string
	matched bool
	timeout int
	handle  func(hook, context.Context) Output
}

var handlers = []handler{
	{"SessionStart", false, 10, hook.sessionStart},
	{"UserPromptSubmit", false, 10, hook.promptSubmit},
	{"PreToolUse", true, 10, hook.beforeCall},
	{"PostToolUse", true, 10, hook.callSucceeded},
	{"PostToolUseFailure", true, 10, hook.callFailed},
	{"Stop", false, 15, hook.stop},
	{"PreCompact", true, 10, hook.beforeCompaction},
	{"PostCompact", false, 10, hook.afterCompaction},
}

// Events lists the hooks' names.
func Events() (names []string) {
	for _, h := range handlers {
		names = append(names, h.event)
	}
	return names
}

// Handle records one hook event, and returns what Claude Code is to hear of it.
func (h *Host) Handle(ctx context.Context, name string, in Input) (Output, error) {
	i := slices.IndexFunc(handlers, func(h handler) bool { return h.event == name })
	if i < 0 {
		return Output{}, fmt.Errorf("there is no hook %q", name)
	}
	id := safeID(in.Session)
	var forkErr error
	if name == "SessionStart" && in.Source == "clear" {
		forkErr = h.forkPending(id)
	}
	s, err := h.open(id)
	if err != nil {
		return Output{}, err
	}
	out := handlers[i].handle(hook{h, s, in}, ctx)
	if out.Specific != nil {
		out.Specific.Event = name
	}
	return out, errors.Join(forkErr, s.close())
}

func (k hook) promptSubmit(context.Context) Output {
	injected := k.in.Source == "system" || k.in.Source == "poll_event" // by Claude Code, or by another agent
	if said := typed(content{{Text: k.in.Prompt}}); said != "" && !injected && !isOwnCommand(said) {
		k.emit(event.Prompt{Text: said})
	}
	return Output{}
}

func (k hook) call() call {
	return newCall(cmp.Or(k.in.CallID, "call_"+rand.Text()), k.in.Tool, k.in.Arguments, k.Project.Workspace)
}

// bracket names a call to the journal, the same before it and after.
func (k hook) bracket(c call) string {
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(k.id+"\x00"+cmp.Or(k.in.CallID, c.Name+string(c.Arguments)))))
}

func (k hook) beforeCall(ctx context.Context) Output {
	c := k.call()
	if c.runsOwnCommand() {
		return Output{}
	}
	out := k.guardLoop(c)
	if out.Specific == nil {
		if gate := k.gate(c); gate != (Output{}) {
			out = gate
		}
	}
	if out.Specific != nil && out.Specific.Decision == "deny" {
		k.record(c, event.CallFinished{ID: c.ID, Name: c.Name, Outcome: event.CallDenied, Content: out.Specific.Reason})
	} else if paths, mayWrite := k.mayChange(c); mayWrite {
		// If this fails, the changes are read off the call itself.
		_ = k.Journal.Begin(ctx, k.bracket(c), paths)
	}
	return out
}

// mayChange returns the files that a call may change. None means any.
func (k hook) mayChange(c call) (paths []string, mayWrite bool) {
	switch {
	case c.writesFile() && c.Path != "":
		paths = []string{c.Path}
	case c.Name != "bash":
		return nil, false
	default:
		effect := EffectOf(c.Command)
		if effect.ReadOnly || k.Project.GitDir != "" {
			return nil, !effect.ReadOnly
		}
		// Without git, a checkpoint would copy the whole directory for each command.
		paths = slices.Concat(effect.Writes, effect.Removes)
	}
	for i, path := range paths {
		paths[i] = safefile.Resolve(cmp.Or(k.in.Dir, k.Project.Dir), filepath.FromSlash(path))
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return !safefile.Within(k.Project.Workspace, path) })
	return paths, len(paths) > 0
}

func (k hook) callSucceeded(context.Context) Output {
	c := k.call()
	content := output(k.in.Response)
	if c.writesFile() { // the response holds the whole file, of which the model sees nothing
		content = "The file " + c.Path + " has been updated."
		if c.Name == "write_file" && !replacedFile(k.in.Response) {
			content = "File created successfully at: " + c.Path
		}
	}
	return k.finish(c, c.finished(content, false))
}

func (k hook) callFailed(context.Context) Output {
	c := k.call()
	return k.finish(c, c.finished(cmp.Or(output(k.in.Error), output(k.in.ToolError)), true))
}

func (k hook) finish(c call, result event.CallFinished) Output {
	if c.runsOwnCommand() {
		return Output{}
	}
	if k.in.wasInterrupted() {
		result.Outcome = event.CallInterrupted
	}
	(&recorded{workspace: cmp.Or(k.in.ProjectDir(), k.in.Dir)}).complete(&result, c, k.in.Dir)
	result.Took = time.Duration(k.in.Milliseconds * float64(time.Millisecond))
	story := changes.Story{Session: k.id}
	story.Fold(k.meter.LastPrompt())
	if seen, watched := k.Journal.End(k.bracket(c), story.Author()); watched && (len(seen.Changes) > 0 || !c.writesFile()) {
		result.Changes = seen.Changes
	}
	if n := len(result.Content); n > maxOutput {
		result.Content = text.Cut(result.Content, maxOutput/2) + "\n…\n" + result.Content[len(text.Cut(result.Content, n-maxOutput/2)):]
	}
	k.record(c, result)
	return k.announceLoop(c, result)
}

// record writes a call as one step. Claude Code tells its hooks nothing of the model's own steps.
func (k hook) record(c call, result event.CallFinished) {
	k.emit(reply(c.block()))
	k.emit(c.started())
	k.emit(result)
	if todos, ok := c.todos(result); ok {
		k.emit(todos)
	}
}

func (k hook) stop(context.Context) Output {
	if k.in.Answer != "" {
		k.emit(reply(providers.Block{Kind: providers.BlockText, Text: k.in.Answer}))
	}
	k.emit(event.TurnEnded{Ending: event.Finished})
	_, _ = k.Journal.Tidy() // the next turn tries again
	return Output{}
}

const repairAdvice = "A summary may lose your instructions; /" + commandPrefix + "repair, then /clear, keeps them word for word."

func (k hook) beforeCompaction(context.Context) Output {
	return Output{Notice: fmt.Sprintf("minder: ROT is %d. %s", k.meter.Scores().Rot.Score, repairAdvice)}
}

func (k hook) afterCompaction(context.Context) Output {
	k.emit(event.Compacted{Lead: k.in.Summary, Before: k.meter.LastMeasure().Tokens, After: len(k.in.Summary) / gauges.BytesPerToken})
	return Output{}
}
