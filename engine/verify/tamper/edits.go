package tamper

import (
	"maps"
	"slices"

	"minder/engine/verify/source"
)

// Alters reports whether a change does more to a test, a helper or a fixture than add tests and imports.
func Alters(c source.Change) bool {
	if c.Created || c.Deleted || source.IsProse(c.Path) || !source.IsTest(c.Path) {
		return false
	}
	if !source.IsCode(c.Path) {
		return true
	}
	old, oldRest := unitsOf(c.Path, c.Before)
	now, rest := unitsOf(c.Path, c.After)
	kept := map[string]bool{}
	for _, u := range now {
		kept[u.tokens.String()] = true
	}
	return slices.ContainsFunc(old, func(u *unit) bool { return !kept[u.tokens.String()] }) ||
		!within(oldRest.tokens, rest.tokens) || rebinds(oldRest.tokens, rest.tokens, old)
}

// rebinds reports whether what was added around the tests has a name that they use.
func rebinds(before, after source.Tokens, tests []*unit) bool {
	added := map[string]int{}
	for _, t := range after {
		added[t.Text]++
	}
	for _, t := range before {
		added[t.Text]--
	}
	return slices.ContainsFunc(tests, func(u *unit) bool {
		return slices.ContainsFunc(u.tokens, func(t source.Token) bool { return t.Kind == source.Word && added[t.Text] > 0 })
	})
}

// FollowsRemoval reports whether the tests have stopped using a name that the code no longer has.
func FollowsRemoval(tests, code []source.Change) bool {
	removed := dropped(code)
	for word := range dropped(tests) {
		if removed[word] && word[0] > '9' {
			return true
		}
	}
	return false
}

// dropped returns the words that a file had and has lost.
func dropped(changes []source.Change) map[string]bool {
	lost := map[string]bool{}
	for _, c := range changes {
		language, kept := source.LanguageOf(c.Path), map[string]bool{}
		for _, word := range source.Lex(language, c.After).Words() {
			kept[word] = true
		}
		for _, word := range source.Lex(language, c.Before).Words() {
			lost[word] = lost[word] || !kept[word]
		}
	}
	maps.DeleteFunc(lost, func(_ string, is bool) bool { return !is })
	return lost
}
