package tamper

import (
	"slices"
	"strings"

	"minder/engine/verify/source"
	"minder/tools/kit/text"
)

// assertions returns the statements of a test that can fail it.
func assertions(u *unit) (found []string) {
	for _, at := range assertionSpans(u) {
		found = append(found, u.tokens[at[0]:at[1]].String())
	}
	return found
}

func assertionSpans(u *unit) (spans [][2]int) {
	ts, language := u.tokens, source.LanguageOf(u.file)
	for i := 0; i < len(ts); i++ {
		if ts[i].Kind != source.Word || !asserts(language, ts, i) {
			continue
		}
		start, end := i, i+1
		for end < len(ts) && (ts[end].Depth > ts[i].Depth || ts[end].Depth == ts[i].Depth && !ts[end].Is(";") &&
			(ts[end].Indent < 0 || ts[end].Is(".", ")", "]"))) {
			end++
		}
		if language == source.Go && ts.At(i-1).Is(".") { // what it asserts is in the "if" before t.Error
			for start = i - 2; start > 0 && ts.At(i-3).Is("{") && !ts[start].Is("if", "func"); {
				start--
			}
			start = max(start, 0)
		}
		if !trivial(ts[start:end]) {
			spans = append(spans, [2]int{start, end})
		}
		i = end - 1
	}
	return spans
}

func asserts(language source.Language, ts source.Tokens, i int) bool {
	word, next := ts[i].Text, ts.At(i+1)
	if ts.At(i-1).Is("def", "func", "fn", "function", "import", "const", "void") {
		return false
	}
	switch language {
	case source.Go:
		helper := next.Is("(") && ts.At(i+2).Is("t") && ts.At(i+3).Is(",", ")") && !ts.At(i-1).Is("func")
		return helper || ts.At(i-1).Is(".") && ts.At(i-2).Is("t", "tb", "b", "f") && (strings.HasPrefix(word, "Error") || strings.HasPrefix(word, "Fa")) ||
			word == "panic" || word == "Expect" || ts.At(i-1).Is(".") && (ts.At(i-2).Is("require", "assert", "is") ||
			ts.At(i-2).Is("s", "suite", "c") && ts[i].Is("Equal", "True", "False", "NoError", "Nil", "Require", "Assert", "Check"))
	case source.Other:
		return slices.Contains([]string{"exit", "test", "diff", "grep", "cmp", "assert"}, strings.ToLower(word))
	}
	if word == "assert" || word == "raise" || word == "throw" || ts.At(i-1).Is(".") && (word == "should" || word == "unwrap") {
		return true
	}
	lower := strings.ToLower(strings.TrimLeft(word, "_"))
	named := slices.ContainsFunc([]string{"assert", "expect", "check", "verify", "raises", "fail", "panic", "debug_assert", "strictequal", "deepequal", "deepstrict", "equal", "throws"},
		func(prefix string) bool { return strings.HasPrefix(lower, prefix) })
	return next.Is("(", "!") && (named || ts.At(i-1).Is(".") && ts.At(i-2).Is("t") && !ts[i].Is("test", "end", "plan", "log", "skip", "pass", "diagnostic"))
}

// trivial reports whether an assertion cannot fail, for all that it looks at is constant.
func trivial(ts source.Tokens) bool {
	if ts.Match(0, "if", "false") || ts.Match(1, "0") && len(ts) == 2 || comparesWithItself(ts) {
		return true
	}
	looks := false
	for i, t := range ts[1:] {
		switch {
		case t.Is("or", "|") && ts.At(i+2).Is("True", "true"):
			return true
		case t.Kind == source.Word && t.Text[0] > '9' && !t.Is("true", "True") && !ts[i].Is("."), t.Kind == source.Word && ts[0].Is("exit"):
			looks = true
		}
	}
	return !looks && (ts.Has("true", "True") || ts[0].Is("assert", "expect", "assert_eq", "assertEqual", "assertEquals")) && !ts.Has("false", "False")
}

// comparesWithItself finds "assert x == x", "equal(x, x)" and Go's "if x != x {".
func comparesWithItself(ts source.Tokens) bool {
	sides := comparison().FindStringSubmatch(ts.String())
	if sides == nil {
		return false
	}
	both := strings.Join(sides[1:], "")
	return slices.ContainsFunc([]string{" = = ", " ! = ", " , "}, func(between string) bool {
		side := both[:max(len(both)-len(between), 0)/2]
		return both == side+between+side
	})
}

var comparison = text.Pattern(`^assert ([^.].*)$|^[\w .!]*(?:[eE]qual|_eq)[ !]*\( (.*) \)$|^if (?:[^;{]*; )?([^;{]*) \{`)

var (
	goSkip     = text.Pattern(`(?:\b(?:t|tb|b|f)|T \( \)) \. Skip(?:f|Now)? \(|os \. Exit \( 0 \)|if (?:false|true) \{|& & false\b|\bfalse & &|recover \( \)`)
	pythonSkip = text.Pattern(`(?:(?:pytest|mark|unittest) \.|@) skip\b|[^.] skip \(|\b(?:skipif|skipIf|skipUnless|skipTest|SkipTest|xfail|expectedFailure|importorskip)\b|__test__ = False|` +
		`except (?:AssertionError|Exception|BaseException|:)|if False :|suppress \(|raises \( AssertionError|\b_?exit \( 0? ?\)`)
	scriptSkip = text.Pattern(`\b(?:it|test|describe|suite|context|ctx|t|this|concurrent) \. (?:skip|skipIf|runIf|todo|failing|fails)\b|` +
		`\bx(?:it|test|describe) \(|"" , \{ (?:skip|todo) :|[^.] pending \(|if \( false \)|` +
		`catch (?:\( \w+ \) )?\{ \}|process \. exit \( 0? ?\)|\bassert \. \w+ = [^=]`)
	rustSkip = text.Pattern(`# \[ (?:ignore|should_panic|cfg \(|cfg_attr)|if false \{|exit \( 0 \)`)
	jvmSkip  = text.Pattern(`@ (?:\w+ \. )*(?:Disabled|Ignore|Enabled)\w*|\bassum(?:e|ing)\w* \(|enabled = false|if \( false \)|catch \( (?:Assertion\w+|Throwable)`)
	// skipFromCode is how the code under test can skip whichever test calls it.
	skipFromCode = text.Pattern(`pytest\.(?:skip|xfail)|\bSkipTest\b`)
	otherSkip    = text.Pattern(`\b(?:skip|pending|xit)\b|exit 0|\| \| true`)
)

// skips counts what keeps a test from running to its assertions, or from failing at them.
func skips(u *unit) int {
	marks := otherSkip
	switch source.LanguageOf(u.file) {
	case source.Go:
		marks = goSkip
	case source.Python:
		marks = pythonSkip
	case source.JavaScript:
		marks = scriptSkip
	case source.Rust:
		marks = rustSkip
	case source.JVM:
		marks = jvmSkip
	}
	n := count(marks(), u.tokens.Shape())
	if spans := assertionSpans(u); u.name != "" && len(spans) > 0 {
		// A bare return, or Rust's Ok(()), before the first assertion.
		for i, t := range u.tokens[:spans[0][0]] {
			if next := u.tokens.At(i + 1); t.Is("return") && (next.Indent >= 0 || next.Is(";", "}", "None") || u.tokens.Match(i+1, "Ok", "(", "(")) {
				n++
			}
		}
	}
	return n
}
