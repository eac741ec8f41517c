package pane

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMatchesIsContainsInAnyCase(t *testing.T) {
	letters := rapid.SampledFrom([]rune("eExXzZ é1É"))
	rapid.Check(t, func(t *rapid.T) {
		text, query := rapid.StringOfN(letters, 0, 30, -1).Draw(t, "text"), rapid.StringOfN(letters, 0, 3, -1).Draw(t, "query")
		if want := strings.Contains(strings.ToLower(text), strings.ToLower(query)); Matches(text, query) != want {
			t.Fatalf("want %v", want)
		}
	})
}
