// Package kanban is the pane of the board: columns where there is room for
// them, and a list where there is not.
package kanban

import (
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/board"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Model is the feature's state.
type Model struct {
	env pane.Env
	// board is nil until it has been read, and problem says why it cannot be.
	board   *board.Board
	problem error
	filter  string
	tally   tally

	// columns and list hold the cards that pass the filter, for the two layouts.
	columns []column
	list    column
	// selected is a card's id, so the cursor stays with a card that moves.
	selected string
	// drawn is the last layout, which the keys and the mouse go by.
	drawn layout
	// leftmost is the first column in view, when not all fit.
	leftmost int

	live map[string]*progress
	// offer says that the session began with cards to resume, and nothing has run since.
	offer   bool
	actions []pane.Action
	close   context.CancelFunc
}

type column struct {
	status board.Status
	cards  []*board.Card
	scroll widget.Scroll
}

// tally counts the cards that move or want the user, whatever the filter.
type tally struct {
	running, ready, review, blocked int
	// resumable are the unfinished cards that could run now.
	resumable []string
}

func tallyOf(b *board.Board) (n tally) {
	for _, card := range b.Cards {
		switch {
		case card.Leased:
			n.running++
		case card.Status == board.Review:
			n.review++
		case card.Status == board.Blocked:
			n.blocked++
		case b.IsReady(card):
			n.ready++
		}
		if slices.Contains(board.Unfinished, card.Status) && b.CanRun(card) == nil {
			n.resumable = append(n.resumable, card.ID)
		}
	}
	return n
}

// listOrder puts first what is moving or wants the user.
var listOrder = []board.Status{board.InProgress, board.Review, board.Blocked, board.Todo, board.Backlog, board.Done, board.Cancelled}

// New returns the feature for one session.
func New(env pane.Env) *Model { return &Model{env: env, live: map[string]*progress{}} }

// Update hears the session and the mouse.
func (m *Model) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case pane.Begin:
		return m.begin()
	case pane.Records:
		for _, record := range msg.Batch {
			if !msg.Replay {
				m.fold(record)
			}
		}
	case pane.Mouse:
		m.point(msg)
	}
	return nil
}

// Close stops following the board.
func (m *Model) Close() {
	if m.close != nil {
		m.close()
	}
}

// reading is one look at the board.
type reading struct {
	board *board.Board
	err   error
}

func (m *Model) read() reading {
	b, err := m.env.Engine.Cards().Store.Load()
	return reading{b, err}
}

func (m *Model) begin() tea.Cmd {
	var ctx context.Context
	ctx, m.close = context.WithCancel(context.Background())
	var changed <-chan struct{}
	return pane.Go(func() (reading, error) {
		changed, _ = m.env.Engine.Cards().Store.Watch(ctx) // without a watch, follow polls
		return m.read(), nil
	}, func(first reading) tea.Cmd {
		m.show(first)
		m.greet()
		return m.follow(ctx, changed)
	})
}

const (
	// settle lets a burst of writes become one reading.
	settle = 25 * time.Millisecond
	// lookEvery is for what raises no event: the death of another process that runs a card.
	lookEvery = 2 * time.Second
)

// follow reads the board again each time that it changes.
func (m *Model) follow(ctx context.Context, changed <-chan struct{}) tea.Cmd {
	var timeout <-chan time.Time
	if changed == nil || m.tally.running > 0 {
		timeout = time.After(lookEvery)
	}
	return pane.Go(func() (reading, error) {
		select {
		case <-ctx.Done():
			return reading{}, nil
		case <-timeout:
		case <-changed:
			time.Sleep(settle)
		}
		return m.read(), nil
	}, func(next reading) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		m.show(next)
		return m.follow(ctx, changed)
	})
}

func (m *Model) show(r reading) {
	if m.problem = r.err; r.err == nil {
		m.board, m.tally = r.board, tallyOf(r.board)
		m.arrange()
	}
}

// arrange deals the cards that pass the filter into their columns.
func (m *Model) arrange() {
	if m.columns == nil {
		m.columns = make([]column, len(board.Statuses))
	}
	row := m.list.scroll.Cursor
	for i, status := range board.Statuses {
		cards := m.board.Column(status)
		if m.filter != "" {
			cards = slices.DeleteFunc(cards, func(card *board.Card) bool { return !card.Matches(m.filter) })
		}
		if !status.Open() {
			slices.SortStableFunc(cards, func(a, b *board.Card) int { return b.Updated.Compare(a.Updated) })
		}
		m.columns[i].status, m.columns[i].cards = status, cards
	}
	m.list.cards = nil
	for _, status := range listOrder {
		m.list.cards = append(m.list.cards, m.column(status).cards...)
	}
	if cards := m.list.cards; !m.choose(m.selected) && len(cards) > 0 {
		m.choose(cards[min(row, len(cards)-1)].ID)
	}
}

func (m *Model) column(status board.Status) *column {
	return &m.columns[slices.Index(board.Statuses, status)]
}

// choose puts the cursor of both layouts on a card, if it is shown.
func (m *Model) choose(id string) bool {
	is := func(card *board.Card) bool { return card.ID == id }
	row := slices.IndexFunc(m.list.cards, is)
	if row < 0 {
		return false
	}
	m.selected, m.list.scroll.Cursor = id, row
	home := m.column(m.list.cards[row].Status)
	home.scroll.Cursor = slices.IndexFunc(home.cards, is)
	return true
}

// current returns the card under the cursor, or nil.
func (m *Model) current() *board.Card {
	if len(m.list.cards) == 0 {
		return nil
	}
	return m.board.Card(m.selected)
}

// lane returns what up and down move in: the list, or the current card's column.
func (m *Model) lane() *column {
	if card := m.current(); card != nil && len(m.drawn.slots) > 0 {
		return m.column(card.Status)
	}
	return &m.list
}

func (m *Model) moveIn(lane *column, row int) {
	if len(lane.cards) > 0 {
		m.choose(lane.cards[max(min(row, len(lane.cards)-1), 0)].ID)
	}
}

func (m *Model) step(rows int) { m.moveIn(m.lane(), m.lane().scroll.Cursor+rows) }

// sidestep goes to the next column that has cards, at the same height where it can.
func (m *Model) sidestep(direction int) {
	card := m.current()
	if card == nil {
		return
	}
	order := board.Statuses
	if len(m.drawn.slots) == 0 {
		order = listOrder
	}
	from := m.column(card.Status)
	for i := slices.Index(order, card.Status) + direction; i >= 0 && i < len(order); i += direction {
		if to := m.column(order[i]); len(to.cards) > 0 {
			m.moveIn(to, to.scroll.Top+from.scroll.Cursor-from.scroll.Top)
			return
		}
	}
}

func (m *Model) point(at pane.Mouse) {
	lane, row := &m.list, at.Y
	for _, slot := range m.drawn.slots {
		if at.X >= slot.x {
			lane, row = m.column(slot.status), (at.Y-m.drawn.top)/tileStep
		}
	}
	switch {
	case at.Wheel != 0:
		m.moveIn(lane, lane.scroll.Cursor+max(min(at.Wheel, 1), -1))
	case at.Y >= m.drawn.top && row < m.drawn.rows && lane.scroll.Top+row < len(lane.cards):
		m.moveIn(lane, lane.scroll.Top+row)
	}
}

// Find moves to the next card that matches.
func (m *Model) Find(query string, step int) pane.Found {
	cards := m.list.cards
	row, found := widget.Seek(m.list.scroll.Cursor, step, len(cards), func(i int) bool { return cards[i].Matches(query) })
	if found.Of > 0 {
		m.choose(cards[row].ID)
	}
	return found
}
