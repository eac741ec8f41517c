package editor

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestEachEditorIsToldTheLineInItsOwnWay(t *testing.T) {
	path, _ := filepath.Abs("-odd name.go")
	for setting, want := range map[string][]string{
		"subl":               {"subl", "--wait", path + ":7"},
		"vim":                {"vim", "+7", path},
		"code --wait":        {"code", "--wait", "--goto", path + ":7"},
		`"/my apps/hx" -v`:   {"/my apps/hx", "-v", path + ":7"},
		"emacsclient -a '' ": {"emacsclient", "-a", "", "+7", path},
	} {
		t.Setenv("VISUAL", "")
		t.Setenv("EDITOR", setting)
		if got := command("-odd name.go", 7); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", setting, got)
		}
	}
}
