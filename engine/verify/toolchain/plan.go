// Package toolchain plans and runs the checks for a change. It follows the
// code's own references from each changed file to the tests that reach it,
// and runs none of that code to do so.
package toolchain

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"minder/engine/verify/source"
	"minder/gauges"
	"minder/tools/kit/spread"
)

// toolchain is one row of the table. To add one, say how its files use each
// other, and which commands check the files that a change reaches.
type toolchain struct {
	language source.Language
	link     func(p *planner, files []string)
	steps    func(p *planner, reached []string) []*Step
}

var toolchains = []toolchain{
	{source.Go, linkGo, goSteps},
	{source.Python, linkPython, pythonSteps},
	{source.JavaScript, linkScripts, scriptSteps},
	{source.Rust, linkRust, cargoSteps},
	{source.JVM, linkJVM, jvmSteps},
}

// Request says what to plan for.
type Request struct {
	Tree    *source.Tree
	Changes []source.Change
	// Main is the project's main working tree, whose environment a card's worktree borrows.
	Main string
	// Full asks for every test of every project in the tree.
	Full bool
}

// Plan is the checks for a change, in the order in which they run.
type Plan struct {
	Steps []*Step
	graph *graph
	// unused holds the deleted files that nothing refers to any more.
	unused map[string]bool
}

// Covers returns whether the test files that passed reach a file.
func (p Plan) Covers(passed []string) func(file string) bool {
	if len(passed) == 0 || p.graph == nil {
		return func(string) bool { return false }
	}
	exercised := p.graph.exercisedBy(passed)
	return func(file string) bool { return exercised[file] || p.unused[file] }
}

// Tests lists the test files that the steps could see pass.
func (p Plan) Tests() (tests []string) {
	for _, step := range p.Steps {
		tests = append(tests, step.tests...)
	}
	return tests
}

type planner struct {
	Request
	*graph
	// code and data divide the changed paths.
	code, data []string
	// distance counts the references between a file and the nearest change.
	distance map[string]int
	// hubs holds the nodes made by everything that have their edges.
	hubs sync.Map

	mu     sync.Mutex
	titles map[string][]string // the test names that each test file declares
}

// For plans the checks for a request. With no code changed, it reads nothing.
func For(request Request) Plan {
	p := &planner{Request: request, graph: newGraph(), titles: map[string][]string{}}
	for _, c := range request.Changes {
		if c.IsCode() {
			p.code = append(p.code, c.Path)
		} else {
			p.data = append(p.data, c.Path)
		}
	}
	if len(p.code) == 0 && !p.Full {
		return Plan{}
	}
	plan := Plan{graph: p.graph, unused: map[string]bool{}}
	inPlay := slices.DeleteFunc(slices.Clone(toolchains), func(t toolchain) bool { return !p.involves(t.language) })
	for _, t := range inPlay {
		t.link(p, p.files(t.language))
	}
	linkMake(p)
	p.linkProjects(plan.unused)
	p.distance = p.reach(slices.Concat(p.code, p.data))
	for _, t := range inPlay {
		reached := slices.DeleteFunc(p.files(t.language), func(file string) bool { return !p.reaches(file) || p.deleted(file) })
		plan.Steps = append(plan.Steps, t.steps(p, reached)...)
	}
	plan.Steps = append(plan.Steps, makeSteps(p, plan)...)
	slices.SortStableFunc(plan.Steps, func(a, b *Step) int { return cmp.Compare(a.Stage, b.Stage) })
	return plan
}

func languageOf(file string) source.Language {
	return cmp.Or(source.ManifestOf(file), source.LanguageOf(file))
}

// involves reports whether a language's tests may bear on the change. Any of them may run a shell script.
func (p *planner) involves(language source.Language) bool {
	return p.Full || slices.ContainsFunc(p.code, func(file string) bool {
		return languageOf(file) == language || source.LanguageOf(file) == source.Other || path.Ext(file) == ""
	})
}

// files returns a language's code, with what the change deleted: others may still refer to that.
func (p *planner) files(language source.Language) []string {
	is := func(file string) bool { return source.LanguageOf(file) == language && source.IsCode(file) }
	files := p.Tree.Where(is)
	for _, file := range p.code {
		if is(file) {
			files = append(files, file)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// change returns what happened to a file. The changes are sorted by path.
func (p *planner) change(file string) (source.Change, bool) {
	i, found := slices.BinarySearchFunc(p.Changes, file, func(c source.Change, file string) int { return strings.Compare(c.Path, file) })
	if !found {
		return source.Change{}, false
	}
	return p.Changes[i], true
}

func (p *planner) deleted(file string) bool {
	c, _ := p.change(file)
	return c.Deleted
}

func (p *planner) reaches(file string) bool {
	_, reached := p.distance[file]
	return reached || p.Full
}

// each reads files on all cores. It links each to the changed data that it may load.
func (p *planner) each(files []string, visit func(file, content string)) {
	spread.Each(len(files), func(i int) {
		content := p.Tree.Read(files[i])
		p.linkData(files[i], content)
		visit(files[i], content)
	})
}

func (p *planner) linkData(file, content string) {
	const tooManyToSearch = 100
	if len(p.data) > tooManyToSearch {
		p.mayUse(file, p.data[0])
		return
	}
	for _, data := range p.data {
		// A fixture or an embedded file is often found by listing its directory.
		listed := gauges.KindOf(data) == gauges.Test && source.IsTestName(file) || strings.Contains(content, "//go:embed")
		if listed && source.Inside(path.Dir(file), data) || strings.Contains(content, path.Base(data)) {
			p.mayUse(file, data)
		}
	}
}

// declare notes the tests of a file.
func (p *planner) declare(file string, tokens source.Tokens) {
	var names []string
	for _, test := range source.Tests(file, tokens) {
		names = append(names, test.Name)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.titles[file] = names
}

// linkProjects makes a whole project depend on its changed manifest, and on a
// deleted file that nothing names: only running everything shows what that broke.
func (p *planner) linkProjects(unused map[string]bool) {
	projects := map[source.Language][]string{}
	for _, file := range p.Tree.Files() {
		if language := source.ManifestOf(file); language != source.NotCode {
			projects[language] = append(projects[language], path.Dir(file))
		}
	}
	for _, file := range p.code {
		language := languageOf(file)
		unused[file] = p.deleted(file) && !p.isUsed(file)
		if source.ManifestOf(file) == source.NotCode && !unused[file] {
			continue
		}
		dir := cmp.Or(innermost(projects[language], file), ".")
		hub := everything(language, dir)
		p.uses(hub, file)
		if _, linked := p.hubs.LoadOrStore(hub, true); !linked {
			for _, user := range p.files(language) {
				if source.Inside(dir, user) {
					p.uses(user, hub)
				}
			}
		}
	}
}

// innermost returns the deepest of the directories that holds the file, or "".
func innermost(dirs []string, file string) (found string) {
	for _, dir := range dirs {
		if source.Inside(dir, file) && (found == "" || source.Inside(found, dir)) {
			found = dir
		}
	}
	return found
}

// groups sorts files by a key, leaving out those whose key is empty.
func groups(files []string, key func(file string) string) (keys []string, members map[string][]string) {
	members = map[string][]string{}
	for _, file := range files {
		if k := key(file); k != "" {
			members[k] = append(members[k], file)
		}
	}
	return slices.Sorted(maps.Keys(members)), members
}

// byDir remembers an answer for each directory.
func byDir[T any](find func(dir string) T) func(file string) T {
	var known sync.Map
	return func(file string) T {
		dir := path.Dir(file)
		answer, ok := known.Load(dir)
		if !ok {
			answer, _ = known.LoadOrStore(dir, find(dir))
		}
		return answer.(T)
	}
}

// projectOf returns a function from a file to the directory of its nearest manifest, or "".
func (p *planner) projectOf(manifests ...string) func(file string) string {
	return byDir(func(dir string) string {
		if manifest, ok := p.Tree.Above(dir, manifests...); ok {
			return path.Dir(manifest)
		}
		return ""
	})
}

// changedIn reports whether changed code lies in a directory.
func (p *planner) changedIn(dir string) bool {
	return slices.ContainsFunc(p.code, func(file string) bool { return source.Inside(dir, file) })
}

// maxTargets is how many files or packages a command names before it runs them all instead.
const maxTargets = 100

// staged makes a step for the targets that are close to the change, and one for the rest.
// A step that is given no targets runs everything.
func (p *planner) staged(targets []string, near func(target string) bool, step func(stage Stage, targets []string) *Step) []*Step {
	if p.Full || len(targets) > maxTargets {
		return []*Step{step(Whole, nil)}
	}
	var steps []*Step
	for _, stage := range []Stage{Related, Dependent} {
		if chosen := slices.DeleteFunc(slices.Clone(targets), func(t string) bool { return near(t) != (stage == Related) }); len(chosen) > 0 {
			steps = append(steps, step(stage, chosen))
		}
	}
	return steps
}

// near reports whether a test file changed, or itself refers to what did.
func (p *planner) near(test string) bool { return p.distance[test] <= 1 }

// stageOf is for a command that cannot be narrowed.
func (p *planner) stageOf(dir string) Stage {
	switch {
	case p.Full:
		return Whole
	case p.changedIn(dir):
		return Related
	}
	return Dependent
}
