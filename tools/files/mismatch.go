package files

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"minder/tools/kit/diff"
	"minder/tools/kit/text"
)

// These errors tell the model how to make its next try succeed.

func ambiguous(view, old string) error {
	const listed = 8
	var lines []string
	for at, line := 0, 1; len(lines) < listed; {
		i := strings.Index(view[at:], old)
		if i < 0 {
			break
		}
		line += strings.Count(view[at:at+i], "\n")
		lines = append(lines, strconv.Itoa(line))
		line += strings.Count(old[:1], "\n")
		at += i + 1
	}
	count, places := max(strings.Count(view, old), len(lines)), strings.Join(slices.Compact(slices.Clone(lines)), ", ")
	if count > listed {
		places += ", …"
	}
	return fmt.Errorf("old_string has %d matches, at lines %s; quote more of the text around one, or set replace_all", count, places)
}

func noMatch(view, old string) error {
	const maxQuote = 4000
	if len(view) > diff.MaxText {
		return errors.New("old_string is not in the file; find the text with grep, and quote it exactly")
	}
	have, want := strings.Split(view, "\n"), strings.Split(strings.Trim(old, "\n"), "\n")
	first, ok := nearestLines(have, want)
	if !ok {
		first, ok = nearestStart(view, strings.TrimSpace(old))
	}
	if !ok {
		return errors.New("old_string is not in the file, nor anything like it; read the file and quote it exactly")
	}
	near := have[first:min(first+len(want), len(have))]
	quote := strings.Join(near, "\n")
	where := fmt.Sprintf("lines %d-%d", first+1, first+len(near))
	if len(near) == 1 {
		where = fmt.Sprintf("line %d", first+1)
	}
	if squeeze(quote) == squeeze(old) {
		return fmt.Errorf("old_string differs from %s only in whitespace%s. Quote it exactly as the file has it:\n%s", where, indentHint(quote, old), text.Cut(quote, maxQuote))
	}
	return fmt.Errorf("old_string is not in the file. The nearest text is at %s:\n%s", where, text.Cut(quote, maxQuote))
}

// nearestLines returns where the most of want lines up with have, whitespace
// apart. Each line votes for a start, and the longer it is the more it counts.
func nearestLines(have, want []string) (first int, ok bool) {
	const enough = 4 // a bracket that matches means nothing
	position := map[string]int{}
	for i, line := range slices.Backward(want) {
		position[squeeze(line)] = i
	}
	votes, most := map[int]int{}, enough-1
	for i, line := range have {
		line = squeeze(line)
		if j, found := position[line]; found {
			start := max(i-j, 0)
			if votes[start] += len(line); votes[start] > most {
				first, most = start, votes[start]
			}
		}
	}
	return first, most >= enough
}

// nearestStart returns the line that has the longest beginning of old, if that is a good part of it.
func nearestStart(view, old string) (line int, ok bool) {
	const telling = 24
	n := sort.Search(len(old), func(n int) bool { return !strings.Contains(view, old[:n+1]) })
	if n == 0 || n < min(len(old)/2, telling) {
		return 0, false
	}
	before, _, _ := strings.Cut(view, old[:n])
	return strings.Count(before, "\n"), true
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

func indentHint(file, old string) string {
	switch fileTabs, oldTabs := strings.Contains(file, "\t"), strings.Contains(old, "\t"); {
	case fileTabs && !oldTabs:
		return ": the file has tabs, not spaces"
	case oldTabs && !fileTabs:
		return ": the file has spaces, not tabs"
	}
	return ""
}
