package checklist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"minder/tools/kit/text"
)

const sample = "- [ ] one\n" +
	"  * [x] done\n" +
	"\t+ [ ]   nested  \n" +
	"1. [ ] numbered\n" +
	"- [ ]\n" +
	"- [x](a link)\n" +
	"````md\n```\n- [ ] fenced\n```\n````\n" +
	"- ~~~\n  - [ ] fenced in a list\n  ~~~\n" +
	"<!--\n- [ ] commented\n-->\n" +
	"``` is `not` a fence\n" +
	"- [ ] last"

func TestOpenItemsHoweverSaved(t *testing.T) {
	for _, raw := range []string{sample, "\uFEFF" + sample, strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "\n", "\r"), strings.ReplaceAll(sample, "[x] ", "[X] ") + "\n\n"} {
		v, err := (&List{}).parse(t.Context(), raw)
		if want := []string{"one", "nested", "numbered", "last"}; err != nil || !slices.Equal(v.open, want) {
			t.Errorf("%q: %q, %v", raw, v.open, err)
		}
	}
}

func TestFinishAndWithdraw(t *testing.T) {
	const query = `split("\n")[] | select(startswith("TODO"))`
	for name, c := range map[string]struct{ query, before, after, finished, withdrawn string }{
		"ticked, and another added": {"", "\uFEFF- [ ] a\r\n", "\uFEFF- [X] a\r\n- [ ] b\xff", "a", "\uFEFF- [ ] a\r\n- [ ] b\xff"},
		"in UTF-16":                 {"", "- [ ] a", string(text.EncodeLike([]byte("\xFF\xFE"), "- [x] a")), "a", "\xFF\xFE-\x00 \x00[\x00 \x00]\x00 \x00a\x00"},
		"ticked with a note":        {"", "- [ ] a\n", "- [x] a (see b)\n", "a", "- [ ] a (see b)\n"},
		"one of two alike":          {"", "- [x] a\n- [ ] a\n", "- [x] a\n- [x] a\n", "a", "- [x] a\n- [ ] a\n"},
		"deleted":                   {"", "- [ ] a\n- [ ] b\n", "- [ ] b\nnote\n", "a", "- [ ] a\n- [ ] b\nnote\n"},
		"reworded":                  {"", "- [ ] a\n", "- [ ] a, but hard\n", "", ""},
		"by a query":                {query, "TODO a\n", "DONE a\nTODO b\n", "TODO a", "TODO a\nTODO b\n"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "list")
			if err := os.WriteFile(path, []byte(c.after), 0o600); err != nil {
				t.Fatal(err)
			}
			list, err := Open(t.Context(), path, c.query)
			if err != nil {
				t.Fatal(err)
			}
			before, _ := list.parse(t.Context(), c.before)
			after, _ := list.read(t.Context())
			if got := strings.Join(list.finished(before, after), ","); got != c.finished {
				t.Fatalf("finished %q, want %q", got, c.finished)
			}
			if c.finished == "" {
				return
			}
			err = list.withdraw(t.Context(), before, after)
			if got, _ := os.ReadFile(path); err != nil || string(got) != c.withdrawn {
				t.Errorf("withdrawn %q, want %q: %v", got, c.withdrawn, err)
			}
		})
	}
}

func FuzzUntick(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, raw string) {
		all := boxes(raw)
		cleared := untick(raw, texts(all, true))
		if len(cleared) != len(raw) || len(texts(boxes(cleared), false)) != len(all) {
			t.Errorf("%q became %q", raw, cleared)
		}
	})
}

func TestMistypedBoxesCount(t *testing.T) {
	const typed = "-[ ] a\n- [] b\n- [ x] c\n- [x ] d\n- [  ] e\n- []int is a type\n"
	if got := strings.Join(texts(boxes(typed), false), ""); got != "abe" {
		t.Errorf("open: %s", got)
	}
	if got := strings.Join(texts(boxes(untick(typed, []string{"c", "d"})), false), ""); got != "abcde" {
		t.Errorf("open after unticking: %s", got)
	}
}

func FuzzRestoreLines(f *testing.F) {
	f.Add("- [ ] a\n- [ ] b\n", "- [x] a\nnote\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		lost := without(strings.Split(strings.TrimSuffix(before, "\n"), "\n"), strings.Split(restoreLines(before, after), "\n"))
		if before != after && len(lost) > 0 {
			t.Errorf("%q did not come back", lost)
		}
	})
}
