package gaugepanel

import (
	"strings"
	"testing"

	"minder/engine/correct"
	"minder/gauges"
	"minder/themes"
	"minder/ui/cells"
	"minder/ui/pane"
)

func TestFitsEveryWidth(t *testing.T) {
	for _, name := range correct.DemoNames {
		demo, _ := correct.Demo(name)
		m := New(pane.Env{})
		m.now = demo.Meter.Snapshot()
		worst, _ := m.now.Worst()
		m.scroll.Cursor = int(worst)
		for width := 50; width <= 200; width++ {
			for _, height := range []int{3, 4, 16, 40} {
				c := pane.Canvas{Theme: themes.Bundled(themes.Dark), Width: width, Height: height}
				lines := m.View(c).Lines
				if len(lines) > height {
					t.Fatalf("%s: %d rows in %d", name, len(lines), height)
				}
				for _, line := range append(lines, m.Strip(c)) {
					if cells.Width(line) > width {
						t.Fatalf("%s overflows %d: %q", name, width, cells.Plain(line))
					}
				}
				// Without colour, the one line still tells an alert.
				if strip := cells.Plain(m.Strip(c)); !strings.Contains(strip, "ALERT") && !strings.Contains(strip, signs[gauges.Alert]) {
					t.Fatalf("%s at %d: %q", name, width, strip)
				}
			}
		}
	}
}

func TestSignalsUseTheRoomThatThereIs(t *testing.T) {
	for _, name := range correct.DemoNames {
		demo, _ := correct.Demo(name)
		m := New(pane.Env{})
		m.now = demo.Meter.Snapshot()
		m.Update(pane.Focused{Pane: pane.Gauges})
		view := func(width, height int) string {
			return strings.Join(m.View(pane.Canvas{Theme: themes.Bundled(themes.Dark), Width: width, Height: height}).Lines, "\n")
		}
		for _, g := range gauges.All {
			if strings.Contains(view(79, 16), g.Title()) != (g == m.selected()) || !strings.Contains(view(119, 34), g.Title()) {
				t.Errorf("%s, %s:\n%s\n%s", name, g, view(79, 16), view(119, 34))
			}
		}
	}
}
