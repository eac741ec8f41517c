package ui

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/ui/pane"
)

const section = "## Step %[1]d\n\nThe **loader** reads record %[1]d once and keeps a *small* index, so `lookup` stays cheap.\n\n" +
	"```go\nfunc lookup%[1]d(key string) int {\n\treturn index[key] + %[1]d // filled by the loader\n}\n```\n"

func longSession(steps int) (events []event.Event) {
	for i := range steps {
		if i%50 == 0 {
			events = append(events, event.Prompt{Text: "task " + strconv.Itoa(i)})
		}
		id := strconv.Itoa(i)
		events = append(events, reply(fmt.Sprintf(section, i)), bash(id, "go test ./part"+id),
			event.CallFinished{ID: id, Outcome: event.CallOK, Summary: "exit 0", Content: strings.Repeat("ok  Example/Part 0.01s\n", 100)})
	}
	return events
}

// Each operation is one frame of a long session at 160x45, all panes in view.
func BenchmarkFrame(b *testing.B) {
	for _, steps := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(steps, " steps"), func(b *testing.B) { timeFrames(b, steps) })
	}
}

func timeFrames(b *testing.B, steps int) {
	h := newHarness(b)
	h.hears(longSession(steps)...)
	frames := func(name string, act func(i int)) {
		b.Run(name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				act(i)
				h.View()
			}
		})
	}
	frames("type", func(i int) { h.Update([]tea.KeyPressMsg{{Code: 'a', Text: "a"}, {Code: tea.KeyBackspace}}[i%80/40]) })
	frames("scroll", func(i int) { h.Update([]tea.KeyPressMsg{{Code: tea.KeyPgUp}, {Code: tea.KeyPgDown}}[i/1000%2]) })
	frames("resize", func(i int) { h.Update(tea.WindowSizeMsg{Width: 160 + i%2, Height: 45}) })
	for _, id := range []pane.ID{pane.Conversation, pane.Trace} {
		h.Focus(id)
		frames("search the "+string(id)+" in vain", func(int) { h.panes[id].(pane.Searcher).Find("examples", 0) })
		frames("search the "+string(id)+" for a letter", func(int) { h.panes[id].(pane.Searcher).Find("e", 1) })
	}
}

func BenchmarkResume5000Steps(b *testing.B) {
	h, events := newHarness(b), longSession(5000)
	for b.Loop() {
		h.stage(h.session, nil)
		h.hears(events...)
		h.View()
	}
}

// Each operation is a whole answer, drawn after every 400 bytes.
func BenchmarkStream(b *testing.B) {
	fence := func(lines int) string {
		return "```go\n" + strings.Repeat("\ttotal += weigh(item, 42) // each line\n", lines) + "```"
	}
	for name, answer := range map[string]string{"50 kB": strings.Repeat(fmt.Sprintf(section, 1), 250), "fence of 500": fence(500), "fence of 5000": fence(5000)} {
		b.Run(name, func(b *testing.B) {
			h := newHarness(b)
			for b.Loop() {
				for at := 0; at < len(answer); at += 400 {
					h.hear(pane.Records{Batch: []event.Record{event.Now(event.Delta{Text: answer[at:min(at+400, len(answer))]})}})
					h.View()
				}
				h.hears(reply(answer))
			}
		})
	}
}

func BenchmarkPaste1MB(b *testing.B) {
	h, paste := newHarness(b), strings.Repeat("\ta line of a long log\r", 50_000)
	for b.Loop() {
		h.Update(tea.PasteMsg{Content: paste})
		h.View()
		h.hears(event.Prompt{Text: h.prompt.Text()})
		h.prompt.Discard()
		h.View()
	}
}

func BenchmarkFirstFrame(b *testing.B) {
	h := newHarness(b)
	for b.Loop() {
		h.stage(h.session, nil)
		h.View()
	}
}
