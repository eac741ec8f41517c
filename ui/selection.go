package ui

import (
	"image"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/layout"
	"minder/ui/pane"
)

// pullEvery is how often a drag that is held past a pane's edge scrolls.
const pullEvery = 40 * time.Millisecond

// selection is a drag in one pane, which stands still meanwhile: it is the
// selection that scrolls, by asking for more rows.
type selection struct {
	layout.Place
	view pane.View
	// long is nil for a pane that has no more rows.
	long pane.Long
	// from and to are cells of the pane as it stood, both included.
	from, to image.Point
	// pointer is where the mouse is, and shift how many rows it has scrolled down.
	pointer image.Point
	shift   int
	pulling bool
}

func (s *selection) height() int { return max(s.Dy()-s.Spare, 1) }

func (s *selection) follow() {
	s.to = image.Pt(min(max(s.pointer.X, 0), s.Dx()-1), min(max(s.pointer.Y, 0), s.height()-1)+s.shift)
}

// pull scrolls for as long as the pointer is past an edge, the faster the further.
func (r *root) pull(s *selection) {
	if s.pulling || s.long == nil || r.selection != s {
		return
	}
	edge, rows := s.height()-1, s.pointer.Y-s.height()+1
	direction := 1
	if s.pointer.Y < 0 {
		edge, rows, direction = 0, -s.pointer.Y, -1
	}
	for range rows {
		if _, ok := s.long.Row(r.canvas(s.Dx(), s.Dy()), edge+s.shift+direction); ok {
			s.shift, s.pulling = s.shift+direction, true
		}
	}
	if s.follow(); s.pulling {
		r.later = append(r.later, after(pullEvery, func() {
			s.pulling = false
			r.pull(s)
		}))
	}
}

// release copies what was dragged over. With no drag it was a click.
func (r *root) release() tea.Cmd {
	s := r.selection
	if r.selection = nil; s == nil {
		return nil
	}
	if s.from == s.to {
		r.Focus(s.ID)
		return r.panes[s.ID].Update(pane.Mouse{X: s.from.X, Y: s.from.Y})
	}
	from, to := s.span()
	content := ""
	if s.ID == pane.Conversation {
		content = r.conversation.Source(from, to)
	}
	if content == "" {
		var lines []string
		for y := from.Y; y <= to.Y; y++ {
			if line, ok := s.line(r.canvas(0, 0), y); ok {
				left, right := s.columns(y)
				lines = append(lines, strings.TrimRight(cells.Cut(line, max(left, 2), right), " "))
			}
		}
		content = strings.Join(lines, "\n")
	}
	if s.shift != 0 {
		r.later = append(r.later, r.panes[s.ID].Update(pane.Mouse{Wheel: s.shift}))
	}
	return r.Copy("the selection", content)
}

func (s *selection) line(c pane.Canvas, y int) (string, bool) {
	switch {
	case s.shift != 0:
		width := s.Dx() - either(s.ID == pane.Conversation, 0, 1)
		line, ok := s.long.Row(c.Resized(width, s.height()), y)
		return cells.Truncate(line, width), ok
	case y < len(s.view.Lines):
		return s.view.Lines[y], true
	}
	return "", false
}

// span returns the first cell, and the one after the last.
func (s *selection) span() (from, to image.Point) {
	from, to = s.from, s.to
	if to.Y < from.Y || to.Y == from.Y && to.X < from.X {
		from, to = to, from
	}
	return from, to.Add(image.Pt(1, 0))
}

// columns returns the selected part of a row.
func (s *selection) columns(y int) (left, right int) {
	from, to := s.span()
	if s.from == s.to || y < from.Y || y > to.Y {
		return 0, 0
	}
	return either(y == from.Y, from.X, 0), either(y == to.Y, to.X, s.Dx())
}

// marked returns the pane as it stood, with the selection shown.
func (s *selection) marked(c pane.Canvas) pane.View {
	view := s.view
	view.Lines = slices.Clone(view.Lines)
	for y := range view.Lines {
		line, _ := s.line(c, y+s.shift)
		left, right := s.columns(y + s.shift)
		if view.Lines[y] = line; left < right {
			view.Lines[y] = cells.Slice(line, 0, left) + c.Accent.Solid(cells.Cut(line, left, right)) + cells.Slice(line, right, s.Dx())
		}
	}
	return view
}
