// Package hooks runs the user's and the project's jq hooks. A hook sees only
// its argument: it has no files, network, processes, environment or input.
package hooks

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// Name is one of the points at which a hook can run.
type Name = string

// The hooks.
const (
	BeforeAgentStart Name = "before_agent_start"
	OnContext        Name = "on_context"
	OnToolCall       Name = "on_tool_call"
	OnToolResult     Name = "on_tool_result"
	BeforeCompact    Name = "before_compact"
	RenderToolCall   Name = "render_tool_call"
	RenderToolResult Name = "render_tool_result"
)

var names = []Name{BeforeAgentStart, OnContext, OnToolCall, OnToolResult, BeforeCompact, RenderToolCall, RenderToolResult}

// maxFile bounds a hook file.
const maxFile = 256 << 10

//go:embed helpers.jq
var helpers string

// File is the text of a hook file.
type File struct {
	Path, Source string
}

// Set holds compiled hooks. A nil Set has none.
type Set struct {
	byName map[Name][]*Hook
}

// Hook is one file's definition of one hook.
type Hook struct {
	// File is the file's name, without its directory.
	File string
	name Name
	code *gojq.Code
}

// Defining returns the definitions of a hook, in the order in which they run.
func (s *Set) Defining(name Name) []*Hook {
	if s == nil {
		return nil
	}
	return s.byName[name]
}

// Defines reports whether any file defines a hook.
func (s *Set) Defines(name Name) bool { return len(s.Defining(name)) > 0 }

// Read returns the hook files of a configuration directory: hooks/*.jq and hooks.jq.
func Read(dir string) ([]File, error) {
	entries, err := os.ReadDir(filepath.Join(dir, "hooks"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) && safefile.IsDir(dir) {
		return nil, err
	}
	paths := []string{filepath.Join(dir, "hooks.jq"), filepath.Join(dir, "hooks.mq")}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, "hooks", entry.Name()))
		}
	}
	var files []File
	for i, path := range paths {
		if _, err := os.Lstat(path); i < 2 && err != nil {
			continue
		}
		switch strings.ToLower(filepath.Ext(path)) {
		case ".mq":
			return nil, fmt.Errorf("%s is an mq hook, and minder's hooks are jq. Port it to a .jq file, or remove it: "+
				"see \"Porting mq hooks\" in docs/policy.md", path)
		case ".txt": // Notepad adds it, and Windows hides it
			if strings.HasSuffix(strings.ToLower(path), ".jq.txt") {
				return nil, fmt.Errorf("%s would not run: rename it to end in .jq, or remove it", path)
			}
		case ".jq":
			content, err := safefile.Read(path, maxFile)
			if err != nil {
				return nil, err
			}
			files = append(files, File{Path: path, Source: text.Normalize(content)})
		}
	}
	return files, nil
}

// Load compiles files, each in a namespace of its own. library holds the
// default_* functions, which like the agent_* helpers need no import.
func Load(files []File, library string) (*Set, error) {
	if len(files) == 0 {
		return nil, nil
	}
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(filepath.Base(a.Path), filepath.Base(b.Path)) })
	set := &Set{byName: map[Name][]*Hook{}}
	for _, file := range files {
		if err := set.add(file, library); err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (s *Set) add(file File, library string) error {
	if at := strings.IndexByte(file.Source, 0); at >= 0 {
		// jq would take it for the end of the file, and drop the hooks after it.
		return file.fault(at, errors.New("it holds a NUL byte; save it as plain UTF-8"))
	}
	query, err := gojq.Parse(file.Source)
	if syntax, ok := errors.AsType[*gojq.ParseError](err); ok {
		return file.fault(min(syntax.Offset, len(strings.TrimSpace(file.Source)))-1, err)
	} else if err != nil {
		return file.fault(0, err)
	}
	calls, err := file.definitions(query)
	if err != nil {
		return err
	}
	prelude := ""
	if strings.Contains(file.Source, "agent_") {
		prelude += helpers
	}
	if strings.Contains(file.Source, "default_") {
		prelude += library
	}
	// A file that defines no hook is still checked.
	if len(calls) == 0 {
		calls = map[Name]string{"": "."}
	}
	for name, call := range calls {
		code, err := compile(prelude, query.FuncDefs, call)
		if err != nil {
			return file.fault(file.find(culprit(err)), err)
		}
		s.byName[name] = append(s.byName[name], &Hook{File: filepath.Base(file.Path), name: name, code: code})
	}
	return nil
}

// definitions returns, for each hook that a file defines, the jq that calls it.
func (f File) definitions(query *gojq.Query) (map[Name]string, error) {
	if len(query.Imports) > 0 {
		return nil, f.fault(f.find("import|include"), errors.New("a hook cannot import; the agent_* and default_* functions are always there"))
	}
	if (query.Term != nil || query.Op != 0) && (query.Term == nil || query.Term.Type != gojq.TermTypeIdentity) {
		return nil, f.fault(len(strings.TrimSpace(f.Source))-1, errors.New("a hook file holds only definitions, such as `def on_tool_call(call): …;`"))
	}
	calls := map[Name]string{}
	for _, def := range query.FuncDefs {
		switch nearest, near := text.Nearest(def.Name, names); {
		case !slices.Contains(names, def.Name):
			// A misspelt hook would never run, and nobody would know.
			if near && strings.Count(f.Source, def.Name) == 1 {
				return nil, f.fault(f.find(def.Name), fmt.Errorf("%s is not a hook and is never used; did you mean %s?", def.Name, nearest))
			}
		case len(def.Args) == 0:
			calls[def.Name] = def.Name
		case len(def.Args) == 1:
			calls[def.Name] = ". as $argument | " + def.Name + "($argument)"
		default:
			return nil, f.fault(f.find(def.Name), fmt.Errorf("%s takes one argument", def.Name))
		}
	}
	return calls, nil
}

func compile(prelude string, defs []*gojq.FuncDef, call string) (*gojq.Code, error) {
	query, err := gojq.Parse(prelude + "\n" + call)
	if err != nil {
		return nil, err
	}
	query.FuncDefs = append(query.FuncDefs, defs...)
	return gojq.Compile(query, gojq.WithVariables([]string{"$workspace", "$__judge"}), gojq.WithFunction("_judge", 3, 3, judge))
}

// culprit picks the name out of a compiler's complaint, which gives no position.
func culprit(err error) string {
	if strings.HasPrefix(err.Error(), "input") {
		return "inputs?"
	}
	words := strings.Fields(err.Error())
	name, _, _ := strings.Cut(words[len(words)-1], "/")
	return regexp.QuoteMeta(name)
}

// find returns the offset of a word's first use outside comments.
func (f File) find(word string) int {
	if at := regexp.MustCompile(`(?m)^(?:[^#\n]*[^\w.#\n])?(` + word + `)\b`).FindStringSubmatchIndex(f.Source); at != nil {
		return at[2]
	}
	return 0
}

func (f File) fault(offset int, err error) error {
	return fmt.Errorf("%s:%d: %w", f.Path, 1+strings.Count(f.Source[:max(0, offset)], "\n"), err)
}
