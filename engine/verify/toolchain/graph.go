package toolchain

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"minder/engine/verify/source"
)

// graph records which files use which. It errs both ways on purpose: whatever
// may use a changed file is run, but only what surely uses it can cover it.
type graph struct {
	mu    sync.Mutex
	users map[string][]string // sure or not
	used  map[string][]string // sure only
	sure  map[string]bool     // has a sure user
}

func newGraph() *graph {
	return &graph{users: map[string][]string{}, used: map[string][]string{}, sure: map[string]bool{}}
}

// everything names a node that stands for many files, which keeps the edges few.
func everything(language source.Language, dir string) string {
	return fmt.Sprintf("\x00%d:%s", language, dir)
}

func (g *graph) uses(user string, files ...string) {
	g.mayUse(user, files...)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.used[user] = append(g.used[user], files...)
	for _, file := range files {
		g.sure[file] = g.sure[file] || file != user
	}
}

func (g *graph) mayUse(user string, files ...string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, file := range files {
		g.users[file] = append(g.users[file], user)
	}
}

func (g *graph) isUsed(file string) bool { return g.sure[file] }

// reach returns the distance of every file that may depend on one of these.
func (g *graph) reach(files []string) map[string]int { return radiate(g.users, files) }

// exercisedBy returns what the tests surely use.
func (g *graph) exercisedBy(tests []string) map[string]bool {
	exercised := map[string]bool{}
	for file := range radiate(g.used, tests) {
		exercised[file] = true
	}
	return exercised
}

func radiate(edges map[string][]string, from []string) map[string]int {
	distance := map[string]int{}
	for _, file := range from {
		distance[file] = 0
	}
	for queue := append([]string(nil), from...); len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if _, seen := distance[next]; !seen {
				distance[next] = distance[queue[0]] + 1
				queue = append(queue, next)
			}
		}
	}
	return distance
}

// index finds files by a name that code calls them.
type index map[string][]string

func (x index) add(name, file string) { x[name] = append(x[name], file) }

// nearest returns the files of that name that share the most directories with
// the user, so that two projects' utils are not taken for each other.
func (x index) nearest(name, user string) []string {
	var found []string
	most := -1
	for _, file := range x[name] {
		shared := 0
		for i := 0; i < min(len(file), len(user)) && file[i] == user[i]; i++ {
			if file[i] == '/' {
				shared++
			}
		}
		if shared > most {
			found, most = nil, shared
		}
		if shared == most {
			found = append(found, file)
		}
	}
	return found
}

// programs indexes by file name the code that a test might start rather
// than import: the given files of its own language, and what changed in others.
func (p *planner) programs(language source.Language, files []string) index {
	byName := index{}
	for _, file := range files {
		byName.add(path.Base(file), file)
	}
	for _, file := range p.code {
		if other := source.LanguageOf(file); other != language && (other != source.NotCode || path.Ext(file) == "") {
			byName.add(path.Base(file), file)
		}
	}
	return byName
}

// linkPrograms links a file that starts processes to the code that its strings name.
func (p *planner) linkPrograms(file string, tokens source.Tokens, programs index) {
	for _, t := range tokens {
		if t.Kind == source.String {
			for word := range strings.FieldsSeq(t.Text) {
				p.uses(file, programs.nearest(path.Base(word), file)...)
			}
		}
	}
}

// mayUseAny is for a file that loads code by a name that is known only when it runs.
func (p *planner) mayUseAny(file, project string) {
	hub := everything(source.NotCode, project)
	p.mayUse(file, hub)
	if _, linked := p.hubs.LoadOrStore(hub, true); linked {
		return
	}
	for _, changed := range p.code {
		if source.Inside(project, changed) && !source.IsTestName(changed) {
			p.mayUse(hub, changed)
		}
	}
}

// loadsByName reports whether mayUseAny was called for any of the files.
func (g *graph) loadsByName(files map[string]bool) bool {
	for node, users := range g.users {
		if strings.HasPrefix(node, everything(source.NotCode, "")) && slices.ContainsFunc(users, func(user string) bool { return files[user] }) {
			return true
		}
	}
	return false
}

// names is what a file of a compiled language declares and mentions.
type names struct {
	declares []string
	mentions map[string]bool
}

func mentions(tokens source.Tokens, skip func(i int) bool) map[string]bool {
	words := map[string]bool{}
	for i, t := range tokens {
		if t.Kind == source.Word && !skip(i) {
			words[t.Text] = true
		}
	}
	return words
}

// readNames reads files and indexes them by what they declare.
func (p *planner) readNames(files []string, read func(file string, tokens source.Tokens) names) (map[string]names, index) {
	all, declared := map[string]names{}, index{}
	var mu sync.Mutex
	p.each(files, func(file, content string) {
		tokens := source.Lex(source.LanguageOf(file), content)
		p.declare(file, tokens)
		n := read(file, tokens)
		if c, changed := p.change(file); changed && !c.Created { // others may still want what is gone
			n.declares = append(n.declares, read(file, source.Lex(source.LanguageOf(file), c.Before)).declares...)
		}
		mu.Lock()
		defer mu.Unlock()
		all[file] = n
		for _, name := range n.declares {
			if known := declared[name]; len(known) == 0 || known[len(known)-1] != file {
				declared.add(name, file)
			}
		}
	})
	return all, declared
}
