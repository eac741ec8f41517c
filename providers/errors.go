package providers

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"minder/tools/kit/text"
)

// ErrorKind is why a request failed, whichever API said so.
type ErrorKind string

// The kinds that another attempt cannot cure.
const (
	ErrAuth            ErrorKind = "auth"
	ErrModelNotFound   ErrorKind = "model_not_found"
	ErrContextOverflow ErrorKind = "context_overflow"
	ErrInvalidRequest  ErrorKind = "invalid_request"
	ErrQuota           ErrorKind = "quota"
	ErrOther           ErrorKind = "other"
)

// The kinds that are retried.
const (
	ErrRateLimit   ErrorKind = "rate_limit"
	ErrOverloaded  ErrorKind = "overloaded"
	ErrServer      ErrorKind = "server"
	ErrTruncated   ErrorKind = "truncated"
	ErrStalled     ErrorKind = "stalled"
	ErrUnreachable ErrorKind = "unreachable"
)

var headlines = map[ErrorKind]string{
	ErrAuth:            "authentication failed",
	ErrModelNotFound:   "model not found",
	ErrContextOverflow: "the context window is full",
	ErrInvalidRequest:  "invalid request",
	ErrQuota:           "out of credit or quota",
	ErrOther:           "request failed",
	ErrRateLimit:       "rate limited",
	ErrOverloaded:      "overloaded",
	ErrServer:          "server error",
	ErrTruncated:       "the reply was cut off",
	ErrStalled:         "the server went silent",
	ErrUnreachable:     "cannot connect",
}

// Error is a failed request.
type Error struct {
	Kind ErrorKind
	// Status is the HTTP status, or 0 if there was none or it was a success.
	Status int
	// Message is in the server's words, with no key in it.
	Message   string
	Retryable bool
	// RetryAfter is the delay that the server asked for, if it did.
	RetryAfter time.Duration
	// Provider and Advice are set once the client has given up.
	Provider, Advice string
}

// Failure returns an error that is retryable if its kind is.
func Failure(kind ErrorKind, message string) *Error {
	transient := []ErrorKind{ErrRateLimit, ErrOverloaded, ErrServer, ErrTruncated, ErrStalled, ErrUnreachable}
	return &Error{Kind: kind, Message: message, Retryable: slices.Contains(transient, kind)}
}

// Truncated returns the error for a stream that stops before its terminal event.
func Truncated() *Error { return Failure(ErrTruncated, "") }

// notThisAPI returns the error for a success that no server of the API would have sent.
func notThisAPI(message string) *Error {
	return &Error{Kind: ErrOther, Status: http.StatusOK, Message: message}
}

// KindOf returns the kind of a provider's error, and "" for any other.
func KindOf(err error) ErrorKind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}

// Reason says what went wrong, without a provider's advice.
func Reason(err error) string {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.reason()
	}
	return err.Error()
}

func (e *Error) Error() string {
	if e.Provider == "" {
		return e.reason()
	}
	return fmt.Sprintf("%s: %s. %s", e.Provider, strings.TrimRight(e.reason(), ". "), e.Advice)
}

func (e *Error) reason() string {
	reason := headlines[e.Kind]
	if e.Status != 0 {
		reason += fmt.Sprintf(" (%d)", e.Status)
	}
	if e.Message != "" && !strings.EqualFold(e.Message, headlines[e.Kind]) {
		reason += ": " + e.Message
	}
	return reason
}

// mentions reports whether the server's message has one of the lower-case phrases.
func (e *Error) mentions(phrases ...string) bool { return hasAny(e.Message, phrases...) }

func hasAny(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// complaint is every shape of error body at once. Servers nest it in
// "error" or do not, and give codes as words or as numbers.
type complaint struct {
	Error, Detail      json.RawMessage
	Message            any
	Type, Code, Status any
	StatusCode         any `json:"status_code"`
	// Details is a list from Google, and an object with a code from Anthropic.
	Details json.RawMessage
	// Metadata is where OpenRouter puts the words of the server behind it.
	Metadata struct{ Raw string }
}

// ParseError reads an error body. Inside a stream the status is 0.
func ParseError(status int, body []byte) *Error {
	var (
		c    complaint
		list []json.RawMessage
	)
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	_ = json.Unmarshal(body, &c) // whatever fits is used; the rest is shown as it came
	inner := c.Error
	_ = json.Unmarshal(inner, &c)

	message, _ := c.Message.(string)
	message = cmp.Or(message, plain(inner), plain(c.Detail), strings.TrimSpace(string(body)))
	if c.Metadata.Raw != "" {
		message += ": " + c.Metadata.Raw
	}
	var (
		google    []struct{ Reason, RetryDelay string }
		anthropic struct {
			Code string `json:"error_code"`
		}
	)
	_, _ = json.Unmarshal(c.Details, &google), json.Unmarshal(c.Details, &anthropic)
	codes := fmt.Sprintln(c.Type, c.Code, c.Status, google, anthropic)
	failure := Failure(classify(cmp.Or(status, c.status()), codes, message), message)
	failure.Status = status
	for _, detail := range google {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			failure.RetryAfter = delay
		}
	}
	if asked := askedDelay().FindStringSubmatch(message); asked != nil && status == 0 {
		failure.RetryAfter, _ = time.ParseDuration(strings.Replace(asked[1], " s", "s", 1))
	}
	return failure
}

// askedDelay is how OpenAI and Azure ask for a wait inside a stream, where there are no headers.
var askedDelay = text.Pattern(`(?i)(?:try again in|retry after) (\d[\d.hms]*s|\d+ s)`)

// plain returns a JSON string's text, and any other value as it is written.
func plain(value json.RawMessage) string {
	var text string
	if len(value) == 0 || json.Unmarshal(value, &text) == nil {
		return text
	}
	return string(value)
}

// status returns the HTTP status that an error inside a stream stands for.
func (c *complaint) status() int {
	for _, code := range []any{c.StatusCode, c.Code, c.Status} {
		if n, err := strconv.Atoi(fmt.Sprint(code)); err == nil && n >= 400 && n < 600 {
			return n
		}
	}
	switch codes := fmt.Sprintln(c.Type, c.Code); {
	case hasAny(codes, "rate_limit", "too_many_requests"):
		return http.StatusTooManyRequests
	case hasAny(codes, "authentication", "permission"):
		return http.StatusUnauthorized
	case hasAny(codes, "not_found"):
		return http.StatusNotFound
	case hasAny(codes, "invalid", "policy", "unsupported", "image", "mismatch"):
		return http.StatusBadRequest
	default:
		return http.StatusInternalServerError
	}
}

// classify goes by the words first, since servers disagree about statuses:
// a bad key or an unknown model may be a 400, and an empty account a 429.
func classify(status int, codes, message string) ErrorKind {
	all := codes + message
	switch {
	case status == http.StatusPaymentRequired,
		hasAny(all, "insufficient_quota", "billing_error", "billing_hard_limit", "billing_not_active",
			"credit balance", "credit_balance", "insufficient balance", "api usage limits", "spend_limit_", "usage_limit_exceeded", "spending cap"):
		return ErrQuota
	case status == http.StatusTooManyRequests:
		return ErrRateLimit
	case status == http.StatusRequestEntityTooLarge, hasAny(all, overflowPhrases...):
		return ErrContextOverflow
	case hasAny(codes, "model_not_found", "model_decommissioned", "invalid_model"):
		return ErrModelNotFound
	case status == http.StatusUnauthorized, status == http.StatusForbidden,
		hasAny(all, "api_key_invalid", "invalid_api_key", "api key not valid", "incorrect api key", "invalid api key", "api key expired"):
		return ErrAuth
	case status == 529, status == http.StatusServiceUnavailable, hasAny(all, "overloaded"):
		return ErrOverloaded
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, status == http.StatusConflict:
		return ErrServer
	case hasAny(message, "model") && (status == http.StatusNotFound || hasAny(message, unknownModelPhrases...)):
		return ErrModelNotFound
	case status == http.StatusBadRequest, status == http.StatusUnprocessableEntity:
		return ErrInvalidRequest
	default:
		return ErrOther
	}
}

var overflowPhrases = []string{
	"prompt is too long", "prompt too long", "input is too long", "request_too_large",
	"context_length_exceeded", "context_window_exceeded", "too_many_prompt_tokens",
	"maximum context length", "maximum prompt length", "exceeds the maximum number of tokens",
	"exceeds the available context size", "exceeds the context", "exceed context limit",
	"than the context length", "model's context length", "reduce the length of the messages",
	"maximum model length", "exceeded model token limit", "context window exceeds", "context size has been exceeded",
}

var unknownModelPhrases = []string{
	"not exist", "not found", "not a valid model", "invalid model", "unknown model", "supported api model names",
}
