package themes

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Ink is one colour or attribute, ready to be put on text. It ends only what
// it began, so inks nest: a tint keeps the syntax colours under it. The zero
// Ink leaves text as it is.
type Ink struct {
	// Color is nil for a plain attribute.
	Color   color.Color
	on, off string
}

const fullReset = "\x1b[m"

var (
	bold      = Ink{on: "\x1b[1m", off: "\x1b[22m"}
	faint     = Ink{on: "\x1b[2m", off: "\x1b[22m"}
	italic    = Ink{on: "\x1b[3m", off: "\x1b[23m"}
	underline = Ink{on: "\x1b[4m", off: "\x1b[24m"}
	reverse   = Ink{on: "\x1b[7m", off: "\x1b[27m"}
)

// pen colours letters; where the palette names no colour it is otherwise.
func pen(value string, otherwise Ink) Ink {
	if value == "" {
		return otherwise
	}
	c := lipgloss.Color(value)
	return Ink{Color: c, on: ansi.Style{}.ForegroundColor(c).String(), off: "\x1b[39m"}
}

// wash colours what lies behind letters.
func wash(value string, otherwise Ink) Ink {
	if value == "" {
		return otherwise
	}
	c := lipgloss.Color(value)
	return Ink{Color: c, on: ansi.Style{}.BackgroundColor(c).String(), off: "\x1b[49m"}
}

// Render returns one line of text in this ink.
func (i Ink) Render(line string) string {
	if i.on == "" || line == "" {
		return line
	}
	if strings.IndexByte(line, ansi.ESC) >= 0 {
		line = strings.ReplaceAll(line, i.off, i.off+i.on)
		line = strings.ReplaceAll(line, fullReset, fullReset+i.on)
	}
	return i.on + line + i.off
}

// Bold returns one line of text in this ink, and bold.
func (i Ink) Bold(line string) string { return bold.Render(i.Render(line)) }

// Solid returns one line of text cut out of a block of this ink's colour.
func (i Ink) Solid(line string) string { return reverse.Render(i.Bold(line)) }
