package board

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Board is all the cards at one moment. It is shared, so nothing may change it.
type Board struct {
	// Cards are in the order of work: by priority, then by age.
	Cards []*Card
	byID  map[string]*Card
}

// New returns a board of the given cards.
func New(cards []*Card) *Board {
	slices.SortFunc(cards, inWorkOrder)
	b := &Board{Cards: cards, byID: make(map[string]*Card, len(cards))}
	for _, card := range cards {
		b.byID[card.ID] = card
	}
	return b
}

// Card returns the card with exactly this id, or nil.
func (b *Board) Card(id string) *Card { return b.byID[id] }

// ErrNotFound is in the error for a card that does not exist.
var ErrNotFound = errors.New("no card")

// Find returns the card that name stands for: its id, the start of its id with
// or without "t-", or its whole title.
func (b *Board) Find(name string) (*Card, error) {
	if card := b.byID[name]; card != nil {
		return card, nil
	}
	const shortest = 3 // fewer characters would find cards by accident
	start := strings.TrimPrefix(strings.ToLower(name), idPrefix)
	var ids []string
	for _, card := range b.Cards {
		if strings.EqualFold(card.Title, name) || len(start) >= shortest && strings.HasPrefix(strings.TrimPrefix(card.ID, idPrefix), start) {
			ids = append(ids, card.ID)
		}
	}
	switch len(ids) {
	case 0:
		return nil, fmt.Errorf("%w is called %q", ErrNotFound, name)
	case 1:
		return b.byID[ids[0]], nil
	}
	return nil, fmt.Errorf("%q could be %s; give the whole id", name, strings.Join(ids[:min(len(ids), 5)], " or "))
}

// Column returns the cards that have any of the statuses.
func (b *Board) Column(statuses ...Status) []*Card {
	var cards []*Card
	for _, card := range b.Cards {
		if slices.Contains(statuses, card.Status) {
			cards = append(cards, card)
		}
	}
	return cards
}

// WaitsFor returns the dependencies of a card that are not done.
func (b *Board) WaitsFor(card *Card) []string {
	var ids []string
	for _, id := range card.DependsOn {
		if needed := b.byID[id]; needed == nil || needed.Status != Done {
			ids = append(ids, id)
		}
	}
	return ids
}

// IsReady reports whether a card is in Todo, free, and waits for nothing.
func (b *Board) IsReady(card *Card) bool {
	return card.Status == Todo && !card.Leased && len(b.WaitsFor(card)) == 0
}

// CanRun says why a card cannot be run now even if someone asks for it by name.
func (b *Board) CanRun(card *Card) error {
	switch {
	case card.Error != "":
		return errors.New(card.Error)
	case card.Leased:
		return fmt.Errorf("%s %w", card.ID, ErrLeased)
	case card.Status == Review || !card.Status.Open():
		return fmt.Errorf("%s is in %s; move it to todo to run it again", card.ID, card.Status)
	case len(b.WaitsFor(card)) > 0:
		return fmt.Errorf("%s %s", card.ID, b.Waiting(card))
	}
	return nil
}

// Waiting says what keeps a card from being ready, such as "waits for t-4k9x2m
// (review)". It is empty when every dependency is done.
func (b *Board) Waiting(card *Card) string {
	ids := b.WaitsFor(card)
	if len(ids) == 0 {
		return ""
	}
	for i, id := range ids {
		state := "missing"
		if needed := b.byID[id]; needed != nil {
			state = string(needed.Status)
		}
		ids[i] = id + " (" + state + ")"
	}
	return "waits for " + strings.Join(ids, ", ")
}

// Remark returns the one thing to know about a card's state: what is wrong with
// it, what it waits for, or its verdict. It may be empty.
func (b *Board) Remark(card *Card) string {
	switch {
	case card.Error != "" || card.Reason != "":
		return card.Error + card.Reason
	case card.Status == Todo || card.Status == Backlog:
		return b.Waiting(card)
	case card.Status == InProgress && card.Leased:
		return "running"
	case card.Status == Review || card.Status == Done:
		return strings.ReplaceAll(string(card.Verdict), "_", " ")
	}
	return ""
}

// Unfinished are the columns whose cards were begun or are due, and still need work.
var Unfinished = []Status{InProgress, Todo, Blocked}

// Cycle returns an error that spells out a ring of dependencies which can be
// reached from one of the cards, or nil. They stand in for the board's cards of
// the same id, so an edit can be judged before it is saved.
func (b *Board) Cycle(from ...*Card) error {
	edited := make(map[string]*Card, len(from))
	for _, card := range from {
		edited[card.ID] = card
	}
	var (
		path   []string
		onPath = map[string]bool{} // false once a card has been searched in full
		visit  func(id string) error
	)
	visit = func(id string) error {
		card := edited[id]
		if card == nil {
			card = b.byID[id]
		}
		switch on, seen := onPath[id]; {
		case on:
			ring := slices.Concat(path[slices.Index(path, id):], []string{id})
			return fmt.Errorf("the dependencies form a cycle: %s", strings.Join(ring, " → "))
		case seen || card == nil:
			return nil
		}
		path, onPath[id] = append(path, id), true
		for _, needed := range card.DependsOn {
			if err := visit(needed); err != nil {
				return err
			}
		}
		path, onPath[id] = path[:len(path)-1], false
		return nil
	}
	for _, card := range from {
		if err := visit(card.ID); err != nil {
			return err
		}
	}
	return nil
}
