package delegate

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

//go:embed bundled
var bundle embed.FS

// Bundled is the source of the agents and workflows that ship with minder.
const Bundled = "bundled"

// The kinds of definition, each the name of the directory that holds them.
const (
	AgentsDir    = "agents"
	WorkflowsDir = "workflows"
)

// definition is the file of one agent or workflow.
type definition struct {
	// name is the file's, without ".md", or else its directory's.
	name, source, text string
}

func bundled(kind string) []definition {
	dir := Bundled + "/" + kind
	entries, _ := bundle.ReadDir(dir) // embedded, so it is there
	files := make([]definition, len(entries))
	for i, entry := range entries {
		data, _ := bundle.ReadFile(dir + "/" + entry.Name())
		files[i] = definition{strings.TrimSuffix(entry.Name(), ".md"), Bundled, text.Normalize(data)}
	}
	return files
}

// load returns the definitions of a kind that parse, sorted by name. Of two with one name, the later stays.
func load[T any](kind string, dirs []string, parse func(definition) (T, error), nameOf func(T) string) ([]T, []error) {
	files, problems := definitions(kind, dirs)
	byName := map[string]T{}
	for _, file := range files {
		if parsed, err := parse(file); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", file.source, err))
		} else {
			byName[nameOf(parsed)] = parsed
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b T) int { return strings.Compare(nameOf(a), nameOf(b)) }), problems
}

// definitions returns the bundled files of a kind, then those in each directory.
// The weakest come first.
func definitions(kind string, dirs []string) (files []definition, problems []error) {
	files = bundled(kind)
	const deepest = 3 // which also ends a loop of links
	for _, dir := range dirs {
		paths, err := filesUnder(dir, deepest)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
		for _, path := range paths {
			name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
			if strings.EqualFold(name, "AGENT") {
				name = filepath.Base(filepath.Dir(path))
			}
			if text, err := safefile.ReadText(path); err != nil {
				problems = append(problems, err)
			} else {
				files = append(files, definition{name, path, text})
			}
		}
	}
	return files, problems
}

// filesUnder finds each NAME.md and NAME/AGENT.md, also in folders that only group them.
func filesUnder(dir string, depth int) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		switch name, path := entry.Name(), filepath.Join(dir, entry.Name()); {
		case strings.HasPrefix(name, ".") || strings.EqualFold(name, "README.md"):
		case strings.EqualFold(filepath.Ext(name), ".md"):
			paths = append(paths, path)
		case agentFileIn(path) != "":
			paths = append(paths, agentFileIn(path))
		case depth > 0:
			more, _ := filesUnder(path, depth-1) // it may be no directory
			paths = append(paths, more...)
		}
	}
	return paths, err
}

func agentFileIn(dir string) string {
	entries, _ := os.ReadDir(dir) // anything but a directory holds no agent
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), "AGENT.md") {
			return filepath.Join(dir, entry.Name())
		}
	}
	return ""
}

// Export copies the bundled agents and workflows into dir's "agents" and
// "workflows", for editing. It returns the files that it wrote, and those that
// it left alone because they were there.
func Export(dir string) (written, kept []string, err error) {
	for _, kind := range []string{AgentsDir, WorkflowsDir} {
		for _, file := range bundled(kind) {
			path := filepath.Join(dir, kind, file.name+".md")
			if nested := agentFileIn(filepath.Join(dir, kind, file.name)); nested != "" {
				path = nested
			}
			if _, err := os.Lstat(path); err == nil {
				kept = append(kept, path)
				continue
			}
			if err := safefile.Write(path, []byte(file.text), 0o644); err != nil {
				return written, kept, fmt.Errorf("exporting %s: %w", file.name, err)
			}
			written = append(written, path)
		}
	}
	return written, kept, nil
}
