package files

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"minder/tools"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
)

type editArgs struct {
	Path       string `json:"path"`
	OldString  string `json:"old_string"`
	NewString  string `json:"new_string"`
	ReplaceAll bool   `json:"replace_all,omitempty"`
}

func (f *Files) editTool() tools.Tool {
	return changeTool(f, tools.Tool{
		Name:        "edit_file",
		Description: "Replace exact text in a file. old_string must occur once, unless replace_all.",
		Paths:       tools.PathOf(func(args editArgs) string { return f.place.Resolve(args.Path) }),
	}, f.planEdit)
}

func (f *Files) planEdit(args editArgs) (change, error) {
	path := f.place.Resolve(args.Path)
	old, err := load(path)
	if err != nil {
		return change{}, f.explain(path, err)
	}
	before := string(text.Decode(old))
	if before != string(old) && !bytes.Equal(text.EncodeLike(old, before), old) {
		return change{}, fmt.Errorf("%s is damaged UTF-16, or not text; an edit would change other bytes of it", f.place.Show(path))
	}
	after, count, err := replace(before, strings.TrimPrefix(args.OldString, text.BOM), strings.TrimPrefix(args.NewString, text.BOM), args.ReplaceAll)
	if err != nil {
		return change{}, fmt.Errorf("%s: %w", f.place.Show(path), err)
	}
	// An exact match overwrites nothing unseen, so a file that has changed elsewhere may be edited.
	return change{path: path, before: before, after: after, encoded: text.EncodeLike(old, after), blind: f.unseen(path, old) != nil, result: tools.Result{
		Content:  fmt.Sprintf("Edited %s (%s).", f.place.Show(path), text.Count(count, "replacement")),
		Metadata: map[string]any{"occurrences": count},
	}}, nil
}

// replace puts new in place of old in the view of raw, and returns the bytes.
func replace(raw, old, new string, all bool) (after string, count int, err error) {
	view := viewOf(raw)
	old, new = viewOf(old), viewOf(new)
	first := strings.Index(view, old)
	switch {
	case old == "":
		return "", 0, errors.New("old_string is empty; quote the text to replace, or use write_file")
	case old == new:
		return "", 0, errors.New("old_string and new_string are the same, line endings apart")
	case first < 0:
		return "", 0, noMatch(view, old)
	case !all && strings.Contains(view[first+1:], old):
		return "", 0, ambiguous(view, old)
	}
	count = strings.Count(view, old)
	if len(raw)+count*(len(new)-len(old)) > maxFile {
		return "", 0, fmt.Errorf("the result would be larger than %s", text.Size(maxFile))
	}
	if view == raw {
		return strings.ReplaceAll(raw, old, new), count, nil
	}
	after, err = splice(raw, view, old, differences(old, new))
	return after, count, err
}

// span replaces the bytes start to end of old_string.
type span struct {
	start, end int
	text       string
}

// differences returns only what really changes from old to new. Lines that are
// quoted for context then keep their own endings, and their bytes.
func differences(old, new string) []span {
	var spans []span
	offset, lines := 0, strings.SplitAfter(old, "\n")
	next := 0 // index of the line that starts at offset
	for _, hunk := range diff.Hunks(old, new, 0) {
		for ; next < hunk.OldStart-min(hunk.OldLines, 1); next++ {
			offset += len(lines[next])
		}
		var removed, added strings.Builder
		for _, line := range hunk.Lines {
			side := &added
			if line.Op == diff.Removed {
				side = &removed
			}
			side.WriteString(line.Text)
			if !line.NoNewline {
				side.WriteByte('\n')
			}
		}
		head, tail := commonEnds(removed.String(), added.String())
		spans = append(spans, span{offset + head, offset + removed.Len() - tail, added.String()[head : added.Len()-tail]})
	}
	return spans
}

// commonEnds returns how many bytes, in whole characters, a and b share at each end.
func commonEnds(a, b string) (head, tail int) {
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	head = len(text.Cut(a, head))
	a, b = a[head:], b[head:]
	for tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(a[len(a)-tail]) {
		tail--
	}
	return head, tail
}

// splice makes the changes at every place where the view of raw has old.
func splice(raw, view, old string, spans []span) (string, error) {
	var (
		out     strings.Builder
		c       = cursor{raw: raw}
		copied  int
		invalid = !utf8.ValidString(raw)
	)
	for at := 0; ; at += len(old) {
		i := strings.Index(view[at:], old)
		if i < 0 {
			return out.String() + raw[copied:], nil
		}
		at += i
		for _, s := range spans {
			if invalid && strings.Contains(s.text, replacement) {
				return "", fmt.Errorf("each %s stands for a byte that is not UTF-8; make smaller edits on either side of it", replacement)
			}
			start := c.seek(at + s.start)
			if strings.Contains(s.text, "\n") && endsInCRLF(raw, start) {
				s.text = toCRLF(s.text)
			}
			out.WriteString(raw[copied:start])
			out.WriteString(s.text)
			copied = c.seek(at + s.end)
		}
	}
}
