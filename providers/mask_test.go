package providers_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"minder/providers"
)

func TestAKeyIsMaskedHoweverTheStreamIsCut(t *testing.T) {
	const key = "sk-sk-0123456789"
	secrets := []string{"", "placeholder", key}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{key, "sk-", "s", " ", "placeholder", key[:9]})).Draw(t, "pieces"), "")
		var got strings.Builder
		stream := providers.MaskedStream{Secrets: secrets, Send: func(piece string) { got.WriteString(piece) }}
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "n")
			stream.Write(rest[:n])
			rest = rest[n:]
		}
		stream.Flush()
		want := strings.ReplaceAll(text, key, `(s|sk|sk-|sk-s)?\[redacted\]`)
		if !regexp.MustCompile("^" + want + "$").MatchString(got.String()) {
			t.Fatalf("got %q, want %s", got.String(), want)
		}
	})
}

func TestAWordThatEndsAsAKeyBeginsIsNotHeldBack(t *testing.T) {
	heard := ""
	stream := providers.MaskedStream{Secrets: []string{"sk-0123456789"}, Send: func(piece string) { heard += piece }}
	if stream.Write("Running the tests"); heard != "Running the tests" {
		t.Errorf("heard %q", heard)
	}
}
