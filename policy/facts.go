package policy

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minder/policy/programs"
	"minder/tools/kit/safefile"
	"minder/tools/kit/shell"
)

// Facts say what a call would do.
type Facts struct {
	Call
	Kind Kind
	// Line is the shell line, if the call has one.
	Line string
	// ReadOnly means that it is known to change nothing.
	ReadOnly bool
	// Outside is a path that it names outside the workspace, if there is one.
	Outside string
	// Escapes means that a file tool would write outside the workspace and the temporary directories.
	Escapes bool
	// Doubt says why a line cannot be known before it runs, or why its reading is not harmless.
	Doubt string

	place    Place
	commands []*command
	paths    []path
	// subjects are what a rule for a tool looks at: its paths, address or query.
	subjects []string
	swept    []string
	lastDir  path
	certain  bool
	fault    error
	json     map[string]any
}

// command is one simple command of a line.
type command struct {
	*shell.Command
	use programs.Use
	dir string
	// harmless means that it needs no approval.
	harmless, readOnly bool
}

// Examine finds out what a call would do, without doing it.
func (p Policy) Examine(call Call) *Facts {
	kind, paths, _ := p.Tool(call)
	f := &Facts{Call: call, Kind: kind, place: p.Place, certain: true, ReadOnly: kind == Reads || kind == Fetches}
	if kind == Internal {
		return f
	}
	// Decoded as the tools decode, so that both take the same of two spellings of a key.
	var args struct {
		Command, URL, Query, Path, Paths, Source, Destination any
		FilePath                                              any `json:"file_path"`
	}
	_ = json.Unmarshal(call.Arguments, &args) // arguments that do not decode fail in the tool
	if line, ok := args.Command.(string); ok && (kind == Shell || kind == Acts) {
		f.Line = line
		p.examineLine(f)
		f.ReadOnly = f.ReadOnly && kind == Shell
	}
	for _, word := range texts(args.Path, args.Paths, args.FilePath, args.Source, args.Destination) {
		// The tool's own paths say where it acts; its argument may have reached them by a link.
		spelt := locate(p.Place.Dir, word)
		if len(paths) > 0 {
			spelt.real = paths[0]
			paths = paths[1:]
		}
		f.name(spelt)
	}
	for _, real := range paths {
		f.name(path{named: real, real: real})
	}
	f.subjects = append(f.subjects, texts(args.URL, args.Query)...)
	return f
}

func texts(values ...any) []string {
	var all []string
	for _, value := range values {
		if list, ok := value.([]any); ok {
			all = append(all, texts(list...)...)
		} else if text, ok := value.(string); ok && text != "" {
			all = append(all, text)
		}
	}
	return all
}

// name adds a path that a tool's arguments give.
func (f *Facts) name(p path) {
	p.changed, p.guessed = f.Kind == Edits || f.Kind == Acts, false
	f.paths, f.subjects = append(f.paths, p), append(f.subjects, f.place.show(p.real))
	if !f.place.inside(p) {
		f.Outside = p.real
		f.Escapes = f.Escapes || f.Kind == Edits && !f.place.scratch(p)
	}
}

// show spells a path as rules do: from the workspace if it is inside, with forward slashes.
func (at Place) show(real string) string {
	if safefile.Within(at.Workspace, real) {
		real, _ = filepath.Rel(at.Workspace, real)
	}
	return filepath.ToSlash(real)
}

func (p Policy) examineLine(f *Facts) {
	line, err := shell.Parse(f.Line, shell.Place{Dir: p.Place.Dir, Home: p.Place.Home, Root: p.Place.Workspace, ReadDir: os.ReadDir, IsDir: safefile.IsDir})
	f.Doubt, f.fault, f.swept = line.Doubt, err, line.Swept
	f.certain, f.ReadOnly = line.Doubt == "", true
	var last *command
	for _, simple := range line.Commands {
		c := p.examineCommand(f, simple)
		if c.takesListing(last) {
			c.use.Removes = slices.Concat(c.use.Removes, last.use.Lists)
		}
		if !c.Wraps {
			last = c
		}
		f.commands = append(f.commands, c)
		f.ReadOnly = f.ReadOnly && c.readOnly
		if !c.Certain() {
			f.certain, f.Doubt = false, cmp.Or(f.Doubt, "some of its words are not known until it runs")
		}
	}
	for _, redirect := range line.Redirects {
		target := locate(f.resolved(redirect.Dir), redirect.Path)
		target.changed = redirect.Write && target.real != os.DevNull
		f.paths = append(f.paths, target)
		f.ReadOnly = f.ReadOnly && !target.changed && !strings.HasPrefix(redirect.Path, "/dev/tcp/") && !strings.HasPrefix(redirect.Path, "/dev/udp/")
		if !p.Place.inside(target) {
			f.Outside = target.real
		}
		if !redirect.Known {
			f.certain, f.Doubt = false, cmp.Or(f.Doubt, "a file that it opens is not known until it runs")
		}
	}
	f.ReadOnly = f.ReadOnly && f.certain
}

// resolved follows a directory's links. Commands in a row mostly share theirs, so the last is kept.
func (f *Facts) resolved(dir string) string {
	if dir == f.place.Dir {
		return dir
	}
	if dir != f.lastDir.named {
		f.lastDir = path{named: dir, real: safefile.Resolve(f.place.Dir, dir)}
	}
	return f.lastDir.real
}

func (p Policy) examineCommand(f *Facts, simple *shell.Command) *command {
	c := &command{Command: simple, use: programs.Describe(simple.Name(), simple.Argv[1:]), dir: f.resolved(simple.Dir)}
	if c.Wraps {
		// Its arguments are those of the next command, and are judged there.
		c.use = programs.Use{Argv: c.use.Argv, ReadOnly: c.Plain}
	}
	if c.use.Chdir != "" {
		c.dir = safefile.Resolve(c.dir, c.use.Chdir)
	}
	first := len(f.paths)
	add := func(words []string, changed, guessed bool) {
		for _, word := range words {
			if word != "" && len(word) < 4096 {
				named := locate(c.dir, word)
				named.changed, named.guessed, named.by = changed, guessed || named.guessed, c
				f.paths = append(f.paths, named)
			}
		}
	}
	add(c.use.Reads, false, false)
	add(c.use.Changes, true, false)
	add(c.use.Mentions, false, true)
	add(c.use.Guesses, true, true)
	if programs.Interprets(c.Name()) && !c.Wraps {
		add(programs.Quoted(c.Input), true, true)
	}
	if !c.Installed() {
		add(c.Argv[:1], false, true)
	}

	c.readOnly = c.use.ReadOnly && c.Installed() && len(c.settings()) == 0 && !p.Place.plantedRepository(c)
	if c.readOnly && len(c.use.Trees) > 0 && p.exposes(c) {
		c.readOnly, f.Doubt = false, cmp.Or(f.Doubt, "it reads a tree that may hold a secret")
	}
	c.harmless = c.readOnly
	for _, named := range append(slices.Clip(f.paths[first:]), path{real: c.dir}) {
		if named.plausible() && !p.Place.inside(named) {
			c.harmless, f.Outside = false, named.real
		}
	}
	return c
}

// takesListing spots `find . | xargs rm` and `rm -r $(ls)`.
func (c *command) takesListing(from *command) bool {
	return from != nil && c.use.Argv[0] == "rm" && slices.Contains(c.Argv, shell.Unknown) &&
		(from.Name() == "find" || len(c.use.Removes) > 0)
}

// settings returns the variables set for the command that could change what it runs.
func (c *command) settings() []string {
	return slices.DeleteFunc(slices.Clone(c.Env), programs.Harmless)
}

// plantedRepository reports whether git would take its settings, which can name
// programs to run, from ordinary files that an edit could have written.
func (at Place) plantedRepository(c *command) bool {
	for dir := c.dir; c.use.Argv[0] == "git" && safefile.Within(at.Workspace, dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, "HEAD")); err == nil {
			return true
		}
		if dir == at.Workspace {
			break
		}
	}
	return false
}

// Dirs returns the directories in which a line's commands run.
func (f *Facts) Dirs() []string {
	dirs := []string{f.place.Dir}
	for _, c := range f.commands {
		if !slices.Contains(dirs, c.dir) {
			dirs = append(dirs, c.dir)
		}
	}
	return dirs
}
