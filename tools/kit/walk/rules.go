package walk

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-pkgs/gitignore"

	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
)

// Rules are the ignore patterns that hold in one directory. They are a value,
// so that goroutines in different directories share nothing that changes.
type Rules struct {
	// dir is the way from the top of the repository: empty, or ending in a slash.
	dir     string
	sources []source
	matcher *gitignore.Matcher
}

// source is one file of patterns, and the directory that they are relative to.
type source struct{ dir, patterns string }

// Ignores judges an entry of the directory.
func (r Rules) Ignores(name string, isDir bool) bool {
	return r.matcher != nil && r.matcher.MatchPath(r.dir+name, isDir)
}

// Below returns the rules that a sub-directory inherits.
func (r Rules) Below(name string) Rules {
	r.dir += name + "/"
	return r
}

// Within adds what the directory at path, which has these entries, says for
// itself. A repository starts afresh.
func (r Rules) Within(path string, sorted []fs.DirEntry) Rules {
	has := func(name string) bool {
		_, found := slices.BinarySearchFunc(sorted, name, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		return found
	}
	if has(".git") && !r.ignoredWhole() {
		r = repositoryRules(path)
	}
	if has(".gitignore") {
		r = r.with(filepath.Join(path, ".gitignore"))
	}
	return r
}

// ignoredWhole reports whether the directory itself is ignored.
func (r Rules) ignoredWhole() bool {
	return r.matcher != nil && r.dir != "" && r.matcher.Match(r.dir)
}

// with adds a file of patterns, if it can be read.
func (r Rules) with(file string) Rules {
	patterns, err := safefile.ReadText(file)
	if err != nil {
		return r
	}
	r.sources = append(slices.Clip(r.sources), source{strings.TrimSuffix(r.dir, "/"), patterns})
	r.matcher = gitignore.New("")
	for _, s := range r.sources {
		r.matcher.AddPatterns([]byte(s.patterns), s.dir)
	}
	return r
}

// RulesAbove returns the rules that root inherits. Top is as in Options.
func RulesAbove(root, top string) Rules {
	var r Rules
	if repository, ok := repositoryOf(root); ok && repository != root {
		top, r = repository, repositoryRules(repository)
	} else if ok || top == "" || top == root || !safefile.Within(top, root) {
		return Rules{}
	}
	way, _ := filepath.Rel(top, root) // top is above root
	for name := range strings.SplitSeq(way, string(filepath.Separator)) {
		r = r.with(filepath.Join(top, r.dir, ".gitignore")).Below(name)
	}
	if r.ignoredWhole() {
		return Rules{}
	}
	return r
}

func repositoryOf(dir string) (top string, ok bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		if filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// repositoryRules returns the patterns that lie outside the working tree at top.
func repositoryRules(top string) Rules {
	_, gitDir, _ := git.Dirs(top)
	return Rules{}.with(userExcludes()).with(filepath.Join(gitDir, "info", "exclude"))
}

// userExcludes is where the user keeps the patterns for all their repositories.
var userExcludes = sync.OnceValue(func() string {
	// Git fails when the key is not set.
	configured, _ := git.Repo{}.Line(context.Background(), "config", "--global", "--includes", "--path", "--get", "core.excludesFile")
	return cmp.Or(configured, safefile.Resolve(".", cmp.Or(os.Getenv("XDG_CONFIG_HOME"), "~/.config")+"/git/ignore"))
})
