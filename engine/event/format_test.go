package event

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// The fixture has a line for each stored kind, with every field filled. Add to it; never change what is there.
func TestEveryFieldOfFormatOneIsStillRead(t *testing.T) {
	fixture, err := os.ReadFile("testdata/format1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(fixture)) {
		var was, now map[string]any
		if err := json.Unmarshal([]byte(line), &was); err != nil {
			t.Fatal(err)
		}
		kind := was["kind"].(string)
		if stored[kind] == nil {
			t.Fatalf("%s events are no longer read", kind)
		}
		e := reflect.New(stored[kind]).Interface()
		if err := json.Unmarshal([]byte(line), e); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		again, _ := json.Marshal(e) // a failure leaves nothing, which keeps nothing
		if delete(was, "kind"); json.Unmarshal(again, &now) != nil || !keeps(now, was) {
			t.Errorf("stored as %sread as   %s", line, again)
		}
	}
}

// keeps reports whether now has all that was had. It may have more fields.
func keeps(now, was any) bool {
	switch was := was.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for key, value := range was {
			if !keeps(now[key], value) {
				return false
			}
		}
		return true
	case []any:
		now, _ := now.([]any)
		return slices.EqualFunc(now, was, keeps)
	}
	return now == was
}

func TestEveryStoredKindHasAFixtureAndIsDocumented(t *testing.T) {
	for file, quote := range map[string]string{"testdata/format1.jsonl": `"`, "../../docs/formats.md": "`"} {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for kind := range stored {
			if !strings.Contains(string(content), quote+kind+quote) {
				t.Errorf("%s lacks the kind %s", file, kind)
			}
		}
	}
}
