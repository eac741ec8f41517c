package cli

import (
	"encoding/json"
	"os"
	"strings"

	"golang.org/x/term"

	"minder/themes"
	"minder/tools/kit/text"
	"minder/ui/pane"
)

// printJSON writes one value to stdout, for a --json flag.
func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// cell makes foreign text fit for one cell of a table.
func cell(s string, maxRunes int) string {
	return text.FirstLine(strings.ReplaceAll(text.Printable(s), "\t", " "), maxRunes)
}

// printCanvas draws for stdout, in the terminal's own colours, since its background is not known.
func printCanvas() pane.Canvas {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width <= 0 {
		width = 80
	}
	return pane.Canvas{Theme: themes.Bundled(themes.Terminal), Width: min(width-1, 100)}
}
