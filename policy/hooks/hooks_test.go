package hooks

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/itchyny/gojq"
)

func run(t *testing.T, source string, argument any) (Reply, error) {
	t.Helper()
	set, err := Load([]File{{Path: "a.jq", Source: source}}, "")
	if err != nil {
		t.Fatal(err)
	}
	return set.Defining(OnContext)[0].Run(t.Context(), Scope{}, argument)
}

func TestHelpers(t *testing.T) {
	messages := Decode([]byte(`[
		{"role": "user", "content": [{"type": "text", "value": "go"}]},
		{"role": "assistant", "content": [{"type": "text", "value": "ok"},
			{"type": "tool_use", "value": {"name": "z"}}, {"type": "tool_use", "value": {"name": "a"}}, {"type": "tool_use", "value": {"name": "z"}}]},
		{"role": "tool", "content": [{"type": "tool_result", "value": {"is_error": true}},
			{"type": "tool_result", "value": {"is_error": false}}, {"type": "tool_result", "value": {"is_error": true}}]}]`))
	for expression, want := range map[string]string{
		`agent_content_blocks(m) | length`:                `8`,
		`agent_tool_calls(m) | map(.name)`:                `["z","a","z"]`,
		`agent_tool_names(m)`:                             `["z","a"]`,
		`agent_assistant_texts(m)`:                        `["ok"]`,
		`agent_error_count(m)`:                            `2`,
		`agent_consecutive_errors(agent_tool_results(m))`: `1`,
		`agent_consecutive_errors([])`:                    `0`,
		`[agent_last_n([1, 2, 3]; 0, 2, 9)]`:              `[[],[2,3],[1,2,3]]`,
		`[env, $ENV]`:                                     `[{},{}]`,
	} {
		reply, err := run(t, `def on_context(m): {action: "allow", value: (`+expression+`)};`, messages)
		if got, _ := gojq.Marshal(reply.Value); err != nil || string(got) != want {
			t.Errorf("%s = %s, %v; want %s", expression, got, err, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for source, want := range map[string]string{
		"\ndef on_tool_call(c):\n {a: };":        "a.jq:3: unexpected token",
		"def on_tool_call(c):\n c\n\n":           "a.jq:2: unexpected EOF",
		"# $x\ndef helper:\n $x;":                "a.jq:3: variable not defined",
		"def on_tool_call(c):\n input;":          "a.jq:2: input",
		"# a\n\x00def on_tool_call(c): c;":       "a.jq:2: it holds a NUL",
		"import \"x\" as x;\ndef a: 1;":          "a.jq:1: a hook cannot import",
		"\ndef on_toolcall(c): c;":               "a.jq:2: on_toolcall is not a hook",
		"def on_context(a; b): a;":               "a.jq:1: on_context takes one argument",
		"def on_tool_call(c): c;\n.name":         "a.jq:2: a hook file holds only definitions",
		"def on_tool_call(c): default_nothing;":  "a.jq:1: function not defined",
		"def on_context(m): agent_last_n(m, 3);": "a.jq:1: function not defined: agent_last_n/1",
	} {
		if _, err := Load([]File{{Path: "a.jq", Source: source}}, ""); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", source, err, want)
		}
	}
	if _, err := Load([]File{{Path: "a.jq"}, {Path: "b.jq", Source: "# later\n"}}, ""); err != nil {
		t.Errorf("an empty file gave %v", err)
	}
}

func TestARunawayHookIsStopped(t *testing.T) {
	_, err := run(t, `def on_context(m): "x" * 1000 | [limit(1e9; repeat(. + "y"))];`, nil)
	if err == nil || !strings.Contains(err.Error(), "memory") && !strings.Contains(err.Error(), "deadline") {
		t.Errorf("got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("def on_tool_call(c): c | $x | break $y;")
	f.Add(`def on_context: @foo "\(agent_x)";`)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := Load([]File{{Path: "a.jq", Source: source}}, ""); err != nil && !strings.HasPrefix(err.Error(), "a.jq:") {
			t.Errorf("the error names no line: %v", err)
		}
	})
}

func TestAHookThatNotepadRenamedIsNotPassedOver(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"hooks/guard.jq.txt": {}, "hooks/README.txt": {}}); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), "guard.jq.txt would not run") {
		t.Errorf("got %v", err)
	}
}
