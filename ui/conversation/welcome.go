package conversation

import (
	"strings"

	"minder/ui/cells"
	"minder/ui/pane"
)

// wordmark is the name in four rows, letter by letter.
var wordmark = [...][6]string{
	{"      ", "▀ ", "     ", "   █ ", "     ", ""},
	{"█▀█▀▄ ", "█ ", "█▀▀▄ ", "▄▀▀█ ", "▄▀▀▄ ", "█▄▀"},
	{"█ █ █ ", "█ ", "█  █ ", "█  █ ", "█▀▀▀ ", "█"},
	{"▀ ▀ ▀ ", "▀ ", "▀  ▀ ", " ▀▀▀ ", " ▀▀▀ ", "▀"},
}

// greeting is the welcome as it was last drawn.
type greeting struct {
	stamp
	rows  int
	lines []string
}

// welcome is shown until the first message, centred in so many rows.
func (m *Model) welcome(c pane.Canvas, rows int) []string {
	if m.env.Session == nil {
		return c.Empty("Nothing has happened in this session yet.")
	}
	if now := (stamp{theme: c.Theme, width: c.Width}); m.greeting.stamp != now || m.greeting.rows != rows {
		m.greeting = greeting{now, rows, greet(c, rows)}
	}
	return m.greeting.lines
}

func greet(c pane.Canvas, rows int) []string {
	const markWidth, tipsWidth = 26, 40
	centred := func(width int, lines ...string) []string { return indent(cells.Spaces((c.Width-width)/2), lines) }
	var lines []string
	for _, letters := range wordmark {
		for i, letter := range letters {
			letters[i] = c.Glow[i].Render(letter)
		}
		lines = append(lines, centred(markWidth, strings.Join(letters[:], ""))...)
	}
	for _, row := range cells.Wrap("Every step is shown, checked, and can be undone.", c.Width) {
		lines = append(lines, centred(cells.Width(row), row)...)
	}
	lines = append(lines, "")
	for _, tip := range [][2]string{
		{"@", "attach a file"},
		{"/", "run a command"},
		{c.Key("plan.toggle"), "plan before changing anything"},
		{c.Key("sessions"), "resume an earlier session"},
		{c.Key("palette"), "search everything minder can do"},
	} {
		if key := tip[0]; key != "" {
			lines = append(lines, centred(tipsWidth, cells.Spaces(8-cells.Width(key))+c.Accent.Bold(key)+"  "+c.Muted.Render(tip[1]))...)
		}
	}
	if len(lines) > rows {
		lines = lines[len(wordmark):min(len(wordmark)+rows, len(lines))]
	}
	return append(make([]string, max(rows-len(lines), 0)/2), lines...)
}
