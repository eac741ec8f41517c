package text

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestStrings(t *testing.T) {
	for i, c := range [][2]string{
		{Normalize([]byte(BOM + "a\r\nb\r\n")), "a\nb\n"},
		{Normalize([]byte("\xFF\xFE\xE9\x00\r\x00\n\x00")), "é\n"},
		{Normalize([]byte("caf\xE9")), "caf\xE9"},
		{Normalize([]byte("a\rb\r")), "a\nb\n"},
		{Printable("\x1b[31mred\x1b[0m\x1b]52;c;eA==\a\tok\r\n\u202Ex\u009b\xff"), "red\tok\nx\uFFFD"},
		{Cut("héllo", 2), "h"},
		{UnquotePath(`"a\nb"/c`) + UnquotePath(`"q".py`), "a\nb/c" + `"q".py`},
		{Cut("hi", -1), ""},
		{FirstLine("\n  one two \nthree", 20), "one two"},
		{FirstLine("héllo", 5), "héllo"},
		{FirstLine("héllo", 4), "hél…"},
		{Count(1, "match") + Count(2, "match") + Count(0, "entry") + Count(2, "key"), "1 match2 matches0 entries2 keys"},
		{Size(1) + Size(1536) + Size(4<<20), "1 byte1.5 kB4 MB"},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %q, want %q", i, c[0], c[1])
		}
	}
}

func TestNearest(t *testing.T) {
	for word, want := range map[string]string{"Read_fiel": "read_file", "gerp": "grep", "deploy": "", strings.Repeat("x", 1<<20): ""} {
		if got, _ := Nearest(word, []string{"read_file", "grep", "glob"}); got != want {
			t.Errorf("%.20s: got %q, want %q", word, got, want)
		}
	}
}

func FuzzPrintable(f *testing.F) {
	f.Add("a\x1b[1mb\x1bP\xc2")
	f.Fuzz(func(t *testing.T, s string) {
		if got := Printable(s); !utf8.ValidString(got) || strings.ContainsFunc(got, isControl) {
			t.Errorf("%q became %q", s, got)
		}
	})
}

func FuzzQuote(f *testing.F) {
	for _, name := range []string{"plain", "a\nb", "\xff", `"quoted"`} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if got := UnquotePath(QuotePath(name)); got != name {
			t.Errorf("%q came back as %q", name, got)
		}
	})
}

func FuzzEncodeLike(f *testing.F) {
	f.Add("\xFF\xFEa\x00", "é\U0001F600")
	f.Fuzz(func(t *testing.T, old, text string) {
		text = "a" + strings.ToValidUTF8(text, "")
		if got := string(Decode(EncodeLike([]byte(old), text))); got != text {
			t.Errorf("%q came back as %q", text, got)
		}
	})
}
