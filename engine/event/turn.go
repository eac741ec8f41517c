package event

import (
	"slices"
	"time"

	"minder/providers"
)

func init() { store(Prompt{}, Note{}, Reply{}, Spent{}, Retrying{}, Compacted{}, TurnEnded{}) }

// Prompt is a message from the user. Unless it is Steering it opens a turn,
// and its Seq is that turn's id.
type Prompt struct {
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Steering marks a message that joined a turn already under way.
	Steering bool `json:"steering,omitempty"`
	// Plan marks a turn in plan mode.
	Plan bool `json:"plan,omitempty"`
}

// Attachment is a file, a listing or piped input that came with a prompt.
type Attachment struct {
	Name  string `json:"name"`
	Text  string `json:"text,omitempty"`
	Image *Image `json:"image,omitempty"`
}

// Image points to a picture in the project's blobs.
type Image struct {
	MediaType string `json:"media_type"`
	Blob      string `json:"blob"`
}

// MaxImagesBytes bounds all the pictures in a model's context. In base64 they
// then fit the smallest request that an API takes, which is 20 MB.
const MaxImagesBytes = 12 << 20

// Note is a message from minder to the model, such as a failed check or
// what an undo took back. The user sees it too.
type Note struct {
	// Topic is a word or two for the screen: "checks", "undo", "loop".
	Topic string `json:"topic"`
	Text  string `json:"text"`
}

// Delta is a piece of the reply that is streaming. The Reply, Retrying or
// TurnEnded that follows replaces all the pieces.
type Delta struct {
	Live
	Text     string `json:"text"`
	Thinking bool   `json:"thinking,omitempty"`
}

// Reply is one finished answer of the model: one step.
type Reply struct {
	Message *providers.Message `json:"message"`
	Stop    providers.Stop     `json:"stop"`
	Usage   providers.Usage    `json:"usage,omitzero"`
	Cost    *float64           `json:"cost_usd,omitempty"`
	Took    time.Duration      `json:"took"`
}

// StopInterrupted marks a Reply that holds the text streamed before an interrupt.
const StopInterrupted providers.Stop = "interrupted"

// Whole reports whether a reply that was read back has all its parts.
func (r Reply) Whole() bool {
	return r.Message != nil && !slices.ContainsFunc(r.Message.Blocks, func(b providers.Block) bool {
		return b.Kind == providers.BlockCall && b.Call == nil
	})
}

// Spent counts tokens that were used outside the session's own steps.
type Spent struct {
	// On is a subagent's session id, or a word such as "compaction".
	On    string          `json:"on"`
	Usage providers.Usage `json:"usage"`
	Cost  *float64        `json:"cost_usd,omitempty"`
}

// Retrying reports a failed request that is about to be sent again.
type Retrying struct {
	providers.Retry
}

// Compacted replaces the model's context with Lead, followed by the messages
// made by record KeepFrom and later. With KeepFrom 0 it keeps none.
type Compacted struct {
	Lead     string `json:"lead"`
	KeepFrom int    `json:"keep_from"`
	// Repair marks a Context Repair rather than a full window.
	Repair bool `json:"repair,omitempty"`
	// Before and After are the context's size in tokens; After is an estimate.
	Before int `json:"before"`
	After  int `json:"after"`
}

// Queue lists the messages that wait for the next step.
type Queue struct {
	Live
	Messages []string `json:"messages"`
}

// Ending is how a turn ended.
type Ending string

// The endings.
const (
	Finished    Ending = "finished"
	Interrupted Ending = "interrupted"
	Failed      Ending = "failed"
)

// TurnEnded closes a turn.
type TurnEnded struct {
	Ending Ending `json:"ending"`
	// Error says why a turn failed, and what to do next.
	Error string        `json:"error,omitempty"`
	Steps int           `json:"steps"`
	Took  time.Duration `json:"took"`
}

func (Prompt) Kind() string    { return "prompt" }
func (Note) Kind() string      { return "note" }
func (Delta) Kind() string     { return "delta" }
func (Reply) Kind() string     { return "reply" }
func (Retrying) Kind() string  { return "retry" }
func (Compacted) Kind() string { return "compacted" }
func (Queue) Kind() string     { return "queue" }
func (TurnEnded) Kind() string { return "turn_ended" }
func (Spent) Kind() string     { return "spent" }
