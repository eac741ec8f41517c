// Package widget holds the parts that panes and dialogs share: scrolling, text
// fields, and ready-made dialogs that pick, ask, and show.
package widget

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/ui/pane"
)

// Scroll is a cursor and a window over any number of rows, of which only those
// in view are ever drawn. The zero value is ready to use.
type Scroll struct {
	Cursor, Top int
	// Pager has no cursor: the keys move the window.
	Pager bool
	// Follow keeps to the last row as rows arrive, until the user moves off it.
	Follow bool

	count, height int
	strayed       bool
}

// Window takes the number of rows and the room for them, and returns the
// range to draw. Call it in View.
func (s *Scroll) Window(count, height int) (from, to int) {
	s.count, s.height = count, max(height, 0)
	if s.Following() {
		s.Cursor, s.Top = count-1, count
	}
	s.settle()
	return s.Top, min(s.Top+s.height, count)
}

// Lines draws the rows that are in view, each after the cursor's gutter: a row
// has two cells less than the canvas.
func (s *Scroll) Lines(c pane.Canvas, count int, row func(i int) string) []string {
	from, to := s.Window(count, c.Height)
	lines := make([]string, 0, to-from)
	for i := from; i < to; i++ {
		lines = append(lines, c.Row(row(i), i == s.Cursor && !s.Pager))
	}
	return lines
}

// Following reports whether the window keeps to the last row.
func (s *Scroll) Following() bool { return s.Follow && !s.strayed }

func (s *Scroll) settle() {
	s.Cursor = max(min(s.Cursor, s.count-1), 0)
	if !s.Pager {
		s.Top = max(min(s.Top, s.Cursor), s.Cursor-max(s.height, 1)+1)
	}
	s.Top = max(min(s.Top, s.count-s.height), 0)
}

// Jump puts the cursor, or a pager's top, on a row.
func (s *Scroll) Jump(row int) {
	s.count = max(s.count, row+1) // the row may be newer than the last View
	s.Cursor = row
	if s.Pager {
		s.Top = row
	}
	s.settle()
	s.strayed = s.Cursor < s.count-1
	if s.Pager {
		s.strayed = s.Top < s.count-s.height
	}
}

// Move goes down by so many rows, or up if negative.
func (s *Scroll) Move(rows int) {
	from := s.Cursor
	if s.Pager {
		from = s.Top
	}
	s.Jump(min(from+rows, s.count-1))
}

// Page goes down by so many screenfuls.
func (s *Scroll) Page(pages int) { s.Move(pages * max(s.height-1, 1)) }

// Mouse scrolls, or puts the cursor on the row that was clicked. Y counts from
// the first row in view.
func (s *Scroll) Mouse(m pane.Mouse) {
	switch {
	case m.Wheel != 0 && s.Pager:
		s.Move(m.Wheel)
	case m.Wheel != 0:
		s.Top += m.Wheel
		s.Move(m.Wheel)
	case !s.Pager && m.Y >= 0 && s.Top+m.Y < s.count:
		s.Jump(s.Top + m.Y)
	}
}

// Seek returns the first of count places that matches, going round from the
// one after start (step 1), the one before it (-1) or start itself (0).
func Seek(start, step, count int, match func(i int) bool) (place int, found pane.Found) {
	var places []int
	for i := range count {
		if match(i) {
			places = append(places, i)
		}
	}
	if len(places) == 0 {
		return start, found
	}
	at, _ := slices.BinarySearch(places, start+max(step, 0))
	at = (at + min(step, 0) + len(places)) % len(places)
	return places[at], pane.Found{At: at + 1, Of: len(places)}
}

// Actions returns the keys that move it. They have the same IDs in every pane,
// so one line of config remaps them all.
func (s *Scroll) Actions() []pane.Action {
	return Movement(s.Move, s.Page, func(end int) { s.Move(end * s.count) })
}

// Movement returns the standard keys for moving by a row, by a page and to an
// end. Each function is given 1 for down and -1 for up.
func Movement(row, page, end func(direction int)) []pane.Action {
	action := func(id, label string, move func(int), direction int, keys ...string) pane.Action {
		return pane.Action{ID: "move." + id, Keys: keys, Label: label, Local: true, Passive: true, Do: func(string) tea.Cmd {
			move(direction)
			return nil
		}}
	}
	return []pane.Action{
		action("up", "up", row, -1, "up", "k"),
		action("down", "down", row, 1, "down", "j"),
		action("page-up", "a page up", page, -1, "pgup", "ctrl+u"),
		action("page-down", "a page down", page, 1, "pgdown", "ctrl+d"),
		action("top", "to the top", end, -1, "g", "home"),
		action("bottom", "to the bottom", end, 1, "G", "end"),
	}
}
