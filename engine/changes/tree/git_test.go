package tree

import (
	"bufio"
	"strings"
	"testing"
)

func parse(listing string) map[string]indexEntry {
	return parseIndex(bufio.NewReader(strings.NewReader(listing)), 0)
}

const listing = "100644 aaa 0\tdir/a\tb\n  c\x00  ctime: 1:2\n  mtime: 3:4\n  dev: 5\tino: 6\n  size: 7\tflags: 0\n" +
	"100755 bbb 0\t  odd\x00  ctime: soon\n"

func TestParseIndex(t *testing.T) {
	index := parse(listing)
	if len(index) != 2 || index["dir/a\tb\n  c"] != (indexEntry{"aaa", 1e9 + 2, 3e9 + 4}) || index["  odd"] != (indexEntry{object: "bbb"}) {
		t.Errorf("%+v", index)
	}
}

func FuzzParseIndex(f *testing.F) {
	f.Add(listing)
	f.Fuzz(func(t *testing.T, input string) {
		if index := parse(input); len(index) > len(input) {
			t.Errorf("%d entries", len(index))
		}
	})
}
