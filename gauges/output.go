package gauges

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"minder/tools/kit/text"
)

// Showing is what a check's output says of how it went.
type Showing int

// The showings.
const (
	// ShowsNothing leaves the exit code to decide.
	ShowsNothing Showing = iota
	// ShowsPass is a runner's own word that all passed.
	ShowsPass
	// ShowsTrouble is a traceback or an error line that no passing summary follows.
	ShowsTrouble
	// ShowsFailure is a runner's or a compiler's own word that something failed.
	ShowsFailure
)

// Report is a check's output, read.
type Report struct {
	Shows Showing
	// Failing names the failed tests as their runner does, sorted, each once.
	Failing []string
}

// Failed reports whether the output shows a failure, whatever the exit code.
func (r Report) Failed() bool { return r.Shows >= ShowsTrouble }

// sign is a kind of line that says how a check went. Only lines that hold its
// needle meet its pattern, so long logs are cheap. A pattern's group is a test's name.
type sign struct {
	shows   Showing
	needle  string
	pattern func() *regexp.Regexp
}

func newSign(shows Showing, needle, pattern string) sign {
	return sign{shows, needle, text.Pattern(pattern)}
}

const failedCount = `[1-9]\d* (?:tests? )?failed(?:$|[,;]| in | \(| \|| out of| =)`

var signs = sync.OnceValue(func() []sign {
	return []sign{
		// Go
		newSign(ShowsFailure, "--- FAIL: ", `^\s*--- FAIL: (\S+)`),
		newSign(ShowsFailure, "FAIL", `^FAIL(?:$|\t\S+\s+(?:[\d.]+s|\[\w+ failed\]))`),
		newSign(ShowsPass, "ok  \t", `^ok  \t\S+`),
		newSign(ShowsFailure, `"Action":"fail"`, `^\{(?:.*"Test":"([^"]+)")?`),
		newSign(ShowsPass, `"Action":"pass"`, `^\{`),
		newSign(ShowsTrouble, ".go:", `^(?:vet: )?\S+\.go:\d+:\d+: `),
		// pytest
		newSign(ShowsFailure, "FAILED ", `^FAILED (\S+\.py(?:::.+?)?)(?: - .*)?$`),
		newSign(ShowsFailure, " FAILED", `^(\S+\.py::\S+) FAILED\b`),
		newSign(ShowsFailure, "ERROR ", `^ERROR (\S+\.py(?:::.+?)?)(?: - .*)?$`),
		newSign(ShowsFailure, " error", `\b[1-9]\d* errors?(?: in [\d.]+ ?s| during collection)|^Found [1-9]\d* errors?(?:\.$| in )|^✖ .* \([1-9]\d* errors?,`),
		// unittest, Django and SymPy
		newSign(ShowsFailure, "FAILED (", `FAILED \((?:failures|errors|unexpected successes|skipped)=`),
		newSign(ShowsFailure, "FAIL: ", `^FAIL: (\w+ \([\w.]+\))`),
		newSign(ShowsFailure, "ERROR: ", `^ERROR: (\w+ \([\w.]+\))`),
		newSign(ShowsFailure, " ... ", ` \.\.\. (?:FAIL|ERROR)$`),
		newSign(ShowsFailure, " exceptions", `\b[1-9]\d* exceptions,`),
		newSign(ShowsFailure, "DO *NOT* COMMIT", `^DO`),
		newSign(ShowsPass, "OK", `^OK(?:$| \((?:skipped|expected|\d+ tests?))`),
		// Cargo
		newSign(ShowsFailure, "... FAILED", `^test (.+) \.\.\. FAILED`),
		newSign(ShowsFailure, "error", `^error(?:\[E\d+\]:|: could not compile|: test failed)|\berror TS\d+:`),
		newSign(ShowsPass, "test result: ok", `^test`),
		// Jest, Vitest, Mocha, node:test and TAP
		newSign(ShowsFailure, "● ", `^\s*● (.+ › .+|Test suite failed to run)$`),
		newSign(ShowsFailure, "✕ ", `^\s*✕ (.+?)(?: \(\d+ ?m?s\))?$`),
		newSign(ShowsFailure, "✖ ", `^\s*✖ (.+) \([\d.]+m?s\)$`),
		newSign(ShowsFailure, "FAIL ", `^\s*FAIL +(\S+\.[cm]?[jt]sx?(?: > .+)?)`),
		newSign(ShowsFailure, "not ok ", `^\s*not ok \d+ (?:- )?([^#]+?)\s*$`),
		newSign(ShowsFailure, " fail", `^(?:#|ℹ) fail [1-9]|^\s*[1-9]\d* fail(?:ing)?$`),
		newSign(ShowsPass, " fail 0", `^(?:#|ℹ) fail 0$`),
		newSign(ShowsFailure, "Errors  ", `^\s+Errors +[1-9]\d* errors?$`),
		newSign(ShowsTrouble, "    at ", `^\s+at .*(?::\d+|<anonymous>)\)?(?: \{)?$`),
		newSign(ShowsTrouble, "  operator: '", `^\s+operator: '\S+',?$`),
		newSign(ShowsTrouble, "Node.js v", `^Node\.js v[\d.]+$`),
		newSign(ShowsTrouble, ", exiting with code 1", `^No test`),
		newSign(ShowsTrouble, "npm ", `^npm (?:error|ERR!)`),
		newSign(ShowsTrouble, " failed", `ELIFECYCLE|^error Command failed`),
		// Maven and Gradle
		newSign(ShowsFailure, "<<< ", `^(?:\[ERROR\] )?([\w.$]+(?:\([\w.$]*\))?)(?: --)? +Time elapsed.*<<< (?:FAILURE|ERROR)`),
		newSign(ShowsFailure, " FAILED", `^(\S+ > .+) FAILED$`),
		newSign(ShowsFailure, "Tests run: ", `(?:Failures|Errors): [1-9]`),
		newSign(ShowsFailure, "BUILD FAIL", `^(?:\[\w+\] )?BUILD FAIL`),
		newSign(ShowsPass, "BUILD SUCCESS", `^(?:\[\w+\] )?BUILD SUCCESS`),
		newSign(ShowsFailure, "[Help 1]", `^\[ERROR\] `),
		// RSpec, Minitest and PHPUnit
		newSign(ShowsFailure, "rspec ", `^rspec \S+ # (.+)$`),
		newSign(ShowsFailure, " failure", `\d+ (?:examples?|assertions|tests?), (?:[1-9]\d* failures?|0 failures, [1-9]\d* errors?)`),
		newSign(ShowsFailure, "FAILURES!", `^FAILURES!`),
		newSign(ShowsPass, " 0 failures", `\d+ (?:examples?|assertions|tests?), 0 failures`),
		// The counts that most runners end with, and Make.
		newSign(ShowsFailure, " failed", `(?:^[=\s]*|^\s*(?:Tests|Test Suites|Test Files):? +|\bpassed\b.*[,;|] +)`+failedCount),
		newSign(ShowsFailure, " failed", `[=,;:|.] +[1-9]\d* (?:tests? )?failed[,;| ].*\d passed\b`),
		newSign(ShowsTrouble, " failed", `[=,;:|.] +`+failedCount), // a passing test may log as much
		newSign(ShowsFailure, "Failed!", `^Failed! +- Failed:`),
		newSign(ShowsFailure, ": *** ", `^g?make(?:\[\d+\])?: \*\*\* `),
		newSign(ShowsPass, " pass", `\b[1-9]\d* (?:tests? )?pass(?:ed|ing)\b`),
		// What scripts print, and runners that could not start.
		newSign(ShowsTrouble, "Traceback (most recent call last)", `Traceback`),
		newSign(ShowsTrouble, `File "`, `^\s+File "[^"]+", line \d+`),
		newSign(ShowsTrouble, "Error", `^(?:E +)?(?:[\w.]*Error(?:: | \[|$)|ImportError while)|\bAssertionError\b`),
		newSign(ShowsTrouble, "Exception", `^(?:[\w.]*Exception: |Exception in thread )`),
		newSign(ShowsTrouble, "FAIL", `\bFAIL(?:ED|URE|URES)?\b(?:$|[^:=]|[:=] *(?:$|[^0 ]))`),
		newSign(ShowsTrouble, "Fail", `^\W*(?:Tests? )?Fail(?:ed|ure)(?:[!.]|$|: *[^0 ])`),
		newSign(ShowsTrouble, " failed", `^\W*(?:Some t|T)ests?(?: \w+)? failed`),
		newSign(ShowsTrouble, "ERROR", `^ERROR(?:: |$)|^INTERNALERROR>|^[_=]+ ERRORS? `),
		newSign(ShowsTrouble, "error: ", `^\S+: (?:fatal )?error: `),
		newSign(ShowsTrouble, "E   ", `^E {3}`),
		newSign(ShowsTrouble, "panic", `^panic: |^thread '.*' .*panicked at`),
		newSign(ShowsTrouble, "Segmentation fault", `Segmentation`),
		newSign(ShowsTrouble, "No module named", `: No module named`),
		newSign(ShowsTrouble, "command not found", `: command not found$`),
	}
})

// ReadOutput reads what a test runner, compiler or script printed. Exit codes
// alone miss about a fifth of real failures, behind "| tail" and the like.
func ReadOutput(output string) Report {
	if strings.Contains(output, "\x1b") {
		output = text.Printable(output)
	}
	var report Report
	last := [...]int{-1, -1, -1, -1} // where each showing was last seen
	for _, s := range signs() {
		s.find(output, func(at int, name string) {
			last[s.shows] = max(last[s.shows], at)
			if name != "" {
				report.Failing = append(report.Failing, name)
			}
		})
	}
	switch {
	case last[ShowsFailure] >= 0:
		report.Shows = ShowsFailure
	case last[ShowsTrouble] > last[ShowsPass]: // passing tests log errors too, but before the summary
		report.Shows = ShowsTrouble
	case last[ShowsPass] >= 0:
		report.Shows = ShowsPass
	}
	slices.Sort(report.Failing)
	report.Failing = slices.Compact(report.Failing)
	return report
}

// find calls found with the start of each line that is this sign.
func (s sign) find(output string, found func(at int, name string)) {
	const longest = 1000 // a longer line is data, not a verdict
	for end := 0; ; {
		hit := strings.Index(output[end:], s.needle)
		if hit < 0 {
			return
		}
		start := end + strings.LastIndexByte(output[end:end+hit], '\n') + 1
		line, _, _ := strings.Cut(output[start:], "\n")
		end = start + len(line)
		if len(line) > longest {
			continue
		}
		if match := s.pattern().FindStringSubmatch(strings.TrimRight(line, " \r")); match != nil {
			found(start, strings.Join(match[1:], ""))
		}
	}
}
