package providers

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"minder/tools/kit/text"
)

const (
	hostedStall = 3 * time.Minute
	// Gemini and Anthropic hold a call's arguments back until they are whole, so a
	// long file is a long silence. Cut off at the same point, every retry would fail.
	repeatedStall = 10 * time.Minute
	// A local server may load a model and read a whole window before its first token.
	localStall = 20 * time.Minute
	// quietAfter is when a silence becomes worth showing.
	quietAfter = 15 * time.Second
	// drainTime is what reusing a connection is worth waiting for, once the reply is whole.
	drainTime    = 50 * time.Millisecond
	queryTimeout = 10 * time.Second
)

// sharedTransport keeps connections open across steps, sessions and subagents.
var sharedTransport = sync.OnceValue(func() http.RoundTripper {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 16
	transport.DisableCompression = true // a compressor holds deltas back
	// Without pings, a retry would be sent down the same dead connection.
	transport.HTTP2 = &http.HTTP2Config{SendPingTimeout: 30 * time.Second}
	return transport
})

func newHTTPClient(transport http.RoundTripper) *http.Client {
	if transport == nil {
		transport = sharedTransport()
	}
	return &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// The key would follow a redirect, so it may not lead elsewhere.
		if first := via[0].URL; next.URL.Host != first.Host || next.URL.Scheme != first.Scheme || len(via) > 3 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
}

// Query makes one small request, a POST of in or else a GET, and decodes the
// JSON answer into out.
func (c *Client) Query(ctx context.Context, path string, in, out any) error {
	var payload body
	if in != nil {
		data, err := json.Marshal(in)
		if err != nil {
			return err
		}
		payload = body{data}
	}
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	err := c.exchange(ctx, path, payload, nil, func(answer io.Reader) error {
		if json.NewDecoder(answer).Decode(out) != nil {
			return notThisAPI("the answer is not this API's")
		}
		return nil
	})
	if failure, ok := errors.AsType[*Error](err); ok {
		return c.explain(failure)
	}
	return err
}

// exchange makes one HTTP request and hands a successful response to read.
func (c *Client) exchange(ctx context.Context, path string, payload body, quiet func(bool), read func(io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := c.newRequest(ctx, path, payload)
	if err != nil {
		return err
	}
	limit := c.stallLimit()
	watch := newWatchdog(limit, quiet, func() { cancel(Failure(ErrStalled, fmt.Sprintf("nothing came for %s", limit))) })
	defer watch.stop()

	response, err := c.http.Do(request)
	if err != nil {
		return transportError(ctx, ErrUnreachable, err)
	}
	defer response.Body.Close()
	watch.source = io.LimitReader(response.Body, maxReply)
	if response.StatusCode >= http.StatusMultipleChoices {
		data, _ := io.ReadAll(io.LimitReader(watch, maxErrorBody)) // the status says enough
		failure := ParseError(response.StatusCode, data)
		failure.heed(response.Header)
		return failure
	}
	if err := read(watch); err != nil {
		if KindOf(err) == ErrTruncated && strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return notThisAPI("the answer is a web page")
		}
		return transportError(ctx, ErrTruncated, err)
	}
	defer time.AfterFunc(drainTime, func() { cancel(nil) }).Stop()
	_, _ = io.Copy(io.Discard, response.Body) // a failure only costs a new connection
	return nil
}

func (c *Client) stallLimit() time.Duration {
	switch {
	case c.options.Stall > 0:
		return c.options.Stall
	case c.target.Local:
		return localStall
	case c.stalled.Load():
		return repeatedStall
	default:
		return hostedStall
	}
}

func (c *Client) newRequest(ctx context.Context, path string, payload body) (*http.Request, error) {
	target := c.Target()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.BaseURL, nil)
	if err != nil {
		return nil, Failure(ErrOther, "the base URL is not valid")
	}
	// The base URL may have a query of its own, as Azure's does.
	path, query, _ := strings.Cut(path, "?")
	request.URL.Path = strings.TrimRight(request.URL.Path, "/") + path
	request.URL.RawQuery = strings.Trim(request.URL.RawQuery+"&"+query, "&")
	if payload != nil {
		request.Method, request.ContentLength, request.GetBody = http.MethodPost, payload.size(), payload.open
		request.Body, _ = payload.open()
		request.Header.Set("Content-Type", "application/json")
	}
	request.Header.Set("User-Agent", "minder")
	c.dialect.Authorize(&target, request.Header)
	return request, nil
}

// transportError names a failure that the server did not put into words.
func transportError(ctx context.Context, kind ErrorKind, err error) error {
	if stalled, ok := errors.AsType[*Error](context.Cause(ctx)); ok {
		return stalled
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL may hold a secret
	}
	if errors.Is(err, bufio.ErrTooLong) {
		return Failure(ErrOther, fmt.Sprintf("one event of the reply is over %d MB", maxEvent>>20))
	}
	failure := Failure(kind, err.Error())
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		failure.Retryable = false
	}
	return failure
}

// clean returns a copy of a failure whose message is fit to show and to store.
func (c *Client) clean(failure *Error) *Error {
	cleaned := *failure
	words := strings.Fields(text.Printable(Mask(failure.Message, c.options.Secrets)))
	cleaned.Message = text.FirstLine(strings.Join(words, " "), 500)
	return &cleaned
}

// explain returns a failure as the user reads it.
func (c *Client) explain(failure *Error) *Error {
	target := c.Target()
	failure = c.clean(failure)
	failure.Provider, failure.Advice = target.Name, target.advice(failure)
	return failure
}

// ShownURL returns the base URL without any password or query.
func (e *Endpoint) ShownURL() string {
	parsed, err := url.Parse(e.BaseURL)
	if err != nil {
		return "(not a URL)"
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
