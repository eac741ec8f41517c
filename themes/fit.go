package themes

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"charm.land/lipgloss/v2"
)

// legible is the least contrast that WCAG 2 allows for text.
const legible = 4.5

// On returns the palette for a terminal's own background. On one that is greyer
// than the palette's, its tints would vanish or sink, so they move with it, and
// any ink that then reads badly moves away from them.
func (p Palette) On(background color.Color) Palette {
	own, actual, far := rgb(p.Background), color.RGBAModel.Convert(background).(color.RGBA), "#ffffff"
	light := isLight(own)
	if light {
		far = "#000000"
	}
	if by := ratio(own, actual); by < 1.03 || light == (luminance(actual) > luminance(own)) {
		return p
	}
	shift := func(c, from, to uint8) uint8 { return uint8(min(max(int(c)-int(from)+int(to), 0), 255)) }
	for _, role := range []*string{&p.Background, &p.Rule, &p.Surface, &p.Selected, &p.Added, &p.Removed, &p.AddedWord, &p.RemovedWord} {
		c := rgb(*role)
		*role = hex(shift(c.R, own.R, actual.R), shift(c.G, own.G, actual.G), shift(c.B, own.B, actual.B))
	}
	part := func(ink *string, grounds ...string) {
		for _, ground := range grounds {
			for step := 0; step < 20 && ratio(rgb(*ink), rgb(ground)) < legible; step++ {
				*ink = mix(*ink, far, 0.1)
			}
		}
	}
	part(&p.Text, p.AddedWord, p.RemovedWord)
	for _, ink := range []*string{&p.Muted, &p.Accent, &p.Info, &p.Good, &p.Warn, &p.Bad, &p.Keyword, &p.String, &p.Number, &p.Comment, &p.Function, &p.Type} {
		part(ink, p.Selected, p.Added, p.Removed)
	}
	return p
}

// mix returns the colour that lies a share of the way from a to b. The
// terminal's own colours are unknown, and do not mix.
func mix(a, b string, share float64) string {
	if !strings.HasPrefix(a, "#") || !strings.HasPrefix(b, "#") {
		return a
	}
	between := func(from, to uint8) uint8 { return uint8(float64(from)*(1-share) + float64(to)*share + 0.5) }
	from, to := rgb(a), rgb(b)
	return hex(between(from.R, to.R), between(from.G, to.G), between(from.B, to.B))
}

func rgb(value string) color.RGBA { return color.RGBAModel.Convert(lipgloss.Color(value)).(color.RGBA) }

func hex(r, g, b uint8) string { return fmt.Sprintf("#%02x%02x%02x", r, g, b) }

// isLight reports whether black reads better on a colour than white does.
func isLight(c color.RGBA) bool { return luminance(c) > 0.18 }

// ratio is the contrast that WCAG 2 defines.
func ratio(a, b color.RGBA) float64 {
	x, y := luminance(a)+0.05, luminance(b)+0.05
	return max(x, y) / min(x, y)
}

func luminance(c color.RGBA) float64 {
	linear := func(channel uint8) float64 {
		v := float64(channel) / 255
		if v <= 0.04045 {
			return v / 12.92
		}
		return math.Pow((v+0.055)/1.055, 2.4)
	}
	return 0.2126*linear(c.R) + 0.7152*linear(c.G) + 0.0722*linear(c.B)
}
