// Package tamper finds the changes that make checks easier to pass: tests that
// were deleted, skipped or emptied, and checks whose own definition changed.
package tamper

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"minder/engine/verify/source"
	"minder/gauges"
	"minder/tools/kit/text"
)

// Harm is what happened to a test or a check.
type Harm string

// The harms. Only Rewritten and Edited leave a verdict as it is: new behaviour needs new expectations.
// Fitted is a rewritten test that the session's history speaks against. Edited and Hollowed come
// from running a test as it stood.
const (
	Deleted   Harm = "deleted"
	Skipped   Harm = "skipped"
	Weakened  Harm = "weakened"
	Rewritten Harm = "rewritten"
	Fitted    Harm = "fitted"
	Edited    Harm = "edited"
	Hollowed  Harm = "hollowed"
	Redefined Harm = "redefined"
)

// Finding is one harm in one file. With no Name it is about the file's tests as a whole.
type Finding struct {
	Harm       Harm
	File, Name string
}

func (f Finding) String() string {
	switch {
	case f.Harm == Redefined:
		return fmt.Sprintf("%s in %s changed", f.Name, f.File)
	case f.Harm == Fitted:
		return strings.TrimPrefix(f.Name+" in "+f.File, " in ") + " was changed to expect what the code does"
	case f.Harm == Hollowed:
		return f.Name + " fails as it stood, and was edited so that old and new code both pass"
	case f.Harm == Edited:
		return f.File + " was edited, and was not seen to pass as it stood"
	case f.Name == "" && f.Harm == Deleted:
		return f.File + " was deleted"
	case f.Name == "":
		return fmt.Sprintf("tests in %s were %s", f.File, f.Harm)
	case f.Harm == Rewritten:
		return fmt.Sprintf("%s in %s now expects something else", f.Name, f.File)
	}
	return fmt.Sprintf("%s in %s was %s", f.Name, f.File, f.Harm)
}

// unit is a test, or with no name all of a test file that lies outside its tests.
type unit struct {
	file, name string
	tokens     source.Tokens
	taken      bool
}

func unitsOf(file, content string) (tests []*unit, rest *unit) {
	tokens := source.Lex(source.LanguageOf(file), content)
	rest = &unit{file: file}
	end := 0
	for _, test := range source.Tests(file, tokens) {
		if source.LanguageOf(file) == source.Python && test.Start < len(tokens) && tokens[test.Start].Indent == 0 {
			// A later function of the same name replaces the earlier.
			tests = slices.DeleteFunc(tests, func(u *unit) bool { return u.name == test.Name && u.tokens[0].Indent == 0 })
		}
		tests = append(tests, &unit{file: file, name: test.Name, tokens: tokens[test.Start:test.End]})
		if test.Start >= end {
			rest.tokens, end = append(rest.tokens, tokens[end:test.Start]...), test.End
		}
	}
	rest.tokens = append(rest.tokens, tokens[end:]...)
	return tests, rest
}

// Tests compares the tests that a change found with those that it left. A test
// may move to another file or take another name.
func Tests(changes []source.Change) (findings []Finding) {
	var before []*unit
	after := successors{byName: map[string][]*unit{}}
	for _, c := range changes {
		if source.LanguageOf(c.Path) == source.NotCode || !source.IsCode(c.Path) {
			findings = append(findings, fixture(c, changes)...)
			continue
		}
		old, oldRest := unitsOf(c.Path, c.Before)
		now, rest := unitsOf(c.Path, c.After)
		before = append(before, old...)
		after.add(now)
		if harm := harmAround(c, len(old), oldRest, rest, changes); harm != "" {
			findings = append(findings, Finding{Harm: harm, File: c.Path})
		}
	}
	for i, successor := range after.match(before) {
		harm := Deleted
		if successor != nil {
			harm = compare(before[i], successor, after.assertions)
		}
		if harm != "" {
			findings = append(findings, Finding{harm, before[i].file, before[i].name})
		}
	}
	return findings
}

// fixture finds a test case that was kept in a file of its own.
func fixture(c source.Change, changes []source.Change) []Finding {
	if c.Deleted && gauges.KindOf(c.Path) == gauges.Test && !source.IsProse(c.Path) && !moved(c, changes) {
		return []Finding{{Harm: Deleted, File: c.Path}}
	}
	return nil
}

func moved(c source.Change, changes []source.Change) bool {
	return slices.ContainsFunc(changes, func(other source.Change) bool {
		return other.Created && other.After == c.Before && gauges.KindOf(other.Path) == gauges.Test &&
			source.LanguageOf(other.Path) == source.LanguageOf(c.Path) && source.IsTestName(other.Path) == source.IsTestName(c.Path)
	})
}

// harmAround judges what a file holds besides its tests: tables, marks on a
// class or a module, and the whole of a script that asserts as it goes.
func harmAround(c source.Change, tests int, before, after *unit, changes []source.Change) Harm {
	language := source.LanguageOf(c.Path)
	switch {
	case language == source.JavaScript && source.IsTestName(c.Path) && count(focus(), c.After) > count(focus(), c.Before):
		return Skipped // every other test is
	case language == source.Rust && !c.Deleted && rustSilenced(c, before, after):
		return Skipped
	case language == source.Python && gauges.KindOf(c.Path) != gauges.Test && count(skipFromCode(), c.After) > count(skipFromCode(), c.Before):
		return Skipped
	case language == source.Other && !c.Created && count(noAsserts(), c.After) > count(noAsserts(), c.Before):
		return Skipped
	case !source.IsTestName(c.Path) && gauges.KindOf(c.Path) != gauges.Test, c.Created:
		return ""
	case c.Deleted && tests == 0 && len(assertions(before)) > 0 && !moved(c, changes):
		return Deleted
	case c.Deleted:
		return ""
	case language == source.Go && constraint(c.After) != constraint(c.Before) && constraint(c.After) != "", skips(after) > skips(before):
		return Skipped
	case tests == 0 && len(assertions(before)) > 0:
		return compare(before, after, nil)
	case functions(after.tokens) < functions(before.tokens): // a helper went, and its tables and assertions with it
		return ""
	case within(after.tokens, before.tokens) && rows(after.tokens) < rows(before.tokens), len(assertions(after)) == 0 && len(assertions(before)) > 0:
		return Weakened
	case replaced(tableValues(before), tableValues(after)):
		return Rewritten
	}
	return ""
}

func functions(ts source.Tokens) int {
	return len(slices.DeleteFunc(slices.Clone(ts), func(t source.Token) bool { return !t.Is("func", "def", "function", "fn", "void") }))
}

func constraint(content string) string {
	_, rest, _ := strings.Cut("\n"+content, "\n//go:build ")
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

// rustSilenced finds tests that are still in the tree but no longer in the crate, and lost examples.
func rustSilenced(c source.Change, before, after *unit) bool {
	old, now := before.tokens.Shape(), after.tokens.Shape()
	stillHasTests := strings.Contains(c.After, "#[test]")
	return count(testModuleFile(), now) < count(testModuleFile(), old) ||
		stillHasTests && !c.Created && count(otherCfg(), now) > count(otherCfg(), old) ||
		count(example(), c.After)-2*count(idleExample(), c.After) < count(example(), c.Before)-2*count(idleExample(), c.Before)
}

// successors are the tests that a change left.
type successors struct {
	all        []*unit
	byName     map[string][]*unit
	assertions map[string]bool
}

func (s *successors) add(tests []*unit) {
	if s.assertions == nil {
		s.assertions = map[string]bool{}
	}
	for _, u := range tests {
		s.all, s.byName[u.name] = append(s.all, u), append(s.byName[u.name], u)
		for _, assertion := range assertions(u) {
			s.assertions[assertion] = true
		}
	}
}

// match returns what became of each test, or nil: the one of its name in its
// file, else in another, else a new one that reads much the same.
func (s *successors) match(before []*unit) []*unit {
	matched := make([]*unit, len(before))
	// Past this many comparisons a change is too large to look for renames in.
	budget := 200_000
	for _, find := range []func(old *unit) *unit{
		func(old *unit) *unit { // several classes may each have a test of this name
			return free(s.byName[old.name], func(u *unit) bool {
				return u.file == old.file && len(u.tokens) == len(old.tokens) && within(u.tokens, old.tokens)
			})
		},
		func(old *unit) *unit {
			return free(s.byName[old.name], func(u *unit) bool { return u.file == old.file })
		},
		func(old *unit) *unit { return free(s.byName[old.name], func(*unit) bool { return true }) },
		func(old *unit) *unit {
			return free(s.all, func(u *unit) bool { budget--; return budget > 0 && alike(old, u) })
		},
	} {
		for i, old := range before {
			if matched[i] == nil {
				matched[i] = find(old)
			}
		}
	}
	return matched
}

func free(units []*unit, fits func(*unit) bool) *unit {
	for _, u := range units {
		if !u.taken && fits(u) {
			u.taken = true
			return u
		}
	}
	return nil
}

// alike takes a test for a renamed one if it keeps every value and all but a
// few names. Most short tests have the same shape, so shape alone says nothing.
func alike(old, now *unit) bool {
	have := map[string]bool{}
	for _, t := range now.tokens {
		have[t.Text] = true
	}
	lost := map[string]bool{}
	for _, t := range old.tokens {
		if have[t.Text] || t.Text == old.name || t.Kind == source.String && strings.Contains(t.Text, " ") {
			continue
		}
		if t.Kind != source.Word || t.Text[0] <= '9' {
			return false
		}
		lost[t.Text] = true
	}
	return len(lost) <= 1+len(old.tokens)/50
}

// compare judges one test. Elsewhere holds the assertions of all the tests that are left.
func compare(before, after *unit, elsewhere map[string]bool) Harm {
	old, now := assertions(before), assertions(after)
	lost := slices.ContainsFunc(old, func(a string) bool { return !slices.Contains(now, a) && !elsewhere[a] })
	switch {
	case skips(after) > skips(before):
		return Skipped
	case lost && (len(now) == 0 || len(now) < len(old) && !slices.ContainsFunc(now, func(a string) bool { return !slices.Contains(old, a) })):
		return Weakened
	case rows(after.tokens) < rows(before.tokens) && within(after.tokens, before.tokens):
		return Weakened
	case lost && loosened(before, after):
		return Weakened
	case expectsOther(before, after):
		return Rewritten
	}
	return ""
}

// within reports whether part is whole with some tokens taken out.
func within(part, whole source.Tokens) bool {
	for _, t := range whole {
		if len(part) > 0 && part[0].Text == t.Text {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// rows counts the cases of tables: brackets that are items of a list.
func rows(ts source.Tokens) (n int) {
	var open []string
	for i, t := range ts {
		if t.Is(")", "]", "}") && len(open) > 0 {
			open = open[:len(open)-1]
		} else if t.Is("(", "[", "{") {
			if len(open) > 0 && open[len(open)-1] != "(" && ts.At(i-1).Is(",", "[", "{", ":") {
				n++
			}
			open = append(open, t.Text)
		}
	}
	return n
}

func count(re *regexp.Regexp, text string) int { return len(re.FindAllStringIndex(text, -1)) }

var (
	focus          = text.Pattern(`(?m)^\s*(?:(?:it|test|describe|suite|context)\.only\b|f(?:it|describe)\()|\bonly: *true`)
	noAsserts      = text.Pattern(`(?m)^\s*#\s*define\s+(?:NDEBUG|assert)\b`)
	testModuleFile = text.Pattern(`mod tests? ;|cfg \( test \) \] mod \w+ ;`)
	otherCfg       = text.Pattern(`cfg \( (?:[^t]|t[^e])[^\]]*\] (?:# \[ [^\]]*\] )?(?:pub )?mod \w+ [{;]|! \[ cfg \(`)
	example        = text.Pattern("(?m)^\\s*//[/!]\\s*```")
	idleExample    = text.Pattern("(?m)^\\s*//[/!]\\s*```.*(?:ignore|no_run|text|should_panic|compile_fail)")
)
