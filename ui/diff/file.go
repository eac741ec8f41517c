package diff

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"minder/engine/event"
	"minder/themes"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
	"minder/ui/cells"
)

// file is one change, compared and ready to lay out.
type file struct {
	event.Change
	hunks []*hunk
	// notes say what the hunks cannot: a new mode, or why there are none.
	notes []string
	// digits is the width of the line numbers; at least three, so that most files line up.
	digits int
}

type hunk struct {
	diff.Hunk
	path  string
	lines []line
	// skipped is how many lines lie between this hunk and the last, and within
	// is the declaration that it starts in.
	skipped int
	within  string
	// theme is the one that the lines were painted in.
	theme *themes.Theme
}

type line struct {
	diff.Line
	// code is the text, fit to draw, and painted the same in colour, once seen.
	code, painted string
	// partner is the line that this one replaces or is replaced by, or none.
	partner int
	// remark points out a difference that cannot be seen.
	remark string
}

const none = -1

// contentOf returns the bytes that a change's Before or After names.
type contentOf func(hash string) ([]byte, error)

// loadFile reads and compares both sides of a change.
func loadFile(change event.Change, content contentOf) *file {
	f := &file{Change: change}
	if change.Op == event.Modified && change.BeforeMode != change.AfterMode {
		f.notes = append(f.notes, describeMode(change.BeforeMode)+" → "+describeMode(change.AfterMode))
	} else if (change.BeforeMode|change.AfterMode)&fs.ModeSymlink != 0 {
		f.notes = append(f.notes, "a symbolic link")
	}
	switch {
	case change.Before == event.Unsaved || change.After == event.Unsaved:
		return f.noted("no copy was kept, so it can be neither shown nor undone")
	case change.Before == change.After:
		return f
	case change.Binary:
		return f.noted("binary, or too large to show")
	}
	before, errBefore := content(change.Before)
	after, errAfter := content(change.After)
	if errBefore != nil || errAfter != nil {
		return f.noted("its content is not stored")
	}
	f.compare(string(before), string(after), diff.Context)
	return f
}

func (f *file) noted(note string) *file {
	f.notes = append(f.notes, note)
	return f
}

func describeMode(mode fs.FileMode) string {
	if mode&fs.ModeSymlink != 0 {
		return "symbolic link"
	}
	return fmt.Sprintf("mode %o", mode.Perm())
}

func (f *file) compare(before, after string, context int) {
	if text.IsBinary([]byte(text.Cut(before, 8000))) || text.IsBinary([]byte(text.Cut(after, 8000))) {
		f.noted("binary")
		return
	}
	old := strings.Split(before, "\n")
	f.Added, f.Removed = 0, 0
	shown, within := 0, ""
	for _, source := range diff.Hunks(before, after, context) {
		h := &hunk{Hunk: source, path: f.Path, lines: make([]line, len(source.Lines))}
		start := max(h.OldStart-1, 0)
		for _, skipped := range old[shown:start] {
			within = declaration(within, skipped)
		}
		h.skipped, h.within = start-shown, within
		unchanged := true
		for i, l := range source.Lines {
			h.lines[i] = line{Line: l, code: fitToDraw(l.Text), partner: none}
			switch l.Op {
			case diff.Added:
				f.Added++
			case diff.Removed:
				f.Removed++
			}
			next := declaration(within, l.Text)
			if next != within && unchanged {
				h.within = "" // the hunk's own lines say where it is
			}
			within, unchanged = next, unchanged && l.Op == diff.Kept
		}
		h.Lines = nil
		h.pairLines()
		shown = start + h.OldLines
		f.hunks = append(f.hunks, h)
		f.digits = len(strconv.Itoa(max(h.OldStart+h.OldLines, h.NewStart+h.NewLines, 100)))
	}
	if len(f.hunks) == 0 {
		f.noted("an empty file")
	}
}

// fitToDraw cleans a line, and cuts a minified one that would fill the pane.
func fitToDraw(code string) string {
	const longest = 900
	if len(code) > longest {
		return cells.Clean(text.Cut(code, longest)) + "…"
	}
	return cells.Clean(code)
}

// declaration returns the one that is open after a line. As for git, that is
// the last line to start with a letter; a closing brace ends it.
func declaration(open, line string) string {
	switch {
	case line == "":
	case line[0] == '}' || line[0] == ')':
		return ""
	case unicode.IsLetter(rune(line[0])) && strings.ContainsAny(line, "({:"):
		return line
	}
	return open
}

// number is the line's number in the file that has it.
func (l *line) number() int {
	if l.Op == diff.Removed {
		return l.Old
	}
	return l.New
}

// raw returns the line as it is in its file.
func (l *line) raw() string {
	if l.NoNewline {
		return l.Text
	}
	return l.Text + "\n"
}

// without returns the file's new content with this hunk taken back.
func (h *hunk) without(after string) string {
	lines := slices.Collect(strings.Lines(after))
	start := h.NewStart - min(h.NewLines, 1)
	var out strings.Builder
	out.WriteString(strings.Join(lines[:start], ""))
	for i := range h.lines {
		if h.lines[i].Op != diff.Added {
			out.WriteString(h.lines[i].raw())
		}
	}
	out.WriteString(strings.Join(lines[start+h.NewLines:], ""))
	return out.String()
}

// firstChange returns the index of the hunk's first line that is not context.
func (h *hunk) firstChange() int {
	return slices.IndexFunc(h.lines, func(l line) bool { return l.Op != diff.Kept })
}

// lineInFile returns where one of the hunk's lines is, or would be, in the new file.
func (h *hunk) lineInFile(i int) int {
	for _, l := range h.lines[i:] {
		if l.New > 0 {
			return l.New
		}
	}
	return max(h.NewStart+h.NewLines-1, 1)
}

// quote returns some of a hunk's lines as a unified diff has them.
func quote(lines []line) string {
	var out strings.Builder
	for _, l := range lines {
		fmt.Fprintf(&out, "%c%s\n", l.Op, strings.TrimSuffix(l.Text, "\r"))
	}
	return out.String()
}
