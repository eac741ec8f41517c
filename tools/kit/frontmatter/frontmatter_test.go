package frontmatter

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func parse(t *testing.T, fields string) Document {
	t.Helper()
	doc, err := Parse("---\n" + fields + "\n---\nbody\n")
	if err != nil || doc.Body != "body\n" {
		t.Fatalf("%q: body %q, error %v", fields, doc.Body, err)
	}
	return doc
}

func TestText(t *testing.T) {
	for fields, want := range map[string]string{
		"a_b: Quick flow: commit, push":      "Quick flow: commit, push",
		"A-B :  fix #12  \n\n# comment":      "fix #12",
		"a_b: [file] [line]":                 "[file] [line]",
		"a_b: [message]":                     "[message]",
		"a_b: *.go & {more}":                 "*.go & {more}",
		`a_b: "$PY" -m pytest "x"`:           `"$PY" -m pytest "x"`,
		`a_b: "one\ttwo" # comment`:          "one\ttwo",
		`a_b: 'it''s'`:                       "it's",
		"a_b: >-\n  one\n  two\nc: d":        "one two",
		"a_b: |\n  # one\n  ---\n  two":      "# one\n---\ntwo\n",
		"a_b: one\n  two":                    "one two",
		"meta:\n  a_b: inner\na_b: outer":    "outer",
		"# comment\na_b:\n- one\n- two\nc: ": "one, two",
		"a_b:":                               "",
	} {
		if got := parse(t, fields).Text("a-b"); got != want {
			t.Errorf("%q reads as %q, want %q", fields, got, want)
		}
	}
}

func TestList(t *testing.T) {
	for _, value := range []string{"Read, Grep,", `[Read, "Grep"]`, "\n  - Read\n  - Grep", "[\n  Read,\n  Grep\n]", `"Read, Grep"`} {
		if got := parse(t, "tools: "+value).List("tools"); !slices.Equal(got, []string{"Read", "Grep"}) {
			t.Errorf("%q reads as %q", value, got)
		}
	}
}

func TestTextWithoutFieldsIsAllBody(t *testing.T) {
	const text = "\nHello\n---\na: b\n---\n"
	if doc, err := Parse(text); err != nil || doc.Body != text || len(doc.Fields) != 0 {
		t.Errorf("got %+v, %v", doc, err)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n---\na: b\n":                          "line 2: the front matter has no closing",
		"---\na: b\nno colon\n---\n":             `line 3: expected "key: value"`,
		"---\n" + strings.Repeat("a: b\n", 1001): "line 1002: the front matter has more than 1000",
		"---\n  a: b\n---\n":                     `line 2: expected "key: value"`,
		"---\na: b\nA: c\n---\n":                 "line 3: a is already set on line 2",
		"---\na: b\nc: \"open\n---\n":            "line 3: c: found unexpected end",
		"---\na: b\nc: d\n  e: f\n---\n":         "line 4: c: mapping values",
		"---\na: b\nc:\n\t- tabbed\n---\n":       "line 4: c: found character",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\na: [b, 'c']\nd: |\n  e\n---\nf")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := Parse(text)
		if at, ok := errors.AsType[*Error](err); err != nil && (!ok || at.Line < 1 || at.Line > strings.Count(text, "\n")+1) {
			t.Errorf("%v points outside the text", err)
		}
	})
}

func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"", "plain", "a: b", "[x]", " pad ", "two\nlines\r", `"q"`, "a,b", "\xff", "|", "a\u00a0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := parse(t, "a: "+Quote(text)).Text("a"); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
		items := []string{text, "b"}
		if got := parse(t, "a: "+QuoteList(items)).List("a"); utf8.ValidString(text) && !slices.Equal(got, items) {
			t.Errorf("%q came back as %q", items, got)
		}
	})
}
