package widget

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func keyNamed(name string) tea.KeyPressMsg {
	var key tea.KeyPressMsg
	for prefix, mod := range map[string]tea.KeyMod{"C-": tea.ModCtrl, "M-": tea.ModAlt, "S-": tea.ModShift} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			name, key.Mod = rest, mod
		}
	}
	named := map[string]rune{"BS": tea.KeyBackspace, "left": tea.KeyLeft, "up": tea.KeyUp}
	if key.Code = named[name]; key.Code == 0 {
		key.Code = []rune(name)[0]
		if key.Mod == 0 {
			key.Text = name
		}
	}
	return key
}

// A bar marks the cursor, and "[a paste]" is one character.
func TestEditingIsReadlines(t *testing.T) {
	for _, c := range [][3]string{
		{"one two three|", "C-w C-w C-y", "one two three|"},
		{"|one two three", "M-d M-d C-e C-y", " threeone two|"},
		{"one two|", "C-w C-a M-d C-e C-y", " one|"},
		{"|one", "C-k C-k C-y", "one|"},
		{"one|", "C-u x C-k C-y", "xone|"},
		{"see a/bär.go|", "M-BS M-BS", "see a/|"},
		{"日本 a/b.go|", "M-b M-b M-b M-b M-f", "日本| a/b.go"},
		{"one|", "C-u C-_", "one|"},
		{"one |", "t w o C-_", "one |"},
		{"ab|c", "C-h C-d C-_ C-_ C-_", "ab|c"},
		{"|one\ntwo", "C-k C-k C-k C-y C-y", "one\ntwoone\ntwo|"},
		{"one\ntwo\nthree|", "M-b M-b x", "one\nx|two\nthree"},
		{"one\nabc def|", "S-left S-left C-w C-a C-y", "one\nef|abc d"},
		{"\nsee [a paste]|.", "C-w", "\nsee |."},
		{"\nsee [a paste]|.", "C-h", "\nsee |."},
		{"\nsee |[a paste].", "C-d", "\nsee |."},
		{"\n[a paste]|", "left [ C-f x", "\n[[a paste]x|"},
		{"\n[a paste] [a paste]|", "M-BS C-a C-y", "\n[a paste]|[a paste] "},
		{"[a paste]\nabc|", "up x", "x|[a paste]\nabc"},
	} {
		start := state{strings.Replace(c[0], "|", "", 1), strings.Index(c[0], "|")}
		editors := []*editing{&NewArea("").editing}
		if !strings.Contains(c[0], "\n") {
			editors = append(editors, &NewField("", "").editing)
		}
		for _, e := range editors {
			e.Whole = func() []string { return []string{"[a paste]"} }
			e.editor.restore(start)
			for name := range strings.FieldsSeq(c[1]) {
				e.take(keyNamed(name))
			}
			if now := e.editor.state(); now.with(now.at, now.at, "|").text != c[2] {
				t.Errorf("%T: %q after %s is %q, want %q", e.editor, c[0], c[1], now.with(now.at, now.at, "|").text, c[2])
			}
		}
	}
}
