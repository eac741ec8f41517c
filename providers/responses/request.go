// Package responses speaks OpenAI's Responses API.
package responses

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"minder/providers"
)

// Dialect is the Responses API, used without server-side state.
type Dialect struct{}

// Path implements providers.Dialect.
func (Dialect) Path(*providers.Target) string { return "/responses" }

// Authorize implements providers.Dialect.
func (Dialect) Authorize(t *providers.Target, header http.Header) { t.SetBearer(header) }

// Models implements providers.Dialect.
func (Dialect) Models(ctx context.Context, client *providers.Client) ([]string, error) {
	return client.ListedModels(ctx, "/models")
}

type request struct {
	Model     string   `json:"model"`
	Stream    bool     `json:"stream"`
	Store     bool     `json:"store"`
	Include   []string `json:"include,omitempty"`
	MaxOutput int      `json:"max_output_tokens,omitempty"`
	Reasoning struct {
		Effort  string `json:"effort,omitempty"`
		Summary string `json:"summary,omitempty"`
	} `json:"reasoning,omitzero"`
	CacheKey     string `json:"prompt_cache_key,omitempty"`
	Tools        []tool `json:"tools,omitempty"`
	Instructions string `json:"instructions,omitempty"`
}

type tool struct {
	Type        string          `json:"type"`
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters"`
	// Strict is on when it is left out, and then every parameter is filled in.
	Strict bool `json:"strict"`
}

// item is an entry of the input, and of the output. Items go back without
// their ids, which name things that a stateless server has not kept.
type item struct {
	Type      string `json:"type"`
	Role      string `json:"role,omitempty"`
	Phase     string `json:"phase,omitempty"`
	Content   []part `json:"content,omitempty"`
	Summary   []part `json:"summary,omitzero"`
	Encrypted string `json:"encrypted_content,omitempty"`
	CallID    string `json:"call_id,omitempty"`
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	Output    any    `json:"output,omitempty"`
	Status    string `json:"status,omitempty"`
}

type part struct {
	Type        string `json:"type"`
	Text        string `json:"text,omitempty"`
	Refusal     string `json:"refusal,omitempty"`
	Annotations []any  `json:"annotations,omitzero"`
	ImageURL    string `json:"image_url,omitempty"`
	Detail      string `json:"detail,omitempty"`
}

// reasoningText is the form of an open model's reasoning, which comes in the clear.
const reasoningText = "reasoning_text"

// Envelope implements providers.Dialect.
func (Dialect) Envelope(t *providers.Target, r *providers.Request) providers.Envelope {
	fields := request{
		Model: t.Model.ID, Stream: true, Include: []string{"reasoning.encrypted_content"},
		MaxOutput: t.Model.Output, CacheKey: r.Conversation, Instructions: r.System,
	}
	if strings.HasPrefix(t.Model.ID, "gpt-4") {
		fields.Include = nil // a model that does not reason may refuse it
	}
	fields.Reasoning.Effort = t.Model.Thinking.Effort
	switch wish := t.Model.Thinking; {
	case wish.Off:
		fields.Reasoning.Effort = "none"
	case wish.On:
		fields.Reasoning.Summary = "auto"
	}
	for _, spec := range r.Tools {
		fields.Tools = append(fields.Tools, tool{Type: "function", Name: spec.Name, Description: spec.Description, Parameters: spec.Schema})
	}
	return providers.Envelope{Fields: fields, List: "input"}
}

// Items implements providers.Dialect.
func (Dialect) Items(_ *providers.Target, m *providers.Message) []any {
	var (
		items []any
		said  []part
	)
	for _, b := range m.Concluded() {
		switch {
		case b.Kind == providers.BlockThinking:
			if thought, ok := reasoning(b); ok {
				items = append(items, thought)
			}
		case b.Kind == providers.BlockCall:
			items = append(items, item{Type: "function_call", CallID: b.Call.ID, Name: b.Call.Name, Arguments: string(b.Call.Arguments)})
		case b.Kind == providers.BlockResult:
			items = append(items, item{Type: "function_call_output", CallID: b.Result.CallID, Output: output(b.Result)})
		case b.Kind == providers.BlockImage:
			said = append(said, image(*b.Image))
		case m.Role == providers.RoleAssistant:
			content := []part{{Type: "output_text", Text: b.Text, Annotations: []any{}}}
			items = append(items, item{Type: "message", Role: "assistant", Phase: b.Form, Content: content})
		default:
			said = append(said, part{Type: "input_text", Text: b.Text})
		}
	}
	if len(said) > 0 {
		items = append(items, item{Type: "message", Role: "user", Content: said})
	}
	return items
}

// reasoning returns a thought's item, unless all that we have is its summary.
func reasoning(b providers.Block) (item, bool) {
	thought := item{Type: "reasoning", Summary: []part{}, Encrypted: b.Signature}
	switch {
	case b.Text == "":
	case b.Form == reasoningText:
		thought.Content = []part{{Type: reasoningText, Text: b.Text}}
	default:
		thought.Summary = []part{{Type: "summary_text", Text: b.Text}}
	}
	return thought, thought.Encrypted != "" || thought.Content != nil
}

func output(result *providers.Result) any {
	if len(result.Images) == 0 {
		return result.Content
	}
	parts := []part{{Type: "input_text", Text: result.Content}}
	for _, picture := range result.Images {
		parts = append(parts, image(picture))
	}
	return parts
}

func image(picture providers.Image) part {
	return part{Type: "input_image", ImageURL: picture.DataURL(), Detail: "auto"}
}
