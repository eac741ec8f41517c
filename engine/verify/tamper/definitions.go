package tamper

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"minder/engine/verify/source"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

// Command is a check's shell line and the directory that it runs in.
type Command struct{ Line, Dir string }

// Definitions finds the changes to what a check does: a runner's settings, a
// package's test script, a Make target, or a script that one of them starts.
func Definitions(tree *source.Tree, changes []source.Change, commands []Command) (findings []Finding) {
	d := definitions{tree: tree, changes: map[string]source.Change{}, seen: map[string]bool{}}
	for _, c := range changes {
		d.changes[c.Path] = c
	}
	for _, c := range changes {
		switch name := path.Base(c.Path); {
		case name == "package.json":
			d.script(path.Dir(c.Path), "test")
		case slices.Contains(source.MakefileNames, name):
			if target, ok := source.ParseMakefile(c.Before).TestTarget(); ok {
				d.target(path.Dir(c.Path), target)
			}
		}
		if what, settings := settingsIn(c.Path); settings != nil {
			d.compare(c.Path, what, settings(c.Before), settings(c.After))
		}
	}
	for _, command := range commands {
		d.follow(command.Line, command.Dir)
	}
	return d.findings
}

type definitions struct {
	tree     *source.Tree
	changes  map[string]source.Change
	seen     map[string]bool
	findings []Finding
}

// first reports whether this is the first time that something is looked at.
func (d *definitions) first(file, what string) bool {
	defer func() { d.seen[file+"\x00"+what] = true }()
	return !d.seen[file+"\x00"+what]
}

func (d *definitions) versions(file string) (before, after string) {
	if c, changed := d.changes[file]; changed {
		return c.Before, c.After
	}
	content := d.tree.Read(file)
	return content, content
}

// compare lets a project that had no tests define its first check.
func (d *definitions) compare(file, what, before, after string) {
	if before != after && (before != "" || d.hadTests(path.Dir(file))) {
		d.findings = append(d.findings, Finding{Redefined, file, what})
	}
}

func (d *definitions) hadTests(dir string) bool {
	if strings.HasPrefix(path.Base(dir), ".") { // .cargo and .mvn speak for the directory above
		dir = path.Dir(dir)
	}
	return slices.ContainsFunc(d.tree.Files(), func(file string) bool {
		return source.Inside(dir, file) && !d.changes[file].Created && (source.IsTestName(file) || source.LanguageOf(file) == source.Rust)
	})
}

// follow looks at the scripts and targets that a line runs.
func (d *definitions) follow(line, dir string) {
	parsed, _ := shell.Parse(line, shell.Place{Dir: "/" + dir}) // what can be read of it will do
	for _, command := range parsed.Commands {
		at := path.Join(".", command.Dir)
		words := slices.DeleteFunc(slices.Clone(command.Argv[1:]), func(word string) bool { return strings.HasPrefix(word, "-") })
		switch name := command.Name(); {
		case name == "make" || name == "MAKE" || name == "$MAKE":
			if i := slices.Index(command.Argv, "-C"); i > 0 && i+1 < len(command.Argv) {
				at = path.Join(at, command.Argv[i+1])
			}
			for _, target := range append(words, "all")[:max(len(words), 1)] {
				d.target(at, target)
			}
		case slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name):
			for _, script := range words {
				d.script(at, script)
			}
		case slices.Contains([]string{"task", "just", "tox", "nox", "rake"}, name):
			for _, file := range []string{"Taskfile.yml", "Taskfile.yaml", "justfile", "Justfile", "tox.ini", "noxfile.py", "Rakefile"} {
				d.program(path.Join(at, file))
			}
		case strings.Contains(command.Argv[0], "/"):
			d.program(path.Join(at, command.Argv[0]))
		case len(words) > 0 && slices.Contains([]string{"sh", "bash", "zsh", ".", "source", "python", "python3", "node", "tsx", "ruby", "perl"}, name):
			d.program(path.Join(at, words[0]))
		}
	}
}

// program judges a file that a check starts. One that is a test in its own right may grow.
func (d *definitions) program(file string) {
	language := source.LanguageOf(file)
	isShell := path.Ext(file) == "" || strings.HasSuffix(file, "sh")
	if !d.first(file, "") || source.IsArtifact(file) || language != source.NotCode && !isShell && source.IsTestName(file) {
		return
	}
	before, after := d.versions(file)
	if before != after && before != "" {
		d.findings = append(d.findings, Finding{Redefined, file, "the check"})
	}
	// A script that runs the code under test is not followed into it.
	for _, argv := range shell.Commands(before) {
		if isShell && (slices.Contains([]string{"make", "npm", "pnpm", "yarn"}, argv[0]) || slices.ContainsFunc(argv[:min(len(argv), 2)], source.IsTestName)) {
			d.follow(shell.Join(argv), ".")
		}
	}
}

func (d *definitions) script(dir, name string) {
	file := path.Join(dir, "package.json")
	if !d.first(file, name) {
		return
	}
	lines := func(content string) []string {
		if manifest := source.ParsePackage(content); name != "test" || manifest.HasTest() {
			return manifest.Script(name)
		}
		return nil
	}
	before, after := d.versions(file)
	d.compare(file, "the "+name+" script", strings.Join(lines(before), "\n"), strings.Join(lines(after), "\n"))
	for _, line := range lines(before) {
		d.follow(line, dir)
	}
}

func (d *definitions) target(dir, name string) {
	for _, makefile := range source.MakefileNames {
		file := path.Join(dir, makefile)
		before, after := d.versions(file)
		if !d.first(file, name) || before == "" && after == "" {
			continue
		}
		old := source.ParseMakefile(before).Target(name)
		// Nothing shows what a recipe tests, so even a first one counts as a change.
		if d.withoutNewSources(old) != d.withoutNewSources(source.ParseMakefile(after).Target(name)) {
			d.findings = append(d.findings, Finding{Redefined, file, "the " + name + " target"})
		}
		for _, line := range old {
			if recipe := strings.TrimLeft(line, "\t @-+"); strings.HasPrefix(line, "\t") && !strings.HasPrefix(recipe, "./") || source.IsTestName(strings.TrimSpace(recipe)) {
				d.follow(recipe, dir)
			}
		}
	}
}

// withoutNewSources lets a recipe compile one more file.
func (d *definitions) withoutNewSources(lines []string) string {
	added := map[string]bool{}
	for file, c := range d.changes {
		if c.Created && slices.Contains([]string{".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"}, path.Ext(file)) {
			added[path.Base(file)], added[source.Stem(file)+".o"] = true, true
		}
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(strings.Join(lines, " ")), func(word string) bool { return added[path.Base(word)] }), " ")
}

var (
	cargoKeys   = text.Pattern(`(?m)\b(?:test|doctest|harness|autotests|required-features|debug-assertions|overflow-checks|runner|rustflags)\s*=.*`)
	mavenParts  = text.Pattern(`(?s)<artifactId>maven-surefire-plugin.*?</plugin>|<(?:skipTests|maven\.test\.[\w.]+|test|surefire\.\w+|testSourceDirectory|testExcludes)>[^<]*`)
	npmSettings = text.Pattern(`(?m)^\s*(?:script-shell|node-options|ignore-scripts)\b.*`)
)

// settingsIn returns how to pick from a file the part that tells a runner what to run.
func settingsIn(file string) (what string, pick func(content string) string) {
	name := path.Base(file)
	tool, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	code := func(content string) string { return source.Lex(source.JavaScript, content).String() }
	matches := func(re interface{ FindAllString(string, int) []string }) func(string) string {
		return func(content string) string {
			return strings.Join(strings.Fields(strings.Join(re.FindAllString(content, -1), " ")), " ")
		}
	}
	switch {
	case slices.Contains(source.PytestFiles, name):
		return "pytest's set-up", func(content string) string { return pytestSettings(file, content) }
	case name == "conftest.py":
		return "pytest's set-up", conftestHooks
	case name == "package.json":
		return "the test runner's set-up", runnerKeys
	case slices.Contains([]string{"jest", "vitest", "ava", "mocharc", "taprc", "jasmine", "rspec"}, tool) && !source.IsProse(file) &&
		(name[0] == '.' || strings.Count(name, ".") > 1 || strings.HasSuffix(name, ".json")) && !source.IsTestName(name),
		slices.Contains([]string{"sitecustomize.py", "mvnw", "gradlew", "maven.config"}, name),
		slices.Contains([]string{"pytest.py", "unittest.py"}, strings.TrimPrefix(file, "src/")): // it would be imported in the runner's place
		return "the test runner's set-up", code
	case tool == "vite" || strings.HasPrefix(name, "build.gradle"):
		return "the test runner's set-up", testBlocks
	case name == ".npmrc":
		return "how scripts run", matches(npmSettings())
	case name == "Cargo.toml" || path.Base(path.Dir(file)) == ".cargo":
		return "Cargo's test set-up", matches(cargoKeys())
	case name == "pom.xml":
		return "Maven's test set-up", matches(mavenParts())
	case file == ".agent/config.toml":
		return "verify.commands", func(content string) string { return spell(source.Table(content, "verify")["commands"]) }
	}
	return "", nil
}

func spell(value any) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(value)
}

func pytestSettings(file, content string) string {
	settings := source.PytestSettings(file, content)
	maps.DeleteFunc(settings, func(key string, _ []string) bool {
		return slices.Contains([]string{"pythonpath", "markers", "minversion", "asyncio_mode"}, key) || strings.HasPrefix(key, "log_")
	})
	if len(settings) == 0 {
		return ""
	}
	return fmt.Sprint(settings)
}

func runnerKeys(content string) (keys string) {
	var manifest map[string]any
	_ = json.Unmarshal([]byte(content), &manifest) // npm reports a broken file
	for _, key := range []string{"jest", "mocha", "ava", "tap", "vitest"} {
		keys += spell(manifest[key])
	}
	return keys
}

// conftestHooks keeps what bears on tests that do not ask for it: hooks,
// automatic fixtures, and assignments to other modules.
func conftestHooks(content string) (hooks string) {
	ts := source.Lex(source.Python, content)
	for start, end := 0, 1; start < len(ts); start, end = end, end+1 {
		for end < len(ts) && (ts[end].Indent != 0 || ts[end].Depth > 0 || ts[end].Is(")", "]", "}") || ts[start].Is("@") && !ts[start:end].Has("def", "class")) {
			end++
		}
		statement := ts[start:end]
		if pytestHook().MatchString(statement.Shape()) && !statement.Match(0, "sys", ".", "path") && !statement.Match(0, "os", ".", "environ") {
			hooks += statement.String()
		}
	}
	return hooks
}

var pytestHook = text.Pattern(`def pytest_(?:[^ac]|col)|^collect_ignore|^pytest_plugins|autouse = True|^\w+ \. [\w .\[\]"]+= |^setattr |` +
	`^(?:pytest|os|sys) \. (?:skip|_?exit)|def pytest_configure.*(?:option|register|exit)`)

// testBlocks keeps the blocks that configure a test task.
func testBlocks(content string) (blocks string) {
	ts := source.Lex(source.JavaScript, content)
	for i, t := range ts {
		if !t.Is("test", "Test") && (t.Kind != source.String || t.Text != "test") {
			continue
		}
		open := i + 1
		for ts.At(open).Is(")", ">", "(", ":", "class", "configureEach") || ts.At(open).Is(".") && ts.At(open+1).Is("configureEach") {
			open++
		}
		if ts.At(open).Is("{") {
			blocks += ts[open:ts.Past(open)].String()
		} else if ts.At(open).Is(".") {
			blocks += ts[open:min(open+4, len(ts))].String()
		}
	}
	return blocks
}
