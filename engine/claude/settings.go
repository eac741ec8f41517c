package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

// settings is Claude Code's settings.json, and the program that it should run.
type settings struct {
	object
	program string
}

func parseSettings(data []byte, program string) (*settings, error) {
	s := &settings{program: program}
	if source := strings.TrimSpace(text.Normalize(data)); source != "" {
		return s, json.Unmarshal([]byte(source), &s.object)
	}
	return s, nil
}

func (s *settings) bytes() []byte {
	var b bytes.Buffer
	_ = json.Indent(&b, text.JSON(s.object), "", "  ") // it was just encoded
	return append(b.Bytes(), '\n')
}

func (s *settings) command(args ...string) string {
	return shell.Join(append([]string{s.program, "claude"}, args...))
}

// runs reports whether an entry runs `minder claude verb`, from wherever minder was then.
func (s *settings) runs(entry object, verb string) bool {
	var line string
	if entry.get("command", &line) != nil {
		return false
	}
	argv := minderArguments(line, s.program)
	return len(argv) >= 2 && argv[0] == "claude" && argv[1] == verb
}

// minderArguments returns the arguments of a shell line that only runs minder, which is now at program.
func minderArguments(line, program string) []string {
	commands := shell.Commands(line)
	if len(commands) != 1 || commands[0][0] != program && !strings.HasPrefix(path.Base(commands[0][0]), "minder") {
		return nil
	}
	return commands[0][1:]
}

// setHooks takes minder's hooks out, and puts them in afresh if they are wanted.
func (s *settings) setHooks(wanted bool) error {
	var events object
	if err := s.get("hooks", &events); err != nil {
		return fmt.Errorf("hooks: %w", err)
	}
	changed := wanted
	for _, h := range handlers {
		var groups []object
		if err := events.get(h.event, &groups); err != nil {
			return fmt.Errorf("hooks.%s: %w", h.event, err)
		}
		groups, at := s.withoutOurs(groups)
		changed = changed || at >= 0
		switch {
		case wanted && at >= 0:
			events.set(h.event, slices.Insert(groups, at, s.group(h)))
		case wanted:
			events.set(h.event, append(groups, s.group(h)))
		case at >= 0 && len(groups) > 0:
			events.set(h.event, groups)
		case at >= 0:
			events.remove(h.event)
		}
	}
	if changed && len(events) == 0 {
		s.remove("hooks")
	} else if changed {
		s.set("hooks", events)
	}
	return nil
}

// withoutOurs returns the groups less minder's entries, and where the last of those stood, or -1.
func (s *settings) withoutOurs(groups []object) (rest []object, at int) {
	at = -1
	for _, group := range groups {
		var entries []object
		_ = group.get("hooks", &entries) // a group of another shape is not ours
		count := len(entries)
		if entries = slices.DeleteFunc(entries, func(e object) bool { return s.runs(e, "hook") }); len(entries) < count {
			if at = len(rest); len(entries) == 0 {
				continue
			}
			group.set("hooks", entries)
		}
		rest = append(rest, group)
	}
	return rest, at
}

func (s *settings) group(h handler) (group object) {
	if h.matched {
		group.set("matcher", "*")
	}
	entry := commandEntry(s.command("hook", h.event))
	entry.set("timeout", h.timeout)
	group.set("hooks", []object{entry})
	return group
}

func commandEntry(line string) (entry object) {
	entry.set("type", "command")
	entry.set("command", line)
	return entry
}

// setStatusLine puts minder's status line in or takes it out. Theirs is the
// user's own, as it is kept meanwhile; the result is what is to be kept now.
func (s *settings) setStatusLine(wanted bool, theirs object) (object, error) {
	var now object
	if err := s.get("statusLine", &now); err != nil {
		return nil, fmt.Errorf("statusLine: %w", err)
	}
	ours := s.runs(now, "statusline")
	switch {
	case wanted:
		if !ours {
			theirs = now
		}
		entry := slices.Clone(now) // with the user's padding and the like
		if len(entry) == 0 {
			entry = commandEntry("")
			entry.set("padding", 0)
		}
		entry.set("type", "command")
		entry.set("command", s.command("statusline"))
		s.set("statusLine", entry)
		return theirs, nil
	case ours && len(theirs) > 0:
		s.set("statusLine", theirs)
	case ours:
		s.remove("statusLine")
	}
	return nil, nil
}
