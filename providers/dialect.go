package providers

import (
	"context"
	"io"
	"net/http"
)

// Dialect is one API's way of writing a request and of streaming a reply.
// Sending, waiting, retrying and judging errors are the Client's business.
type Dialect interface {
	// Path is where, below the base URL, the target takes requests.
	Path(t *Target) string
	// Authorize adds the key, and any header that the API insists on.
	Authorize(t *Target, header http.Header)
	// Envelope returns the request without its messages.
	Envelope(t *Target, request *Request) Envelope
	// Items returns a message as entries of the envelope's list. The message
	// has been made fit for the target: see transcript.fit.
	Items(t *Target, message *Message) []any
	// Decode reads a reply into draft. It returns nil only if the reply ended well.
	Decode(body io.Reader, draft *Draft) error
	// Models lists the models that the endpoint offers.
	Models(ctx context.Context, client *Client) ([]string, error)
}

// Envelope is what surrounds the messages of a request.
type Envelope struct {
	// Fields is encoded as a JSON object, to which the list is added.
	Fields any
	// List names the list of messages, and Lead comes first in it.
	List string
	Lead []any
	// CacheMark, if set, is a JSON member. It is added to the last block of
	// this request and of the previous one, whose items must end in "}]}".
	CacheMark string
}

// Inspector is a Dialect whose server can say what a model is able to do.
type Inspector interface {
	// Inspect corrects model with what the server knows.
	Inspect(ctx context.Context, client *Client, model *Model) error
}

// Target is a model at an endpoint, with the terms on which it is asked.
type Target struct {
	Endpoint
	Model Model
}

// Origin returns the name under which the target's replies are stored.
func (t *Target) Origin() Origin { return Origin{Provider: t.Name, Model: t.Model.ID} }

// Kind names an API.
type Kind string

// The kinds. Each is also the name of a provider.
const (
	Anthropic        Kind = "anthropic"
	OpenAI           Kind = "openai"
	Gemini           Kind = "gemini"
	Ollama           Kind = "ollama"
	OpenAICompatible Kind = "openai-compatible"
)

// Endpoint is a server and the key that was set for it.
type Endpoint struct {
	Name    string
	Kind    Kind
	BaseURL string
	Key     string
	// KeySource and URLSource say where each came from, for error messages.
	KeySource string
	URLSource string
	// Bearer sends the key as a token where the API has a header of its own.
	Bearer bool
	// Local marks a server of the user's own: slow to start, with small models.
	Local bool
}

// SetBearer sends the key, if there is one, as a bearer token.
func (e *Endpoint) SetBearer(header http.Header) {
	if e.Key != "" {
		header.Set("Authorization", "Bearer "+e.Key)
	}
}

// Model is what is known of a model, and how it is to think.
type Model struct {
	ID string
	// Window is the most tokens that it reads.
	Window int
	// Output is the most tokens that it is asked to write; 0 leaves it to the server.
	Output int
	// Blind marks a model that takes no images.
	Blind bool
	// Alternating marks one that takes a user's message only after a reply of
	// its own: not after a result, or after another message.
	Alternating bool
	// NoStreamOptions marks one whose server refuses Chat's request for token counts.
	NoStreamOptions bool
	// Price is nil when it is unknown.
	Price    *Price
	Thinking Thinking
}

// Bridge is what an Alternating model is taken to have said, where it was given no turn.
const Bridge = "I will go on."

// OutputShare says that a reply may take one part in so many of the window.
const OutputShare = 4

// Thinking is the user's wish, in the terms that one model accepts. The zero
// value asks for nothing.
type Thinking struct {
	// On asks for thinking that can be read, and Off for none.
	On, Off bool
	// At most one of Effort and Budget is set.
	Effort string
	Budget int
}

// Price is in dollars for a million tokens.
type Price struct {
	Input, Output, CacheRead, CacheWrite float64
}

// Free reports whether the model costs nothing, as one on the user's own machine does.
func (p Price) Free() bool { return p == Price{} }

// Of returns the cost of a reply in dollars.
func (p Price) Of(u Usage) float64 {
	fresh := max(u.Input-u.CacheRead-u.CacheWrite, 0)
	return (float64(fresh)*p.Input + float64(u.Output)*p.Output +
		float64(u.CacheRead)*p.CacheRead + float64(u.CacheWrite)*p.CacheWrite) / 1e6
}
