package toolchain

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/engine/verify/source"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

// python is one project and the environment that its tests run in.
type python struct {
	*planner
	dir      string
	settings map[string][]string
	// venv is the absolute path of its virtual environment's programs, if it has one.
	venv string
}

func pythonSteps(p *planner, reached []string) (steps []*Step) {
	dirs, members := groups(reached, p.pythonProject())
	for _, dir := range dirs {
		py := python{planner: p, dir: dir, venv: p.findVenv(dir)}
		for _, name := range source.PytestFiles {
			if file := path.Join(dir, name); len(py.settings) == 0 && p.Tree.Exists(file) {
				py.settings = source.PytestSettings(file, p.Tree.Read(file))
			}
		}
		tests := slices.DeleteFunc(slices.Clone(members[dir]), func(file string) bool { return !py.collects(file) })
		if len(tests) > 0 {
			steps = append(steps, py.lint(members[dir])...)
			steps = append(steps, p.staged(tests, p.near, func(stage Stage, chosen []string) *Step { return py.test(stage, tests, chosen) })...)
		} else if dir != "." || len(py.settings) > 0 || p.Tree.Exists("pyproject.toml") {
			steps = append(steps, py.lint(members[dir])...)
		}
	}
	return steps
}

// collects reports whether the project's own run of its tests would include a file.
func (py python) collects(file string) bool {
	rel := source.Rel(py.dir, file)
	matches := func(name string) func(string) bool {
		return func(glob string) bool {
			matched, _ := path.Match(glob, name)
			return matched || source.Inside(path.Clean(glob), name)
		}
	}
	globs := py.settings["python_files"]
	if globs == nil {
		globs = []string{"test*.py", "*_test.py"}
	}
	paths := py.settings["testpaths"]
	ignored := slices.ContainsFunc(py.settings["addopts"], func(option string) bool {
		glob, found := strings.CutPrefix(option, "--ignore=")
		return found && matches(rel)(glob)
	})
	// Tests may be inherited or generated, so a file that is named for them counts though it declares none.
	hasTests := len(py.titles[file]) > 0 || strings.HasPrefix(path.Base(file), "test_") || strings.HasSuffix(file, "_test.py")
	return hasTests && !ignored && slices.ContainsFunc(globs, matches(path.Base(file))) &&
		(paths == nil || slices.Contains(paths, ".") || slices.ContainsFunc(paths, matches(rel)) || slices.ContainsFunc(paths, matches(path.Dir(rel))))
}

// lint looks only for what would break at run time.
func (py python) lint(files []string) []*Step {
	ruff, found := py.tool("ruff")
	if _, err := exec.LookPath("ruff"); !found && err == nil {
		ruff, found = []string{"ruff"}, true
	}
	changed := relative(py.dir, slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !slices.Contains(py.code, file) }))
	if !found || len(changed) == 0 || len(changed) > maxTargets {
		return nil
	}
	step := newStep(Lint, py.dir, append(ruff, "check"),
		slices.Concat(strings.Fields("--no-cache --no-fix --force-exclude --output-format=concise --select=E9,F821,F822,F823,F704,F706"), changed)...)
	step.env, step.conclude = py.pythonEnv(py.dir, py.venv), nameFindings
	return []*Step{step}
}

func (py python) test(stage Stage, all, chosen []string) *Step {
	pytest, found := py.tool("pytest")
	django := py.Tree.Exists(path.Join(py.dir, "manage.py")) && len(py.settings) == 0
	needsPytest := slices.ContainsFunc(all, func(file string) bool {
		return len(py.titles[file]) > 0 && !strings.Contains(py.Tree.Read(file), "TestCase")
	})
	var step *Step
	if needsPytest || found && !django {
		step = py.pytest(stage, pytest, chosen)
	} else {
		step = py.unittest(stage, django, all, chosen)
	}
	step.tests, step.env, step.prepare = all, py.pythonEnv(py.dir, py.venv), py.outdateBuilds
	return step
}

// noneCollected is the exit code of both runners when they find no test.
const noneCollected = 5

func (py python) pytest(stage Stage, pytest, chosen []string) *Step {
	args := strings.Fields("-q -rfEp --tb=short --maxfail=0 --continue-on-collection-errors")
	if options := strings.Join(py.settings["addopts"], " "); chosen != nil && strings.Contains(options, "--cov") {
		args = append(args, "--no-cov") // a part of the tests cannot meet a threshold set for all
	}
	step := newStep(stage, py.dir, pytest, append(args, relative(py.dir, chosen)...)...)
	// A cache would stay in the tree, and could make --lf pass over tests.
	step.scratch = func(dir string) string {
		return "PYTEST_ADDOPTS=" + os.Getenv("PYTEST_ADDOPTS") + " -o " + shell.Join([]string{"cache_dir=" + dir})
	}
	step.Usual = append(step.Usual, "pytest", "pytest -q", "python -m pytest", "python3 -m pytest", "python -m pytest -q", "python3 -m pytest -q")
	step.listen = func(r *Report) func(string) string {
		return func(line string) string {
			id, passed := strings.CutPrefix(plain(line), "PASSED ")
			if !passed {
				return line
			}
			file, _, _ := strings.Cut(id, "::")
			r.Passed, r.Files = r.Passed+1, append(r.Files, path.Join(py.dir, filepath.ToSlash(file)))
			r.Passes = append(r.Passes, event.Failure{Test: id, Suite: step.Check().Dir})
			return ""
		}
	}
	step.conclude = func(r *Report) {
		r.Failed = r.Failed && r.ExitCode != noneCollected || len(r.Failures) > 0
		r.CutShort = r.ExitCode == 0 && r.Passed == 0 && !strings.Contains(r.Output, "[100%]") && !strings.Contains(r.Output, "skipped")
	}
	return step
}

var unittestLine = text.Pattern(`^\w+ \(([\w.]+)\)`)

func (py python) unittest(stage Stage, django bool, all, chosen []string) *Step {
	if chosen == nil {
		chosen = all // discovery misses directories that are not packages
	}
	files, modules := map[string]string{}, []string(nil)
	for _, file := range chosen {
		module := strings.ReplaceAll(pythonModule(source.Rel(py.dir, file)), "/", ".")
		files[module], modules = file, append(modules, module)
	}
	interpreter, _ := py.tool("python")
	step := newStep(stage, py.dir, append(slices.Clip(interpreter), "-m", "unittest"), append([]string{"-v"}, modules...)...)
	if django {
		step = newStep(stage, py.dir, append(interpreter, "manage.py", "test"), append([]string{"--noinput", "-v2"}, modules...)...)
	}
	step.listen = func(r *Report) func(string) string {
		running := ""
		return func(line string) string {
			if match := unittestLine().FindStringSubmatch(line); match != nil {
				for running = match[1]; files[running] == "" && path.Ext(running) != ""; {
					running = strings.TrimSuffix(running, path.Ext(running))
				}
			}
			if result := plain(line); running == "" || result != "ok" && !strings.HasSuffix(result, " ... ok") {
				return line
			}
			r.Passed, r.Files, running = r.Passed+1, append(r.Files, files[running]), ""
			return ""
		}
	}
	step.conclude = func(r *Report) {
		r.Failed, r.CutShort = r.Failed && r.ExitCode != noneCollected, !strings.Contains(r.Output, "\nRan ")
	}
	return step
}
