// Package themes alone knows colour values. A Palette gives each role a
// colour; a Theme is the inks, Markdown style and syntax colours made from one.
package themes

// Theme is what the screen draws with. It never changes once made, so its
// address can key a cache. Plain text needs no ink.
type Theme struct {
	Name    string
	Palette Palette

	// Hierarchy: Strong above plain text above Muted. Rule is for lines only.
	Strong, Italic, Muted, Rule Ink
	// Accent marks the one place that is active; Info marks names and paths.
	Accent, Info Ink
	// States. Each goes with a sign or a word, for those who see no colour.
	Good, Warn, Bad Ink
	// Backgrounds: a raised area, the row under the cursor, a search match.
	Surface, Selected, Match Ink
	// Backgrounds of a diff's lines, and of the words that changed in them.
	Added, Removed, AddedWord, RemovedWord Ink

	// Glow runs from Accent to Info, for the name on the first screen.
	Glow [6]Ink

	// Text and Background are for a theme that fills the screen itself.
	Text, Background Ink

	keyword, literal, number, comment, function, typeName Ink
}

// New makes a theme from a palette.
func New(name string, p Palette) *Theme {
	var none Ink
	t := &Theme{
		Name: name, Palette: p, Text: pen(p.Text, none), Background: wash(p.Background, none),
		Strong: bold, Italic: italic, Muted: pen(p.Muted, faint), Rule: pen(p.Rule, faint),
		Accent: pen(p.Accent, none), Info: pen(p.Info, none),
		Good: pen(p.Good, none), Warn: pen(p.Warn, none), Bad: pen(p.Bad, none),
		Surface: wash(p.Surface, none), Selected: wash(p.Selected, bold), Match: reverse,
		Added: wash(p.Added, none), Removed: wash(p.Removed, none),
		AddedWord: wash(p.AddedWord, underline), RemovedWord: wash(p.RemovedWord, underline),

		keyword: pen(p.Keyword, none), literal: pen(p.String, none), number: pen(p.Number, none),
		comment: pen(p.Comment, faint), function: pen(p.Function, none), typeName: pen(p.Type, none),
	}
	for i := range t.Glow {
		t.Glow[i] = pen(mix(p.Accent, p.Info, float64(i)/float64(len(t.Glow)-1)), none)
	}
	return t
}

// Band returns the ink of a gauge's band, counted from the calmest: stable,
// watch, warning, alert. A gauge stays quiet until it matters.
func (t *Theme) Band(rank int) Ink {
	bands := [...]Ink{t.Muted, t.Info, t.Warn, t.Bad}
	return bands[min(max(rank, 0), len(bands)-1)]
}

// Named returns the ink that a display hook asks for; any other name is plain.
func (t *Theme) Named(style string) Ink {
	switch style {
	case "green":
		return t.Good
	case "red":
		return t.Bad
	case "yellow":
		return t.Warn
	case "cyan":
		return t.Info
	case "dim":
		return t.Muted
	case "bold":
		return t.Strong
	}
	return Ink{}
}
