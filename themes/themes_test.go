package themes

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func contrast(a, b string) float64 { return ratio(rgb(a), rgb(b)) }

func TestEveryTextReadsOnEveryBackground(t *testing.T) {
	if got := contrast("#767676", "#ffffff"); math.Abs(got-4.54) > 0.01 {
		t.Fatalf("the formula gives %.2f for WCAG's own example", got)
	}
	entries := slices.Clone(bundled)
	for name, backgrounds := range map[string]string{Dark: "#1e1e1e #282c34 #002b36 #300a24 #2e3440 #3f3f3f", Light: "#fdf6e3 #eff1f5 #fbf1c7 #e1e2e7"} {
		for background := range strings.FieldsSeq(backgrounds) {
			p := Bundled(name).Palette.On(rgb(background))
			if entries = append(entries, Entry{Name: name + " on " + background, Palette: p}); contrast(p.Surface, background) < 1.1 {
				t.Errorf("%s cannot be seen on %s", p.Surface, background)
			}
		}
	}
	for _, entry := range entries {
		if entry.Name == Terminal {
			continue // its colours are the user's
		}
		roles := entry.Palette.Roles()
		for ink := range strings.FieldsSeq("text muted accent info good warn bad keyword string number comment function type") {
			grounds := "background surface selected added removed"
			if ink == "text" {
				grounds += " added_word removed_word"
			}
			for ground := range strings.FieldsSeq(grounds) {
				if ratio := contrast(*roles[ink], *roles[ground]); ratio < 4.5 {
					t.Errorf("%s: %s on %s is %.2f:1", entry.Name, ink, ground, ratio)
				}
			}
		}
	}
}

func TestDiffSidesDifferIn256Colours(t *testing.T) {
	for _, entry := range bundled {
		p := entry.Palette.Indexed()
		if entry.Name != Terminal && (p.Added == p.Removed || p.Added == p.AddedWord || contrast(p.Text, p.Added) < 4.5 || contrast(p.Muted, p.Selected) < 4.5) {
			t.Errorf("%s: %+v", entry.Name, p)
		}
		for _, state := range []string{p.Good, p.Warn, p.Bad} {
			if c := rgb(state); c.R == c.G && c.G == c.B {
				t.Errorf("%s: a state is the grey %s", entry.Name, state)
			}
		}
	}
}

func TestUserThemes(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"clean.toml":   "base = \"light\"\naccent = \"#aa00ff\"\nadded_word = 22\n",
		"Saved.TOML":   "\uFEFF\r\nBase = 'Light'\r\n\r\nACCENT = \" #AA00FF \"\r\nadded-word = \"22\"",
		"role.toml":    "acent = \"#fff\"",
		"colour.toml":  "accent = \"purple\"",
		"syntax.toml":  "\naccent = #fff",
		"twice.toml":   "accent = 1\nAccent = 2",
		"white.toml":   "background = '#fdf6e3'",
		"ignored.json": "{",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	entries, problems := Catalog(dir)
	want := Bundled(Light).Palette
	want.Accent, want.AddedWord = "#aa00ff", "22"
	for _, name := range []string{"clean", "SAVED"} {
		if entry, err := Find(entries, name); err != nil || entry.Palette != want {
			t.Errorf("%s: %+v, %v", name, entry.Palette, err)
		}
	}
	for _, words := range []string{`role.toml: unknown role "acent"; did you mean "accent"?`, `colour.toml: accent must be a colour`, "syntax.toml: line 2", "a line looks like", `"accent" is given twice`} {
		if problems == nil || !strings.Contains(problems.Error(), words) {
			t.Errorf("no %q in %v", words, problems)
		}
	}
	if white, _ := Find(entries, "white"); contrast(white.Palette.Text, white.Palette.Background) < 4.5 {
		t.Errorf("a light background alone gives %+v", white.Palette)
	}
	if len(entries) != len(bundled)+3 {
		t.Errorf("%d entries", len(entries))
	}
}

func TestInksNest(t *testing.T) {
	theme := Bundled(Terminal)
	got := theme.Good.Render("a" + theme.Bad.Render("b") + "c")
	if want := "\x1b[32ma\x1b[31mb\x1b[39m\x1b[32mc\x1b[39m"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestHighlightingKeepsEachLine(t *testing.T) {
	const source = "/* a\n\nb */\nfunc f() string { return `x\ny` }\n"
	for language, coloured := range map[string]bool{"go": true, "cmd/main.go": true, "Golang": true, "": false, "no such": false} {
		got := strings.Join(Bundled(Dark).Highlight(language, source), "\n")
		if ansi.Strip(got) != source || (got != source) != coloured {
			t.Errorf("%q: %q", language, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("base = 'paper'\ntext = '#123'\nrule = 8")
	f.Fuzz(func(t *testing.T, source string) {
		if p, err := Parse(source); err == nil && ansi.Strip(New("", p.Indexed()).Muted.Render("x")) != "x" {
			t.Errorf("%+v makes an ink that draws", p)
		}
	})
}
