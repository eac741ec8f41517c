package ui

import (
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/ui/chrome"
	"minder/ui/keys"
	"minder/ui/pane"
)

// armDelay is the quiet that a dialog which opened by itself needs before it
// takes a key: a "y" typed mid-sentence must not approve. It costs a short wait.
const armDelay = 400 * time.Millisecond

// dialog is an entry of the focus stack.
type dialog struct {
	pane.Dialog
	manners []pane.Manner
	// armsAt is when an unasked dialog starts to take keys.
	armsAt time.Time
	// body is where its lines were last drawn.
	body image.Rectangle
}

func (d *dialog) is(manner pane.Manner) bool { return slices.Contains(d.manners, manner) }

func (d *dialog) armed() bool { return !time.Now().Before(d.armsAt) }

// bindings adds Esc, unless the dialog has a use of its own for it.
func (d *dialog) bindings(remap keys.Remap) keys.Table {
	table := keys.Table{}.Add(keys.Everywhere, d.Actions(), remap)
	_, taken := table.Match("esc")
	return append(table, keys.Binding{Action: pane.Action{Keys: []string{"esc"}, Label: "close", Hint: !taken, Closes: true}})
}

// Open keeps a dialog that opens by itself under one that the user is busy with.
func (r *root) Open(opened pane.Dialog, how ...pane.Manner) {
	r.Close(opened)
	d := &dialog{Dialog: opened, manners: how}
	if !d.is(pane.Unasked) {
		r.dialogs = append(r.dialogs, d)
		return
	}
	r.dialogs = slices.Insert(r.dialogs, 0, d)
	r.disarm(d)
	r.call("needs you", opened.View(r.canvas(r.width, r.height)).Title)
}

func (r *root) Close(closed pane.Dialog) {
	was := r.top()
	r.dialogs = slices.DeleteFunc(r.dialogs, func(d *dialog) bool { return d.Dialog == closed })
	if top := r.top(); top != nil && top != was && top.is(pane.Unasked) {
		r.disarm(top)
	}
	r.changed()
}

func (r *root) top() *dialog {
	if len(r.dialogs) == 0 {
		return nil
	}
	return r.dialogs[len(r.dialogs)-1]
}

func (r *root) disarm(d *dialog) {
	d.armsAt = time.Now().Add(armDelay)
	r.later = append(r.later, after(armDelay, func() {}))
}

// pressIn gives a key to a dialog. One that opened by itself leaves the user's
// typing to the draft, for as long as it goes on.
func (r *root) pressIn(d *dialog, key tea.KeyPressMsg) tea.Cmd {
	table := d.bindings(r.remap)
	b, bound := table.Match(key.String())
	switch typed := key.Text != "" || key.Code == tea.KeyBackspace; {
	case !bound && key.Text == "" && r.bindings().Has("suspend", key.String()):
		return r.Run("suspend", "")
	case !bound && (key.String() == "ctrl+c" || key.String() == "ctrl+g" && !d.is(pane.Unasked)):
		b, bound = table.Match("esc")
	case key.String() == "ctrl+c" || key.Code == tea.KeyEscape: // these never allow anything
	case !d.is(pane.Unasked) || r.frame.dialogTypes:
	case !d.armed() || typed && !bound:
		r.disarm(d)
		if r.prompt == nil || r.focus != pane.Conversation {
			return nil
		}
		return r.prompt.Update(key)
	}
	defer r.changed()
	if !bound {
		return d.Update(key)
	}
	if b.Closes && b.Blocked() == "" {
		r.Close(d.Dialog)
	}
	b.Passive = true // whatever opened the dialog was allowed to
	return r.perform(b.Action, "")
}

// box draws a dialog in its frame, within a canvas. However little room there
// is, its title and its keys stay in view.
func (r *root) box(d *dialog, c pane.Canvas) (rows []string, cursor *image.Point) {
	inner := c.Resized(c.Width-2*chrome.Inset, 1)
	foot := chrome.Hints(inner, d.bindings(r.remap).Hints())
	spaced := c.Height >= 10
	room := c.Height - 2 - len(foot)
	if spaced {
		room--
	}
	inner.Height, inner.Focused = max(room, 1), true
	view := r.viewOf(d.Dialog, inner)
	lines := slices.Clip(view.Lines[:min(len(view.Lines), max(room, 0))])
	d.body = image.Rect(chrome.Inset, 1, c.Width-chrome.Inset, 1+len(lines))
	if r.frame.dialogTypes = view.Cursor != nil; !d.armed() && view.Cursor == nil {
		foot = make([]string, len(foot))
		foot[0] = c.Muted.Render("…")
	}
	if spaced {
		lines = append(lines, "")
	}
	box := chrome.Box{Ink: c.Accent, Title: c.Strong.Render(view.Title), Note: view.Note, Lines: append(lines, foot...)}
	if d.is(pane.Unasked) {
		box.Ink = c.Warn
	}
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
	const usual, widest = 88, 170
	width, top := min(c.Width-4, usual), min(max(len(rows)-22, 0)/3, 6)
	if d.is(pane.Wide) {
		width, top = min(c.Width-2, widest), min(top, 1)
	}
	if c.Width < usual {
		width = c.Width
	}
	box, cursor := r.box(d, c.Resized(width, len(rows)-2*top))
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
