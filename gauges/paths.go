package gauges

import (
	"path"
	"slices"
	"strings"
)

// Kind is the part that a file plays in a project.
type Kind string

// The kinds.
const (
	Production Kind = "production"
	Test       Kind = "test"
	Config     Kind = "config"
	Docs       Kind = "docs"
	Neutral    Kind = "neutral"
)

var (
	sourceExtensions = strings.Fields(`.go .py .pyi .pyx .js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .rs .java .kt .scala
		.rb .cs .c .h .cc .cpp .cxx .hpp .php .swift .sh .ex .exs .dart .lua .zig`)
	docExtensions = []string{".md", ".mdx", ".rst", ".adoc"}
	// manifests say what a project is made of, so everything depends on them.
	manifests = strings.Fields(`go.mod go.work pyproject.toml package.json Cargo.toml pom.xml build.gradle build.gradle.kts
		Gemfile *.gemspec *.sln *.csproj`)
	settings = strings.Fields(`go.sum go.work.sum setup.py setup.cfg pytest.ini tox.ini noxfile.py ruff.toml requirements*.txt
		Pipfile *.lock package-lock.json pnpm-lock.yaml pnpm-workspace.yaml tsconfig*.json *.config.js *.config.cjs *.config.mjs
		*.config.ts *.config.mts .eslintrc* .golangci.* settings.gradle settings.gradle.kts gradle.properties Rakefile .rspec
		Makefile GNUmakefile makefile Taskfile.y*ml CMakeLists.txt Dockerfile .gitlab-ci.yml`)
	testDirs     = []string{"test", "tests", "__tests__", "testdata", "__snapshots__"}
	hubs         = strings.Fields("__init__.py cli.py config.py settings.py paths.py base.py config.go lib.rs index.js index.ts application.rb")
	testSuffixes = []string{"_test", "_tests", "_spec", ".test", ".spec"}
	// classSuffixes end the name of a test in languages that name a file after its class.
	classSuffixes = []string{"Test", "Tests", "IT", "Spec"}
)

// KindOf classifies a path that is relative to the workspace, with forward slashes.
func KindOf(file string) Kind {
	dir, name := path.Split(file)
	ext := strings.ToLower(path.Ext(name))
	source := slices.Contains(sourceExtensions, ext)
	_, namedAsTest := testedStem(name)
	switch {
	case strings.HasPrefix(file, ".github/"):
		return Config
	case source && namedAsTest, hasSegment(dir, testDirs...), ext == ".rb" && hasSegment(dir, "spec"):
		return Test
	case matchesAny(manifests, name), matchesAny(settings, name):
		return Config
	case source:
		return Production
	case slices.Contains(docExtensions, ext), hasSegment(dir, "docs", "doc"):
		return Docs
	default:
		return Neutral
	}
}

// Subject is what a source file and its tests have in common: a Go package's
// directory, or else the name without its extension and test affixes.
func Subject(file string) string {
	dir, name := path.Split(file)
	if path.Ext(name) == ".go" {
		return "go:" + path.Clean(dir)
	}
	if before, _, ok := strings.Cut("/"+dir, "/testdata/"); ok {
		return "go:" + path.Clean("."+before)
	}
	stem, _ := testedStem(name)
	if stem == "index" || stem == "mod" || stem == "__init__" { // named by their directory
		stem = path.Base(dir)
	}
	return strings.ToLower(stem)
}

// concern returns a file's subject, and which of the things with that subject it is.
func concern(file string, kind Kind) (subject, which string) {
	top, rest, nested := strings.Cut(file, "/")
	switch {
	case kind == Production || kind == Test:
		return Subject(file), path.Dir(file)
	case kind == Config:
		// A manifest and its lock file change together.
		name := strings.TrimSuffix(stemOf(path.Base(file)), "-lock")
		return "config:" + strings.ToLower(name), ""
	case kind == Docs && top == "docs" && nested:
		top, _, _ = strings.Cut(rest, "/")
	case kind == Docs:
		top = path.Base(file)
	}
	return string(kind) + ":" + strings.ToLower(stemOf(top)), ""
}

// central reports whether much else is likely to depend on a file.
func central(file string, kind Kind) bool {
	name := path.Base(file)
	return kind == Production && slices.Contains(hubs, name) || kind == Config && matchesAny(manifests, name)
}

// testedStem returns a file name's stem without the affix that marks a test, and whether it had one.
func testedStem(name string) (string, bool) {
	stem, ext := stemOf(name), path.Ext(name)
	suffixes := testSuffixes
	switch ext {
	case ".go":
		suffixes = suffixes[:1]
	case ".java", ".kt", ".scala", ".cs", ".php", ".swift":
		suffixes = classSuffixes
	case ".py", ".rb", ".rs":
		if tested, ok := strings.CutPrefix(stem, "test_"); ok {
			return tested, true
		}
		if stem == "conftest" || stem == "tests" {
			return stem, true
		}
		if ext != ".rb" { // api_spec.py is no test
			suffixes = suffixes[:2]
		}
	}
	for _, suffix := range suffixes {
		if tested, ok := strings.CutSuffix(stem, suffix); ok && tested != "" {
			return tested, true
		}
	}
	return stem, false
}

func stemOf(name string) string {
	if stem := strings.TrimSuffix(name, path.Ext(name)); stem != "" {
		return stem
	}
	return name
}

func hasSegment(dir string, names ...string) bool {
	for segment := range strings.SplitSeq(dir, "/") {
		if slices.Contains(names, segment) {
			return true
		}
	}
	return false
}

// matchesAny takes patterns with at most one star.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		before, after, starred := strings.Cut(pattern, "*")
		rest, begins := strings.CutPrefix(name, before)
		return begins && (rest == "" && !starred || starred && strings.HasSuffix(rest, after))
	})
}
