// Package look keeps what the user chose about the screen, from one run to the
// next: the theme, the arrangement of the panes, and whether thinking shows.
package look

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"path/filepath"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"minder/themes"
	"minder/tools/kit/safefile"
	"minder/ui/layout"
)

const format = 1

// Saved is the content of screen.json.
type Saved struct {
	Format       int            `json:"format"`
	Theme        string         `json:"theme,omitempty"`
	HideThinking bool           `json:"hide_thinking,omitempty"`
	Layout       layout.Choices `json:"layout,omitzero"`
}

// Look is the choices in force.
type Look struct {
	Saved
	// Profile is what the terminal can show.
	Profile colorprofile.Profile

	home string
	// configured is the theme in the settings, which wins at each start.
	configured string
	// readOnly protects a file that this program could not read.
	readOnly bool
	light    bool
	// background is the terminal's own, once it has said.
	background color.Color
	chosen     themes.Entry
	theme      *themes.Theme
}

// Open reads the choices in minder's home. Despite an error, the look is usable.
func Open(home, configured string) (*Look, error) {
	l := &Look{home: home, configured: configured, chosen: auto()}
	problem := l.read()
	name := cmp.Or(configured, l.Theme, themes.Auto)
	if name == themes.Auto {
		return l, problem
	}
	entries, err := l.catalog()
	if entry, unknown := themes.Find(entries, name); unknown != nil {
		problem = errors.Join(problem, err, unknown)
	} else {
		l.chosen = entry
	}
	return l, problem
}

func auto() themes.Entry {
	return themes.Entry{Name: themes.Auto, About: "dark or light, as the terminal is"}
}

func (l *Look) path() string { return filepath.Join(l.home, "screen.json") }

func (l *Look) read() error {
	content, err := safefile.ReadText(l.path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(content), &l.Saved)
	}
	if err == nil && l.Format > format {
		err = errors.New("it was written by a newer minder")
	}
	if l.readOnly = err != nil; l.readOnly {
		l.Saved = Saved{}
		return fmt.Errorf("%s: %w; the layout is not remembered until that file is mended or removed", l.path(), err)
	}
	return nil
}

// Save stores the choices.
func (l *Look) Save() error {
	if l.readOnly {
		return nil
	}
	l.Format = format
	data, err := json.MarshalIndent(l.Saved, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Write(l.path(), append(data, '\n'), 0o600)
}

func (l *Look) catalog() ([]themes.Entry, error) {
	entries, err := themes.Catalog(filepath.Join(l.home, "themes"))
	return append([]themes.Entry{auto()}, entries...), err
}

// Current returns the theme to draw with.
func (l *Look) Current() *themes.Theme {
	if l.theme != nil {
		return l.theme
	}
	switch {
	case l.fewColours():
		l.theme = themes.Bundled(themes.Terminal)
	case l.chosen.Name != themes.Auto:
		l.theme = themes.New(l.chosen.Name, l.chosen.Palette)
	case l.light:
		l.theme = themes.Bundled(themes.Light)
	default:
		l.theme = themes.Bundled(themes.Dark)
	}
	if l.chosen.Name == themes.Auto && l.background != nil && !l.fewColours() {
		l.theme = themes.New(l.theme.Name, l.theme.Palette.On(l.background))
	}
	if l.Profile == colorprofile.ANSI256 {
		l.theme = themes.New(l.theme.Name, l.theme.Palette.Indexed())
	}
	return l.theme
}

// fewColours reports whether the terminal has sixteen colours or none. Then
// only its own palette is sure to read, whatever was chosen.
func (l *Look) fewColours() bool { return l.Profile < colorprofile.ANSI256 }

// Paints reports whether the theme brings its own background, as one that was
// chosen by name does.
func (l *Look) Paints() bool {
	return l.chosen.Name != themes.Auto && l.Current().Background.Color != nil
}

// Ask asks the terminal for its background. Nothing waits for the answer.
func (l *Look) Ask() tea.Cmd {
	if l.fewColours() {
		return nil
	}
	return tea.RequestBackgroundColor
}

// SetLight says whether the terminal's own background is light.
func (l *Look) SetLight(light bool) {
	if light != l.light {
		l.light, l.theme = light, nil
	}
}

// SetBackground takes the terminal's answer to Ask.
func (l *Look) SetBackground(answer tea.BackgroundColorMsg) {
	if answer.Color != l.background {
		l.light, l.background, l.theme = !answer.IsDark(), answer.Color, nil
	}
}

func (l *Look) use(entry themes.Entry) { l.chosen, l.theme = entry, nil }
