package themes

import (
	"image/color"
	"strconv"
)

// Indexed returns the palette for a terminal of 256 colours. The nearest colour
// would give the greys a cast, and turn a dark red and a diff's faint tints grey.
func (p Palette) Indexed() Palette {
	for _, role := range []*string{&p.Muted, &p.Comment, &p.Rule, &p.Surface, &p.Selected} {
		*role = replace(*role, grey)
	}
	for _, role := range []*string{&p.Accent, &p.Info, &p.Good, &p.Warn, &p.Bad, &p.Keyword, &p.String, &p.Number, &p.Function, &p.Type} {
		*role = replace(*role, cube)
	}
	for depth, roles := range [][]*string{{&p.Added, &p.Removed}, {&p.AddedWord, &p.RemovedWord}} {
		for _, role := range roles {
			*role = replace(*role, func(c color.RGBA) int { return tint(c, depth) })
		}
	}
	return p
}

func replace(value string, index func(color.RGBA) int) string {
	if value == "" || value[0] != '#' {
		return value
	}
	return strconv.Itoa(index(rgb(value)))
}

// grey returns the step of the grey ramp that is as bright as c.
func grey(c color.RGBA) int {
	const first, steps = 232, 24
	return first + min(max(int(color.GrayModel.Convert(c).(color.Gray).Y)-3, 0)/10, steps-1)
}

// cube returns the nearest colour of the 6x6x6 cube, whose levels are 0, 95, 135 and so on.
func cube(c color.RGBA) int {
	level := func(channel uint8) int { return max((int(channel)-35)/40, min(int(channel)/48, 1)) }
	return 16 + 36*level(c.R) + 6*level(c.G) + level(c.B)
}

// tint returns the colour of the 6x6x6 cube that has c's hue and lies nearest
// to black or to white, or one step further in.
func tint(c color.RGBA, depth int) int {
	low, high := int(min(c.R, c.G, c.B)), int(max(c.R, c.G, c.B))
	strong, weak := 1+depth, 0
	if high > 127 {
		strong, weak = 5, 4-depth
	}
	index := 0
	for _, channel := range []uint8{c.R, c.G, c.B} {
		level := weak
		if 4*(int(channel)-low) >= 3*(high-low) {
			level = strong
		}
		index = 6*index + level
	}
	return 16 + index
}
