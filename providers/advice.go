package providers

import (
	"cmp"
	"fmt"
	"net/http"
	"time"
)

// advice says what the user can do about a request that was given up.
func (t *Target) advice(e *Error) string {
	const resume = "Nothing is lost: send the message again, or use --continue."
	checkURL := fmt.Sprintf("Check the base URL, %s (%s)", t.ShownURL(), cmp.Or(t.URLSource, "the default"))
	switch {
	case e.Kind == ErrAuth && t.Key == "":
		return fmt.Sprintf("The server wants a key: set %s.", cmp.Or(t.KeySource, "key_env for this endpoint"))
	case e.Kind == ErrAuth:
		return fmt.Sprintf("Check the API key from %s. `minder doctor` tries it, and /key takes a new one.", t.KeySource)
	case e.Kind == ErrModelNotFound && t.Kind == Ollama:
		return fmt.Sprintf("Run `ollama pull %s`, or choose an installed model with /model or --model.", t.Model.ID)
	case e.Kind == ErrModelNotFound:
		return fmt.Sprintf("Check the name %q, or choose another with /model or --model.", t.Model.ID)
	case e.Kind == ErrContextOverflow && e.mentions("tokens per min"):
		return "One request is more than your plan allows in a minute: use /compact or /clear, or a larger plan."
	case e.Kind == ErrContextOverflow:
		return "Send less at once, use /compact or /clear, or choose a model with a larger window."
	case e.Kind == ErrQuota:
		return "Add credit or raise the limit in the provider's console, or choose another provider with /model or --provider."
	case e.Kind == ErrUnreachable && t.Kind == Ollama:
		return fmt.Sprintf("Start it with `ollama serve`. %s.", checkURL)
	case e.Kind == ErrUnreachable:
		return checkURL + ", the network and any proxy."
	case e.Kind == ErrStalled:
		return "For a slow model, raise stall_timeout. " + resume
	case e.mentions("does not support tools"):
		return "minder needs a model that can call tools: choose one with /model or --model."
	case e.mentions("'tools'") && e.mentions("array too long", "maximum number of items"):
		return "There are more tools than this API takes: name those that you need with `only` in mcp.toml."
	case t.Kind == OpenAICompatible && e.mentions("v1/responses"):
		return "This model calls tools only through the Responses API: use --provider openai, or kind = \"openai\"."
	case e.Kind == ErrRateLimit && e.mentions("request too large", "input_token_count"):
		return "One request may be more than your plan allows in a minute: use /compact, or lower compact_at. " + resume
	case e.RetryAfter >= time.Second:
		return fmt.Sprintf("The server asks for a wait of %s. %s", e.RetryAfter.Round(time.Second), resume)
	case e.Retryable:
		return "Wait a little, or choose another model with /model. " + resume
	case e.Kind == ErrOther && e.Status != 0 && e.Status <= http.StatusMethodNotAllowed:
		return checkURL + "."
	default:
		return "If it happens again, use /compact, or choose another model with /model or --model."
	}
}
