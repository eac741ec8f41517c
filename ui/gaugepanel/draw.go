package gaugepanel

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"minder/engine/correct"
	"minder/gauges"
	"minder/ui/cells"
	"minder/ui/pane"
)

const (
	nameWidth = len("VERIFY")
	bandWidth = len("WARNING")
	// detailWidth keeps a signal's name near its points on a wide screen.
	detailWidth = 64
)

// signs tell the bands apart without colour.
var signs = [...]string{gauges.Stable: "·", gauges.Watch: "◇", gauges.Warning: "◆", gauges.Alert: "▲"}

// Bar draws one gauge across the canvas: name, bar, score, band and recent history.
func Bar(c pane.Canvas, now correct.Snapshot, g gauges.Gauge) string {
	reading := now.Readings[g]
	ink := c.Band(int(reading.Band))
	name, score, band := fmt.Sprintf("%-*s", nameWidth, g), fmt.Sprintf("%3d", reading.Score), fmt.Sprintf("%-*s", bandWidth, reading.Band)
	if g == gauges.Loop && now.Loop.Stopped {
		name, band = c.Muted.Render(name), c.Info.Render("stopped")
	} else if reading.Band == gauges.Stable {
		name, band = c.Muted.Render(name), c.Muted.Render(strings.ToLower(band))
	} else {
		name, score, band = c.Strong.Render(name), ink.Bold(score), ink.Render(band)
	}
	room := c.Width - nameWidth - bandWidth - len("100") - 6
	past := min(room*2/5, 24)
	if past < 6 {
		past = 0
	}
	return fmt.Sprintf("%s %s %s  %s  %s", name, c.Meter(share(reading.Score), min(room-past, 60), ink), score, band, sparkline(c, g, now.History[g], past))
}

func share(score int) float64 { return float64(score) / 100 }

// sparkline draws the latest scores, the newest at the right, each in its own band's ink.
func sparkline(c pane.Canvas, g gauges.Gauge, history []int, width int) string {
	levels := [...]string{"⣀", "⣤", "⣶", "⣿"}
	history = history[max(len(history)-width, 0):]
	var b strings.Builder
	b.WriteString(c.Rule.Render(strings.Repeat(levels[0], width-len(history))))
	for _, score := range history {
		ink := c.Band(int(g.Band(score)))
		if g.Band(score) == gauges.Stable {
			ink = c.Rule
		}
		b.WriteString(ink.Render(levels[min(score*len(levels)/100, len(levels)-1)]))
	}
	return b.String()
}

// Line draws all four gauges in one line. Short of room, it gives up the bars, then the bands' names.
func Line(c pane.Canvas, now correct.Snapshot) string {
	var line string
	for _, form := range []struct {
		bar   int
		named bool
	}{{8, true}, {5, true}, {3, true}, {0, true}, {0, false}} {
		var parts []string
		for _, g := range gauges.All {
			parts = append(parts, chip(c, g, now.Readings[g], form.bar, form.named))
		}
		if line = strings.Join(parts, cells.Spaces(2+min(form.bar, 1))); cells.Width(line) <= c.Width {
			break
		}
	}
	return line
}

func chip(c pane.Canvas, g gauges.Gauge, reading gauges.Reading, bar int, named bool) string {
	ink := c.Band(int(reading.Band))
	meter := " "
	if bar > 0 {
		meter = " " + c.Meter(share(reading.Score), bar, ink) + " "
	}
	score := fmt.Sprint(reading.Score)
	switch {
	case reading.Band == gauges.Stable:
		return c.Muted.Render(g.String()) + meter + c.Muted.Render(score)
	case named:
		return g.String() + meter + ink.Bold(score) + " " + ink.Render(reading.Band.String())
	default:
		return g.String() + meter + ink.Bold(score+signs[reading.Band])
	}
}

// Details draws why a gauge reads as it does: a sentence, and each signal's
// points. Short of height, it leaves out the last signals that add nothing.
func Details(c pane.Canvas, now correct.Snapshot, g gauges.Gauge) []string {
	reading := now.Readings[g]
	lines := append(cells.Wrap(c.Muted.Render(sentence(cells.Line(now.Why(g)))), c.Width), "")
	terms := slices.Clone(reading.Terms)
	for i := len(terms) - 1; i >= 0 && len(lines)+len(terms) > c.Height; i-- {
		if idle(terms[i]) {
			terms = slices.Delete(terms, i, i+1)
		}
	}
	for _, term := range terms {
		lines = append(lines, termLine(c, term, reading.Band))
	}
	return lines
}

func idle(term gauges.Term) bool { return math.Abs(term.Points) <= 0.5 }

func termLine(c pane.Canvas, term gauges.Term, band gauges.Band) string {
	const nameRoom, valueRoom, pointsRoom = 24, 12, len("  +25 of 25")
	ink := c.Band(int(band))
	if term.Cap < 0 {
		ink = c.Good
	}
	name, points := cells.Fit(term.Signal, nameRoom), fmt.Sprintf("%+4.0f", term.Points)
	value := fmt.Sprintf("%*s", valueRoom, valueText(term.Value))
	if idle(term) {
		name, value, points = c.Muted.Render(name), c.Muted.Render(value), c.Muted.Render("   0")
	}
	bar := c.Width - nameRoom - valueRoom - pointsRoom - 1
	meter := ""
	if bar >= 4 {
		meter = "  " + c.Meter(term.Points/term.Cap, bar, ink)
	}
	return name + value + meter + points + c.Muted.Render(fmt.Sprintf(" of %.0f", math.Abs(term.Cap)))
}

func valueText(value any) string {
	switch value := value.(type) {
	case bool:
		if value {
			return "yes"
		}
		return "no"
	case float64:
		return fmt.Sprintf("%.0f%%", value)
	default:
		return fmt.Sprint(value)
	}
}

// offerLines says what a gauge's correction would do, and whether it is called for.
func offerLines(c pane.Canvas, now correct.Snapshot, g gauges.Gauge) []string {
	offer := correct.Offers[g]
	says := c.Strong.Render("/"+offer.Command) + " " + offer.Effect + ". "
	switch {
	case g == gauges.Loop && len(now.Boundaries) > 0 && !now.Recommends(g):
		says = c.Strong.Render("/loop-release") + " allows the stopped call again."
	case now.Recommends(g):
		says += c.Warn.Render("Recommended.")
	default:
		says += c.Muted.Render("Not needed now.")
	}
	return cells.Wrap(says, c.Width)
}

// Advice says why a gauge is raised, and names the command that helps, after prefix.
func Advice(c pane.Canvas, now correct.Snapshot, g gauges.Gauge, prefix string) string {
	band := now.Readings[g].Band
	line := c.Band(int(band)).Render(signs[band]+" "+g.String()) + " " + cells.Line(now.Why(g))
	if now.Recommends(g) || band == gauges.Alert {
		line += c.Muted.Render(" → ") + c.Strong.Render(prefix+correct.Offers[g].Command)
	}
	return line
}

// Scorecard draws a session's peaks, alerts and corrections.
func Scorecard(c pane.Canvas, card correct.Scorecard) []string {
	lines := []string{c.Muted.Render(fmt.Sprintf("%-28s %4s %6s %7s", "", "max", "final", "alerts"))}
	for _, g := range gauges.All {
		f := card.Features.Of(g)
		score := func(n, width int) string {
			if g.Band(n) == gauges.Stable {
				return fmt.Sprintf("%*d", width, n)
			}
			return c.Band(int(g.Band(n))).Bold(fmt.Sprintf("%*d", width, n))
		}
		line := fmt.Sprintf("%s %s %s %s %7d", c.Strong.Render(fmt.Sprintf("%-7s", g)), fmt.Sprintf("%-20s", g.Title()), score(f.Max, 4), score(f.Final, 6), f.Alerts)
		if f.Basis != correct.Live {
			line += c.Muted.Render("  final is " + f.Basis)
		}
		lines = append(lines, line)
	}
	lines = append(lines, "")
	if len(card.Corrections) == 0 {
		return append(lines, c.Muted.Render("No correction has run."))
	}
	for _, record := range card.Corrections {
		lines = append(lines, cells.Hang(c.Info.Render("◆")+" ", cells.Line(correct.Describe(record.Corrected)), c.Width)...)
	}
	return lines
}

func sentence(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' || strings.Contains(s, "`") {
		return s + "."
	}
	return strings.ToUpper(s[:1]) + s[1:] + "."
}
