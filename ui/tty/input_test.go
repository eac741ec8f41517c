package tty

import (
	"bytes"
	"strings"
	"testing"
	"time"
)

func TestMending(t *testing.T) {
	brackets := strings.NewReplacer("«", "\x1b[200~", "»", "\x1b[201~")
	long := strings.Repeat("line\r", 800)
	for name, c := range map[string]struct{ reads, want string }{
		"text and Enter":          {"fix it\r", "fix it\r"},
		"ctrl+j between lines":    {"one\ntwo\r", "one\ntwo\r"},
		"a command and an answer": {"/theme\rdark\r", "/theme\rdark\r"},
		"three lines":             {"one\r\ttwo\rthree\r", "«one\r\ttwo\rthree\r»"},
		"line feeds and tabs":     {"one\n\ttwo", "«one\n\ttwo»"},
		"a long paste":            {long + "tw\xe6|\xbc\xa2o\r|\r", "«" + long + "tw»«漢o\r»\r"},
		"a marked paste":          {"«one\r|two\rthree\r|\x1b[20|1~|a\r", "«one\rtwo\rthree\r»a\r"},
		"a split mouse report":    {"\x1b[<64;1|0;5Mx", "\x1b[<64;10;5Mx"},
	} {
		var m mender
		var got []byte
		for read := range strings.SplitSeq(brackets.Replace(c.reads), "|") {
			got = append(got, m.mend([]byte(read), time.Unix(1, 0))...)
		}
		if string(got) != brackets.Replace(c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheStartOfAMouseReportWaitsForItsEnd(t *testing.T) {
	var m mender
	if got := m.mend([]byte("a\x1b[<64;1"), time.Unix(1, 0)); string(got) != "a" {
		t.Errorf("got %q", got)
	}
}

func TestTheRestOfAMouseReportIsNotTyped(t *testing.T) {
	var m mender
	m.mend([]byte("\x1b"), time.Unix(1, 0))
	if got := m.mend([]byte("[<64;10;5Ma"), time.Unix(2, 0)); string(got) != "a" {
		t.Errorf("got %q", got)
	}
}

func TestAHugePasteIsCutAndMarked(t *testing.T) {
	var m mender
	got := m.mend([]byte("\x1b[200~"), time.Unix(1, 0))
	for range 12 {
		got = append(got, m.mend(bytes.Repeat([]byte("x"), 1<<20), time.Unix(1, 0))...)
	}
	for _, read := range []string{"x\x1b[20", "1~a", "\x1b[200~b", "\x1b[201~"} {
		got = append(got, m.mend([]byte(read), time.Unix(1, 0))...)
	}
	if end := "x" + PasteCut + "\x1b[201~a\x1b[200~b\x1b[201~"; len(got) > LargestPaste+room || !bytes.HasSuffix(got, []byte(end)) {
		t.Errorf("%d bytes, ending in %q", len(got), got[len(got)-40:])
	}
}

func FuzzMendingLosesNothing(f *testing.F) {
	f.Add([]byte("one\rtwo\r\xe6"), []byte("\x1b[<1;"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var m mender
		count := 0
		for _, read := range [][]byte{first, second} {
			got := m.mend(read, time.Unix(1, 0))
			if count += bytes.Count(got, []byte("\r")); len(got) > len(read)+room {
				t.Errorf("%q outgrew its buffer", got)
			}
		}
		if count != bytes.Count(first, []byte("\r"))+bytes.Count(second, []byte("\r")) {
			t.Errorf("%d returns are left", count)
		}
	})
}
