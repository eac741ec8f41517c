package pane

import (
	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
)

// Screen is what a feature can ask of the root. Each call takes effect at once,
// so that the very next key finds the dialog open. Never call it from a command.
type Screen interface {
	// Open puts a dialog on top of the focus stack, and Close takes it off.
	Open(d Dialog, how ...Manner)
	Close(d Dialog)
	// Focus brings a pane into view and gives it the keys.
	Focus(ID)
	// Toast shows a few words on the help line, for a moment.
	Toast(text string)
	// Warn does the same for what was not done.
	Warn(text string)
	// Call notifies a user who has left the terminal, and puts the state in its title.
	Call(state, detail string)
	// Say adds a block to the conversation. It is not stored: what must
	// outlast a restart is an event, told by a Narrator.
	Say(Block)
	// Fail shows an error in the conversation, in full.
	Fail(error)
	// Draft puts text in the prompt, for the user to finish.
	Draft(text string)

	// Submit sends a message to the model, as if the user had typed it.
	Submit(text string) tea.Cmd
	// Tell has every feature hear a message now, ahead of the next key.
	Tell(tea.Msg) tea.Cmd
	// Run performs an action by its ID.
	Run(action, args string) tea.Cmd
	// Resume closes this session and opens another; "" starts a new one.
	Resume(id string) tea.Cmd
	// Copy sends text to the clipboard, and says so, calling it what.
	Copy(what, text string) tea.Cmd
	// EditText opens text in the user's editor, under a file name such as
	// "plan.md", and hands what they saved to then.
	EditText(name, text string, then func(edited string) tea.Cmd) tea.Cmd
	// EditFile opens a file at a line in the user's editor. Then may be nil.
	EditFile(path string, line int, then func() tea.Cmd) tea.Cmd
}

// Manner is a way to open a dialog.
type Manner int

// The manners.
const (
	// Wide gives it nearly the whole screen, for diffs and long text.
	Wide Manner = iota + 1
	// Unasked is for a dialog that opens by itself. Keys stay in the prompt
	// until typing has paused, and an unfocused terminal gets a notification.
	Unasked
	// Docked sets it just above the prompt, and leaves the panes in view.
	Docked
	// Inline draws its one line in place of the help line.
	Inline
)

// Begin is the first message that a feature hears, after the first frame.
type Begin struct{}

// Records is a batch of the session's events.
type Records struct {
	Batch []event.Record
	// Replay marks the batch that holds the past: fold it, but open no dialog.
	Replay bool
}

// ModelNeeded says that a message waits in the prompt, for want of a model.
type ModelNeeded struct{}

// Focused says which pane has just been given the keys.
type Focused struct{ Pane ID }

// Mouse is a click or a turn of the wheel, at a cell of the receiver's lines.
type Mouse struct {
	X, Y int
	// Wheel is how many rows to scroll down, or up if negative; 0 is a click.
	Wheel int
}

// ShowChanges asks the diff pane to show one step's changes, or with none to
// return to its own scope. The trace sends it as its cursor moves.
type ShowChanges struct {
	Title   string
	Changes []event.Change
}

// ShowTrace asks the trace pane to show only a subagent's or a card's session,
// and to take the focus.
type ShowTrace struct {
	Session, Title string
	// Past is that session's ledger, for one that did not run under this screen.
	Past []event.Record
}

// Send returns a command that tells every feature something.
func Send(msg tea.Msg) tea.Cmd { return func() tea.Msg { return msg } }

// Then is a message that the root runs on the screen's goroutine, unless the
// session has left the screen meanwhile.
type Then func(Screen) tea.Cmd

// Go does slow work off the screen's goroutine and hands the result to then,
// back on it. An error is shown to the user instead.
func Go[T any](work func() (T, error), then func(T) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := work()
		return Then(func(screen Screen) tea.Cmd {
			if err != nil {
				screen.Fail(err)
				return nil
			}
			return then(result)
		})
	}
}

// Try does slow work that has no result. It shows the error, or else toasts
// done, if that is not empty.
func Try(done string, work func() error) tea.Cmd {
	return func() tea.Msg {
		err := work()
		return Then(func(screen Screen) tea.Cmd {
			if err != nil {
				screen.Fail(err)
			} else if done != "" {
				screen.Toast(done)
			}
			return nil
		})
	}
}
