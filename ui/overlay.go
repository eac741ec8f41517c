package ui

import (
	"image"
	"slices"

	"minder/ui/chrome"
	"minder/ui/pane"
)

// box draws a dialog in its frame, within a canvas. However little room there
// is, its title and its keys stay in view.
func (r *root) box(d *dialog, c pane.Canvas, box chrome.Box) (rows []string, cursor *image.Point) {
	box.Ink = either(d.is(pane.Unasked), c.Warn, c.Accent)
	inner := c.Resized(c.Width-2*chrome.Inset, 1)
	foot := chrome.Buttons(inner, box.Ink, d.buttons(r.remap))
	// Blank rows come with the room for them: above the keys, then all round.
	gap, pad := either(c.Height >= 10, 1, 0), either(r.height >= airy && c.Height >= 16, 1, 0)
	room := c.Height - 2 - len(foot) - gap - 2*pad
	inner.Height, inner.Focused = max(room, 1), true
	view := r.viewOf(d.Dialog, inner)
	lines := view.Lines[:min(len(view.Lines), max(room, 0))]
	d.body = image.Rect(chrome.Inset, 1+pad, c.Width-chrome.Inset, 1+pad+len(lines))
	if r.frame.dialogTypes = view.Cursor != nil; !d.armed() && view.Cursor == nil {
		foot = make([]string, len(foot))
		foot[0] = c.Muted.Render("…")
	}
	box.Title, box.Note = either(c.Surface.Color == nil, c.Strong, box.Ink).Bold(view.Title), view.Note
	box.Lines = slices.Concat(make([]string, pad), lines, make([]string, gap), foot, make([]string, pad))
	return box.Draw(c), view.Cursor
}

// place records where a dialog's box went, and puts the cursor in it.
func (r *root) place(d *dialog, corner image.Point, cursor *image.Point) {
	d.body = d.body.Add(corner)
	if cursor != nil && cursor.Add(d.body.Min).In(d.body) {
		r.frame.cursor = new(cursor.Add(d.body.Min))
	}
}

// overlay lays a dialog over the dimmed panes. Its top stays put as it grows or shrinks.
func (r *root) overlay(d *dialog, c pane.Canvas, rows []string) {
	const usual, widest = 104, 170
	width, top := min(c.Width-4, usual), min(max(len(rows)-22, 0)/3, 6)
	if d.is(pane.Wide) {
		width, top = min(c.Width-2, widest), min(top, 1)
	}
	if c.Width < 88 {
		width = c.Width
	}
	box, cursor := r.box(d, c.Resized(width, len(rows)-2*top), chrome.Box{})
	if len(rows)-len(box) > 2*top {
		top = max(top, min((len(rows)-len(box))/2, 2))
	}
	corner := image.Pt((c.Width-width)/2, top)
	r.frame.cursor = nil
	r.place(d, corner, cursor)
	if below := rows[min(top+len(box), len(rows)):]; len(below) < 3 {
		clear(below) // half of the prompt's frame would look like part of the dialog
	}
	chrome.Overlay(c, rows, box, corner.X, corner.Y)
}
