package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"minder/testdata/rig"
)

func manual(t *testing.T) map[string]string {
	paths, _ := filepath.Glob("../../docs/*.md")
	pages := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md") {
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(page)
	}
	return pages
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`]\(([^):#]*)(#[^)]*)?\)`), regexp.MustCompile(`[^a-z0-9 _-]`)
	for path, page := range manual(t) {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			content, _ := os.ReadFile(target)
			for line := range strings.Lines(strings.ToLower(string(content))) {
				heading := notInAnchor.ReplaceAllString(strings.TrimLeft(line, "# "), "")
				found = found || line[0] == '#' && "#"+strings.ReplaceAll(heading, " ", "-") == match[2]
			}
			if !found {
				t.Errorf("%s: %s%s is not there", path, match[1], match[2])
			}
		}
	}
}

// Every command line in the manual names a real command, with flags that it has.
func TestTheManualsCommandsExist(t *testing.T) {
	example, flag := regexp.MustCompile("(?m)(?:^ {4}|^|`|\\| )minder((?: [a-z-]+)*)((?: +[^`|\n#]*)?)"), regexp.MustCompile(`[ \[]--([a-z-]+)`)
	for path, page := range manual(t) {
		for _, match := range example.FindAllStringSubmatch(page, -1) {
			root := NewRoot()
			root.InitDefaultVersionFlag()
			cmd, _, _ := root.Find(strings.Fields(match[1]))
			if cmd == root && match[1] != "" && !strings.HasPrefix(match[1], " -") {
				if match[0][0] == '`' {
					t.Errorf("%s: there is no `minder%s`", path, match[1])
				}
				continue // or else a sentence that begins with the name
			}
			cmd.InitDefaultHelpFlag()
			for _, name := range flag.FindAllStringSubmatch(match[0], -1) {
				if cmd.Flag(name[1]) == nil {
					t.Errorf("%s: `%s` has no --%s", path, cmd.CommandPath(), name[1])
				}
			}
		}
	}
}

// Every code block in the manual is run by a scenario, with `follow` or `example`.
func TestTheManualsExamplesAreRun(t *testing.T) {
	run := map[rig.Example]bool{}
	use := regexp.MustCompile(`(?m)^(?:! )?(?:follow|example) (\S+) '([^']+)'`)
	scenarios, _ := filepath.Glob("../../testdata/scenarios/*/*.txtar")
	for _, path := range scenarios {
		script, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range use.FindAllStringSubmatch(string(script), -1) {
			example, _ := rig.FindExample(match[1], match[2]) // the scenario reports what is not there
			run[example] = true
		}
	}
	// Pictures and output are marked as text, and engine/config loads the TOML. These two need a person or `task try-release`.
	elsewhere := []string{"export ANTHROPIC_API_KEY", "go install ."}
	for path := range manual(t) {
		examples, err := rig.Examples(strings.TrimPrefix(path, "../../"))
		if err != nil {
			t.Fatal(err)
		}
		for _, example := range examples {
			excused := slices.ContainsFunc(elsewhere, func(words string) bool { return strings.Contains(example.Text, words) })
			if !run[example] && !excused && example.Language != "text" && example.Language != "toml" {
				t.Errorf("%s: no scenario in testdata/scenarios/manual runs this:\n%s", path, example.Text)
			}
		}
	}
}
