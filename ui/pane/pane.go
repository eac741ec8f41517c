// Package pane is the contract between the screen's root and its features.
// The root routes input and lays things out; a feature keeps its own state,
// lists its actions, and may be a pane, open dialogs or add to the conversation.
//
// Every method here runs on the screen's goroutine and must not block. Slow
// work, which includes every engine operation, goes in a command: see Go and Try.
package pane

import (
	"image"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
)

// Feature is one part of the screen. It is made anew for each session, by a
// constructor that only stores its Env.
type Feature interface {
	// Update hears Begin, Records, and every message that a command returns.
	// While the feature has the focus it also hears Mouse, pastes, and the keys
	// that no action took.
	Update(tea.Msg) tea.Cmd
	// Actions lists all that the feature can ever do; WhyNot says what it
	// cannot do now. It is called often, and must be cheap.
	Actions() []Action
}

// ID names a pane.
type ID string

// The panes, in the order of their tabs.
const (
	Conversation ID = "conversation"
	Trace        ID = "trace"
	Diff         ID = "diff"
	Board        ID = "board"
	Gauges       ID = "gauges"
)

// Pane is a feature with a place in the layout.
type Pane interface {
	Feature
	// View draws only what is visible, at any size from a few rows of a side
	// column to the whole screen. The root adds the title, and fits each line.
	View(Canvas) View
	// Badge is a few cells for the pane's tab, such as "3"; often it is empty.
	Badge(Canvas) string
}

// Dialog lies over the panes and takes all input until it is closed. Esc
// closes it, unless one of its actions takes that key. It is known by its
// address, so it must be a pointer.
type Dialog interface {
	Feature
	// View is given the most room there is; the frame shrinks to its lines.
	// The root draws the frame, and the hinted actions at its foot.
	View(Canvas) View
}

// View is what a pane or a dialog shows.
type View struct {
	// Title heads a dialog. In a pane it follows the pane's name, muted.
	Title string
	// Note stands at the right end of the title's row, and brings its own ink.
	Note  string
	Lines []string
	// Cursor is where typed text will appear, counted from the first line.
	Cursor *image.Point
}

// Narrator is a feature that adds to the conversation. It is asked about each
// record after Update has heard the batch, on a resume too, and mostly returns nil.
type Narrator interface {
	Narrate(event.Record) Block
}

// Block is an entry of the conversation. It is drawn only when it comes into
// view, and its lines are kept until the width, the theme or the turn changes.
type Block func(Canvas) []string

// Searcher is a pane that can be searched. The root asks for the query, and
// marks the matches that are in view.
type Searcher interface {
	// Find moves to the next match (step 1), the previous one (-1) or the
	// nearest (0), going round at the ends. See Matches.
	Find(query string, step int) Found
}

// Found says that a search stands at match At of so many, counted from 1 at the
// top. It is zero if nothing matches. With At alone zero, there are more than Of.
// Every feature hears it.
type Found struct{ At, Of int }

// Long is a pane with more rows than are in view, which a drag can reach.
type Long interface {
	// Row draws a row, counted from the first line of the last View. It may lie
	// above or below that; past either end there is none.
	Row(c Canvas, y int) (line string, ok bool)
}

// Sized is a pane that needs only so many rows of the side column, such as one
// while it is empty. Zero asks for a full share.
type Sized interface {
	Rows() int
}

// Strip is a pane that shrinks to one line when the layout has no room for it.
type Strip interface {
	Strip(Canvas) string
}

// Animated is a feature or dialog that shows a spinner while the session is
// idle. The screen is redrawn on a timer only while something is busy.
type Animated interface {
	Busy() bool
}

// Closer is a feature that holds something, such as a watcher, until its
// session leaves the screen.
type Closer interface {
	Close()
}
