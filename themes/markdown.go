package themes

import "charm.land/glamour/v2/ansi"

// Markdown returns the Glamour style. It sets no margins and no colour for
// plain text, since the screen lays out the blocks itself.
func (t *Theme) Markdown() ansi.StyleConfig {
	colour := func(value string) *string {
		if value == "" {
			return nil
		}
		return &value
	}
	p, on := t.Palette, new(true)
	var style ansi.StyleConfig
	style.Heading.Bold = on
	style.H1.Color, style.H1.Underline = colour(p.Accent), on
	style.H2.Color = colour(p.Accent)
	style.Strong.Bold, style.Emph.Italic, style.Strikethrough.CrossedOut = on, on, on
	style.Code.Color = colour(p.Info)
	style.Link.Color, style.Link.Underline = colour(p.Muted), on
	style.LinkText.Color, style.LinkText.Bold = colour(p.Info), on
	style.Image, style.ImageText = style.Link, style.LinkText
	style.Item.BlockPrefix, style.Enumeration.BlockPrefix = "• ", ". "
	return style
}
