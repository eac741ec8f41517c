package toolchain

import (
	"encoding/xml"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"minder/engine/verify/source"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

var buildFiles = []string{"pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}

// buildOf returns a function from a file to the top of its build, which may have many modules.
func (p *planner) buildOf() func(file string) string {
	return byDir(func(dir string) (top string) {
		for file, ok := p.Tree.Above(dir, buildFiles...); ok && top != "."; file, ok = p.Tree.Above(path.Dir(top), buildFiles...) {
			if path.Base(file) == "pom.xml" && top != "" && !strings.Contains(p.Tree.Read(file), "<module>") {
				break
			}
			top = path.Dir(file)
		}
		return top
	})
}

func linkJVM(p *planner, files []string) {
	buildOf := p.buildOf()
	all, declared := p.readNames(files, func(file string, ts source.Tokens) names {
		declares := []string{source.Stem(file)}
		for i, t := range ts {
			// A framework hands an implementation to whoever names its interface.
			if t.Depth == 0 && t.Is("class", "object", "interface", "fun", "implements") {
				declares = append(declares, ts.At(i+1).Text)
			}
			if t.Depth == 0 && t.Is("RestController", "Controller", "Configuration", "SpringBootApplication") {
				declares = append(declares, "SpringBootTest", "WebMvcTest")
			}
		}
		for i, name := range declares {
			declares[i] = buildOf(file) + "/" + name
		}
		return names{declares, mentions(ts, func(i int) bool { return ts.At(i - 1).Is("class") })}
	})
	for file, n := range all {
		for word := range n.mentions {
			p.uses(file, declared[buildOf(file)+"/"+word]...)
		}
		if source.IsTestName(file) && (n.mentions["forName"] || n.mentions["ServiceLoader"] || n.mentions["SpringBootTest"]) {
			p.mayUseAny(file, buildOf(file))
		}
	}
}

func jvmSteps(p *planner, reached []string) (steps []*Step) {
	dirs, members := groups(reached, p.buildOf())
	for _, dir := range dirs {
		tests := slices.DeleteFunc(members[dir], func(file string) bool {
			return !source.IsTestName(file) || strings.HasSuffix(source.Stem(file), "IT") ||
				len(p.titles[file]) == 0 && !strings.Contains(source.Stem(file), "Test")
		})
		if p.Tree.Exists(path.Join(dir, "pom.xml")) {
			steps = append(steps, p.maven(dir, tests))
		} else {
			steps = append(steps, p.gradle(dir, tests))
		}
	}
	return steps
}

func (p *planner) wrapped(dir, wrapper, program string) string {
	if p.Tree.Exists(path.Join(dir, wrapper)) {
		return "./" + wrapper
	}
	return program
}

var surefireLine = text.Pattern(`Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+).* in (?:[\w.]+\.)?(\w+)`)

// maven is one step for related and dependent tests, since starting it costs more than most tests do.
func (p *planner) maven(dir string, tests []string) *Step {
	args, classes := []string{"-B", "-Dmaven.test.failure.ignore"}, index{}
	var names []string
	for _, file := range tests {
		classes.add(source.Stem(file), file)
		names = append(names, source.Stem(file))
	}
	if !p.Full && len(tests) > 0 && len(tests) <= maxTargets {
		args = append(args, "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false", "-Dtest="+strings.Join(names, ","))
	}
	step := newStep(p.stageOf(dir), dir, []string{p.wrapped(dir, "mvnw", "mvn"), "test"}, args...)
	step.tests, step.prepare = tests, p.outdateBuilds
	step.listen = func(r *Report) func(string) string {
		return func(line string) string {
			if match := surefireLine().FindStringSubmatch(line); match != nil {
				count := numbers(digits(), strings.Join(match[1:5], " "))
				r.Failed = r.Failed || count[1]+count[2] > 0
				if passed := count[0] - count[1] - count[2] - count[3]; passed > 0 {
					r.Passed, r.Files = r.Passed+passed, append(r.Files, classes[match[5]]...)
				}
			} else if strings.HasPrefix(plain(line), "[INFO]") {
				return ""
			}
			return line
		}
	}
	// Failed tests do not stop the build, so that every module runs. Anything else does.
	step.conclude = func(r *Report) { r.Unnamed = r.Unnamed || r.ExitCode != 0 }
	return step
}

var digits = text.Pattern(`(\d{1,9})\d*`)

// gradle runs the whole task: Gradle itself knows which tests are up to date.
func (p *planner) gradle(dir string, tests []string) *Step {
	step := newStep(p.stageOf(dir), dir, []string{p.wrapped(dir, "gradlew", "gradle"), "test"}, "--continue", "--console=plain")
	step.tests = tests
	step.conclude = func(r *Report) {
		if strings.Contains(r.Output, ":test SKIPPED") { // the reports are of an earlier run
			return
		}
		moduleOf := p.projectOf(buildFiles...)
		modules, members := groups(tests, moduleOf)
		for _, module := range modules {
			passed := junitPasses(p.Tree.Abs(path.Join(module, "build/test-results/test")))
			for _, file := range members[module] {
				if n := passed[source.Stem(file)]; n > 0 {
					r.Passed, r.Files = r.Passed+n, append(r.Files, file)
				}
			}
		}
	}
	return step
}

// junitPasses counts by class the tests that passed, from a directory of JUnit reports.
func junitPasses(dir string) map[string]int {
	passed := map[string]int{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var suite struct {
			Tests    int `xml:"tests,attr"`
			Skipped  int `xml:"skipped,attr"`
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
		}
		report, err := safefile.Read(filepath.Join(dir, entry.Name()), 64<<20)
		if err == nil && xml.Unmarshal(report, &suite) == nil {
			class, _, _ := strings.Cut(strings.TrimPrefix(source.Stem(entry.Name()), "TEST-"), "$")
			passed[class[strings.LastIndex(class, ".")+1:]] += suite.Tests - suite.Skipped - suite.Failures - suite.Errors
		}
	}
	return passed
}
