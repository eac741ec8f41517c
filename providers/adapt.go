package providers

import (
	"strconv"

	"minder/tools/kit/text"
)

// adapt leaves out of later requests what the server has just refused, and
// reports whether there was any such thing.
func (c *Client) adapt(failure *Error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	model, invalid := &c.target.Model, failure.Kind == ErrInvalidRequest
	switch room := failure.roomToReply(model.Output); {
	case invalid && failure.mentions("signature", "encrypted content", "encrypted_content"):
		return c.transcript.refuse(Block.signatures)
	case model.Thinking.On && failure.mentions("reasoning summaries"): // they are only for verified organisations
		model.Thinking.On = false
	case model.Thinking != Thinking{} && (failure.mentions("does not support thinking") || invalid && failure.mentions(thinkingPhrases...)):
		model.Thinking = Thinking{}
	case room > 0:
		model.Output = room
	case !model.Alternating && failure.mentions("after role 'tool'", "roles must alternate"):
		model.Alternating = true
		c.transcript.truncate(0)
	case !model.NoStreamOptions && invalid && failure.mentions("stream_options"):
		model.NoStreamOptions = true
	case failure.mentions("image", "multimodal") && (invalid || failure.mentions("support", "missing data")):
		return c.transcript.refuse(Block.imageKeys)
	default:
		return false
	}
	return true
}

// thinkingPhrases name the settings of thinking, or OpenAI's efforts, which change with every family of models.
var thinkingPhrases = []string{
	"adaptive thinking", "thinking.type", "thinking level", "thinking_level", "thinking budget", "thinking_budget",
	"effort", "unsupported parameter: 'reasoning", "'low', 'medium'", "'medium', 'high'",
}

var allowance = text.Pattern(`Request too large .* Limit (\d+), Requested (\d+)`)

// roomToReply returns a smaller limit on output that would cure the failure, or
// 0. Groq counts that limit, used or not, against a plan's tokens a minute.
func (e *Error) roomToReply(output int) int {
	const leastUseful = 1024
	match := allowance().FindStringSubmatch(e.Message)
	if match == nil {
		return 0
	}
	limit, _ := strconv.Atoi(match[1]) // these are digits
	requested, _ := strconv.Atoi(match[2])
	// Half of what is left is for the conversation to grow into.
	if room := (output - (requested - limit)) / 2; requested > limit && room >= leastUseful {
		return room
	}
	return 0
}
