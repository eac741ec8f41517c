// Package commands loads the user's own slash commands: prompts kept in
// Markdown files, and skills called by name.
package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minder/tools"
	"minder/tools/kit/frontmatter"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/tools/skills"
)

// ForClaude marks the commands that minder writes for Claude Code. They are no use to minder itself.
const ForClaude = "<!-- Written by `minder claude install`, which replaces and removes it. -->"

// Command is a prompt with a name.
type Command struct {
	// Name is in lower case, without the slash; a sub-directory gives "dir:name".
	Name        string
	Description string
	// Hint says what to type after the name.
	Hint string

	template func() (string, error)
}

// Load returns the commands under dirs and those that run the skills, sorted by
// name. Of two with one name, the first found is taken.
func Load(dirs []string, known []skills.Skill) ([]Command, []tools.Problem) {
	l := loader{entered: map[string]bool{}}
	for _, dir := range dirs {
		l.enter(dir, "")
	}
	for _, skill := range known {
		l.commands = append(l.commands, Command{Name: nameOf(skill.Name), Description: skill.Description, template: skill.Instructions})
	}
	slices.SortStableFunc(l.commands, func(a, b Command) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(l.commands, func(a, b Command) bool { return a.Name == b.Name }), l.problems
}

// maxDirs ends the search where a link leads to a whole tree.
const maxDirs = 200

// loader follows links to directories, which is how people share commands.
type loader struct {
	commands []Command
	problems []tools.Problem
	entered  map[string]bool
}

func (l *loader) enter(dir, prefix string) {
	resolved := safefile.Resolve(".", dir)
	if l.entered[resolved] || len(l.entered) > maxDirs {
		return
	}
	l.entered[resolved] = true
	entries, err := os.ReadDir(dir)
	if len(l.entered) > maxDirs {
		entries, err = nil, fmt.Errorf("only %d directories of commands are read", maxDirs)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.problems = append(l.problems, tools.Problem{File: dir, Err: err})
	}
	for _, entry := range entries {
		name, file := entry.Name(), filepath.Join(dir, entry.Name())
		switch {
		case strings.HasPrefix(name, "."):
		case safefile.IsDir(file):
			l.enter(file, prefix+name+"/")
		case isMarkdown(name):
			l.add(file, prefix+strings.TrimSuffix(name, filepath.Ext(name)))
		}
	}
}

func (l *loader) add(file, name string) {
	if command, body, err := read(file); err != nil {
		l.problems = append(l.problems, tools.Problem{File: file, Err: err})
	} else if !strings.Contains(body, ForClaude) {
		command.Name = nameOf(name)
		l.commands = append(l.commands, command)
	}
}

func isMarkdown(path string) bool { return strings.EqualFold(filepath.Ext(path), ".md") }

func nameOf(path string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(path, "/", ":")), "-"))
}

func read(file string) (command Command, body string, err error) {
	// A cloned project could link a command to a private key, for the user to send.
	if !isMarkdown(safefile.Resolve(".", file)) {
		return Command{}, "", errors.New("it links to a file that is not Markdown")
	}
	source, err := safefile.ReadText(file)
	if err != nil {
		return Command{}, "", err
	}
	document, err := frontmatter.Parse(source)
	if err != nil {
		return Command{}, "", err
	}
	if body = strings.TrimSpace(document.Body); body == "" {
		return Command{}, "", errors.New("it holds no prompt")
	}
	return Command{
		Description: text.FirstLine(cmp.Or(document.Text("description"), strings.TrimLeft(body, "# ")), 200),
		Hint:        document.Text("argument-hint"),
		template: func() (string, error) { // read anew, so that an edit needs no restart
			_, body, err := read(file)
			if err != nil {
				return "", tools.Problem{File: file, Err: err}
			}
			return body, nil
		},
	}, body, nil
}
