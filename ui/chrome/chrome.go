// Package chrome draws what surrounds the panes: the header and its tabs,
// titles, boxes and the help line.
package chrome

import (
	"path/filepath"
	"strings"

	"charm.land/lipgloss/v2"

	"minder/themes"
	"minder/ui/cells"
	"minder/ui/keys"
	"minder/ui/pane"
)

// Name returns a pane's name, as its title and its tab show it.
func Name(id pane.ID) string { return strings.ToUpper(string(id[:1])) + string(id[1:]) }

// Tab is a pane in the header.
type Tab struct {
	ID      pane.ID
	Badge   string
	Current bool
}

// Header is the top row.
type Header struct {
	Tabs []Tab
	// Label flags a demo or a watched session.
	Label, Dir, Branch string
}

// Draw returns the row, and the column at which each tab ends.
func (h Header) Draw(c pane.Canvas) (row string, ends []int) {
	const tabsWidth = 64
	row = " " + c.Accent.Solid(" minder ") + " "
	if c.Selected.Color == nil { // then the current tab is the solid one
		row = "  " + c.Accent.Bold("minder") + " "
	}
	if len(h.Tabs) > 0 && c.Width < tabsWidth+cells.Width(h.Label) {
		row = " "
	}
	for _, tab := range h.Tabs {
		name, badge := Name(tab.ID), ""
		if tab.Badge != "" {
			badge = " " + tab.Badge
		}
		switch {
		case !tab.Current:
			row += " " + c.Muted.Render(name) + badge + " "
		case c.Selected.Color == nil:
			row += c.Match.Render(" " + name + cells.Plain(badge) + " ")
		default:
			row += c.Selected.Render(" " + c.Accent.Bold(name) + badge + " ")
		}
		ends = append(ends, cells.Width(row))
	}
	label := ""
	if h.Label != "" {
		label = c.Warn.Render(cells.Line(h.Label))
	}
	place := h.place(c, c.Width-cells.Width(row)-cells.Width(label)-6)
	if len(h.Tabs) == 0 {
		return cells.Spread(row+place, label, c.Width-2), nil
	}
	right := cells.Truncate(c.Join(place, label), c.Width-3-cells.Width(row))
	return c.Fill(c.Surface, cells.Spread(row, right, c.Width-2)), ends
}

// place gives up whole parts when short of room: the parent directories, then the branch.
func (h Header) place(c pane.Canvas, room int) string {
	parent, name := filepath.Split(cells.Line(h.Dir))
	branch := ""
	if h.Branch != "" {
		branch = c.Muted.Render(" (" + cells.Line(h.Branch) + ")")
	}
	for _, place := range []string{c.Muted.Render(parent) + name + branch, name + branch, name} {
		if cells.Width(place) <= room {
			return place
		}
	}
	const shortestUseful = 6
	if room < shortestUseful {
		return ""
	}
	return cells.Truncate(name, room)
}

// Rule draws a line across the canvas, with a text set into each end.
func Rule(c pane.Canvas, ink themes.Ink, open, left, right, shut string) string {
	room := c.Width - cells.Width(open) - cells.Width(shut)
	if right = cells.Truncate(right, max(room/2, room-cells.Width(left)-5)-2); right != "" {
		right = " " + right + " "
	}
	if left = cells.Truncate(left, room-cells.Width(right)-3); left != "" {
		left = " " + left + " "
	}
	line := strings.Repeat("─", max(room-cells.Width(left)-cells.Width(right), 0))
	return ink.Render(open) + left + ink.Render(line) + right + ink.Render(shut)
}

// Title draws the row above a pane, after the piece of line that open gives.
func Title(c pane.Canvas, open string, id pane.ID, view pane.View) string {
	name := c.Strong.Render(Name(id))
	if c.Focused {
		name = c.Accent.Bold(Name(id))
		if c.Selected.Color == nil { // there may be no colour to tell it by
			name = c.Accent.Render(c.Match.Render(" " + Name(id) + " "))
		}
	}
	return Rule(c, c.Rule, open, c.Join(name, c.Muted.Render(view.Title)), view.Note, "─")
}

// Box is a frame around lines, with texts set into its top and its foot.
type Box struct {
	Ink                 themes.Ink
	Title, Note         string
	Lines               []string
	FootLeft, FootRight string
}

// Inset is how many cells a box takes at each side.
const Inset = 2

// Draw returns the box, as wide as the canvas.
func (b Box) Draw(c pane.Canvas) []string {
	border := lipgloss.RoundedBorder()
	side := b.Ink.Render(border.Left)
	rows := []string{Rule(c, b.Ink, border.TopLeft+border.Top, b.Title, b.Note, border.Top+border.TopRight)}
	for _, line := range b.Lines {
		rows = append(rows, side+" "+cells.Fit(line, c.Width-2*Inset)+" "+side)
	}
	return append(rows, Rule(c, b.Ink, border.BottomLeft+border.Bottom, b.FootLeft, b.FootRight, border.Bottom+border.BottomRight))
}

const hintGap = "   "

// Hints sets hints in as many rows as they need. Each is whole on its row.
func Hints(c pane.Canvas, bindings keys.Table) []string {
	return flow(c.Width, hintGap, len(bindings), func(i int) string { return c.KeyHint(bindings[i].Shown(), bindings[i].Label) })
}

// Buttons is Hints for a dialog's answers. The first is solid, in the dialog's ink.
func Buttons(c pane.Canvas, ink themes.Ink, bindings keys.Table) []string {
	if c.Selected.Color == nil {
		return Hints(c, bindings)
	}
	on := func(tint themes.Ink) []string {
		return flow(c.Width, " ", len(bindings), func(i int) string {
			b := bindings[i]
			if i == 0 && len(bindings) > 1 {
				return ink.Solid(" " + b.Shown() + " " + b.Label + " ")
			}
			return tint.Render(" " + ink.Bold(b.Shown()) + " " + b.Label + " ")
		})
	}
	if rows := on(c.Selected); len(rows) <= 1 {
		return rows
	}
	return on(themes.Ink{}) // tints on two rows would run together
}

func flow(width int, gap string, count int, draw func(int) string) (rows []string) {
	for i := range count {
		next := draw(i)
		if last := len(rows) - 1; last >= 0 && cells.Width(rows[last])+len(gap)+cells.Width(next) <= width {
			rows[last] += gap + next
		} else {
			rows = append(rows, next)
		}
	}
	return rows
}

// HelpLine sets as many hints as fit, the most pressing first, and keeps last in view.
func HelpLine(c pane.Canvas, bindings keys.Table, last string) string {
	rows := append(Hints(c.Resized(c.Width-cells.Width(last)-4-len(hintGap), 1), bindings), "")
	return "  " + cells.Spread(rows[0], last, c.Width-4)
}

// Columns sets short texts down as many columns of the narrowest width as fit.
func Columns(texts []string, narrowest, width int) []string {
	columns := max(width/narrowest, 1)
	rows := make([]string, (len(texts)+columns-1)/columns)
	for i, text := range texts {
		rows[i%len(rows)] += cells.Fit(cells.Truncate(text, width/columns-1), width/columns)
	}
	return rows
}

// Overlay dims the rows, and lays a box over them with its corner at x, y.
func Overlay(c pane.Canvas, rows, box []string, x, y int) {
	for i, row := range rows {
		row = cells.Plain(row)
		if i < y || i >= y+len(box) {
			rows[i] = c.Rule.Render(row)
			continue
		}
		end := x + cells.Width(box[i-y])
		left, right := cells.Fit(cells.Cut(row, 0, x-1), x), cells.Cut(row, end+1, c.Width)
		gap := cells.Spaces(cells.Width(row) - end - cells.Width(right))
		rows[i] = c.Rule.Render(left) + box[i-y] + gap + c.Rule.Render(right)
	}
}

// Mark highlights each place in a line where query stands, whatever the case.
func Mark(c pane.Canvas, line, query string) string {
	plain, query := strings.ToLower(cells.Plain(line)), strings.ToLower(query)
	for at := 0; query != ""; at += len(query) {
		next := strings.Index(plain[at:], query)
		if next < 0 {
			break
		}
		at += next
		left := cells.Width(plain[:at])
		line = cells.Mark(line, left, left+cells.Width(query), c.Match)
	}
	return line
}
