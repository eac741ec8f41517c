package export

import (
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	unsafehtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"minder/engine/event"
	"minder/gauges"
	"minder/providers"
)

// hostile tries every way out of text that a page or a Markdown file has.
var hostile = []string{
	"</pre></title><script>alert(1)</script>", "<img src=x onerror=alert(1)>", "![pixel](http://example.invalid/p.png)",
	"```\n<script>alert(1)</script>", "````\n</details><iframe>", "<javascript:alert(1)> <style>*{}</style>", "\x1b]0;title\a<b onclick=x>",
}

func session(foreign string) *Document {
	var records []event.Record
	for i, e := range []event.Event{
		event.Started{ID: "id"},
		event.Prompt{Text: foreign, Attachments: []event.Attachment{{Name: foreign, Text: foreign}}},
		event.Reply{Message: &providers.Message{Blocks: []providers.Block{{Kind: providers.BlockThinking, Text: foreign}, {Kind: providers.BlockText, Text: foreign}}}},
		event.CallFinished{Name: foreign, Summary: foreign, Content: foreign, Changes: []event.Change{{}}},
		event.Notice{Text: foreign},
		event.TurnEnded{Ending: event.Failed, Error: foreign},
	} {
		records = append(records, event.Record{Seq: i + 1, Event: e})
	}
	return New(records, func(event.Change) string { return foreign })
}

func assertInert(t *testing.T, page string, styles int) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(page))
	if err != nil || strings.Contains(page, "\x1b") {
		t.Fatalf("%v in %q", err, page)
	}
	for n := range root.Descendants() {
		if n.Type != html.ElementNode {
			continue
		}
		if n.Data == "style" {
			styles--
		}
		active := slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return strings.HasPrefix(a.Key, "on") || a.Key == "src" })
		if active || styles < 0 || n.Data == "script" || n.Data == "iframe" {
			t.Fatalf("text became a <%s> in:\n%s", n.Data, page)
		}
	}
}

func TestAllTextStaysText(t *testing.T) {
	for _, foreign := range hostile {
		d := session(foreign)
		assertInert(t, d.HTML(), 1)
		if strings.Contains(d.HTML(), `href="javascript`) {
			t.Errorf("%q became a link", foreign)
		}

		var rendered strings.Builder
		if err := goldmark.New(goldmark.WithRendererOptions(unsafehtml.WithUnsafe())).Convert([]byte(d.Markdown()), &rendered); err != nil {
			t.Fatal(err)
		}
		assertInert(t, rendered.String(), 0)
		if !strings.Contains(rendered.String(), "<h2>Gauges</h2>") {
			t.Errorf("%q swallowed the rest of the document", foreign)
		}
	}
}

func TestATagInProseIsKept(t *testing.T) {
	if got := prose("a **Vec<String>**"); got != "<p>a <strong>Vec&lt;String&gt;</strong></p>\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheChartHasAPeakBeforeAnyCorrection(t *testing.T) {
	events := []event.Event{event.Prompt{Text: "go"}}
	for range 3 {
		events = append(events, event.CallStarted{ID: "1", Name: "bash", Arguments: []byte(`{"command":"cat gone"}`)},
			event.CallFinished{ID: "1", Name: "bash", Outcome: event.CallFailed, ExitCode: new(1), Content: "cat: gone: No such file or directory"})
	}
	var records []event.Record
	for i, e := range events {
		records = append(records, event.Record{Seq: i + 1, Event: e})
	}
	d := New(records, nil)
	if scores, now := d.scores[gauges.Loop], d.final.Readings[gauges.Loop].Score; now == 0 || !slices.Contains(scores, now) {
		t.Errorf("LOOP is %d, and its chart %v", now, scores)
	}
}
