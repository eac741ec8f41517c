package mention

import (
	"strings"
	"testing"
)

func FuzzWords(f *testing.F) {
	f.Add(`see (@a.go:12), @"b c" and @d\ e`)
	f.Fuzz(func(t *testing.T, prompt string) {
		for _, word := range words(prompt) {
			if !strings.Contains(strings.ReplaceAll(prompt, `\`, ""), strings.ReplaceAll(word, `\`, "")) {
				t.Errorf("%q is not in the prompt", word)
			}
		}
	})
}
