package kanban

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/board"
	"minder/engine/cards"
	"minder/engine/delegate"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// latest returns a card as it is now.
func (m *Model) latest(card *board.Card) *board.Card {
	if latest := m.board.Card(card.ID); latest != nil && !latest.Updated.Before(card.Updated) {
		return latest
	}
	return card
}

// answers are a card's actions, for a dialog about it.
func (m *Model) answers(card *board.Card) []pane.Action {
	answers := m.cardActions(func() *board.Card { return m.latest(card) })
	for i := range answers {
		answers[i].Closes = true
	}
	return answers
}

// open shows the whole card, with its actions at the foot.
func (m *Model) open(card *board.Card) tea.Cmd {
	var told *account
	sheet := &widget.Sheet{Title: title(card), Body: func(c pane.Canvas) []string { return m.sheet(c, m.latest(card), told) }, Answers: m.answers(card)}
	m.env.Screen.Open(sheet)
	return pane.Go(func() (*account, error) {
		// A card that has not run, or whose ledger is gone, is shown without.
		if records, _ := m.env.Engine.Ledgers.Read(card.Session); card.Session != "" && len(records) > 0 {
			return accountOf(records), nil
		}
		return nil, nil
	}, func(read *account) tea.Cmd {
		told = read
		sheet.Refresh()
		return nil
	})
}

// save applies an edit, to a new card if the card has no id, and moves the cursor there.
func (m *Model) save(card *board.Card, edit board.Edit, then func(error) tea.Cmd) tea.Cmd {
	type saved struct {
		reading
		id  string
		err error
	}
	desk := m.env.Engine.Cards()
	return pane.Go(func() (saved, error) {
		apply := desk.Add
		if card.ID != "" {
			apply = func(edit board.Edit) (*board.Card, error) { return desk.Edit(card.ID, edit) }
		}
		result, err := apply(edit)
		if err != nil {
			return saved{err: err}, nil
		}
		return saved{m.read(), result.ID, nil}, nil
	}, func(s saved) tea.Cmd {
		if s.err == nil {
			m.selected = s.id
			m.show(s.reading)
		}
		return then(s.err)
	})
}

// tell returns a "then" for save that says how it went.
func (m *Model) tell(done string) func(error) tea.Cmd {
	return func(err error) tea.Cmd {
		if err != nil {
			m.env.Screen.Fail(err)
		} else {
			m.env.Screen.Toast(done)
		}
		return nil
	}
}

func (m *Model) edit(card *board.Card) tea.Cmd {
	if card.Error != "" {
		return m.editFile(card)
	}
	form := &widget.Form{Title: "New card", Inputs: []widget.Input{
		{Label: "Title", Value: card.Title, Required: true},
		{Label: "Instruction", Value: card.Instruction, Lines: true, Placeholder: "what to do, where the title is not enough"},
		{Label: "Criteria", Value: strings.Join(card.Acceptance, "\n"), Lines: true, Placeholder: "one a line"},
		{Label: "Check", Value: card.Check, Placeholder: "a shell command; else the Verify Gate decides"},
		{Label: "After", Value: strings.Join(card.DependsOn, ", "), Placeholder: "ids or titles of the cards that it needs"},
		{Label: "Labels", Value: strings.Join(card.Labels, ", "), Placeholder: "with commas between"},
		{Label: "Priority", Value: string(card.Priority), Choices: []string{string(board.Low), string(board.Normal), string(board.High)}},
	}}
	if card.ID != "" {
		form.Title = "Edit " + card.ID
	}
	was := slices.Clone(form.Inputs)
	form.Submit = func(values []string) tea.Cmd {
		// Only what the user changed is saved, so an edit made meanwhile stands.
		text := func(i int) *string {
			if card.ID != "" && values[i] == was[i].Value {
				return nil
			}
			return &values[i]
		}
		list := func(i int, separator string) *[]string {
			if text(i) == nil {
				return nil
			}
			return new(split(values[i], separator))
		}
		edit := board.Edit{
			Title: text(0), Instruction: text(1), Acceptance: list(2, "\n"), Check: text(3),
			DependsOn: list(4, ","), Labels: list(5, ","), Priority: text(6),
		}
		return m.save(card, edit, func(err error) tea.Cmd {
			if err == nil {
				return m.tell("saved " + m.selected + " in /tasks")(nil)
			}
			form.Intro = "Not saved: " + err.Error() + "."
			m.env.Screen.Open(form) // with all that was typed
			return nil
		})
	}
	m.env.Screen.Open(form)
	return nil
}

func split(list, separator string) (items []string) {
	for item := range strings.SplitSeq(list, separator) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func (m *Model) move(card *board.Card) tea.Cmd {
	var items []widget.Item[board.Status]
	for _, status := range board.Statuses {
		item := widget.Item[board.Status]{Label: heading(status), Value: status, Dim: status == card.Status}
		switch {
		case item.Dim:
			item.Detail = "where it is"
		case card.Leased:
			item.Detail = "stops it"
		case status == board.Done && card.Result != card.Base:
			item.Detail = "without merging its change"
		}
		items = append(items, item)
	}
	picker := &widget.Picker[board.Status]{Title: "Move " + title(card), Verb: "move", Choose: func(to board.Status) tea.Cmd {
		return m.save(card, board.Edit{Status: new(string(to))}, m.tell("moved to "+heading(to)))
	}}
	picker.Set(items).Select(func(status board.Status) bool { return status == card.Status })
	m.env.Screen.Open(picker)
	return nil
}

func (m *Model) assign(card *board.Card) tea.Cmd {
	picker := &widget.Picker[string]{Title: "Assign " + title(card), Verb: "assign", Choose: func(name string) tea.Cmd {
		return m.save(card, board.Edit{Agent: &name}, m.tell("assigned to "+cells.Line(name)))
	}}
	m.env.Screen.Open(picker)
	return pane.Go(func() (delegate.Roster, error) { return m.env.Engine.Roster(), nil }, func(roster delegate.Roster) tea.Cmd {
		items := make([]widget.Item[string], len(roster.Agents))
		for i, agent := range roster.Agents {
			items[i] = widget.Item[string]{Label: agent.Name, Detail: agent.Description, Value: agent.Name}
			if agent.ReadOnly {
				items[i].Note = "read-only"
			}
		}
		picker.Set(items).Select(func(name string) bool { return name == cmp.Or(card.Agent, delegate.Default) })
		return nil
	})
}

func (m *Model) sendBack(card *board.Card) tea.Cmd {
	m.env.Screen.Open(&widget.Form{
		Title: "Send back " + title(card), Verb: "send back and run",
		Intro:  "Its agent goes on from where it was, with your comments and the workspace's latest changes.",
		Inputs: []widget.Input{{Placeholder: "what should change", Lines: true}},
		Submit: func(values []string) tea.Cmd {
			return m.save(card, board.Edit{Status: new(string(board.Todo)), Note: values[0]}, func(err error) tea.Cmd {
				if err != nil {
					return m.tell("")(err)
				}
				return m.run(cards.Shift{Cards: []string{card.ID}})
			})
		},
	})
	return nil
}

func (m *Model) remove(card *board.Card) tea.Cmd {
	var confirm func(question, text string, force bool)
	confirm = func(question, text string, force bool) {
		m.env.Screen.Open(widget.Confirm(question, text, "delete", func() tea.Cmd {
			return pane.Go(func() (error, error) { return m.env.Session.RemoveCard(context.Background(), card, force), nil }, func(err error) tea.Cmd {
				if errors.Is(err, cards.ErrHoldsWork) {
					confirm("Delete its work too?", err.Error()+". This cannot be undone.", true)
					return nil
				}
				return m.tell("deleted " + cells.Line(card.ID))(err)
			})
		}))
	}
	confirm("Delete this card?", card.Title, false)
	return nil
}

func (m *Model) askFilter() {
	m.env.Screen.Open(&widget.Form{
		Title: "Filter the board", Verb: "filter",
		Inputs: []widget.Input{{Value: m.filter, Placeholder: "words, @agent, #label or !high"}},
		Submit: func(values []string) tea.Cmd {
			m.setFilter(values[0])
			return nil
		},
	})
}
