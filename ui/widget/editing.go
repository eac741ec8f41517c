package widget

import (
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
)

// editing adds what readline has and Bubbles' editors lack: words that end at
// punctuation, cuts that add up and can be put back, and undo.
type editing struct {
	// Whole, if set, lists texts that count as one character.
	Whole func() []string

	editor  editor
	cut     string
	earlier []state
	// last is what the previous key did, since a run of cuts or of letters counts as one.
	last deed
}

// editor is a Bubbles editor.
type editor interface {
	state() state
	restore(state)
	update(tea.Msg)
}

// state is a text, and the cursor's offset in its bytes.
type state struct {
	text string
	at   int
}

type deed int

const (
	other deed = iota
	cutting
	typing
)

// UndoKeys are the ways in which terminals report Emacs's one key.
func UndoKeys() []string { return []string{"ctrl+_", "ctrl+/"} }

// Cut is what Yank would put back.
func (e *editing) Cut() string { return e.cut }

// Yank inserts what was last cut.
func (e *editing) Yank() { e.Splice(0, e.cut) }

// Undo takes back the last change.
func (e *editing) Undo() {
	if n := len(e.earlier) - 1; n >= 0 {
		e.editor.restore(e.earlier[n])
		e.earlier, e.last = e.earlier[:n], other
	}
}

// Before returns the text up to the cursor.
func (e *editing) Before() string {
	now := e.editor.state()
	return now.text[:now.at]
}

// Splice replaces so many bytes before the cursor.
func (e *editing) Splice(bytes int, with string) {
	was := e.editor.state()
	e.editor.restore(was.with(was.at-bytes, was.at, with))
	e.note(was, other)
}

// Set replaces the text, and puts the cursor at its end.
func (e *editing) Set(text string) {
	was := e.editor.state()
	e.editor.restore(state{text, len(text)})
	e.note(was, other)
}

func (s state) with(from, to int, text string) state {
	return state{s.text[:from] + text + s.text[to:], from + len(text)}
}

// wordEdge returns where the word before the cursor starts (-1), or the one after it ends (1).
func (s state) wordEdge(direction int) int {
	inWord := func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	between := func(r rune) bool { return !inWord(r) }
	if direction < 0 {
		return len(strings.TrimRightFunc(strings.TrimRightFunc(s.text[:s.at], between), inWord))
	}
	return len(s.text) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(s.text[s.at:], between), inWord))
}

func (e *editing) take(msg tea.Msg) {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		e.press(msg)
	case tea.PasteMsg:
		was := e.editor.state()
		e.editor.update(tea.PasteMsg{Content: cells.Clean(Pasted(msg))})
		e.note(was, other)
	}
}

func (e *editing) press(key tea.KeyPressMsg) {
	was, did := e.editor.state(), other
	switch name := key.String(); name {
	case "ctrl+y":
		e.Yank()
		return
	case "alt+b", "alt+left", "ctrl+left":
		e.editor.restore(state{was.text, was.wordEdge(-1)})
	case "alt+f", "alt+right", "ctrl+right":
		e.editor.restore(state{was.text, was.wordEdge(1)})
	case "alt+backspace", "ctrl+backspace":
		e.editor.restore(was.with(was.wordEdge(-1), was.at, ""))
		did = cutting
	case "alt+d", "alt+delete", "ctrl+delete":
		e.editor.restore(was.with(was.at, was.wordEdge(1), ""))
		did = cutting
	case "ctrl+k", "ctrl+u", "ctrl+w":
		e.editor.update(key)
		did = cutting
	default:
		if slices.Contains(UndoKeys(), name) {
			e.Undo()
			return
		}
		if e.editor.update(key); strings.TrimSpace(key.Text) != "" {
			did = typing
		}
	}
	from, to := e.keepWhole(was)
	switch gone := was.text[from:to]; {
	case did != cutting:
	case gone == "":
		did = e.last
	case e.last != cutting:
		e.cut = gone
	case from < was.at:
		e.cut = gone + e.cut
	default:
		e.cut += gone
	}
	e.note(was, did)
}

// keepWhole lets no key change a part of a whole text, or stop inside one. It
// returns the bytes of the earlier text that are gone.
func (e *editing) keepWhole(was state) (from, to int) {
	now := e.editor.state()
	for from < min(was.at, now.at) && was.text[from] == now.text[from] {
		from++
	}
	kept := 0
	for kept < min(len(was.text), len(now.text))-from && was.text[len(was.text)-1-kept] == now.text[len(now.text)-1-kept] {
		kept++
	}
	to = len(was.text) - kept
	if e.Whole == nil {
		return from, to
	}
	added, mended := now.text[from:len(now.text)-kept], now
	for _, whole := range e.Whole() {
		for end := 0; strings.Contains(was.text[end:], whole); {
			start := end + strings.Index(was.text[end:], whole)
			switch end = start + len(whole); {
			case now.text != was.text && start < to && from < end:
				from, to = min(from, start), max(to, end)
				mended = was.with(from, to, added)
			case now.text != was.text || now.at <= start || now.at >= end:
			case now.at < was.at:
				mended.at = start
			default:
				mended.at = end
			}
		}
	}
	if mended != now {
		e.editor.restore(mended)
	}
	return from, to
}

// note makes a change one that can be undone.
func (e *editing) note(was state, did deed) {
	const mostKept = 100
	if (did != typing || e.last != typing) && e.editor.state().text != was.text {
		e.earlier = append(e.earlier[max(len(e.earlier)-mostKept, 0):], was)
	}
	e.last = did
}
