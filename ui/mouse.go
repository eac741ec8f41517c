package ui

import (
	"image"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/layout"
	"minder/ui/pane"
)

const wheelRows = 3

// selection is a drag within one pane, whose lines stand still meanwhile.
type selection struct {
	layout.Place
	view pane.View
	// from and to are cells of the pane, both included.
	from, to image.Point
}

func (r *root) point(msg tea.MouseMsg) tea.Cmd {
	defer r.changed()
	mouse := msg.Mouse()
	at, wheel := image.Pt(mouse.X, mouse.Y), 0
	switch msg.(type) {
	case tea.MouseMotionMsg:
		if s := r.selection; s != nil {
			s.to = image.Pt(min(max(at.X, s.Min.X), s.Max.X-1), min(max(at.Y, s.Min.Y), s.Max.Y-1)).Sub(s.Min)
		}
		return nil
	case tea.MouseReleaseMsg:
		return r.release()
	case tea.MouseWheelMsg:
		wheel = map[tea.MouseButton]int{tea.MouseWheelUp: -wheelRows, tea.MouseWheelDown: wheelRows}[mouse.Button]
	}
	if r.selection = nil; wheel == 0 && mouse.Button != tea.MouseLeft {
		return nil
	}
	if d := r.top(); d != nil && !d.is(pane.Inline) && (at.In(d.body) || !d.is(pane.Docked)) {
		return d.Update(pane.Mouse{X: at.X - d.body.Min.X, Y: at.Y - d.body.Min.Y, Wheel: wheel})
	}
	return r.pointAtPane(at, wheel)
}

func (r *root) pointAtPane(at image.Point, wheel int) tea.Cmd {
	for _, place := range r.frame.places {
		if place.ID == r.frame.plan.Lead && at.In(r.frame.plan.Main) {
			at.X = min(max(at.X, place.Min.X), place.Max.X-1) // its margins are part of it
			if wheel != 0 {
				at.Y = min(max(at.Y, place.Min.Y), place.Max.Y-1) // and the wheel has no other use in its column
			}
		}
		if at.Add(image.Pt(0, 1)).In(place.Rectangle) && !at.In(place.Rectangle) && wheel == 0 && place.ID != pane.Conversation {
			r.Focus(place.ID) // its title
			return nil
		} else if !at.In(place.Rectangle) {
			continue
		}
		at = at.Sub(place.Min)
		if wheel != 0 {
			return r.panes[place.ID].Update(pane.Mouse{X: at.X, Y: at.Y, Wheel: wheel})
		}
		r.selection = &selection{Place: place, view: r.frame.views[place.ID], from: at, to: at}
		return nil
	}
	if tab := slices.IndexFunc(r.frame.tabEnds, func(end int) bool { return at.X < end }); wheel == 0 && at.Y == 0 && tab >= 0 {
		r.Focus(r.order[tab])
	} else if wheel == 0 && at.In(r.frame.plan.Main) {
		r.Focus(pane.Conversation)
	}
	return nil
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
	if s.ID == pane.Conversation {
		if source := r.conversation.Source(from, to); source != "" {
			return r.Copy("the selection", source)
		}
	}
	var lines []string
	s.each(func(y, left, right int) {
		lines = append(lines, strings.TrimRight(cells.Cut(s.view.Lines[y], max(left, 2), right), " "))
	})
	return r.Copy("the selection", strings.Join(lines, "\n"))
}

// span returns the first cell, and the one after the last.
func (s *selection) span() (from, to image.Point) {
	from, to = s.from, s.to
	if to.Y < from.Y || to.Y == from.Y && to.X < from.X {
		from, to = to, from
	}
	return from, to.Add(image.Pt(1, 0))
}

// each visits the selected part of each line.
func (s *selection) each(visit func(y, left, right int)) {
	from, to := s.span()
	for y := from.Y; y <= min(to.Y, len(s.view.Lines)-1); y++ {
		left, right := 0, s.Dx()
		if y == from.Y {
			left = from.X
		}
		if y == to.Y {
			right = to.X
		}
		visit(y, left, right)
	}
}

// marked returns the pane as it stood, with the selection shown.
func (s *selection) marked(c pane.Canvas) pane.View {
	view := s.view
	view.Lines = slices.Clone(view.Lines)
	if s.from != s.to {
		s.each(func(y, left, right int) { view.Lines[y] = cells.Mark(view.Lines[y], left, right, c.Match) })
	}
	return view
}
