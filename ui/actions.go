package ui

import (
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/ui/layout"
	"minder/ui/palette"
	"minder/ui/pane"
	"minder/ui/search"
	"minder/ui/tty"
)

// paneOrder gives each pane its number.
var paneOrder = []pane.ID{pane.Conversation, pane.Trace, pane.Diff, pane.Board, pane.Gauges}

func returns(cmd tea.Cmd) func(string) tea.Cmd { return func(string) tea.Cmd { return cmd } }

// actions lists what the root itself does, wherever the focus is.
func (r *root) actions() []pane.Action {
	actions := []pane.Action{
		{
			ID: "interrupt", Keys: []string{"esc"}, Label: "interrupt", About: "end the turn and its processes; again to force", Local: true,
			WhyNot: func() string { return pane.Unless(r.session.Busy(), "nothing is running") }, Do: pane.Does(r.interrupt),
		},
		{
			ID: "conversation.leave", Keys: []string{"esc"}, Label: "back to the end", About: "clear the search and follow the end", Local: true, Passive: true,
			Hint:   true,
			WhyNot: func() string { return pane.Unless(r.conversation.Scrolled() || r.query() != "", "this is the end") },
			Do: pane.Does(func() {
				r.search = nil
				r.conversation.Follow()
			}),
		},
		{ID: "cancel", Keys: []string{"ctrl+c"}, Label: "cancel", About: "interrupt, or clear the draft; twice to quit", Passive: true, Do: r.cancel},
		{ID: "next-pane", Keys: []string{"tab"}, Label: "next pane", Hint: true, Passive: true, Do: pane.Does(func() { r.cycle(1) })},
		{ID: "previous-pane", Keys: []string{"ctrl+x tab"}, Label: "previous pane", Passive: true, Do: pane.Does(func() { r.cycle(-1) })},
		{
			ID: "palette", Keys: []string{"ctrl+p"}, Label: "commands", About: "search every action", Hint: true, Passive: true,
			Do: pane.Does(func() { palette.Open(r, r.bindings(), r.focus) }),
		},
		{
			ID: "help", Keys: []string{"?", "f1"}, Slash: []string{"help"}, Label: "keys", About: "list the keys and commands", Passive: true,
			Do: pane.Does(func() { palette.OpenSheet(r, r.bindings(), r.focus) }),
		},
		{
			ID: "search", Keys: []string{"ctrl+s"}, Slash: []string{"search"}, Args: "[TEXT]", Label: "search", About: "find text in the focused pane",
			Passive: true, WhyNot: r.cannotSearch, Do: r.openSearch,
		},
		{
			ID: "zoom", Keys: []string{"ctrl+o"}, Slash: []string{"zoom"}, Label: either(r.zoomed(), "all panes", "zoom"), About: "show one pane, or all",
			Hint: r.zoomed() && r.focus == pane.Conversation, Passive: true, Do: r.zoom,
		},
		{ID: "layout.reset", Slash: []string{"layout"}, Label: "reset the layout", Passive: true, Do: r.arrange(func(c *layout.Choices) { *c = layout.Choices{} })},
		r.look.Action(r),
		{
			ID: "thinking", Slash: []string{"thinking"}, Label: "thinking", About: "show or hide the model's thinking", Passive: true,
			Do: pane.Does(func() {
				r.look.HideThinking = !r.look.HideThinking
				r.Toast(either(r.look.HideThinking, "thinking is hidden", "thinking is shown"))
				r.remember()
			}),
		},
		{
			ID: "mouse", Slash: []string{"mouse"}, Label: "mouse", About: "give the mouse to the terminal, or take it back", Passive: true,
			Do: pane.Does(func() {
				r.mouse = !r.mouse
				r.Toast(either(r.mouse, "the mouse scrolls, focuses and copies", "the mouse is the terminal's"))
			}),
		},
		{ID: "redraw", Keys: []string{"ctrl+l"}, Label: "redraw the screen", Passive: true, Do: returns(tea.ClearScreen)},
		{ID: "suspend", Keys: []string{"ctrl+z"}, Label: "suspend", About: "go to the shell; fg returns", Passive: true, Do: r.suspend},
		{ID: "quit", Keys: []string{"ctrl+x q"}, Slash: []string{"quit", "exit"}, Label: "quit", Passive: true, Do: returns(tea.Quit)},
		{
			ID: "prompt.end", Keys: []string{"ctrl+d"}, Label: "quit", About: "quit, if nothing is typed", Local: true, Do: returns(tea.Quit),
			WhyNot: func() string { return pane.Unless(r.prompt.Empty() && !r.busy(), "not while there is a draft or work") },
		},
	}
	for i, id := range paneOrder {
		actions = append(actions, pane.Action{
			ID: "show." + string(id), Keys: []string{"ctrl+x " + strconv.Itoa(i+1)}, Label: string(id), About: "go to the " + string(id), Passive: true,
			WhyNot: func() string { return pane.Unless(r.panes[id] != nil, "a watched session has no "+string(id)) },
			Do:     pane.Does(func() { r.Focus(id) }),
		})
	}
	return actions
}

// paneActions lists what works in every pane that has the plain keys.
func (r *root) paneActions() []pane.Action {
	searching := func() string { return pane.Unless(r.query() != "", "nothing is searched for; press / first") }
	beside := func() string {
		return pane.Unless(len(r.frame.plan.Side) > 0 && r.focus != pane.Conversation, "only a pane beside the conversation can be resized")
	}
	away := func() string { return pane.Unless(r.focus != pane.Conversation, "go to another pane first") }
	step := func(direction int) func(string) tea.Cmd {
		return func(string) tea.Cmd { return r.search.Step(direction) }
	}
	next := "next match"
	if r.query() != "" {
		next += " (" + r.search.Place() + ")"
	}
	actions := []pane.Action{
		{ID: "pane.next-match", Keys: []string{"n"}, Label: next, Hint: true, WhyNot: searching, Do: step(1)},
		{ID: "pane.previous-match", Keys: []string{"N"}, Label: "previous match", WhyNot: searching, Do: step(-1)},
		{ID: "pane.search", Keys: []string{"/"}, Label: "search", Hint: true, WhyNot: r.cannotSearch, Do: r.openSearch},
		{ID: "pane.back", Keys: []string{"esc"}, Label: "back", About: "clear the search, or go back to the prompt", Hint: true, WhyNot: away, Do: pane.Does(r.back)},
		{
			ID: "pane.zoom", Keys: []string{"z"}, Label: either(r.zoomed(), "all panes", "zoom"), About: "show only this pane, or all",
			Hint: len(r.frame.plan.Side) > 0 || r.zoomed(), Do: r.zoom,
		},
		{ID: "pane.hide", Keys: []string{"ctrl+x h"}, Label: "hide", About: "hide the pane, or keep it in view again", WhyNot: away, Do: r.hide},
		{ID: "pane.wider", Keys: []string{"<"}, Label: "widen the side column", WhyNot: beside, Do: r.arrange(func(c *layout.Choices) { c.Widen(1) })},
		{ID: "pane.narrower", Keys: []string{">"}, Label: "narrow the side column", WhyNot: beside, Do: r.arrange(func(c *layout.Choices) { c.Widen(-1) })},
		{ID: "pane.taller", Keys: []string{"+", "="}, Label: "make the pane taller", WhyNot: beside, Do: r.arrange(func(c *layout.Choices) { c.Heighten(r.focus, 1) })},
		{ID: "pane.shorter", Keys: []string{"-"}, Label: "make the pane shorter", WhyNot: beside, Do: r.arrange(func(c *layout.Choices) { c.Heighten(r.focus, -1) })},
	}
	if r.watching() {
		actions = append(actions, pane.Action{ID: "pane.quit", Keys: []string{"q"}, Label: "quit", Hint: true, Do: returns(tea.Quit)})
	}
	for i := range actions {
		actions[i].Local, actions[i].Passive = true, true
	}
	return actions
}

func either[T any](ok bool, yes, no T) T {
	if ok {
		return yes
	}
	return no
}

func (r *root) interrupt() {
	r.prompt.TakeBackAll() // or they would start the next turn
	r.session.Interrupt()
	r.conversation.Follow()
}

func (r *root) suspend(string) tea.Cmd {
	return tty.Lend(tty.Suspend, func(err error) tea.Msg {
		return pane.Then(func(screen pane.Screen) tea.Cmd {
			if err != nil {
				screen.Warn(err.Error())
			}
			return nil
		})
	})
}

// cancel is Ctrl-C, which stops the nearest thing: a turn, a draft, then minder.
func (r *root) cancel(string) tea.Cmd {
	const patience = 2 * time.Second
	switch {
	case r.watching():
		return tea.Quit
	case r.session.Busy():
		r.interrupt()
	case !r.prompt.Empty():
		r.prompt.Discard()
	case time.Now().Before(r.quitUntil):
		return tea.Quit
	default:
		r.quitUntil = time.Now().Add(patience)
		r.Warn("press " + r.bindings().Key("cancel") + " again to quit" + either(r.busy(), " and stop what is running", ""))
	}
	return nil
}

// cycle moves the focus to the next pane that is not hidden.
func (r *root) cycle(direction int) {
	at := slices.Index(r.order, r.focus)
	for {
		at = (at + direction + len(r.order)) % len(r.order)
		if id := r.order[at]; id == pane.Conversation || !slices.Contains(r.look.Layout.Hidden, id) {
			r.Focus(id)
			return
		}
	}
}

func (r *root) back() {
	if r.query() != "" {
		r.search = nil
		return
	}
	r.Focus(pane.Conversation)
}

func (r *root) cannotSearch() string {
	_, ok := r.panes[r.focus].(pane.Searcher)
	return pane.Unless(ok, "there is nothing to search in the "+string(r.focus))
}

func (r *root) openSearch(query string) tea.Cmd {
	r.search = search.New(r.focus, r.panes[r.focus].(pane.Searcher), query, r.search)
	r.Open(r.search, pane.Inline)
	return r.search.Step(0)
}

// query is what is searched for in the focused pane.
func (r *root) query() string {
	if r.search == nil || r.search.In != r.focus {
		return ""
	}
	return r.search.Query()
}

// arrange returns an action's Do that changes the layout, and remembers it.
func (r *root) arrange(change func(*layout.Choices)) func(string) tea.Cmd {
	return pane.Does(func() {
		change(&r.look.Layout)
		r.remember()
	})
}

func (r *root) remember() {
	if err := r.look.Save(); err != nil {
		r.Warn("not remembered: " + err.Error())
	}
}

// zoomed reports whether one pane has a screen on which all would fit.
func (r *root) zoomed() bool { return (r.look.Layout.Zoom || r.peek) && layout.Fits(r.width, r.height) }

func (r *root) zoom(string) tea.Cmd {
	before := len(r.layout().Side)
	r.look.Layout.Zoom, r.peek = !r.look.Layout.Zoom && !r.peek, false
	if len(r.layout().Side) == before {
		r.look.Layout.Zoom = false
		r.Warn("one pane has the screen already; from 140 columns all are in view")
	}
	r.remember()
	return nil
}

func (r *root) hide(string) tea.Cmd {
	id := r.focus
	r.look.Layout.Toggle(id)
	r.remember()
	if !slices.Contains(r.look.Layout.Hidden, id) {
		r.Toast("the " + string(id) + " stays in view")
		return nil
	}
	r.Toast("the " + string(id) + " is hidden; " + r.bindings().Key("show."+string(id)) + " goes to it")
	r.Focus(pane.Conversation)
	return nil
}
