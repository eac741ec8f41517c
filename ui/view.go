package ui

import (
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/chrome"
	"minder/ui/layout"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Below this size nothing useful fits.
const leastWidth, leastHeight = 24, 7

// airy is the height from which a row can be spared under the header.
const airy = 30

// frame is where things went in the last view, for the mouse and the cursor.
type frame struct {
	plan    layout.Plan
	places  []layout.Place
	views   map[pane.ID]pane.View
	tabEnds []int
	cursor  *image.Point
	// dialogTypes says that the top dialog has a text field.
	dialogTypes bool
}

// drawnPane is a pane's view, kept while only the draft or the stream changes.
type drawnPane struct {
	size image.Point
	view pane.View
}

// View draws the screen.
func (r *root) View() tea.View {
	c, rows := r.canvas(r.width, r.height), r.draw()
	for y, row := range rows {
		if rows[y] = cells.Seal(row); r.look.Paints() {
			rows[y] = c.Text.Render(c.Fill(c.Background, rows[y]))
		}
	}
	view := tea.NewView(strings.Join(rows, "\n"))
	view.AltScreen, view.ReportFocus, view.WindowTitle = true, true, r.title()
	if r.mouse {
		view.MouseMode = tea.MouseModeCellMotion
	}
	if at := r.frame.cursor; at != nil {
		view.Cursor = tea.NewCursor(at.X, at.Y)
		if r.look.Paints() {
			view.Cursor.Color = c.Text.Color
		}
	}
	return view
}

func (r *root) title() string {
	title := "minder" + pane.Dot + cells.Line(filepath.Base(r.engine.Project.Dir))
	switch {
	case r.asking():
		return "needs you" + pane.Dot + title
	case r.status.Busy():
		return "working" + pane.Dot + title
	case r.calling != "":
		return r.calling + pane.Dot + title
	}
	return title
}

func (r *root) canvas(width, height int) pane.Canvas {
	key := func(id string) string { return r.bindings().Key(id) }
	return pane.Canvas{Theme: r.look.Current(), Now: time.Now(), Keys: key}.Resized(width, height)
}

func (r *root) layout() layout.Plan {
	var wants []layout.Want
	for _, id := range r.order[1:] {
		want := layout.Want{ID: id, Active: id != pane.Gauges && r.panes[id].Badge(r.canvas(0, 0)) != ""}
		if sized, ok := r.panes[id].(pane.Sized); ok {
			want.Rows = sized.Rows()
		}
		wants = append(wants, want)
	}
	choices := r.look.Layout
	choices.Zoom = choices.Zoom || r.peek
	return layout.Arrange(r.width, r.height, choices, r.focus, wants)
}

// draw returns one string for each row of the terminal, none wider than it.
func (r *root) draw() []string {
	c := r.canvas(r.width, r.height)
	r.frame = frame{plan: r.layout(), views: map[pane.ID]pane.View{}}
	if r.width < leastWidth || r.height < leastHeight {
		return widget.Pad(cells.Wrap(fmt.Sprintf("minder needs %dx%d.", leastWidth, leastHeight), r.width), r.height)
	}
	rows := r.mainColumn(c.Resized(r.frame.plan.Main.Dx(), r.height-1))
	for _, place := range r.frame.plan.Side {
		side := r.paneRows(place, c, either(place.Min.Y == 1, "╭", "├"))
		for i, row := range side {
			y := place.Min.Y - 1 + i
			rows[y] += cells.Spaces(place.Min.X-1-cells.Width(rows[y])) + either(i == 0, "", c.Rule.Render("│")) + row
		}
	}
	if d := r.top(); d != nil && !d.is(pane.Docked) && !d.is(pane.Inline) {
		r.overlay(d, c, rows)
	}
	return append(rows, cells.Truncate(r.lastRow(c), r.width))
}

// mainColumn stacks the header, the leading pane, and all that stands on the prompt.
func (r *root) mainColumn(c pane.Canvas) []string {
	plan := r.frame.plan
	header := chrome.Header{Label: r.options.Label}
	header.Dir, header.Branch = r.status.Place(r.options.Scratch)
	if len(plan.Side) == 0 {
		for _, id := range r.order {
			header.Tabs = append(header.Tabs, chrome.Tab{ID: id, Badge: r.panes[id].Badge(c), Current: id == r.focus})
		}
	}
	rows := make([]string, 1, r.height)
	rows[0], r.frame.tabEnds = header.Draw(c)

	foot := r.foot(c)
	if len(foot) >= c.Height-2 {
		return widget.Pad(append(make([]string, max(c.Height-len(foot), 0)), foot...), c.Height)
	}
	place := layout.Place{ID: plan.Lead, Rectangle: image.Rect(0, 2, c.Width, c.Height-len(foot))}
	if plan.Lead == pane.Conversation {
		r.conversation.Alone, r.conversation.HideThinking, r.conversation.Query = !plan.Shows(pane.Diff), r.look.HideThinking, r.query()
		if c.Height >= airy && place.Dy() > 2 {
			rows = append(rows, "")
		}
		place.Rectangle = image.Rect(2, len(rows), c.Width-2, max(place.Max.Y-1, 2))
		for _, line := range r.paneLines(place, c).Lines {
			rows = append(rows, "  "+line)
		}
	} else {
		rows = append(rows, r.paneRows(place, c, "")...)
	}
	return append(widget.Pad(rows, c.Height-len(foot)), foot...)
}

// paneRows draws a pane under its title, which begins with a piece of line.
func (r *root) paneRows(place layout.Place, c pane.Canvas, joint string) []string {
	view := r.paneLines(place, c)
	c = c.Resized(place.Dx()+cells.Width(joint), 1)
	c.Focused = place.ID == r.focus
	return append([]string{chrome.Title(c, joint+"─", place.ID, view)}, widget.Pad(view.Lines, place.Dy())...)
}

// paneLines draws a pane's own lines, cut to its place, with any search or selection marked.
func (r *root) paneLines(place layout.Place, c pane.Canvas) pane.View {
	r.frame.places = append(r.frame.places, place)
	if s := r.selection; s != nil && s.Place == place {
		return s.marked(c)
	}
	kept, ok := r.drawn[place.ID]
	if !ok || kept.size != place.Size() || place.ID == pane.Conversation {
		c = c.Resized(place.Dx(), place.Dy()-place.Spare)
		if c.Focused = place.ID == r.focus; place.ID != pane.Conversation {
			c.Width-- // a margin at the screen's edge
		}
		kept = drawnPane{place.Size(), r.viewOf(r.panes[place.ID], c)}
		kept.view.Lines = slices.Clone(kept.view.Lines[:min(len(kept.view.Lines), c.Height)])
		for i, line := range kept.view.Lines {
			if kept.view.Lines[i] = cells.Truncate(line, c.Width); c.Focused && r.query() != "" {
				kept.view.Lines[i] = chrome.Mark(c, kept.view.Lines[i], r.query())
			}
		}
		if r.drawn == nil {
			r.drawn = map[pane.ID]drawnPane{}
		}
		r.drawn[place.ID] = kept
	}
	if at := kept.view.Cursor; at != nil && place.ID == r.focus && r.top() == nil {
		r.frame.cursor = new(at.Add(place.Min))
	}
	r.frame.views[place.ID] = kept.view
	return kept.view
}

// viewOf has a pane or a dialog draw itself. If it fails, it shows its fault.
func (r *root) viewOf(d pane.Dialog, c pane.Canvas) (view pane.View) {
	defer func() {
		if fault := recover(); fault != nil {
			view = pane.View{Lines: cells.Hang(c.Bad.Render(pane.SignBad+" "), cells.Clean(fmt.Sprint("This cannot be drawn: ", fault)), c.Width)}
		}
	}()
	return d.View(c)
}
