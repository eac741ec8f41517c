package kanban

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"minder/board"
	"minder/themes"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// A tile is a card in its column, and a step is a tile with the gap under it.
const (
	tileRows = 3
	tileStep = tileRows + 1
	headRows = 2

	narrowest = 21
	ample     = 28
	widest    = 44
	gap       = 1
	margin    = 1
)

// layout says where the columns are. With no slots, the board is a list.
type layout struct {
	slots []slot
	// top is the first line of cards, and rows how many fit.
	top, rows int
}

type slot struct {
	status   board.Status
	x, width int
}

// place gives each column its room. Empty columns shrink to their heading, then
// go, those off a card's usual way first; if the rest still do not fit, as many as do are shown, from the column
// "first" on, or from as near to it as keeps the current one in view.
func place(width int, counts []int, first, current int) []slot {
	width -= margin
	emptyWidth := func(status board.Status) int { return len(status) + 3 }
	var shown, filled []int
	var spare int
	for _, dropped := range [][]board.Status{nil, {board.Backlog, board.Blocked, board.Cancelled}} {
		shown, filled, spare = nil, nil, width
		for i, status := range board.Statuses {
			if counts[i] > 0 {
				shown, filled = append(shown, i), append(filled, i)
			} else if !slices.Contains(dropped, status) {
				shown, spare = append(shown, i), spare-emptyWidth(status)-gap
			}
		}
		if spare >= len(filled)*(ample+gap) {
			break
		}
	}
	if len(filled) == 0 {
		return nil
	}
	if spare < len(filled)*(narrowest+gap) {
		fit := min(max(width/(narrowest+gap), 1), len(filled))
		from, _ := slices.BinarySearch(filled, first)
		at := slices.Index(filled, current)
		from = max(min(from, at, len(filled)-fit), at-fit+1)
		filled = filled[from : from+fit]
		shown, spare = filled, width
	}
	each := min(spare/len(filled)-gap, widest)
	// What the filled columns cannot use widens the empty ones.
	extra := (spare - len(filled)*(each+gap)) / max(len(shown)-len(filled), 1)

	slots, x := make([]slot, len(shown)), margin
	for n, i := range shown {
		slots[n] = slot{board.Statuses[i], x, each}
		if counts[i] == 0 {
			slots[n].width = min(emptyWidth(board.Statuses[i])+extra, widest)
		}
		x += slots[n].width + gap
	}
	return slots
}

// View draws the pane.
func (m *Model) View(c pane.Canvas) pane.View {
	m.drawn = layout{rows: c.Height}
	view := pane.View{Note: m.summary(c)}
	if m.filter != "" {
		view.Title = fmt.Sprintf("%d of %d match %s", len(m.list.cards), len(m.board.Cards), cells.Line(m.filter))
	}
	switch {
	case m.problem != nil:
		view.Lines = cells.Hang(c.Bad.Render(pane.SignBad)+" ", cells.Line(m.problem.Error()), c.Width)
	case m.board == nil:
		view.Lines = c.Empty("Loading…")
	case len(m.board.Cards) == 0:
		view.Lines = m.welcome(c)
	case len(m.list.cards) == 0:
		view.Lines = c.Empty("No card matches. Press esc to see them all.")
	case c.Width >= 76 && c.Height >= 14:
		view.Lines = m.viewColumns(c)
	default:
		from, to := m.list.scroll.Window(len(m.list.cards), c.Height)
		for i := from; i < to; i++ {
			view.Lines = append(view.Lines, c.Row(m.row(c, m.list.cards[i]), c.Focused && i == m.list.scroll.Cursor))
		}
	}
	return view
}

func (m *Model) welcome(c pane.Canvas) []string {
	if !c.Focused {
		return c.Empty("No cards yet. " + c.Key("board.new") + " adds one.")
	}
	lines := c.Empty("No cards yet. Press " + c.Key("board.add") + " to add one.")
	if c.Height >= 6 {
		lines = slices.Concat(lines, []string{""}, c.Resized(min(c.Width, 72), c.Height).Empty(
			"A card is a task that an agent works in a worktree of its own. It reaches review once its check has run, and your files change only when you merge it."))
	}
	return lines
}

// row is a card in the list.
func (m *Model) row(c pane.Canvas, card *board.Card) string {
	sign, words := m.state(c, card)
	switch {
	case card.Leased:
	case card.Status == board.Review:
		words = c.Join(c.Muted.Render("review"), words)
	case !card.Status.Open(), card.Status == board.Backlog:
		words = c.Muted.Render(string(card.Status))
	}
	name := titleInk(c, card).Render(title(card))
	width := c.Width - 3
	words = cells.Truncate(words, max(width*2/5, width-cells.Width(name)-6))
	return cells.Spread(sign+" "+name+" "+urgency(c, card), words, width)
}

func titleInk(c pane.Canvas, card *board.Card) themes.Ink {
	if card.Status.Open() {
		return themes.Ink{}
	}
	return c.Muted
}

func urgency(c pane.Canvas, card *board.Card) string {
	switch {
	case card.Status.Open() && card.Priority == board.High:
		return c.Warn.Render("↑") + " "
	case card.Status.Open() && card.Priority == board.Low:
		return c.Muted.Render("↓") + " "
	}
	return ""
}

func (m *Model) viewColumns(c pane.Canvas) []string {
	card := m.current()
	counts := make([]int, len(m.columns))
	for i := range m.columns {
		counts[i] = len(m.columns[i].cards)
	}
	m.drawn.slots = place(c.Width, counts, m.leftmost, slices.Index(board.Statuses, card.Status))
	m.leftmost = slices.Index(board.Statuses, m.drawn.slots[0].status)
	roomy := c.Height >= 24

	var lines []string
	if len(m.drawn.slots) < len(m.columns) {
		lines = []string{m.outOfSight(c)}
	}
	if roomy {
		lines = append(lines, "")
	}
	m.drawn.top = len(lines) + headRows
	// The cards get whole steps, and the current card's details what is left.
	m.drawn.rows = max((c.Height-m.drawn.top-max(c.Height/3-4, 2))/tileStep, 1)
	height := headRows + m.drawn.rows*tileStep

	rows := slices.Repeat([]string{cells.Spaces(margin)}, height)
	for _, slot := range m.drawn.slots {
		for y, line := range widget.Pad(m.viewColumn(c.Resized(slot.width, height), m.column(slot.status)), height) {
			rows[y] += cells.Fit(line, slot.width) + cells.Spaces(gap)
		}
	}
	if !roomy {
		rows = rows[:height-1] // the last gap
	}
	lines = append(append(lines, rows...), " "+c.Rule.Render(strings.Repeat("─", c.Width-2)))
	return append(lines, m.glance(c.Resized(c.Width, c.Height-len(lines)), card)...)
}

func heading(status board.Status) string { return strings.ReplaceAll(string(status), "_", " ") }

// outOfSight names the columns for which there is no room, each on its side.
func (m *Model) outOfSight(c pane.Canvas) string {
	var left, right, empty []string
	side := &left
	for _, col := range m.columns {
		if slices.ContainsFunc(m.drawn.slots, func(s slot) bool { return s.status == col.status }) {
			side = &right
		} else if len(col.cards) == 0 {
			empty = append(empty, heading(col.status))
		} else {
			*side = append(*side, heading(col.status)+" "+cells.Number(len(col.cards)))
		}
	}
	before, after := strings.Join(left, pane.Dot), strings.Join(right, pane.Dot)
	if before != "" {
		before = "‹ " + before
	}
	if after != "" {
		after += " ›"
	} else if len(empty) > 0 {
		after = cells.Truncate("empty: "+strings.Join(empty, ", "), c.Width-6-cells.Width(before))
	}
	return "  " + c.Muted.Render(cells.Spread(before, after, c.Width-4))
}

func (m *Model) viewColumn(c pane.Canvas, col *column) []string {
	from, to := col.scroll.Window(len(col.cards), m.drawn.rows)
	name, count, line := c.Muted.Render(heading(col.status)), "", c.Rule.Render(strings.Repeat("─", c.Width))
	if len(col.cards) > 0 {
		name, count = c.Strong.Render(heading(col.status)), strconv.Itoa(len(col.cards))
		line = columnInk(c, col.status).Render(strings.Repeat("━", c.Width))
	}
	if to-from < len(col.cards) {
		count = fmt.Sprintf("%d–%d of %s", from+1, to, count)
	}
	lines := []string{cells.Spread(" "+name, c.Muted.Render(count), c.Width-1), line}
	for _, card := range col.cards[from:to] {
		lines = append(append(lines, m.tile(c, card)...), "")
	}
	return lines
}

func columnInk(c pane.Canvas, status board.Status) themes.Ink {
	switch status {
	case board.Todo:
		return c.Info
	case board.InProgress:
		return c.Accent
	case board.Blocked:
		return c.Bad
	case board.Review:
		return c.Warn
	case board.Done:
		return c.Good
	}
	return c.Muted
}

// tile draws a card: its title, its tags where the title leaves room, and how it stands.
func (m *Model) tile(c pane.Canvas, card *board.Card) []string {
	width := c.Width - 2
	sign, words := m.state(c, card)
	ink, edge, ground := titleInk(c, card).Render, " ", c.Surface
	if card.ID == m.selected {
		ink, edge = c.Strong.Render, c.Rule.Render(pane.SignCursor)
		if c.Focused {
			edge, ground = c.Accent.Render(pane.SignCursor), c.Selected
		}
	}

	mark := urgency(c, card)
	parts := cells.Wrap(title(card), width-cells.Width(mark))
	first, second := mark+ink(parts[0]), c.Muted.Render(cmp.Or(tags(card), cells.Line(card.ID)))
	if len(parts) > 1 {
		second = cells.Spaces(cells.Width(mark)) + ink(strings.Join(parts[1:], " "))
	}
	took, cost := m.figures(c, card)
	figure := cmp.Or(took, cost)
	if took == "" && cells.Width(words)+len(figure)+3 > width {
		figure = ""
	}
	lines := []string{first, second, cells.Spread(sign+" "+words, c.Muted.Render(figure), width)}
	for i, line := range lines {
		lines[i] = c.Fill(ground, edge+cells.Truncate(line, width))
	}
	return lines
}

func tags(card *board.Card) string {
	var parts []string
	if card.Agent != "" {
		parts = append(parts, "@"+card.Agent)
	}
	for _, label := range card.Labels {
		parts = append(parts, "#"+label)
	}
	return cells.Line(strings.Join(parts, " "))
}

func (m *Model) summary(c pane.Canvas) string {
	count := func(n int, what string, ink themes.Ink) string {
		if n == 0 {
			return ""
		}
		return ink.Render(strconv.Itoa(n) + " " + what)
	}
	n := m.tally
	return c.Join(count(n.running, "running", c.Accent), count(n.review, "to review", c.Warn), count(n.blocked, "blocked", c.Bad), count(n.ready, "ready", c.Muted))
}

// Badge is shown on the pane's tab.
func (m *Model) Badge(c pane.Canvas) string {
	switch n := m.tally; {
	case n.running > 0:
		return c.Accent.Render(pane.SignActive + strconv.Itoa(n.running))
	case n.review+n.blocked > 0:
		return c.Warn.Render(pane.SignWarn + strconv.Itoa(n.review+n.blocked))
	case n.ready > 0:
		return strconv.Itoa(n.ready)
	}
	return ""
}

// Rows asks the side column for a row for each card, up to a full share.
func (m *Model) Rows() int {
	const most = 8
	if n := len(m.list.cards); n <= most {
		return max(n, 1)
	}
	return 0
}
