package ui

import (
	"image"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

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

// buttons are the hints at its foot. Enter's stays while it cannot act, as in
// an empty form, so that no other key passes for the way on.
func (d *dialog) buttons(remap keys.Remap) keys.Table {
	table := d.bindings(remap)
	if slices.Contains(table[0].Keys, "enter") {
		table[0].WhyNot = nil
	}
	return table.Hints()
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
	r.Call("needs you", opened.View(r.canvas(r.width, r.height)).Title)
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
	if hints := table.Hints(); !bound && key.Code == tea.KeyEnter && d.is(pane.Docked) && !r.frame.dialogTypes {
		r.Warn("enter gives no answer here; press " + hints[0].Shown() + " to " + hints[0].Label) // it is so often pressed blindly
		return nil
	} else if !bound {
		return d.Update(key)
	}
	if b.Closes && b.Blocked() == "" {
		r.Close(d.Dialog)
	}
	b.Passive = true // whatever opened the dialog was allowed to
	return r.perform(b.Action, "")
}
