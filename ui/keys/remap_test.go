package keys

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"minder/ui/pane"
)

func TestKeysAreReadHoweverTheyAreWritten(t *testing.T) {
	got, err := ParseRemap(map[string]any{
		"Undo": "Ctrl-X  U", "zoom": []any{"F2", "Shift+Ctrl+Enter", "shift+z", "ctrl+-"}, "quit": "",
		"diff": map[string]any{"next_hunk": "+"},
	})
	want := Remap{"undo": {"ctrl+x U"}, "zoom": {"f2", "ctrl+shift+enter", "Z", "ctrl+-"}, "quit": nil, "diff.next-hunk": {"+"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestProblemsAreNamed(t *testing.T) {
	remap, err := ParseRemap(map[string]any{"undo": "ctrl+x", "zom": "z", "quit": "hyper+q", "fold": "r", "zoom": []any{"ctrl+x z", "o"}, "stop": []any{"Escape", "C-q"}})
	table := Table{}.
		Add(Everywhere, []pane.Action{{ID: "undo"}, {ID: "zoom", Keys: []string{"ctrl+x z"}}}, remap).
		Add(Everywhere, []pane.Action{{ID: "stop", Keys: []string{"esc"}}, {ID: "back", Keys: []string{"esc"}}}, remap).
		Add(pane.Trace, []pane.Action{{ID: "fold", Local: true}}, remap).
		Add(pane.Diff, []pane.Action{{ID: "revert", Keys: []string{"r"}, Local: true}}, remap)
	got := strings.Split(errors.Join(err, table.Check(remap)).Error(), "\n")
	want := []string{
		`keys.quit: "hyper+q" is no key; write one like "ctrl+t", "f2" or "ctrl+x u"`,
		`keys.zom: no such action; did you mean "zoom"?`,
		"keys.zoom: o clashes with typing, and works only while the prompt is empty; add ctrl or alt",
		"keys: ctrl+x clashes, as the key of both undo and zoom; give one of them another",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzParsePress(f *testing.F) {
	f.Add("Alt-Ctrl+Up")
	f.Fuzz(func(t *testing.T, written string) {
		if key, err := parsePress(written); err == nil {
			if again, err := parsePress(key); err != nil || again != key {
				t.Errorf("%q gives %q, which gives %q, %v", written, key, again, err)
			}
		}
	})
}
