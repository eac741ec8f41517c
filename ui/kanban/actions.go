package kanban

import (
	"context"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/board"
	"minder/engine/cards"
	"minder/tools/kit/text"
	"minder/ui/agents"
	"minder/ui/cells"
	"minder/ui/diff"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	if m.actions == nil {
		m.actions = slices.Concat(m.globalActions(), m.cardActions(m.current), m.paneActions())
	}
	m.actions[0].Hint = m.offer
	return m.actions
}

func (m *Model) globalActions() []pane.Action {
	return []pane.Action{
		{
			ID: "board.resume", Keys: []string{"ctrl+x c"}, Label: "resume cards", About: "run the unfinished cards, blocked ones too",
			WhyNot: func() string { return pane.Unless(len(m.tally.resumable) > 0, "no card can be resumed") },
			Do:     func(string) tea.Cmd { return m.run(cards.Shift{Cards: m.tally.resumable}) },
		},
		{ID: "tasks", Slash: []string{"tasks", "board"}, Args: "[ID]", Label: "board", About: "open the board, or one card", Do: m.jump},
		{
			ID: "board.new", Slash: []string{"card"}, Args: "[TITLE]", Label: "add a card",
			Do: func(title string) tea.Cmd { return m.edit(&board.Card{Title: title, Priority: board.Normal}) },
		},
	}
}

// cardActions act on one card, in the pane and in the card's own dialog.
func (m *Model) cardActions(subject func() *board.Card) []pane.Action {
	on := func(id, key, label, about string, hint bool, whyNot func(*board.Card) string, do func(*board.Card) tea.Cmd) pane.Action {
		return pane.Action{
			ID: "board." + id, Keys: []string{key}, Label: label, About: about, Local: true, Hint: hint,
			WhyNot: func() string {
				if card := subject(); card != nil {
					return whyNot(card)
				}
				return "no card is chosen"
			},
			Do: func(string) tea.Cmd { return do(subject()) },
		}
	}
	always := func(*board.Card) string { return "" }
	readable := func(card *board.Card) string { return pane.Unless(card.Error == "", "its file must be mended first") }
	hasRun := func(card *board.Card) string { return pane.Unless(card.Session != "", "it has not run yet") }
	return []pane.Action{
		on("merge", "M", "merge", "merge the card's change into the workspace", true, func(card *board.Card) string {
			return pane.Unless(card.Status == board.Review && !card.Leased, "only a card in review can be merged")
		}, m.merge),
		on("delegate", "d", "run it", "delegate the card to its agent now", true, m.whyNotRun, func(card *board.Card) tea.Cmd {
			return m.run(cards.Shift{Cards: []string{card.ID}})
		}),
		on("diff", "v", "diff", "view the card's change", true, hasRun, m.diff),
		on("send-back", "b", "send back", "send the card back to its agent, with comments", true, func(card *board.Card) string {
			return pane.Unless(card.Session != "" && !card.Leased && (card.Status == board.Review || card.Status == board.Blocked), "only a card that has run can be sent back")
		}, m.sendBack),
		on("trace", "t", "trace", "open the card's own trace", true, hasRun, func(card *board.Card) tea.Cmd {
			return agents.Open(m.env, card.Session, card.ID+" "+card.Title, m.running(card) == nil)
		}),
		on("stop", "x", "stop", "stop the card; its work is kept", true, func(card *board.Card) string {
			return pane.Unless(card.Leased && card.Status == board.InProgress, "it is not running")
		}, func(card *board.Card) tea.Cmd {
			return pane.Try("stopped "+card.ID, func() error { return m.env.Session.StopCard(card.ID) })
		}),
		on("steer", "s", "steer", "give the running card a message", true, func(card *board.Card) string {
			return pane.Unless(m.running(card) != nil && m.running(card).session != "", "it is not running in this session")
		}, func(card *board.Card) tea.Cmd {
			agents.Steer(m.env, m.running(card).session, card.ID)
			return nil
		}),
		on("edit", "e", "edit", "edit the card", true, always, m.edit),
		on("edit-file", "E", "edit its file", "open the card's file in your editor", false, always, m.editFile),
		on("move", "m", "move", "move the card to another column", false, readable, m.move),
		on("assign", "A", "assign", "choose the card's agent", false, readable, m.assign),
		on("remove", "D", "delete", "delete the card, with its worktree", false, func(card *board.Card) string {
			return pane.Unless(!card.Leased, "stop it first")
		}, m.remove),
		on("copy", "y", "copy its id", "copy the card's id", false, always, func(card *board.Card) tea.Cmd {
			return m.env.Screen.Copy("the card's id", card.ID)
		}),
	}
}

func (m *Model) paneActions() []pane.Action {
	local := func(id, label, about string, hint bool, whyNot func() string, do func(string) tea.Cmd, keys ...string) pane.Action {
		return pane.Action{ID: "board." + id, Keys: keys, Label: label, About: about, Local: true, Hint: hint, WhyNot: whyNot, Do: do}
	}
	anyCard := func() string { return pane.Unless(m.board != nil && len(m.board.Cards) > 0, "there are no cards") }
	return append([]pane.Action{
		local("add", "add", "add a card", true, nil, func(string) tea.Cmd { return m.edit(&board.Card{Priority: board.Normal}) }, "a"),
		local("run", "run all ready", "run every ready card", true, func() string {
			return pane.Unless(m.tally.ready > 0, "no card is ready")
		}, func(string) tea.Cmd { return m.run(cards.Shift{}) }, "r"),
		local("run-merge", "run and merge", "run every ready card, merge the verified ones, and go on with those that this frees", false, func() string {
			return pane.Unless(m.tally.ready+m.tally.review > 0, "no card is ready")
		}, func(string) tea.Cmd { return m.run(cards.Shift{Merge: true}) }, "R"),
		local("open", "open", "read the whole card", true, func() string { return pane.Unless(m.current() != nil, "no card is chosen") },
			func(string) tea.Cmd { return m.open(m.current()) }, "enter"),
		local("filter", "filter", "show only the cards that match some words", false, anyCard, pane.Does(m.askFilter), "f"),
		local("unfilter", "show all", "clear the filter", true, func() string { return pane.Unless(m.filter != "", "there is no filter") },
			pane.Does(func() { m.setFilter("") }), "esc"),
		local("left", "previous column", "", false, nil, pane.Does(func() { m.sidestep(-1) }), "left", "h"),
		local("right", "next column", "", false, nil, pane.Does(func() { m.sidestep(1) }), "right", "l"),
	}, widget.Movement(m.step, func(pages int) { m.step(pages * max(m.drawn.rows, 1)) }, func(end int) { m.step(end * len(m.list.cards)) })...)
}

func (m *Model) whyNotRun(card *board.Card) string {
	if err := m.board.CanRun(card); err != nil {
		return cells.Line(err.Error())
	}
	return ""
}

// run works cards beside the conversation. What becomes of each arrives as events.
func (m *Model) run(shift cards.Shift) tea.Cmd {
	m.offer = false
	return pane.Go(func() ([]cards.Outcome, error) {
		outcomes, err := m.env.Session.RunCards(context.Background(), shift)
		if errors.Is(err, context.Canceled) {
			err = nil
		}
		return outcomes, err
	}, func(outcomes []cards.Outcome) tea.Cmd {
		if len(outcomes) == 0 {
			m.env.Screen.Warn("no card is ready or verified")
		} else {
			m.env.Screen.Call("cards ended", text.Count(len(outcomes), "card")+" to look at on the board")
		}
		return nil
	})
}

func (m *Model) merge(card *board.Card) tea.Cmd {
	merge := func() tea.Cmd {
		return pane.Go(func() (cards.Outcome, error) {
			outcome := m.env.Session.MergeCard(context.Background(), card.ID)
			if outcome.Card == nil {
				return outcome, outcome.Err
			}
			return outcome, nil
		}, func(outcome cards.Outcome) tea.Cmd {
			if outcome.Err != nil {
				return m.open(outcome.Card) // which says why, and what to do
			}
			m.env.Screen.Toast(outcome.Landed)
			return nil
		})
	}
	if card.Verdict == board.Verified || card.Verdict == board.NoChanges {
		return merge()
	}
	m.env.Screen.Open(widget.Confirm("Merge a card that is not verified?", card.Title+"\n\nNo passing check speaks for its change. The merge can be undone.", "merge", merge))
	return nil
}

func (m *Model) editFile(card *board.Card) tea.Cmd {
	return m.env.Screen.EditFile(m.env.Engine.Cards().Store.Path(card.ID), 1, nil)
}

// jump is /tasks: the board, or the card that name stands for.
func (m *Model) jump(name string) tea.Cmd {
	m.env.Screen.Focus(pane.Board)
	if name == "" || name == "all" || m.board == nil {
		return nil
	}
	m.setFilter("")
	card, err := m.board.Find(name)
	if err != nil {
		m.setFilter(name)
		return nil
	}
	m.choose(card.ID)
	return m.open(card)
}

func (m *Model) setFilter(filter string) {
	m.filter = filter
	m.arrange()
}

// review is a card's change, with the two ways to settle it.
type review struct {
	diff.Viewer
	answers []pane.Action
}

func (r *review) Actions() []pane.Action { return slices.Concat(r.answers, r.Viewer.Actions()) }

func (m *Model) diff(card *board.Card) tea.Cmd {
	answers := slices.DeleteFunc(m.answers(card), func(a pane.Action) bool { return a.ID != "board.merge" && a.ID != "board.send-back" })
	return pane.Go(func() (pane.Dialog, error) {
		change, err := m.env.Session.CardDiff(context.Background(), card)
		if err != nil || len(change.Changes) == 0 {
			return nil, err
		}
		return &review{diff.NewViewer(m.env, title(card), change.Changes, change.Content), answers}, nil
	}, func(viewer pane.Dialog) tea.Cmd {
		if viewer == nil {
			m.env.Screen.Warn("it has changed nothing")
		} else {
			m.env.Screen.Open(viewer, pane.Wide)
		}
		return nil
	})
}
