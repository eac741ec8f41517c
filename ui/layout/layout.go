// Package layout decides where each pane goes. It is a pure function of the
// terminal's size, the user's choices and what each pane asks for.
package layout

import (
	"image"
	"slices"

	"minder/ui/pane"
)

const (
	// From wide columns on, the side column is always there. From roomy on, it
	// comes once it has something to show.
	wide, roomy = 140, 116
	// Under shortest rows there is no side column; from tall on, its panes stand apart.
	shortest, tall = 20, 40

	narrowestSide, narrowestMain = 44, 50
	defaultShare, shareStep      = 42, 4
	defaultWeight, mostWeight    = 4, 12
)

// Choices are how the user has arranged the panes. The zero value is the default.
type Choices struct {
	// Zoom shows only the focused pane.
	Zoom   bool      `json:"zoom,omitempty"`
	Hidden []pane.ID `json:"hidden,omitempty"`
	// Wider is how many steps the side column was widened, and Taller each of its panes.
	Wider  int             `json:"wider,omitempty"`
	Taller map[pane.ID]int `json:"taller,omitempty"`
}

// Toggle hides a pane, or shows it again.
func (c *Choices) Toggle(id pane.ID) {
	if at := slices.Index(c.Hidden, id); at >= 0 {
		c.Hidden = slices.Delete(c.Hidden, at, at+1)
	} else {
		c.Hidden = append(c.Hidden, id)
	}
}

// Widen moves the line between the conversation and the side column.
func (c *Choices) Widen(steps int) { c.Wider = min(max(c.Wider+steps, -5), 7) }

// Heighten changes a pane's share of the side column.
func (c *Choices) Heighten(id pane.ID, steps int) {
	if c.Taller == nil {
		c.Taller = map[pane.ID]int{}
	}
	c.Taller[id] = c.weight(id, steps) - defaultWeight
}

func (c *Choices) weight(id pane.ID, more int) int {
	return min(max(defaultWeight+c.Taller[id]+more, 1), mostWeight)
}

// Want is what a pane of the side column asks for.
type Want struct {
	ID pane.ID
	// Rows is all that it needs, or 0 for a full share.
	Rows int
	// Active says that it has something to show.
	Active bool
}

// Place is a pane's rectangle. Unless it is the conversation, its title has the row above.
type Place struct {
	ID pane.ID
	image.Rectangle
	// Spare is how many of its last rows stay blank, to set it off from the next.
	Spare int
}

// Plan is the arrangement of one frame. The last row is the help line's.
type Plan struct {
	// Main is the column under the header. It holds the Lead pane, and under
	// that whatever is docked and the prompt.
	Main image.Rectangle
	Lead pane.ID
	// Side is empty when one pane has the screen, and the others are tabs.
	Side []Place
}

// Shows reports whether a pane is in view.
func (p Plan) Shows(id pane.ID) bool {
	return p.Lead == id || slices.ContainsFunc(p.Side, func(place Place) bool { return place.ID == id })
}

// Arrange lays out a screen. A hidden pane still shows while it has the focus.
func Arrange(width, height int, choices Choices, focus pane.ID, wants []Want) Plan {
	plan := Plan{Main: image.Rect(0, 1, width, max(height-1, 1)), Lead: focus}
	wants = slices.DeleteFunc(slices.Clone(wants), func(w Want) bool { return w.ID != focus && slices.Contains(choices.Hidden, w.ID) })
	active := slices.ContainsFunc(wants, func(w Want) bool { return w.Active })
	if choices.Zoom || len(wants) == 0 || !Fits(width, height) || width < wide && !active {
		return plan
	}
	side := min(max(width*(defaultShare+shareStep*choices.Wider)/100, narrowestSide), width-narrowestMain)
	plan.Main.Max.X, plan.Lead = width-side-1, pane.Conversation
	y, spare := 0, min(height/tall, 1)
	for i, rows := range share(height-1-len(wants)*(1+spare)+spare, choices, focus, wants) {
		if i == len(wants)-1 {
			spare = 0
		}
		plan.Side = append(plan.Side, Place{wants[i].ID, image.Rect(width-side+1, y+1, width, y+1+rows+spare), spare})
		y += 1 + rows + spare
	}
	return plan
}

// Fits reports whether a screen has room for the side column.
func Fits(width, height int) bool { return width >= roomy && height >= shortest }

// share divides rows: first to the panes that need only a few, then by weight,
// with more for the one that has the focus.
func share(rows int, choices Choices, focus pane.ID, wants []Want) []int {
	shares, weights := make([]int, len(wants)), make([]int, len(wants))
	total, left := 0, len(wants)
	for i, want := range slices.Backward(wants) { // what the last panes leave, the first may have
		fair := rows / left
		if need := want.Rows + choices.Taller[want.ID]; want.Rows > 0 && (need <= fair+1 || want.ID == focus && need <= 2*fair) {
			shares[i], left = max(need, 1), left-1
		} else {
			shares[i], weights[i] = 1, choices.weight(want.ID, 0)
		}
		if want.ID == focus {
			weights[i] += weights[i] / 2
		}
		rows, total = rows-shares[i], total+weights[i]
	}
	for ; rows < 0; rows++ {
		shares[slices.Index(shares, slices.Max(shares))]--
	}
	for i, weight := range weights {
		if weight > 0 {
			more := rows * weight / total
			shares[i], rows, total = shares[i]+more, rows-more, total-weight
		}
	}
	shares[min(1, len(shares)-1)] += rows // the diff then stays put when it gets something to show
	return shares
}
