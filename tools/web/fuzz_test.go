package web

import (
	"net/url"
	"testing"
)

func FuzzMarkdown(f *testing.F) {
	f.Add(`<base href="/b/"><ul><li><a href="a">x</a><blockquote><table><tr><td colspan=9><img src="data:x"></table>`)
	f.Fuzz(func(t *testing.T, page string) {
		if out, _ := markdown(t.Context(), page, &url.URL{Scheme: "https", Host: "example.invalid"}); len(out) > 1000+200*len(page) {
			t.Errorf("%d bytes became %d", len(page), len(out))
		}
	})
}
