// Package diff compares two texts line by line.
package diff

import (
	"fmt"
	"strings"
)

// Context is how many unchanged lines a unified diff shows around a change.
const Context = 3

// MaxText is the largest text worth comparing, which takes many times its size.
const MaxText = 8 << 20

// Op says what happened to a line. Its value is the line's sign in a unified diff.
type Op byte

// The operations.
const (
	Kept    Op = ' '
	Added   Op = '+'
	Removed Op = '-'
)

// Line is one line of a hunk.
type Line struct {
	Op Op
	// Text lacks the final "\n"; NoNewline marks a last line that never had one.
	Text      string
	NoNewline bool
	// Old and New number the line from 1; 0 on the side where it is absent.
	Old, New int
}

// Hunk is a run of changes with the lines around them.
type Hunk struct {
	// The ranges are as in a unified diff: an empty one starts at the line before it.
	OldStart, OldLines int
	NewStart, NewLines int
	Lines              []Line
}

// Header returns the hunk's "@@" line.
func (h Hunk) Header() string {
	return fmt.Sprintf("@@ -%s +%s @@", lineRange(h.OldStart, h.OldLines), lineRange(h.NewStart, h.NewLines))
}

func lineRange(start, count int) string {
	if count == 1 {
		return fmt.Sprint(start)
	}
	return fmt.Sprintf("%d,%d", start, count)
}

// Count returns how many lines were added and removed.
func Count(before, after string) (added, removed int) {
	for _, e := range edits(split(before), split(after)) {
		added += e.ReplEnd - e.ReplStart
		removed += e.End - e.Start
	}
	return added, removed
}

// Hunks returns the changes, each with up to context unchanged lines around it.
func Hunks(before, after string, context int) []Hunk {
	a, b := split(before), split(after)
	var hunks []Hunk
	for rest := edits(a, b); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Start-rest[n-1].End <= 2*context {
			n++
		}
		hunks = append(hunks, hunk(a, b, rest[:n], context))
		rest = rest[n:]
	}
	return hunks
}

func hunk(a, b []string, changes []edit, context int) Hunk {
	lead := min(context, changes[0].Start)
	i, j := changes[0].Start-lead, changes[0].ReplStart-lead
	length := min(changes[len(changes)-1].End+context, len(a)) - i
	for _, e := range changes {
		length += e.ReplEnd - e.ReplStart
	}
	h := Hunk{OldStart: i, NewStart: j, Lines: make([]Line, 0, length)}
	add := func(op Op, line string, oldNumber, newNumber int) {
		body, ended := strings.CutSuffix(line, "\n")
		h.Lines = append(h.Lines, Line{op, body, !ended, oldNumber, newNumber})
	}
	keepUntil := func(end int) {
		for ; i < end; i, j = i+1, j+1 {
			add(Kept, a[i], i+1, j+1)
		}
	}
	for _, e := range changes {
		keepUntil(e.Start)
		for ; i < e.End; i++ {
			add(Removed, a[i], i+1, 0)
		}
		for ; j < e.ReplEnd; j++ {
			add(Added, b[j], 0, j+1)
		}
	}
	keepUntil(min(i+context, len(a)))
	h.OldLines, h.NewLines = i-h.OldStart, j-h.NewStart
	h.OldStart += min(h.OldLines, 1)
	h.NewStart += min(h.NewLines, 1)
	return h
}

// Unified returns a diff with a/ and b/ headers, or "" when nothing differs.
func Unified(path, before, after string) string {
	if before == after {
		return ""
	}
	var out strings.Builder
	fmt.Fprintf(&out, "--- a/%s\n+++ b/%s\n", path, path)
	for _, h := range Hunks(before, after, Context) {
		out.WriteString(h.Header() + "\n")
		for _, line := range h.Lines {
			out.WriteByte(byte(line.Op))
			out.WriteString(line.Text)
			out.WriteByte('\n')
			if line.NoNewline {
				out.WriteString("\\ No newline at end of file\n")
			}
		}
	}
	return out.String()
}

func split(s string) []string {
	lines := strings.SplitAfter(s, "\n")
	if lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}
