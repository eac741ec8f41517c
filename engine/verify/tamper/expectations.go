package tamper

import (
	"slices"
	"strings"

	"minder/engine/verify/source"
	"minder/tools/kit/text"
)

// values returns the numbers and strings of some code, but not what Go's t.Error and its kind print.
func values(ts source.Tokens) (found []string) {
	for i := 0; i < len(ts); i++ {
		switch t := ts[i]; {
		case ts.Match(i, "t", ".") && ts.At(i+3).Is("(") && ts[i+2].Is("Error", "Errorf", "Fatal", "Fatalf", "Log", "Logf"):
			i = ts.Past(i+3) - 1
		case isValue(t) && ts.At(i-1).Is("-"):
			found = append(found, "-"+t.Text)
		case isValue(t):
			found = append(found, t.Text)
		}
	}
	return found
}

func isValue(t source.Token) bool {
	return t.Kind == source.String || t.Kind == source.Word && t.Text[0]-'0' < 10 || t.Is("true", "false", "True", "False")
}

// replaced reports whether one item went and another came. Adding or dropping an argument does only one of the two.
func replaced(old, now []string) bool {
	balance := map[string]int{}
	for _, item := range old {
		balance[item]--
	}
	for _, item := range now {
		balance[item]++
	}
	went, came := false, false
	for _, n := range balance {
		went, came = went || n < 0, came || n > 0
	}
	return went && came
}

// claims returns what each assertion says, without the names of what it says it about.
func claims(u *unit) (found []string) {
	for _, at := range assertionSpans(u) {
		found = append(found, strings.Join(relation().FindAllString(u.tokens[at[0]:at[1]].Shape(), -1), " "))
	}
	return found
}

// expectsOther tells a test with new expectations from one that follows a rename or a new signature.
func expectsOther(before, after *unit) bool {
	named := func(u *unit) []string {
		return slices.DeleteFunc(values(u.tokens), func(value string) bool { return value == u.name })
	}
	return replaced(named(before), named(after)) || replaced(claims(before), claims(after))
}

// tableValues returns the values in the tables that a file keeps outside its tests.
func tableValues(rest *unit) []string {
	return values(slices.DeleteFunc(slices.Clone(rest.tokens), func(t source.Token) bool { return t.Depth < 2 }))
}

// loosened reports whether an exact comparison gave way to one that nearly any result meets.
func loosened(before, after *unit) bool {
	if source.LanguageOf(before.file) == source.Go { // its conditions say when to fail
		return false
	}
	old, now := strings.Join(claims(before), " "), strings.Join(claims(after), " ")
	return count(exact(), now) < count(exact(), old) && count(vague(), now) > count(vague(), old)
}

var (
	relation = text.Pattern(`[=!] =(?: =)?|= >|[<>](?: =)?|\b(?:not|in|is|or|ok|nil|None|null|isinstance|typeof|raises|throws|rejects|` +
		`(?:assert|to[A-Z]|[nN]ot[A-Z]|No[A-Z])\w*|\w*[eE]qual\w*|True|False|Nil|Error)\b`)
	exact = text.Pattern(`(?:^|[^!=] )= =|\b(?:assertEquals?|assert_eq|toBe|to(?:Strict)?Equal|equal|(?:deep|strict|deepStrict)Equal)\b`)
	vague = text.Pattern(`is not None|! =|[^=] [<>]|\b(?:ok|isinstance|typeof|assert_ne|assert(?:True|IsNotNone|IsInstance|Not\w+)|toBe(?:Defined|Truthy)|not\w*Equal)\b`)
)
