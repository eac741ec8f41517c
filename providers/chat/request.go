// Package chat speaks Chat Completions, as the many servers that copy it do.
package chat

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"minder/providers"
)

// Dialect is the Chat Completions API.
type Dialect struct{}

// Path implements providers.Dialect.
func (Dialect) Path(*providers.Target) string { return "/chat/completions" }

// Authorize implements providers.Dialect.
func (Dialect) Authorize(t *providers.Target, header http.Header) { t.SetBearer(header) }

// Models implements providers.Dialect.
func (Dialect) Models(ctx context.Context, client *providers.Client) ([]string, error) {
	return client.ListedModels(ctx, "/models")
}

// request has only what is asked for, since some servers refuse unknown fields.
type request struct {
	Model         string `json:"model"`
	Stream        bool   `json:"stream"`
	StreamOptions struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options,omitzero"`
	MaxTokens           int    `json:"max_tokens,omitempty"`
	MaxCompletionTokens int    `json:"max_completion_tokens,omitempty"`
	Effort              string `json:"reasoning_effort,omitempty"`
	// Reasoning and CacheControl are OpenRouter's, and Thinking is DeepSeek's.
	Reasoning struct {
		Effort    string `json:"effort,omitempty"`
		MaxTokens int    `json:"max_tokens,omitempty"`
	} `json:"reasoning,omitzero"`
	CacheControl *typed `json:"cache_control,omitempty"`
	Thinking     *typed `json:"thinking,omitempty"`
	Tools        []Tool `json:"tools,omitempty"`
}

type typed struct {
	Type string `json:"type"`
}

// Tool is a tool as this API describes it. Ollama's does the same.
type Tool struct {
	Type     string      `json:"type"`
	Function declaration `json:"function"`
}

type declaration struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"parameters"`
}

// Tools describes each tool.
func Tools(specs []providers.ToolSpec) []Tool {
	var tools []Tool
	for _, spec := range specs {
		tools = append(tools, Tool{Type: "function", Function: declaration(spec)})
	}
	return tools
}

type message struct {
	Role             string          `json:"role"`
	Content          any             `json:"content"`
	Reasoning        string          `json:"reasoning,omitempty"`
	ReasoningContent *string         `json:"reasoning_content,omitempty"`
	ReasoningDetails json.RawMessage `json:"reasoning_details,omitempty"`
	Calls            []call          `json:"tool_calls,omitempty"`
	CallID           string          `json:"tool_call_id,omitempty"`
}

type call struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	// Extra is where Gemini's own Chat endpoint keeps a call's signature.
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text,omitempty"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
	CacheControl *typed `json:"cache_control,omitempty"`
}

// The forms of thinking: the field that it came in, and goes back in.
const (
	inReasoning        = "reasoning"
	inReasoningContent = "reasoning_content"
	inReasoningDetails = "reasoning_details"
)

// servedBy reports whether the endpoint is a vendor's, by its name or its address.
func servedBy(t *providers.Target, vendor string) bool {
	return t.Name == vendor || strings.Contains(t.BaseURL, vendor+".")
}

// isOpenAI reports whether a model is one that only OpenAI serves.
func isOpenAI(model string) bool {
	family, _, _ := strings.Cut(model, "-")
	return slices.Contains([]string{"gpt", "o1", "o3", "o4"}, family) && !strings.HasPrefix(model, "gpt-oss")
}

// Envelope implements providers.Dialect.
func (Dialect) Envelope(t *providers.Target, r *providers.Request) providers.Envelope {
	fields := request{Model: t.Model.ID, Stream: true, Tools: Tools(r.Tools), MaxTokens: t.Model.Output}
	fields.StreamOptions.IncludeUsage = !t.Model.NoStreamOptions
	openAI := isOpenAI(t.Model.ID)
	if openAI {
		fields.MaxTokens, fields.MaxCompletionTokens = 0, t.Model.Output
	}
	switch wish := t.Model.Thinking; {
	case servedBy(t, "openrouter") && wish.Off:
		fields.Reasoning.Effort = "none"
	case servedBy(t, "openrouter"):
		fields.Reasoning.Effort, fields.Reasoning.MaxTokens = wish.Effort, wish.Budget
	case servedBy(t, "deepseek") && wish.Off:
		fields.Thinking = &typed{"disabled"}
	case !openAI: // OpenAI's models refuse an effort together with tools here
		fields.Effort = wish.Effort
	}
	var system any = r.System
	if servedBy(t, "openrouter") && strings.HasPrefix(t.Model.ID, "anthropic/") {
		fields.CacheControl = &typed{"ephemeral"}
		system = []part{{Type: "text", Text: r.System, CacheControl: fields.CacheControl}}
	}
	envelope := providers.Envelope{Fields: fields, List: "messages"}
	if r.System != "" {
		envelope.Lead = []any{message{Role: "system", Content: system}}
	}
	return envelope
}

// Items implements providers.Dialect.
func (Dialect) Items(t *providers.Target, m *providers.Message) []any {
	if m.Role == providers.RoleAssistant {
		return []any{reply(t, m)}
	}
	var (
		items  []any
		said   []part
		texts  []string
		images int
	)
	show := func(picture providers.Image) {
		said = append(said, part{Type: "image_url"})
		said[len(said)-1].ImageURL.URL = picture.DataURL()
		images++
	}
	for _, b := range m.Blocks {
		switch b.Kind {
		case providers.BlockResult:
			items = append(items, message{Role: "tool", CallID: b.Result.CallID, Content: b.Result.Content})
			// A result holds only text, so its pictures follow the last one.
			for _, picture := range b.Result.Images {
				said = append(said, part{Type: "text", Text: "The image from call " + b.Result.CallID + ":"})
				show(picture)
			}
		case providers.BlockImage:
			show(*b.Image)
		default:
			said, texts = append(said, part{Type: "text", Text: b.Text}), append(texts, b.Text)
		}
	}
	if images > 0 && len(items) > 0 && t.Model.Alternating {
		items = append(items, message{Role: "assistant", Content: providers.Bridge})
	}
	switch {
	case images > 0:
		items = append(items, message{Role: "user", Content: said})
	case len(texts) > 0: // not every server takes a list
		items = append(items, message{Role: "user", Content: strings.Join(texts, "\n\n")})
	}
	return items
}

func reply(t *providers.Target, m *providers.Message) message {
	item := message{Role: "assistant", Content: m.Text()}
	thinking := m.Thinking()
	for _, b := range m.Blocks {
		switch {
		case b.Kind == providers.BlockCall:
			made := call{ID: b.Call.ID, Type: "function", Extra: json.RawMessage(b.Signature)}
			made.Function.Name, made.Function.Arguments = b.Call.Name, string(b.Call.Arguments)
			item.Calls = append(item.Calls, made)
		case b.Form == inReasoningDetails:
			item.ReasoningDetails = json.RawMessage(b.Signature)
		case b.Form == inReasoningContent:
			item.ReasoningContent = &thinking
		case b.Form == inReasoning:
			item.Reasoning = thinking
		}
	}
	if item.ReasoningDetails != nil {
		item.Reasoning = ""
	}
	// DeepSeek wants the field on every reply, also on those that it did not make or think for.
	if servedBy(t, "deepseek") || strings.HasPrefix(t.Model.ID, "deepseek-v") || strings.HasPrefix(t.Model.ID, "deepseek-flash") {
		item.ReasoningContent = &thinking
	}
	return item
}
