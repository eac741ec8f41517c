package source

import (
	"path"
	"slices"
	"strings"

	"minder/gauges"
)

// Test is one test that a file declares.
type Test struct {
	Name string
	// Start and End bound its tokens, decorators and attributes included.
	Start, End int
}

// Tests returns the tests that a runner would find in a file, in order. Subtests follow their parent.
func Tests(file string, ts Tokens) []Test {
	var at func(Tokens, int) (Test, bool)
	switch language := LanguageOf(file); {
	case language == Go && strings.HasSuffix(file, "_test.go"):
		at = goTest
	case language == Python && IsTestName(file):
		return pythonTests(ts)
	case language == JavaScript && IsTestName(file):
		at = scriptTest
	case language == Ruby && IsTestName(file):
		at = rubyTest
	case language == Rust:
		at = rustTest
	case language == JVM:
		at = jvmTest
	default:
		return nil
	}
	var tests []Test
	for i := range ts {
		// Each of a test's annotations leads to it; the first counts.
		if test, ok := at(ts, i); ok && (len(tests) == 0 || tests[len(tests)-1].End != test.End) {
			tests = append(tests, test)
		}
	}
	return tests
}

// IsTestName reports whether the runners' conventions take the file for tests.
// It is narrower than the gauges' rule, which counts helpers and fixtures too.
func IsTestName(file string) bool {
	stem := Stem(file)
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(stem, suffix) })
	}
	switch LanguageOf(file) {
	case NotCode:
		return false
	case Go:
		return ends("_test")
	case Python:
		return strings.HasPrefix(stem, "test") || ends("_test", "_tests") || Under(file, "tests", "test")
	case Rust:
		return path.Base(path.Dir(file)) == "tests"
	case JVM:
		return Under(file, "test")
	}
	return stem == "test" || stem == "tests" || strings.HasPrefix(stem, "test-") || strings.HasPrefix(stem, "test_") ||
		ends(".test", ".spec", "_test", "-test", "_spec") || Under(file, "test", "tests", "__tests__", "spec")
}

// IsTest reports whether a file holds tests, or their helpers or data.
func IsTest(file string) bool {
	return IsTestName(file) || gauges.KindOf(file) == gauges.Test || Stem(file) == "conftest"
}

// block is a test whose body is the next pair of braces.
func block(ts Tokens, start, name int) (Test, bool) {
	open := ts.Next(name, "{", ";", "}")
	if !ts.At(open).Is("{") {
		return Test{}, false
	}
	return Test{Name: ts[name].Text, Start: start, End: ts.Past(open)}, true
}

func goTest(ts Tokens, i int) (Test, bool) {
	if ts.Match(i, ".", "Run", "(") && ts.At(i+3).Kind == String {
		return Test{Name: ts[i+3].Text, Start: i, End: ts.Past(i + 2)}, true
	}
	if !ts[i].Is("func") || ts[i].Depth > 0 {
		return Test{}, false
	}
	name := i + 1
	if ts.At(name).Is("(") {
		name = ts.Past(name) // a suite's method
	}
	for _, prefix := range []string{"Test", "Fuzz", "Example"} {
		rest, found := strings.CutPrefix(ts.At(name).Text, prefix)
		if found && ts[name].Text != "TestMain" && (rest == "" || rest[0] < 'a' || rest[0] > 'z') {
			return block(ts, i, name)
		}
	}
	return Test{}, false
}

func scriptTest(ts Tokens, i int) (Test, bool) {
	if !ts[i].Is("it", "test", "specify", "xit", "xtest", "fit") || ts.At(i-1).Is(".") && !ts.At(i-2).Is("t", "tap", "Deno") {
		return Test{}, false
	}
	open := i + 1
	for ts.At(open).Is(".") { // it.skip, test.each([…])
		open += 2
		if ts.At(open).Is("(") && ts.At(ts.Past(open)).Is("(") {
			open = ts.Past(open)
		}
	}
	if !ts.At(open).Is("(") || ts.At(open+1).Kind != String {
		return Test{}, false
	}
	return Test{Name: ts[open+1].Text, Start: i, End: ts.Past(open)}, true
}

func rustTest(ts Tokens, i int) (Test, bool) {
	if !ts.Match(i, "#", "[") || ts.At(i-1).Is("]") {
		return Test{}, false
	}
	item, isTest := i, false
	for ts.Match(item, "#", "[") {
		isTest = isTest || ts.At(item+2).Is("test", "rstest", "test_case") || ts.Match(item+3, ":", ":", "test")
		item = ts.Past(item + 1)
	}
	if name := min(item+3, len(ts)); isTest && ts[item:name].Has("fn") {
		return block(ts, i, ts.Next(item, "fn")+1)
	}
	return Test{}, false
}

func jvmTest(ts Tokens, i int) (Test, bool) {
	annotation := func(i int) (next int) {
		for next = i + 2; ts.At(next).Is("."); {
			next += 2
		}
		if ts.At(next).Is("(") {
			return ts.Past(next)
		}
		return min(next, len(ts))
	}
	if !ts[i].Is("@") {
		return Test{}, false
	}
	method := i
	for ts.At(method).Is("@") {
		method = annotation(method)
	}
	if !ts[i:method].Has("Test", "ParameterizedTest", "RepeatedTest", "TestFactory") {
		return Test{}, false
	}
	return block(ts, i, ts.Next(method, "(")-1)
}

// indented returns the end of the block whose first line begins at start.
func indented(ts Tokens, start int) int {
	end := start + 1
	for end < len(ts) && (ts[end].Indent < 0 || ts[end].Indent > ts[start].Indent || ts[end].Depth > 0 || ts[end].Is(")", "]", "}")) {
		end++
	}
	return end
}

func rubyTest(ts Tokens, i int) (Test, bool) {
	name := ts.At(i + 1)
	declares := ts[i].Is("def") && strings.HasPrefix(name.Text, "test_") || ts[i].Is("it", "xit", "test", "specify") && name.Kind == String
	if !declares || ts[i].Indent < 0 {
		return Test{}, false
	}
	return Test{Name: name.Text, Start: i, End: indented(ts, i)}, true
}

func pythonTests(ts Tokens) []Test {
	var tests []Test
	start := -1 // of the decorators that lead to this line
	for i := 0; i < len(ts); i++ {
		if ts[i].Indent < 0 || ts[i].Depth > 0 || ts[i].Is(")", "]", "}") {
			continue
		}
		if start < 0 {
			start = i
		}
		keyword := i
		if ts[i].Is("async") {
			keyword++
		}
		name := ts.At(keyword + 1).Text
		switch {
		case ts[i].Is("@"):
			continue
		case ts.At(keyword).Is("def"):
			end := indented(ts, i)
			if strings.HasPrefix(name, "test") && !ts[start:i].Has("fixture") {
				tests = append(tests, Test{Name: name, Start: start, End: end})
			}
			i = end - 1
		case ts[i].Is("class") && !strings.HasPrefix(name, "Test") && !ts.At(i+2).Is("("):
			i = indented(ts, i) - 1 // no runner looks inside
		}
		start = -1
	}
	return tests
}
