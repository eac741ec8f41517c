package ui

import (
	"fmt"
	"html"
	"image/color"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/vt"

	"minder/testdata/rig"
	"minder/themes"
)

// TestPicture runs the demo in a terminal. With -update it keeps the last
// screen as the README's picture.
func TestPicture(t *testing.T) {
	rig.Need(t, "git", "sh")
	cmd := exec.Command(rig.Binary(t), "demo", "--pace", "0")
	cmd.Env = append(rig.Env(t, t.TempDir(), "http://127.0.0.1:1"), "COLORTERM=truecolor")
	terminal, err := rig.StartTerminal(cmd, 150, 48)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	err = terminal.Await(func(screen string) bool {
		for _, part := range []string{"─ Trace ", "─ Diff ", "─ Board ", "─ Gauges ", "All tests pass", "Checks failed", "Verified", "› Describe a task", "for your review"} {
			if !strings.Contains(screen, part) {
				return false
			}
		}
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	if *update {
		terminal.With(func(screen *vt.Emulator) { err = os.WriteFile("../docs/screenshot.svg", []byte(svg(screen)), 0o644) })
	}
	terminal.Type("/quit\r")
	if code, waitErr := terminal.Wait(); err != nil || waitErr != nil || code != 0 {
		t.Fatal(err, waitErr, code)
	}
}

const cellWidth, cellHeight, margin, titleBar = 9, 19, 16, 30

// sparks are a sparkline's signs, of one to four rows of dots.
const sparks = "⣀⣤⣶⣿"

// svg draws each run of like cells at its own column, and lines and blocks as
// shapes, so that the picture holds together in any font.
func svg(screen *vt.Emulator) string {
	palette := themes.Bundled(themes.Dark).Palette
	var grounds, marks strings.Builder
	for y := range screen.Height() {
		for x := 0; x < screen.Width(); {
			first, run := screen.CellAt(x, y), ""
			end := x
			for ; end < screen.Width() && alike(first, screen.CellAt(end, y)); end++ {
				run += screen.CellAt(end, y).Content
			}
			left, top, width := x*cellWidth, y*cellHeight, (end-x)*cellWidth
			ink, ground := hex(first.Style.Fg, palette.Text), hex(first.Style.Bg, palette.Background)
			if first.Style.Attrs&uv.AttrReverse != 0 {
				ink, ground = ground, ink
			}
			if ground != palette.Background {
				fmt.Fprintf(&grounds, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", left, top, width, cellHeight, ground)
			}
			marks.WriteString(mark(run, first.Style, ink, left, top, width))
			x = end
		}
	}
	width, height := screen.Width()*cellWidth+2*margin, screen.Height()*cellHeight+2*margin+titleBar
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[2]d" width="%[1]d" height="%[2]d" xml:space="preserve">
<title>minder after its demo: the conversation, trace, diff, board and gauges</title>
<rect width="%[1]d" height="%[2]d" rx="12" fill="%[3]s" stroke="%[7]s" stroke-width="2"/>
<g fill="%[7]s"><circle cx="31" cy="23" r="6"/><circle cx="52" cy="23" r="6"/><circle cx="73" cy="23" r="6"/></g>
<g transform="translate(%[4]d %[8]d)" font-size="15" font-family="Menlo,'DejaVu Sans Mono',Consolas,monospace">
<g shape-rendering="crispEdges">
%[5]s</g>
%[6]s</g>
</svg>
`, width, height, palette.Background, margin, &grounds, &marks, palette.Rule, margin+titleBar)
}

// alike reports whether b can go in the run that a began: ASCII with ASCII, or
// the same stretch of line.
func alike(a, b *uv.Cell) bool {
	ascii := func(c *uv.Cell) bool { return len(c.Content) == 1 && c.Content != " " }
	return a == b || a.Style.Equal(&b.Style) && (ascii(a) && ascii(b) || a.Content == b.Content && strings.Contains("─━ "+sparks, a.Content))
}

func hex(c color.Color, otherwise string) string {
	if c == nil {
		return otherwise
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}

func mark(run string, style uv.Style, ink string, x, y, width int) string {
	if strings.TrimFunc(run, unicode.IsSpace) == "" {
		return ""
	}
	first := []rune(run)[0]
	across := fmt.Sprintf("m0 9.5h%d", width)
	path := map[rune]string{
		'─': across, '━': across, '│': "m4.5 0v19", '┃': "m4.5 0v19", '├': "m4.5 0v19m0 -9.5h4.5",
		'╭': "m9 9.5q-4.5 0 -4.5 5v4.5", '╮': "m0 9.5q4.5 0 4.5 5v4.5", '╰': "m9 9.5q-4.5 0 -4.5 -5v-4.5", '╯': "m0 9.5q4.5 0 4.5 -5v-4.5",
	}[first]
	switch {
	case path != "" && strings.ContainsRune("━┃", first):
		return fmt.Sprintf(`<path d="M%d %d%s" stroke="%s" stroke-width="3"/>`+"\n", x, y, path, ink)
	case path != "":
		return fmt.Sprintf(`<path d="M%d %d%s" stroke="%s" fill="none"/>`+"\n", x, y, path, ink)
	case first == '▌':
		return fmt.Sprintf(`<path d="M%d %dh4v%dh-4z" fill="%s"/>`+"\n", x, y, cellHeight, ink)
	case strings.ContainsRune(sparks, first):
		rows := strings.Repeat(fmt.Sprintf("h%dm-%[1]d -4", width-1), 1+strings.IndexRune(sparks, first)/len("⣀"))
		return fmt.Sprintf(`<path d="M%d %d%s" stroke="%s" stroke-width="2.5" stroke-dasharray="2.5 2"/>`+"\n", x+1, y+15, rows, ink)
	}
	face := ""
	if style.Attrs&uv.AttrBold != 0 {
		face += ` font-weight="bold"`
	}
	if style.Attrs&uv.AttrItalic != 0 {
		face += ` font-style="italic"`
	}
	return fmt.Sprintf(`<text x="%d" y="%d" textLength="%d" fill="%s"%s>%s</text>`+"\n", x, y+14, width, ink, face, html.EscapeString(run))
}
