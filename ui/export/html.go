package export

import (
	_ "embed"
	"fmt"
	"html"
	"path/filepath"
	"slices"
	"strings"

	"minder/gauges"
)

//go:embed page.css
var css string

// HTML returns the session as one page that loads nothing and runs nothing.
func (d *Document) HTML() string {
	var b strings.Builder
	fmt.Fprintf(&b, `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%s</title>
<style>%s</style>
<h1>%[1]s</h1>
<p class="facts">%[3]s</p>
<section class="gauges">
`, html.EscapeString(d.title), css, html.EscapeString(strings.Join(d.facts, " · ")))
	for _, g := range gauges.All {
		d.writeGauge(&b, g)
	}
	b.WriteString("</section>\n")
	for _, e := range d.entries {
		e.writeHTML(&b)
	}
	return b.String() + "</html>\n"
}

func (d *Document) writeGauge(b *strings.Builder, g gauges.Gauge) {
	reading := d.final.Readings[g]
	scores := slices.Concat([]int{0}, d.scores[g], []int{reading.Score})
	var points strings.Builder
	for step, score := range scores {
		fmt.Fprintf(&points, "%d,%d ", step, 100-score)
	}
	fmt.Fprintf(b, `<figure class="%s"><figcaption><b>%s</b> %d %s <small>highest %d</small></figcaption>`+
		`<svg viewBox="0 -4 %d 108" preserveAspectRatio="none" role="img" aria-label="%[2]s at each step"><polyline points="%[7]s"/></svg></figure>`+"\n",
		strings.ToLower(fmt.Sprint(reading.Band)), g, reading.Score, reading.Band, slices.Max(scores), len(scores)-1, points.String())
}

func (e entry) writeHTML(b *strings.Builder) {
	body := html.EscapeString(strings.TrimRight(e.body, "\n"))
	class := string(e.kind)
	if e.failed {
		class += " failed"
	}
	switch {
	case e.kind == fromUser:
		fmt.Fprintf(b, "<pre class=%q>\n%s</pre>\n", class, body)
	case e.kind == fromModel:
		fmt.Fprintf(b, "<article>%s</article>\n", prose(e.body))
	case e.kind == thinking:
		fmt.Fprintf(b, "<details class=%q><summary>Thinking</summary><pre>\n%s</pre></details>\n", class, body)
	case e.verdict != "":
		fmt.Fprintf(b, "<section class=\"receipt %s\"><b>%s</b><pre>\n%s</pre></section>\n", html.EscapeString(string(e.verdict)), html.EscapeString(e.heading), body)
	case body == "":
		fmt.Fprintf(b, "<p class=%q>%s %s</p>\n", class, e.sign(), html.EscapeString(e.heading))
	default:
		fmt.Fprintf(b, "<details class=%q><summary>%s %s</summary><pre>\n%s</pre></details>\n", class, e.sign(), html.EscapeString(e.heading), body)
	}
	for _, unified := range e.diffs {
		b.WriteString(`<pre class="diff">`)
		inHunk := false
		for line := range strings.Lines(unified) {
			tag := "span"
			if inHunk = inHunk || line[0] == '@'; !inHunk || line[0] == '@' {
				tag = "b"
			} else if changed, ok := map[byte]string{'+': "ins", '-': "del"}[line[0]]; ok {
				tag = changed
			}
			fmt.Fprintf(b, "<%s>%s</%[1]s>", tag, html.EscapeString(line))
		}
		b.WriteString("</pre>\n")
	}
}

// NamesPage reports whether a file's name asks for HTML.
func NamesPage(path string) bool {
	return strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".htm")
}
