package ui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"minder/ui/keys"
	"minder/ui/look"
)

var update = flag.Bool("update", false, "write docs/keys.md from the key table")

const referencePreface = `# Keys and commands

This page is generated from the key table: ` + "`go test ./ui -run KeyReference -update`" + `. On the screen, ` + "`?`" + ` shows the same
list and ` + "`ctrl+p`" + ` searches it. ` + "`ctrl+x u`" + ` means two presses, one after the other. The last column is the name by which
[a key is remapped](screen.md#remapping-keys). A dialog shows its own keys at its foot.
`

func everyBinding() keys.Table {
	r := &root{look: &look.Look{}}
	r.stage(nil, nil)
	return r.bindings()
}

func TestKeyReference(t *testing.T) {
	code := func(words ...string) string {
		if len(words) == 0 || words[0] == "" {
			return ""
		}
		return "`" + strings.ReplaceAll(strings.Join(words, "` `"), "|", `\|`) + "`"
	}
	var page strings.Builder
	page.WriteString(referencePreface)
	for _, group := range everyBinding().Groups() {
		fmt.Fprintf(&page, "\n## %s\n\n| Keys | Command | Does | Name |\n|---|---|---|---|\n", group.Title)
		for _, b := range group.Bindings {
			commands := []string{b.Command()}
			for _, other := range b.Slash[min(len(b.Slash), 1):] {
				commands = append(commands, "/"+other)
			}
			fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", code(b.Keys...), code(commands...), b.Describe(), code(b.ID))
		}
	}
	const path = "../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, _ := os.ReadFile(path); strings.ReplaceAll(string(written), "\r\n", "\n") != page.String() {
		t.Error("docs/keys.md is stale: run go test ./ui -run KeyReference -update")
	}
}

func TestKeyTable(t *testing.T) {
	table := everyBinding()
	commands := map[string]string{}
	for _, b := range table {
		if b.ID == "" || b.Label == "" {
			t.Errorf("an action needs an id and a label: %+v", b.Action)
		}
		if len(b.Keys) > 0 && slices.Contains([]string{"ctrl+a", "ctrl+b"}, b.Keys[0]) {
			t.Errorf("%s needs %s, which tmux or screen takes", b.ID, b.Keys[0])
		}
		for _, name := range b.Slash {
			if other, taken := commands[name]; taken && other != b.ID {
				t.Errorf("/%s is both %s and %s", name, other, b.ID)
			}
			commands[name] = b.ID
		}
	}
	// A key may be shared, but only with an action that at times stands aside.
	for _, clash := range table.Clashes() {
		first := table[slices.IndexFunc(table, func(b keys.Binding) bool { return b.ID == clash.A })]
		if first.WhyNot == nil {
			t.Errorf("%s always goes to %s, and never to %s", clash.Key, clash.A, clash.B)
		}
	}
}

func TestEveryKeyAndCommandHasAScenario(t *testing.T) {
	tried := map[[2]string]bool{}
	files, _ := filepath.Glob("../testdata/scenarios/*/*.txtar")
	act := regexp.MustCompile(`(?m)^act (\S+) (?:'(/[a-z-]+|!)[^']*'|'([^']+)'|(\S+)) `)
	for _, file := range files {
		script, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range act.FindAllStringSubmatch(string(script), -1) {
			tried[[2]string{line[1], line[2] + line[3] + line[4]}] = true
		}
	}
	for _, group := range everyBinding().Groups() {
		for _, b := range group.Bindings {
			ways := slices.Clone(b.Keys)
			for _, name := range b.Slash {
				ways = append(ways, either(name == "!", name, "/"+name))
			}
			if len(ways) == 0 {
				t.Errorf("%s has no key and no command", b.ID)
			}
			for _, way := range ways {
				if !tried[[2]string{b.ID, way}] {
					t.Errorf("no scenario has: act %s '%s' has EFFECT", b.ID, way)
				}
				delete(tried, [2]string{b.ID, way})
			}
		}
	}
	for stale := range tried {
		if stale[0] != "dialog" {
			t.Errorf("a scenario does %s by %s, which is not one of its keys", stale[0], stale[1])
		}
	}
}
