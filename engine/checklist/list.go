package checklist

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"minder/tools/kit/diff"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

const (
	maxFile   = 4 << 20
	queryTime = 5 * time.Second
)

// List is a checklist's file, and how its open items are found.
type List struct {
	Path  string
	query *gojq.Code
}

// Open checks that the file can be read and the query, if any, compiled.
func Open(ctx context.Context, path, query string) (*List, error) {
	l := &List{Path: path}
	if strings.TrimSpace(query) != "" {
		parsed, err := gojq.Parse(query)
		if err == nil {
			l.query, err = gojq.Compile(parsed, gojq.WithVariables([]string{"$path"}))
		}
		if err != nil {
			return nil, fmt.Errorf("MINDER_LOOP_QUERY is not a jq filter: %w", err)
		}
	}
	_, err := l.read(ctx)
	return l, err
}

// version is the list at one moment: its bytes, those decoded, and its open items.
type version struct {
	data []byte
	raw  string
	open []string
}

func (l *List) read(ctx context.Context) (version, error) {
	data, err := safefile.Read(l.Path, maxFile)
	if err != nil {
		return version{}, err
	}
	decoded := text.Decode(data)
	if text.IsBinary(decoded) {
		return version{}, fmt.Errorf("%s is not text: save it as UTF-8", l.Path)
	}
	v, err := l.parse(ctx, string(decoded))
	v.data = data
	return v, err
}

func (l *List) parse(ctx context.Context, raw string) (v version, err error) {
	v.raw = raw
	if l.query == nil {
		v.open = texts(boxes(raw), false)
		return v, nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	results := l.query.RunWithContext(ctx, text.Normalize([]byte(raw)), l.Path)
	for result, more := results.Next(); more; result, more = results.Next() {
		items, isList := result.([]any)
		if !isList {
			items = []any{result}
		}
		for _, item := range items {
			switch item := item.(type) {
			case nil:
			case string:
				if item = strings.TrimSpace(item); item != "" {
					v.open = append(v.open, item)
				}
			case error:
				return v, fmt.Errorf("MINDER_LOOP_QUERY failed: %w", item)
			default:
				return v, fmt.Errorf("MINDER_LOOP_QUERY must give strings, and gave %s", gojq.Preview(item))
			}
		}
	}
	return v, nil
}

// box is an item of a Markdown task list.
type box struct {
	text   string
	ticked bool
	// at is the offset of the mark between its brackets.
	at int
}

var boxLine = text.Pattern(`^[\s\x{FEFF}\x{A0}]*(?:[-*+]|\d{1,9}[.)])[\s\x{A0}]*(?:\[ ?([ xX]|\x{A0}) ?\](?:$|[^(])|\[()\]\s)`)

// boxes finds the items that are outside code fences and comments, also as
// people mistype them: "-[ ]", "- []" and "- [x ]".
func boxes(raw string) (found []box) {
	at, closer := 0, ""
	for line := range strings.Lines(strings.ReplaceAll(raw, "\r", "\n")) { // any line end, at the same offsets
		trimmed := strings.TrimSpace(line)
		switch match := boxLine().FindStringSubmatchIndex(line); {
		case closer == "-->" && strings.Contains(line, closer), closer != "" && strings.HasPrefix(trimmed, closer) && strings.Trim(trimmed, closer[:1]) == "":
			closer = ""
		case closer != "":
		case match != nil:
			mark := max(match[2], match[4])
			inside, words, _ := strings.Cut(line[mark:], "]")
			if words = strings.TrimSpace(words); words != "" {
				found = append(found, box{words, strings.ContainsAny(inside, "xX"), at + mark})
			}
		default:
			closer = opens(trimmed)
		}
		at += len(line)
	}
	return found
}

// opens returns what would close the fence or the comment that a line opens.
func opens(line string) string {
	if strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->") {
		return "-->"
	}
	line = strings.TrimLeft(line, "-*+ \t") // a fence may be a list's item
	for _, mark := range []string{"`", "~"} {
		if info := strings.TrimLeft(line, mark); len(line)-len(info) >= 3 && (mark == "~" || !strings.Contains(info, mark)) {
			return line[:len(line)-len(info)]
		}
	}
	return ""
}

func texts(boxes []box, ticked bool) (items []string) {
	for _, b := range boxes {
		if b.ticked == ticked {
			items = append(items, b.text)
		}
	}
	return items
}

// without takes one of items away for each of others.
func without(items, others []string) []string {
	left := map[string]int{}
	for _, item := range others {
		left[item]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		left[item]--
		return left[item] >= 0
	})
}

// finished returns the items that a turn closed. Adding items does not hide that, and rewording one is not it.
func (l *List) finished(before, after version) []string {
	gone := without(before.open, after.open)
	if l.query != nil {
		return gone
	}
	ticks := len(texts(boxes(after.raw), true)) - len(texts(boxes(before.raw), true))
	return gone[:min(len(gone), max(ticks, len(before.open)-len(after.open), 0))]
}

// untick clears the last ticked box of each of the texts, and changes no other byte.
func untick(raw string, items []string) string {
	cleared := []byte(raw)
	for _, b := range slices.Backward(boxes(raw)) {
		if i := slices.Index(items, b.text); b.ticked && i >= 0 {
			cleared[b.at], items = ' ', slices.Delete(slices.Clone(items), i, i+1)
		}
	}
	return string(cleared)
}

// withdraw reopens what was closed between two versions, with the least
// change that does so: someone may have added items meanwhile.
func (l *List) withdraw(ctx context.Context, before, after version) error {
	unticked := untick(after.raw, without(texts(boxes(after.raw), true), texts(boxes(before.raw), true)))
	for _, raw := range []string{unticked, restoreLines(before.raw, after.raw)} {
		if v, err := l.parse(ctx, raw); err == nil && len(l.finished(before, v)) == 0 {
			return safefile.Write(l.Path, text.EncodeLike(after.data, raw), 0o644)
		}
	}
	return safefile.Write(l.Path, before.data, 0o644)
}

// restoreLines puts back the lines that were changed or removed, and keeps those that were added.
func restoreLines(before, after string) string {
	var b strings.Builder
	replaced := 0
	for _, hunk := range diff.Hunks(before, after, len(before)+len(after)) {
		for _, line := range hunk.Lines {
			switch {
			case line.Op == diff.Kept:
				replaced = 0
			case line.Op == diff.Removed:
				replaced++
			case replaced > 0:
				replaced--
				continue
			}
			b.WriteString(line.Text + "\n")
		}
	}
	return b.String()
}
