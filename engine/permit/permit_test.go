package permit

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"minder/engine/event"
	"minder/policy"
	"minder/policy/hooks"
	"minder/providers"
)

func conversation() []*providers.Message {
	image := providers.Image{MediaType: "image/png", Data: []byte{1}}
	return []*providers.Message{
		{Role: providers.RoleUser, Blocks: []providers.Block{{Kind: providers.BlockText, Text: "go"}, {Kind: providers.BlockImage, Image: &image}}},
		{Role: providers.RoleAssistant, Origin: providers.Origin{Provider: "p", Model: "m"}, Blocks: []providers.Block{
			{Kind: providers.BlockThinking, Text: "hm", Signature: "seal"},
			{Kind: providers.BlockCall, Signature: "other", Call: &providers.Call{ID: "1", Name: "ls", Arguments: json.RawMessage(`{"n":12345678901234567890}`)}},
		}},
		{Role: providers.RoleTool, Blocks: []providers.Block{
			{Kind: providers.BlockResult, Result: &providers.Result{CallID: "1", Name: "ls", Content: "a", Images: []providers.Image{image}}},
		}},
	}
}

func guardWith(t testing.TB, source string, notices *[]event.Event) *Guard {
	set, err := policy.LoadHooks([]hooks.File{{Path: "a.jq", Source: source}})
	if err != nil {
		t.Fatal(err)
	}
	return &Guard{Policy: policy.Policy{Hooks: set}, Keys: func() []string { return nil }, Emit: func(e event.Event) { *notices = append(*notices, e) }}
}

func TestOnContextLosesNothing(t *testing.T) {
	for value, want := range map[string]struct{ same, notices int }{
		`m`:                         {3, 0},
		`m | .[0].metadata = 1`:     {2, 0},
		`m | tojson | fromjson`:     {0, 0},
		`agent_last_n(m; 1)`:        {3, 1},
		`m | .[1].content[1] = "x"`: {3, 1},
	} {
		var notices []event.Event
		messages := conversation()
		request := providers.Request{Messages: messages}
		if err := guardWith(t, `def on_context(m): {action: "allow", value: (`+value+`)};`, &notices).OnContext()(t.Context(), &request); err != nil {
			t.Fatal(err)
		}
		same := 0
		for i, message := range request.Messages {
			if message == messages[i] {
				same++
			}
		}
		if !reflect.DeepEqual(request.Messages, conversation()) || same != want.same || len(notices) != want.notices {
			t.Errorf("%s: %d messages kept their address, with notices %v", value, same, notices)
		}
	}
}

func TestBeforeCompactCanBlock(t *testing.T) {
	g := guardWith(t, `def before_compact(m): if m | length > 2 then {action: "block", reason: "keep it"} else {action: "allow"} end;`, nil)
	if err := g.BeforeCompact(t.Context(), conversation()); err == nil || !strings.Contains(err.Error(), "keep it") {
		t.Errorf("got %v", err)
	}
	if err := g.BeforeCompact(t.Context(), conversation()[:1]); err != nil {
		t.Error(err)
	}
}

// BenchmarkOnContext is one step of a session of 3,000 messages.
func BenchmarkOnContext(b *testing.B) {
	var messages []*providers.Message
	for range 1000 {
		messages = append(messages, conversation()...)
	}
	onRequest := guardWith(b, `def on_context(m): {action: "allow", value: m};`, nil).OnContext()
	for b.Loop() {
		if err := onRequest(b.Context(), &providers.Request{Messages: messages}); err != nil {
			b.Fatal(err)
		}
	}
}
