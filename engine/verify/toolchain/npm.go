package toolchain

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"minder/engine/verify/source"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

// npmPackage is one package and what its test script would run.
type npmPackage struct {
	*planner
	dir      string
	manifest source.Package
	// commands are those of the test script, and of the scripts that it runs.
	commands [][]string
	// named holds the files that the script itself names. With none, its runner finds them.
	named map[string]bool
	tests []string
}

func scriptSteps(p *planner, reached []string) (steps []*Step) {
	// Tests belong to the nearest package that has a script for them.
	packageOf := byDir(func(dir string) string {
		nearest := ""
		for manifest, ok := p.Tree.Above(dir, "package.json"); ok; manifest, ok = p.Tree.Above(path.Dir(dir), "package.json") {
			dir = path.Dir(manifest)
			nearest = cmp.Or(nearest, dir)
			if source.ParsePackage(p.Tree.Read(manifest)).HasTest() {
				return dir
			} else if dir == "." {
				break
			}
		}
		return cmp.Or(nearest, ".")
	})
	_, files := groups(p.files(source.JavaScript), packageOf)
	dirs, _ := groups(reached, packageOf)
	for _, dir := range dirs {
		n := p.npmPackage(dir, slices.DeleteFunc(files[dir], p.deleted))
		steps = append(steps, n.testSteps()...)
	}
	return append(steps, typeChecks(p, reached)...)
}

func (p *planner) npmPackage(dir string, files []string) *npmPackage {
	n := &npmPackage{planner: p, dir: dir, named: map[string]bool{}}
	if n.manifest = source.ParsePackage(p.Tree.Read(path.Join(dir, "package.json"))); n.manifest.HasTest() {
		for _, line := range n.manifest.Script("test") {
			n.commands = append(n.commands, shell.Commands(line)...)
		}
	}
	for _, argv := range n.commands { // a shell script stands for its commands
		if i := slices.IndexFunc(argv[:min(len(argv), 2)], func(arg string) bool { return path.Ext(arg) == ".sh" }); i >= 0 {
			n.commands = append(n.commands, shell.Commands(p.Tree.Read(path.Join(dir, argv[i])))...)
		}
	}
	for _, argv := range n.commands {
		n.noteNamed(argv, files)
	}
	n.tests = slices.DeleteFunc(files, func(file string) bool { return !n.named[file] && !source.IsTestName(file) })
	return n
}

func (n *npmPackage) noteNamed(argv, files []string) {
	runsFile := slices.Contains([]string{"node", "tsx", "ts-node", "bun"}, argv[0]) && !slices.Contains(argv, "--check")
	if slices.Contains([]string{"eslint", "prettier", "tsc", "echo", "standard", "xo", "biome"}, argv[0]) {
		return
	}
	for i, arg := range argv[1:] {
		if slices.Contains([]string{"-r", "--require", "--import", "--loader", "-c", "--config", "--file"}, argv[i]) {
			continue
		}
		target := path.Join(n.dir, arg)
		for _, file := range files {
			exact := file == target || withoutExtension(file) == target
			matched, _ := doublestar.Match(target, file)
			if exact && runsFile || (matched || source.Inside(target, file)) && source.IsTestName(file) && arg != "" {
				n.named[file] = true
			}
		}
	}
}

// manager returns the command that runs a script, by the lock file.
func (p *planner) manager(dir, script string) []string {
	lock, _ := p.Tree.Above(dir, "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json")
	name, _, _ := strings.Cut(strings.ReplaceAll(path.Base(lock), "-", "."), ".")
	if name == "" || name == "package" {
		name = "npm"
	}
	if script == "test" && (name == "npm" || name == "yarn") { // pnpm's and bun's own "test" take the options for themselves
		return []string{name, script}
	}
	return []string{name, "run", script}
}

func (n *npmPackage) testSteps() []*Step {
	reached := slices.DeleteFunc(slices.Clone(n.tests), func(file string) bool {
		return !n.reaches(file) || len(n.titles[file]) == 0 && !n.named[file] && !nodeFinds(file)
	})
	runner, flags, narrows := n.narrowing()
	switch {
	case len(n.commands) == 0: // with no script, Node's own runner
		reached = slices.DeleteFunc(reached, func(file string) bool { return !strings.Contains(n.Tree.Read(file), "node:test") })
		if len(reached) == 0 {
			return nil
		}
		return []*Step{n.finish(newStep(n.stageOf(n.dir), n.dir, []string{"node", "--test"}, relative(n.dir, reached)...))}
	case runner == "node":
		reached = slices.DeleteFunc(reached, func(file string) bool { return !nodeFinds(file) })
	}
	test := n.manager(n.dir, "test")
	if len(reached) == 0 && !n.changedIn(n.dir) && !n.Full {
		return nil
	}
	if len(reached) == 0 || !narrows {
		return []*Step{n.finish(newStep(n.stageOf(n.dir), n.dir, test))}
	}
	return n.staged(reached, n.near, func(stage Stage, chosen []string) *Step {
		args := slices.Concat(flags, relative(n.dir, chosen))
		if chosen == nil {
			args = nil
		} else if test[0] == "npm" {
			args = slices.Insert(args, 0, "--")
		}
		return n.finish(newStep(stage, n.dir, test, args...))
	})
}

// nodeFinds reports whether node --test would run a file unasked.
func nodeFinds(file string) bool {
	stem := source.Stem(file)
	return strings.HasSuffix(file, "js") && (source.Under(file, "test") || stem == "test" || strings.HasPrefix(stem, "test-") ||
		len(stem) > 5 && strings.HasSuffix(stem, "test") && strings.ContainsAny(stem[len(stem)-5:len(stem)-4], "._-"))
}

// narrowing reports whether the script is one runner that takes the files to run, and what else to tell it.
func (n *npmPackage) narrowing() (runner string, flags []string, narrows bool) {
	if len(n.commands) != 1 || len(n.named) > 0 || strings.ContainsAny(n.manifest.Scripts["test"], "|&;>") {
		return "", nil, false
	}
	argv := n.commands[0]
	if slices.ContainsFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "--") && arg != "run" }) {
		return "", nil, false
	}
	// A part of the tests cannot meet a coverage threshold that was set for all.
	switch argv[0] {
	case "jest":
		return argv[0], []string{"--passWithNoTests", "--coverage=false"}, !slices.Contains(argv, "--passWithNoTests") && !slices.Contains(argv, "--coverage")
	case "vitest":
		return argv[0], []string{"--passWithNoTests", "--coverage.enabled=false"}, len(argv) < 3 && !slices.Contains(argv, "--passWithNoTests") && !slices.Contains(argv, "--coverage")
	}
	return argv[0], nil, argv[0] == "node" && slices.Contains(argv, "--test")
}

func (n *npmPackage) finish(step *Step) *Step {
	runners := 0
	for _, argv := range n.commands {
		if !slices.Contains([]string{"npm", "pnpm", "yarn", "tsc", "echo"}, argv[0]) {
			runners++
		}
	}
	step.tests, step.chained, step.conclude, step.rename = n.tests, runners > 1, n.notePasses, oneNameEach
	if manager, _, _ := strings.Cut(step.Runner, " "); manager != "node" {
		step.Usual = []string{manager + " test", manager + " run test"}
	}
	step.env = []string{"CI=true", "NO_COLOR=1", "npm_config_update_notifier=false"} // CI keeps a runner from watching
	return step
}

// notePasses finds the test files that passed. Most reporters list files or
// titles; where nothing is listed, a count has to do.
func (n *npmPackage) notePasses(r *Report) {
	countPassed(r)
	if strings.Contains(n.manifest.Scripts["test"], "dot") && r.Passed == 0 { // Node's dot reporter gives no sum
		r.Passed = len(strings.Join(dots().FindAllString(r.Output, -1), ""))
	}
	var passes []string
	for line := range strings.Lines(r.Output) {
		line = strings.TrimSpace(line)
		mark, _, _ := strings.Cut(line, " ")
		if slices.Contains([]string{"ok", "✔", "✓", "√", "PASS", "(pass)"}, mark) && !strings.Contains(line, "# SKIP") && !strings.Contains(line, "# TODO") {
			passes = append(passes, line)
		}
	}
	listed, anyListed := strings.Join(passes, "\n")+"\n", false
	for _, file := range n.tests {
		rel, titles := source.Rel(n.dir, file), n.titles[file]
		byPath := strings.Contains(listed, " "+rel) || strings.Contains(listed, n.Tree.Abs(file))
		// Node lists a file by its path only when none of its tests reported.
		silent := byPath && len(titles) > 0 && strings.Contains(n.Tree.Read(file), "node:test")
		byTitle := slices.ContainsFunc(titles, func(title string) bool { return listsTitle(listed, title) })
		r.CutShort = r.CutShort || silent
		anyListed = anyListed || byPath || byTitle
		// A plain script speaks by its exit code.
		plainScript := n.named[file] && len(titles) == 0 && !r.Failed
		if !silent && (byPath || byTitle) || plainScript {
			r.Files = append(r.Files, file)
		}
	}
	if !anyListed && !r.Failed {
		r.Files = append(r.Files, n.unlisted(r.Passed > 0)...)
	}
}

var dots = text.Pattern(`(?m)^\.+$`)

var mochaFailure = text.Pattern(`(?m)^ +\d+\) (.+)$`)

// oneNameEach keeps one name for each failed test, the same however many files ran.
// Jest also names the file and, for a single file, the bare title; Mocha only numbers its failures.
func oneNameEach(names []string, output string) []string {
	if listing, _, isMocha := strings.Cut(output, " passing ("); isMocha && len(names) == 0 {
		for _, match := range mochaFailure().FindAllStringSubmatch(listing, -1) {
			names = append(names, match[1])
		}
	}
	for line := range strings.Lines(output) {
		if title, found := strings.CutPrefix(strings.TrimSpace(line), "● "); found && title != "Console" && !slices.Contains(names, title) {
			names = append(names, title)
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return source.LanguageOf(name) == source.JavaScript && !strings.Contains(name, " ") && strings.Contains(output, "● ") ||
			slices.ContainsFunc(names, func(full string) bool { return strings.HasSuffix(full, " › "+name) })
	})
}

// unlisted returns the files that are taken to have passed when the reporter names none.
func (n *npmPackage) unlisted(counted bool) []string {
	return slices.DeleteFunc(slices.Clone(n.tests), func(file string) bool {
		if n.named[file] { // it may have a harness of its own, which counts nothing
			return !counted && !strings.HasPrefix(n.manifest.Scripts["test"], "node ") || !counted && strings.Contains(n.Tree.Read(file), "node:test")
		}
		return !counted || len(n.named) > 0 || len(n.titles[file]) == 0
	})
}

func listsTitle(listed, title string) bool {
	if fixed := strings.IndexAny(title, `$%\`); fixed >= 0 { // the rest is filled in or escaped
		return listed != "\n" && strings.Contains(listed, " "+title[:fixed])
	}
	return strings.Contains(listed, " "+title+"\n") || strings.Contains(listed, " "+title+" (") || strings.Contains(listed, " "+title+" [")
}

// typeChecks runs the project's own compiler over each TypeScript project that the change reaches.
func typeChecks(p *planner, reached []string) (steps []*Step) {
	reached = slices.DeleteFunc(reached, func(file string) bool { return !strings.Contains(path.Ext(file), "ts") })
	dirs, _ := groups(reached, p.projectOf("tsconfig.json"))
	for _, dir := range dirs {
		tsc, installed := p.Tree.Above(dir, "node_modules/.bin/tsc")
		if !installed {
			continue
		}
		up := strings.Repeat("../", strings.Count(path.Join(dir, "_"), "/")-strings.Count(tsc, "/")+2)
		step := newStep(Lint, dir, []string{up + "node_modules/.bin/tsc"}, "--noEmit")
		if source.ParsePackage(p.Tree.Read(path.Join(dir, "package.json"))).Scripts["typecheck"] != "" {
			step = newStep(Lint, dir, p.manager(dir, "typecheck"))
		}
		step.conclude = nameFindings
		steps = append(steps, step)
	}
	return steps
}
