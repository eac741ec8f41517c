package claude

import (
	"bytes"
	"encoding/json"
	"testing"
)

func FuzzSettings(f *testing.F) {
	f.Add(`{"model": "x", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "minder claude hook Stop"}, {"command": "say done"}]}]}}`)
	f.Fuzz(func(t *testing.T, source string) {
		install := func(source []byte) []byte {
			s, err := parseSettings(source, "/bin/minder")
			if err != nil || s.setHooks(true) != nil {
				return nil
			}
			return s.bytes()
		}
		if once := install([]byte(source)); once != nil && (!json.Valid(once) || !bytes.Equal(install(once), once)) {
			t.Errorf("installing again changes %s", once)
		}
	})
}
