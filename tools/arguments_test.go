package tools

import (
	"context"
	"fmt"
	"testing"
)

type sample struct {
	Path  string   `json:"path" doc:"where"`
	Count int      `json:"count,omitempty"`
	Kinds []string `json:"kinds,omitempty"`
}

func TestArguments(t *testing.T) {
	tool := New(Tool{Name: "t"}, func(_ context.Context, _ Call, args sample) Result { return Result{Content: fmt.Sprint(args)} })
	const schema = `{"type":"object","properties":{"path":{"type":"string","description":"where"},"count":{"type":"integer"},` +
		`"kinds":{"type":"array","items":{"type":"string"}}},"required":["path"]}`
	if string(tool.Schema) != schema {
		t.Errorf("the schema is %s", tool.Schema)
	}
	for arguments, want := range map[string]string{
		`{"path":"","count":null,"other":1}`:         "{ 0 []}",
		`{"path":"a","count":"3","kinds":"[\"x\"]"}`: "{a 3 [x]}",
		`{"path":"a","count":30.0}`:                  "{a 30 []}",
		`{"count":1}`:                                `t: "path" is required`,
		`{"path":1}`:                                 `t: "path" must be of type string`,
		`{"path":"safe","PATH":"x"}`:                 `t: "PATH" must be spelled "path"`,
		`[]`:                                         "t: the arguments must be a JSON object",
	} {
		if got := tool.Run(t.Context(), Call{Arguments: []byte(arguments)}).Content; got != want {
			t.Errorf("%s gave %s, want %s", arguments, got, want)
		}
	}
}
