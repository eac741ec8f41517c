package pane

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/cells"
)

// The signs. Each is one cell in any common font, and says what its colour says.
const (
	SignGood    = "✓"
	SignBad     = "✕"
	SignWarn    = "!"
	SignSkipped = "–"
	SignActive  = "●"
	SignWaiting = "○"
	SignCursor  = "▌"
	SignClosed  = "▸"
	SignOpen    = "▾"
	Dot         = " · "
)

// SpinEvery is how long a spinner shows each of its frames.
const SpinEvery = 120 * time.Millisecond

// Canvas is the room to draw in, and what to draw with.
type Canvas struct {
	*themes.Theme
	Width, Height int
	Focused       bool
	// Fleeting marks lines that will soon be drawn again, which spend no bytes on finish.
	Fleeting bool
	Now      time.Time
	// Keys returns an action's key as the user has mapped it, or "".
	Keys func(action string) string
}

// Resized returns the canvas with another size.
func (c Canvas) Resized(width, height int) Canvas {
	c.Width, c.Height = max(width, 0), max(height, 0)
	return c
}

// Key returns the key of an action, or else its slash command.
func (c Canvas) Key(action string) string {
	if c.Keys == nil {
		return ""
	}
	return c.Keys(action)
}

// Hint offers an action as the help line does: its key, then a muted label.
func (c Canvas) Hint(action, label string) string { return c.KeyHint(c.Key(action), label) }

// KeyHint is Hint for a key that is in no table.
func (c Canvas) KeyHint(key, label string) string {
	if key == "" {
		return ""
	}
	return c.Strong.Render(key) + " " + c.Muted.Render(label)
}

// Join sets the parts that are not empty in a row, with dots between.
func (c Canvas) Join(parts ...string) string {
	var row strings.Builder
	for _, part := range parts {
		if part != "" && row.Len() > 0 {
			row.WriteString(c.Muted.Render(Dot))
		}
		row.WriteString(part)
	}
	return row.String()
}

// Spinner returns the one-cell sign of work under way.
func (c Canvas) Spinner() string {
	frames := [...]string{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"}
	return c.Accent.Render(frames[uint64(c.Now.UnixMilli()/SpinEvery.Milliseconds())%uint64(len(frames))])
}

// Row fits a list's row to the canvas, after a gutter of two cells that holds
// the cursor. Only the focused list tints its row.
func (c Canvas) Row(line string, current bool) string {
	switch {
	case !current:
		return "  " + line
	case c.Focused:
		return c.Fill(c.Selected, c.Accent.Render(SignCursor)+" "+line)
	}
	return c.Rule.Render(SignCursor) + " " + line
}

// Fill fits a line to the canvas, on a tint. Its last cell is a concealed space:
// plain ones would be drawn by erasing, which in some terminals drops the tint.
func (c Canvas) Fill(tint themes.Ink, line string) string {
	free := c.Width - cells.Width(line)
	if tint.Color == nil || free <= 0 || c.Fleeting {
		return tint.Render(cells.Fit(line, c.Width))
	}
	return tint.Render(line + cells.Spaces(free-1) + "\x1b[8m \x1b[28m")
}

// Panel sets a line of code or output apart: on a tint, or else behind a rail.
func (c Canvas) Panel(line string) string {
	if c.Surface.Color == nil {
		return cells.Truncate(c.Rule.Render("│")+" "+line, c.Width)
	}
	return c.Fill(c.Surface, " "+line)
}

// Code draws what stands in backquotes as code, and the rest in an ink.
func (c Canvas) Code(words string, ink themes.Ink) string {
	parts := strings.Split(words, "`")
	if len(parts)%2 == 0 {
		return ink.Render(words)
	}
	for i, part := range parts {
		if parts[i] = ink.Render(part); i%2 == 1 {
			parts[i] = c.Info.Render(part)
		}
	}
	return strings.Join(parts, "")
}

// Empty is the view of a pane with nothing in it: what is missing, and what helps.
func (c Canvas) Empty(advice string) []string {
	return cells.Hang("  ", c.Muted.Render(advice), c.Width)
}

// Counts writes the lines that a change added and removed: "+3 -1".
func (c Canvas) Counts(added, removed int) string {
	var parts []string
	if added > 0 {
		parts = append(parts, c.Good.Render("+"+strconv.Itoa(added)))
	}
	if removed > 0 {
		parts = append(parts, c.Bad.Render("-"+strconv.Itoa(removed)))
	}
	return strings.Join(parts, " ")
}

// Meter draws a share, from 0 to 1, as a bar of so many cells.
func (c Canvas) Meter(share float64, width int, ink themes.Ink) string {
	width = max(width, 0)
	full := min(max(int(share*float64(width)+0.5), 0), width)
	track := "━"
	if c.Rule.Color == nil { // only its weight can tell it from the bar
		track = "─"
	}
	return ink.Render(strings.Repeat("━", full)) + c.Rule.Render(strings.Repeat(track, width-full))
}

// Matches is how every search compares: as a substring, whatever the case.
func Matches(text, query string) bool {
	key := rarest(query)
	if key < 0 {
		return strings.Contains(strings.ToLower(text), strings.ToLower(query))
	}
	// A search may cross all of a session's output, which is too much to copy.
	for _, sought := range slices.Compact([]rune{unicode.ToLower(rune(query[key])), unicode.ToUpper(rune(query[key]))}) {
		for rest := text; len(rest) >= len(query); rest = rest[1:] {
			at := strings.IndexByte(rest[key:len(rest)-len(query)+key+1], byte(sought))
			if at < 0 {
				break
			}
			if rest = rest[at:]; strings.EqualFold(rest[:len(query)], query) {
				return true
			}
		}
	}
	return false
}

// rarest returns where query has its least usual ASCII character, or -1.
func rarest(query string) int {
	key, least := -1, text.MostFrequent+1
	for i, r := range query {
		if rank := text.Frequency(byte(unicode.ToLower(r))); r < utf8.RuneSelf && rank < least {
			key, least = i, rank
		}
	}
	return key
}
