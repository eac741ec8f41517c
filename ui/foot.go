package ui

import (
	"image"
	"slices"
	"strings"

	"minder/ui/cells"
	"minder/ui/chrome"
	"minder/ui/keys"
	"minder/ui/pane"
)

// foot draws the prompt in its frame, and what stands on it. A docked dialog
// has first claim on the room.
func (r *root) foot(c pane.Canvas) []string {
	const comfortable, context = 12, 5
	box, cursor := r.promptBox(c)
	room := c.Height - len(box)
	var above []string
	switch d := r.top(); {
	case d != nil && d.is(pane.Docked):
		var frame chrome.Box
		if room < comfortable || r.prompt != nil && r.prompt.Empty() { // it takes the prompt's place
			frame, box, cursor, room = r.statusFrame(c), nil, nil, c.Height+either(room < comfortable, context, 0)
		}
		var at *image.Point
		above, at = r.box(d, c.Resized(c.Width, max(room-context, min(comfortable, c.Height))), frame)
		r.place(d, image.Pt(0, c.Height-len(box)-len(above)), at)
	case r.chord != "":
		above = r.chordBox(c)
		above = above[:min(len(above), max(room, 0))]
	default:
		above = r.shelf(c.Resized(c.Width, room-3))
	}
	if cursor != nil && r.frame.cursor == nil {
		r.frame.cursor = new(cursor.Add(image.Pt(chrome.Inset, c.Height-len(box)+1)))
	}
	return append(above, box...)
}

// shelf lists the queued messages, and then the suggestions or else the gauge line.
func (r *root) shelf(c pane.Canvas) (rows []string) {
	inner := c.Resized(c.Width-4, c.Height)
	if inner.Focused = true; r.typing() && r.top() == nil {
		rows = r.prompt.Menu(inner)
	}
	strip, ok := r.panes[pane.Gauges].(pane.Strip)
	if ok && len(rows) == 0 && !r.frame.plan.Shows(pane.Gauges) && !slices.Contains(r.look.Layout.Hidden, pane.Gauges) {
		rows = []string{strings.TrimLeft(strip.Strip(inner), " ")}
	}
	rows = append(r.status.Queued(inner), rows...)
	rows = rows[max(len(rows)-c.Height, 0):]
	for i, row := range rows {
		rows[i] = "  " + cells.Truncate(row, inner.Width)
	}
	return rows
}

// chordBox lists the keys that would finish a chord, dimming those that cannot act.
func (r *root) chordBox(c pane.Canvas) []string {
	const narrowest = 24
	var hints []string
	for _, b := range r.here().After(r.chord) {
		hint := c.Accent.Bold(b.Shown()) + " " + b.Label
		if b.Blocked() != "" {
			hint = c.Muted.Render(cells.Plain(hint))
		}
		hints = append(hints, hint)
	}
	return chrome.Box{Ink: c.Rule, Title: c.Strong.Render(r.chord), Lines: chrome.Columns(hints, narrowest, c.Width-2*chrome.Inset)}.Draw(c)
}

// statusFrame is an empty box with the session's state set into it.
func (r *root) statusFrame(c pane.Canvas) chrome.Box {
	box := chrome.Box{Ink: c.Rule, Title: r.status.Activity(c, r.asking()), FootLeft: r.status.Rights(c)}
	box.FootRight = r.status.Figures(c.Resized(c.Width-cells.Width(box.FootLeft)-11, 1))
	return box
}

func (r *root) promptBox(c pane.Canvas) (rows []string, cursor *image.Point) {
	box := r.statusFrame(c)
	if r.watching() {
		return []string{chrome.Rule(c, c.Rule, "─", c.Join(box.FootLeft, box.Title), box.FootRight, "─")}, nil
	}
	d := r.top()
	inner := c.Resized(c.Width-2*chrome.Inset, min(max(c.Height/3, 1), 12))
	inner.Focused = r.typing() && (d == nil || d.is(pane.Unasked) && !d.armed())
	placeholder := "Describe a task"
	switch {
	case r.focus != pane.Conversation:
		placeholder = "Press " + c.Key("pane.back") + " to type"
		box.Note = either(d == nil && r.status.Busy(), c.Hint("cancel", "interrupt"), "")
	case r.status.Busy():
		placeholder = "Type to steer; it reaches the model at its next step"
		box.Note = either(d == nil, c.Hint("interrupt", "interrupt"), "")
	case r.status.Plan:
		placeholder = "Describe what to plan"
	}
	var at image.Point
	if box.Lines, at = r.prompt.View(inner, placeholder); inner.Focused {
		cursor = &at
	}
	if c.Height >= airy && len(box.Lines) == 1 {
		box.Lines = append(box.Lines, "")
	}
	if inner.Focused && d == nil {
		if box.Ink = c.Accent; r.status.Plan {
			box.Ink = c.Info
		}
	}
	return box.Draw(c), cursor
}

// lastRow is the help line, or whatever has taken its place for now.
func (r *root) lastRow(c pane.Canvas) string {
	d := r.top()
	switch {
	case d != nil && d.is(pane.Inline):
		hints := append(chrome.Hints(c.Resized(c.Width/2-4, 1), d.bindings(r.remap).Hints()), "")[0]
		view := r.viewOf(d.Dialog, c.Resized(c.Width-cells.Width(hints)-6, 1))
		d.body = image.Rect(2, 0, c.Width, 1)
		r.place(d, image.Pt(0, r.height-1), view.Cursor)
		return "  " + cells.Spread(view.Lines[0], hints, c.Width-4)
	case r.toast.warns:
		return "  " + c.Warn.Render(pane.SignWarn+" "+r.toast.text)
	case r.toast.text != "":
		row := "  " + c.Good.Render(pane.SignGood) + " " + r.toast.text
		hints := chrome.Hints(c.Resized(c.Width-cells.Width(row)-6, 1), r.here().Hints())
		if d == nil && len(hints) > 0 && cells.Width(row+hints[0])+6 <= c.Width {
			return cells.Spread(row, hints[0], c.Width-2)
		}
		return row
	case d != nil:
		return ""
	case r.chord != "":
		return chrome.HelpLine(c, nil, c.KeyHint("esc", "cancel"))
	}
	help := c.Hint("help", "keys")
	if r.typing() && !r.prompt.Empty() && c.Key("help") == "?" {
		b, _ := r.bindings().Find("help") // a "?" would be typed, so its other key is named
		help = c.KeyHint(keys.Show(append(slices.Clip(b.Keys), "")[1]), "keys")
	}
	return chrome.HelpLine(c, r.here().Hints(), help)
}
