package engine

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"minder/engine/event"
	"minder/providers"
	"minder/tools"
	"minder/tools/bash"
	"minder/tools/files"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/tools/search"
	"minder/tools/skills"
	"minder/tools/todo"
)

type toolboxShared struct {
	desk files.Desk
}

type toolboxState struct {
	shell     *bash.Shell
	completer search.Completer
}

func (s *Session) wireToolbox() error {
	view := files.New(s.place(), &s.engine.toolbox.desk, func(path, hash string) {
		s.Emit(event.FileSeen{Path: path, Hash: hash})
	})
	s.fold(func(r event.Record) {
		if seen, ok := r.Event.(event.FileSeen); ok {
			view.Remember(seen.Path, seen.Hash)
		}
	})
	s.toolbox.completer.Dir = s.Project.Dir
	s.toolbox.shell = bash.New(s.Project.Dir, s.outputDir())
	if !s.start.Guest { // the output directory is the driver's
		s.onClose(s.toolbox.shell.Close)
	}
	s.offer(slices.Concat(view.Tools(), s.toolbox.shell.Tools(), search.Tools(s.place()))...)
	if s.parent == nil {
		s.offer(todo.Tool(s.setTodos))
	}
	return nil
}

func (s *Session) place() tools.Place {
	return tools.Place{Dir: s.Project.Dir, Workspace: s.Project.Workspace}
}

// outputDir holds what commands printed beyond the limit of a result.
func (s *Session) outputDir() string { return s.Project.Path("output", s.ID) }

// readable reports whether a path outside the workspace is one that minder has
// itself pointed the model to: a command's long output, or a skill's files.
func (s *Session) readable(path string) bool {
	return safefile.Within(s.outputDir(), path) ||
		slices.ContainsFunc(s.engine.extensionSet().Skills(), func(skill skills.Skill) bool { return safefile.Within(skill.Dir(), path) })
}

func (s *Session) setTodos(items []todo.Item) {
	list := make([]event.Todo, len(items))
	for i, item := range items {
		list[i] = event.Todo(item)
	}
	s.Emit(event.Todos{Items: list})
}

// CompletePath returns up to limit paths for what follows an @, best first.
// A directory's ends in a slash. The first call after a pause walks the tree.
func (s *Session) CompletePath(query string, limit int) []string {
	return s.toolbox.completer.Complete(s.life, query, limit)
}

// RunShell runs the user's own command between turns, neither judged nor
// confined, and tells the model what it printed. While it runs it is shown as a
// call, which stays out of the ledger: the model did not make it.
func (s *Session) RunShell(line string) <-chan error {
	return s.Do("running "+text.FirstLine(line, 40), func(ctx context.Context) error {
		const id = "!"
		arguments, _ := json.Marshal(map[string]string{"command": s.mask(line)}) // a string
		s.publish(event.CallStarted{ID: id, Name: "bash", Arguments: arguments})
		began := time.Now()
		output := providers.MaskedStream{Secrets: s.engine.knownKeys(), Send: func(chunk string) { s.publish(event.CallOutput{ID: id, Text: chunk}) }}
		result := s.toolbox.shell.RunForUser(ctx, line, output.Write)
		output.Flush()
		finished := event.CallFinished{ID: id, Name: "bash", Outcome: event.CallOK, Content: s.mask(result.Content), Summary: result.Summary, Took: time.Since(began)}
		if result.IsError {
			finished.Outcome = event.CallFailed
		}
		s.publish(finished)
		s.Emit(event.Shared(s.mask(line), finished.Content))
		return nil
	})
}
