package ui

import (
	"image"
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/ui/pane"
)

const wheelRows = 3

func (r *root) point(msg tea.MouseMsg) tea.Cmd {
	defer r.changed()
	mouse := msg.Mouse()
	at, wheel := image.Pt(mouse.X, mouse.Y), 0
	switch msg.(type) {
	case tea.MouseMotionMsg:
		if s := r.selection; s != nil {
			s.pointer = at.Sub(s.Min)
			s.follow()
			r.pull(s)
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
		r.selection.long, _ = r.panes[place.ID].(pane.Long)
		return nil
	}
	if tab := slices.IndexFunc(r.frame.tabEnds, func(end int) bool { return at.X < end }); wheel == 0 && at.Y == 0 && tab >= 0 {
		r.Focus(r.order[tab])
	} else if wheel == 0 && at.In(r.frame.plan.Main) {
		r.Focus(pane.Conversation)
	}
	return nil
}
