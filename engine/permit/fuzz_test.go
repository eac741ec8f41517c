package permit

import (
	"testing"

	"minder/policy/hooks"
)

func FuzzTranscript(f *testing.F) {
	f.Add(`[{"role": "assistant", "content": [{"type": "tool_use", "value": {"id": "1", "name": "ls", "arguments": {}}}]}, {"role": "tool", "content": [{"type": "tool_result", "value": {"tool_call_id": "1"}}]}]`)
	f.Add(`[{"role": "user", "content": [{"type": "text", "value": "go"}, {"type": "image", "value": {"index": 0}}]}]`)
	f.Fuzz(func(t *testing.T, answer string) {
		var shown transcript
		shown.show(conversation())
		if messages, err := shown.read(hooks.Decode([]byte(answer))); err == nil {
			if _, err := shown.read(shown.show(messages)); err != nil {
				t.Errorf("what was taken cannot be shown and taken again: %v", err)
			}
		}
	})
}
