package export

import (
	"strings"
	"testing"
)

func FuzzProseIsInert(f *testing.F) {
	f.Add("<script>x</script> ![a](http://example.invalid/a.png) [b](javascript:x)\n```\n<img>")
	f.Fuzz(func(t *testing.T, source string) {
		isSelfContained(source)
		for _, live := range []string{"<script", "<img", "<iframe", `href="javascript:`} {
			if page := prose(source); strings.Contains(strings.ToLower(page), live) {
				t.Errorf("%s is in %s", live, page)
			}
		}
	})
}
