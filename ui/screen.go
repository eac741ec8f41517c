package ui

// This file is the root's side of pane.Screen: what features can ask of it.

import (
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/engine"
	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/conversation"
	"minder/ui/editor"
	"minder/ui/pane"
	"minder/ui/tty"
)

type toast struct {
	text  string
	warns bool
	at    time.Time
}

// after returns a command that does something on the screen's goroutine, later.
func after(delay time.Duration, do func()) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg {
		return pane.Then(func(pane.Screen) tea.Cmd {
			do()
			return nil
		})
	})
}

func (r *root) Toast(words string) { r.show(toast{text: words}) }

func (r *root) Warn(words string) { r.show(toast{text: words, warns: true}) }

func (r *root) show(t toast) {
	t.text, t.at = cells.Line(t.text), time.Now()
	r.toast = t
	const least, perLetter = 2 * time.Second, 30 * time.Millisecond
	r.later = append(r.later, after(least+time.Duration(min(len(t.text), 200))*perLetter, func() {
		if r.toast == t {
			r.toast = toast{}
		}
	}))
}

func (r *root) Focus(id pane.ID) {
	if r.panes[id] != nil && id != r.focus {
		r.focus, r.peek = id, false
		r.later = append(r.later, r.Tell(pane.Focused{Pane: id}))
	}
}

func (r *root) Say(block pane.Block) {
	r.conversation.Say(block)
	r.conversation.Follow()
}

func (r *root) Fail(err error) {
	r.Say(conversation.Notice(event.Error, err.Error()))
	if r.frame.plan.Lead != pane.Conversation || len(r.dialogs) > 0 {
		r.Warn(text.FirstLine(err.Error(), 200))
	}
}

func (r *root) Draft(words string) {
	if r.prompt != nil {
		r.prompt.Add(words)
		r.Focus(pane.Conversation)
	}
}

func (r *root) Submit(words string) tea.Cmd {
	if r.session != nil && r.lacksModel() {
		r.Draft(words)
	} else if r.session != nil {
		r.session.Submit(engine.Input{Text: words})
		r.conversation.Follow()
		r.Focus(pane.Conversation)
	}
	return nil
}

// Tell is heard by the conversation last, since it asks the others to narrate.
func (r *root) Tell(msg tea.Msg) tea.Cmd {
	defer r.changed()
	var cmds []tea.Cmd
	tell := func(f pane.Feature) {
		defer onFault(r.Fail)
		cmds = append(cmds, f.Update(msg))
	}
	for _, f := range r.features {
		if f.Feature != r.conversation {
			tell(f.Feature)
		}
	}
	tell(r.conversation)
	for _, d := range slices.Clone(r.dialogs) {
		if !slices.ContainsFunc(r.features, func(f feature) bool { return f.Feature == d.Dialog }) {
			tell(d.Dialog)
		}
	}
	return tea.Batch(cmds...)
}

func (r *root) Run(id, args string) tea.Cmd {
	r.changed()
	b, ok := r.bindings().Find(id)
	if !ok {
		r.Warn("that cannot be done here")
		return nil
	}
	return r.perform(b.Action, args)
}

func (r *root) Resume(id string) tea.Cmd {
	if id == r.session.ID {
		return nil
	}
	start := func() (*engine.Session, error) {
		return r.engine.Start(engine.Start{Origin: event.OriginScreen, Resume: id, Attended: true})
	}
	return pane.Go(start, func(next *engine.Session) tea.Cmd {
		old := r.scene
		old.closeFeatures()
		next.SetApprove(old.session.Status().Approve)
		r.leaving.Go(func() {
			old.session.Close()
			for range old.feed.records { // lets its last batch go
			}
		})
		r.later, r.toast = nil, toast{}
		r.stage(next, next.Events())
		if draft := old.prompt.Text(); draft != "" {
			r.prompt.Add(draft)
		}
		return r.begin()
	})
}

// Copy asks the terminal, which works over SSH. No terminal says whether it
// obeyed, so the toast claims only that the text was sent.
func (r *root) Copy(what, content string) tea.Cmd {
	r.Toast(fmt.Sprintf("sent %s to the terminal's clipboard (%s)", what, text.Size(int64(len(content)))))
	return tty.Copy(content)
}

func (r *root) EditText(name, content string, then func(string) tea.Cmd) tea.Cmd {
	return editor.Text(name, content, then)
}

func (r *root) EditFile(path string, line int, then func() tea.Cmd) tea.Cmd {
	return editor.File(path, line, then)
}
