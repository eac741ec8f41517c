package tools

import (
	"encoding/json"
	"reflect"
	"testing"
)

func FuzzDecode(f *testing.F) {
	type args struct {
		Path  string   `json:"path"`
		Line  int      `json:"line,omitempty"`
		All   bool     `json:"all,omitempty"`
		Items []string `json:"items,omitempty"`
	}
	f.Add(`{"path": "a", "line": 3.0, "all": "true", "items": "[\"x\"]"}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		var judged map[string]any
		got, err := Decode[args](json.RawMessage(arguments))
		if err == nil && json.Unmarshal([]byte(arguments), &judged) == nil && !reflect.DeepEqual(judged["path"], got.Path) {
			t.Errorf("policy would judge %q, and the tool act on %q", judged["path"], got.Path)
		}
	})
}
