package providers_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"minder/providers"
)

func calling(name, arguments string) *providers.Message {
	call := &providers.Call{ID: "c1", Name: name, Arguments: json.RawMessage(arguments)}
	return &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{{Kind: providers.BlockCall, Call: call}}}
}

func TestACallOfAnyNameCanBeSentBack(t *testing.T) {
	eachAPI(t, func(t *testing.T, a api) {
		for name, want := range map[string]string{
			"": "_", "repo.open<|é|>": "repo_open_____", "2go": "_2go", "mcp__a-b": "mcp__a-b", strings.Repeat("n", 99): strings.Repeat("n", 64),
		} {
			var sent []byte
			reply := calling(name, "{}")
			send(t, a.client(always(a.stream, &sent), providers.Options{}), ask(reply, results(reply, "no such tool")))
			if !bytes.Contains(sent, []byte(`"name":"`+want+`"`)) || name != want && bytes.Contains(sent, []byte(`name":"`+name+`"`)) {
				t.Errorf("%q went as %s", name, sent)
			}
		}
	})
}

// strict is a Chat server with Mistral's rules. It keeps the roles of the last request.
func strict(roles *string) server {
	return func(body []byte, _ *http.Request) (*http.Response, error) {
		var request struct{ Messages []struct{ Role string } }
		_ = json.Unmarshal(body, &request)
		*roles = fmt.Sprint(request.Messages)
		switch {
		case bytes.Contains(body, []byte("stream_options")):
			return answer(422, strings.NewReader(`{"message":{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}}`)), nil
		case strings.Contains(*roles, "{tool} {user}"):
			return answer(400, strings.NewReader(`{"object":"error","message":"Unexpected role 'user' after role 'tool'"}`)), nil
		}
		return answer(200, strings.NewReader(apis[2].stream)), nil
	}
}

func TestAStrictChatServerGetsWhatItTakes(t *testing.T) {
	reply := calling("ls", "{}")
	pictured := results(reply, "an image")
	pictured.Blocks[0].Result.Images = []providers.Image{{MediaType: "image/png", Data: []byte("png")}}
	thought := &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{{Kind: providers.BlockThinking, Text: "hm"}}}
	var roles string
	send(t, apis[2].client(strict(&roles), providers.Options{}),
		ask(reply, results(reply, "ok"), providers.UserText("stop"), thought, providers.UserText("go on"), reply, pictured))
	const want = "[{system} {user} {assistant} {tool} {assistant} {user} {assistant} {user} {assistant} {tool} {assistant} {user}]"
	if roles != want {
		t.Errorf("sent %s", roles)
	}
}

func TestCallsThatMustNotRun(t *testing.T) {
	nested := func(n int) string { return `{"a":` + strings.Repeat("[", n-1) + strings.Repeat("]", n-1) + "}" }
	for _, c := range []struct {
		arguments, finish string
		runs              bool
	}{
		{nested(64), "tool_calls", true},
		{nested(65), "tool_calls", false},
		{`{"a":"\"` + strings.Repeat("[", 99) + `"}`, "tool_calls", true},
		{"", "content_filter", false},
	} {
		quoted, _ := json.Marshal(c.arguments)
		stream := events(fmt.Sprintf(`{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"ls","arguments":%s}}]},"finish_reason":%q}]}`, quoted, c.finish))
		if call := send(t, apis[2].client(always(stream, nil), providers.Options{}), ask()).Message.Calls()[0]; (call.Arguments != nil) != c.runs {
			t.Errorf("%+v gave %+v", c, call)
		}
	}
}

func TestResponsesFromAGateway(t *testing.T) {
	call := func(phase, id string) string {
		return `{"type":"response.output_item.` + phase + `","item":{"type":"function_call","call_id":"` + id + `","name":"ls","arguments":"{}"}}`
	}
	stream := events(`{"type":"response.output_item.done","item":{"type":"reasoning"}}`,
		call("added", "a"), call("done", "a"), call("added", "b"), call("done", "b"),
		`{"type":"response.completed","response":{"output":[{"type":"reasoning","encrypted_content":"late"}]}}`)
	message := send(t, apis[1].client(always(stream, nil), providers.Options{}), ask()).Message
	if calls := message.Calls(); len(calls) != 2 || calls[0].ID != "a" || calls[1].ID != "b" || message.Blocks[0].Signature != "late" {
		t.Errorf("got %+v", message)
	}
}

func TestAnAnswerThatIsNoStreamIsNotRetried(t *testing.T) {
	for _, a := range apis[:4] {
		seen, err := survive(t, a, providers.Options{Retries: 1}, status(200, `{"choices":[]}`), ever)
		if len(seen.retries) > 0 || err == nil || !strings.Contains(err.Error(), "not a stream. Check the base URL") {
			t.Errorf("%s: %v after %v", a.name, err, seen.retries)
		}
	}
}

func TestAnUnfinishedReplyIsPaidFor(t *testing.T) {
	a, budget := apis[0], &providers.Budget{Limit: 0.01}
	target := a.target("")
	target.Model.Price = &providers.Price{Input: 1000, Output: 2000}
	var heard string
	client := providers.NewClient(a.dialect, target, providers.Options{
		Transport: always(a.stream[:len(a.stream)/2], nil), Budget: budget,
		Unfinished: func(usage providers.Usage, cost *float64) { heard = fmt.Sprint(usage, *cost) },
	})
	if _, err := client.Send(t.Context(), ask(), providers.Listener{}); err == nil || heard != "{9 1 0 0} 0.011" || budget.Check() == nil {
		t.Errorf("heard %q, with %v", heard, err)
	}
}

func TestAKeyInAReplyIsMasked(t *testing.T) {
	eachAPI(t, func(t *testing.T, a api) {
		stream := strings.NewReplacer("wörld", key+" placeholder", "path", key).Replace(a.stream)
		var heard string
		client := a.client(always(stream, nil), providers.Options{Secrets: []string{"placeholder"}})
		reply, err := client.Send(t.Context(), ask(), providers.Listener{Text: func(delta string) { heard += delta }})
		stored, _ := json.Marshal(reply.Message)
		if err != nil || heard != "Hello, [redacted] placeholder" || bytes.Contains(stored, []byte(key)) {
			t.Errorf("heard %q and stored %s, with %v", heard, stored, err)
		}
	})
}

func TestErrorsOfOtherServers(t *testing.T) {
	for message, want := range map[string]providers.ErrorKind{
		"The input (9 tokens) is longer than the model's context length (8 tokens).": providers.ErrContextOverflow,
		"The decoder prompt is longer than the maximum model length of 8":            providers.ErrContextOverflow,
		"Your request exceeded model token limit: 8":                                 providers.ErrContextOverflow,
		"You have reached your specified API usage limits.":                          providers.ErrQuota,
		"You have reached your specified workspace API usage limits.":                providers.ErrQuota,
		"messages.0.content: Field required":                                         providers.ErrInvalidRequest,
	} {
		if got := providers.ParseError(400, fmt.Appendf(nil, `{"error":{"message":%q}}`, message)).Kind; got != want {
			t.Errorf("%q is %s", message, got)
		}
	}
}

func TestLimitsThatNoWaitCures(t *testing.T) {
	for body, want := range map[string]providers.ErrorKind{
		`{"error":{"type":"rate_limit_error","message":"No.","details":{"error_code":"enforced_spend_limit_reached"}}}`: providers.ErrQuota,
		`{"error":{"type":"rate_limit_error","message":"No.","details":{"error_code":"ramp_limit_exceeded"}}}`:          providers.ErrRateLimit,
		`{"code":"project_spend_limit_exceeded","message":"No."}`:                                                       providers.ErrQuota,
		`{"code":"credit_balance_exhausted","message":"No."}`:                                                           providers.ErrQuota,
		`{"code":"image_too_large","message":"No."}`:                                                                    providers.ErrInvalidRequest,
	} {
		if got := providers.ParseError(0, []byte(body)).Kind; got != want {
			t.Errorf("%s is %s", body, got)
		}
	}
}

func TestASettingThatIsRefusedIsChanged(t *testing.T) {
	on, off := providers.Thinking{On: true, Effort: "max"}, providers.Thinking{Off: true}
	for _, c := range []struct {
		api, status            int
		thinking               providers.Thinking
		refused, message, then string
	}{
		{0, 400, off, "disabled", `"thinking.type.disabled" is not supported for this model.`, `"stream":true,"tools"`},
		{1, 400, off, "none", "Unsupported value: 'none' is not supported with this model. Supported values are: 'low', 'medium', and 'high'.", `32000,"tools"`},
		{1, 400, on, "summary", "Your organization must be verified to generate reasoning summaries.", `"reasoning":{"effort":"max"}`},
		{2, 400, on, "effort", "`reasoning_effort` is not supported with this model", `32000,"tools"`},
		{3, 400, on, "MAX", "Thinking level MAX is not supported for this model.", `32000}`},
		{2, 413, off, "32000", "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 35000, please reduce", `"max_tokens":2500`},
	} {
		a, sent := apis[c.api], ""
		target := a.target("")
		target.Model.Thinking, target.Model.Output = c.thinking, 32_000
		picky := server(func(body []byte, _ *http.Request) (*http.Response, error) {
			if sent = string(body); strings.Contains(sent, c.refused) {
				return answer(c.status, strings.NewReader(fmt.Sprintf(`{"error":{"message":%q}}`, c.message))), nil
			}
			return answer(http.StatusOK, strings.NewReader(a.stream)), nil
		})
		_, err := providers.NewClient(a.dialect, target, providers.Options{Transport: picky}).Send(t.Context(), ask(), providers.Listener{})
		if err != nil || !strings.Contains(sent, c.then) {
			t.Errorf("after %q: %v, having sent %s", c.message, err, sent)
		}
	}
}

func TestDeepSeekGetsReasoningWithEveryReply(t *testing.T) {
	var sent []byte
	a, reply := apis[2], calling("ls", "{}")
	said := &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{{Kind: providers.BlockText, Text: "Done."}}}
	a.name = "deepseek"
	send(t, a.client(always(a.stream, &sent), providers.Options{}), ask(reply, results(reply, "ok"), said, providers.UserText("more")))
	if bytes.Count(sent, []byte(`"reasoning_content":""`)) != 2 {
		t.Errorf("sent %s", sent)
	}
}

func TestACutReplyWithNoCountsCostsTheLeastThatIsBilled(t *testing.T) {
	a, heard := apis[1], ""
	target, stream := a.target(""), a.stream
	target.Model.Price = &providers.Price{Input: 9e6, CacheRead: 1e6, Output: 100e6}
	client := providers.NewClient(a.dialect, target, providers.Options{
		Transport: server(func([]byte, *http.Request) (*http.Response, error) {
			return answer(http.StatusOK, strings.NewReader(stream)), nil
		}),
		Unfinished: func(usage providers.Usage, cost *float64) { heard = fmt.Sprint(usage, *cost) },
	})
	send(t, client, ask())
	stream = events(`{"type":"response.output_text.delta","delta":"12345678"}`)
	if _, err := client.Send(t.Context(), ask(), providers.Listener{}); err == nil || heard != "{0 0 0 0} 209" {
		t.Errorf("heard %q, with %v", heard, err)
	}
}

func TestARefusalSaysWhatToChange(t *testing.T) {
	for message, want := range map[string]string{
		"Invalid 'tools': array too long. Expected an array with maximum length 128.":             "mcp.toml",
		"Function tools are not supported for this model here. Please use /v1/responses instead.": "--provider openai",
	} {
		_, err := survive(t, apis[2], providers.Options{}, status(400, fmt.Sprintf(`{"error":{"message":%q}}`, message)), ever)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", message, err)
		}
	}
}
