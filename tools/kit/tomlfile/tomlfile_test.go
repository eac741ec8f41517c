package tomlfile

import (
	"errors"
	"strings"
	"testing"
)

var faults = map[string]string{
	"a = 1\nmodel = “x”":      "line 2: it has a curly quote",
	"model =\u00A0'x'":        "line 1: it has a no-break space",
	`log = "C:\Users\me\log"`: "'single quotes'",
	`log = "D:\data"`:         "'single quotes'",
	"a = [\n":                 "line ",
}

func TestAFaultIsNamedAsItWasTyped(t *testing.T) {
	for source, want := range faults {
		if err := Decode(source, new(any)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for source := range faults {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if bad, ok := errors.AsType[*Error](Decode(source, new(any))); ok && (bad.Line < 1 || bad.Line > strings.Count(source, "\n")+1) {
			t.Errorf("there is no such line: %v", bad)
		}
	})
}
