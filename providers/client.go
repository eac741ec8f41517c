package providers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Options are the terms on which a client waits and retries.
type Options struct {
	// Retries is how often a transient failure is tried again.
	Retries int
	// Patient, if it is set and returns true, makes the client wait out a long outage.
	Patient func() bool
	// Stall is how long a server may be silent; 0 picks a limit that suits the endpoint.
	Stall time.Duration
	// Secrets never appear in a request's body or in an error. The target's key is always one.
	Secrets []string
	// Budget, if set, is charged for every reply, and stops requests once it is spent.
	Budget *Budget
	// Unfinished, if set, hears what the server had counted of a reply that was
	// interrupted or broke off, and its cost. Those tokens are paid for too.
	Unfinished func(usage Usage, cost *float64)
	// Transport replaces the shared one.
	Transport http.RoundTripper
}

// Client asks one model. It is safe for concurrent use, and fastest when it
// serves one growing conversation.
type Client struct {
	dialect Dialect
	options Options
	http    *http.Client
	// stalled says that the last attempt ended in silence.
	stalled atomic.Bool
	// read is the size of the last prompt that was answered, in tokens.
	read atomic.Int64

	mu         sync.Mutex
	target     Target
	transcript transcript
	inspected  bool
}

// NewClient returns a client. It does no I/O.
func NewClient(dialect Dialect, target Target, options Options) *Client {
	options.Secrets = append(slices.Clip(options.Secrets), target.Key)
	c := &Client{dialect: dialect, target: target, options: options, http: newHTTPClient(options.Transport)}
	c.transcript = transcript{dialect: dialect, target: &c.target, secrets: options.Secrets, refused: map[string]bool{}}
	return c
}

// Target returns the model and endpoint, as far as they are known.
func (c *Client) Target() Target {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.target
}

// Aside returns a client of the same model for a request that the caller can
// do without: it leaves this one's transcript alone, and soon gives up.
func (c *Client) Aside() *Client {
	options := c.options
	options.Retries, options.Patient = min(options.Retries, 1), nil
	aside := NewClient(c.dialect, c.Target(), options)
	aside.inspected = true
	return aside
}

// Send asks for the next reply, and retries what is transient. It fails with
// an *Error that says what to do next, or with the context's error.
func (c *Client) Send(ctx context.Context, request *Request, listener Listener) (Reply, error) {
	for retries := 0; ; {
		if err := c.options.Budget.Check(); err != nil {
			return Reply{}, err
		}
		c.Inspect(ctx)
		reply, err := c.attempt(ctx, request, listener)
		c.stalled.Store(KindOf(err) == ErrStalled)
		failure, ok := errors.AsType[*Error](err)
		switch {
		case err == nil:
			c.options.Budget.charge(reply)
			c.read.Store(int64(reply.Usage.Input))
			return reply, nil
		case ctx.Err() != nil:
			return Reply{}, ctx.Err()
		case !ok:
			return Reply{}, err
		}
		retry := Retry{Attempt: 1, Max: 1}
		if !c.adapt(failure) {
			retries++
			if retry, ok = c.schedule(failure, retries); !ok {
				return Reply{}, c.explain(failure)
			}
		}
		if retry.Reason = c.clean(failure).reason(); listener.Retry != nil {
			listener.Retry(retry)
		}
		select {
		case <-time.After(retry.Delay):
		case <-ctx.Done():
			return Reply{}, ctx.Err()
		}
	}
}

// attempt sends the request once.
func (c *Client) attempt(ctx context.Context, request *Request, listener Listener) (Reply, error) {
	c.mu.Lock()
	target := c.target
	body, err := c.transcript.body(request)
	c.mu.Unlock()
	if err != nil {
		return Reply{}, err
	}
	draft := &Draft{listener: listener, secrets: c.options.Secrets}
	err = c.exchange(ctx, c.dialect.Path(&target), body, listener.Quiet, func(stream io.Reader) error {
		return c.dialect.Decode(stream, draft)
	})
	if err != nil {
		c.chargeUnfinished(draft, target.Model.Price)
		return Reply{}, err
	}
	message := draft.message(target.Origin())
	if target.Local && draft.Stop == "" {
		if call := writtenCall(message, request.Tools); call != nil {
			thoughts := slices.DeleteFunc(message.Blocks, func(b Block) bool { return b.Kind == BlockText })
			message.Blocks = append(thoughts, Block{Kind: BlockCall, Call: call})
		}
	}
	return Reply{Message: message, Stop: draft.stop(message), Usage: draft.Usage, Cost: draft.cost(target.Model.Price)}, nil
}

// chargeUnfinished costs a reply that did not end well. Where the server had
// counted nothing, it takes the least that will be billed: the last prompt, from
// the cache, and what was streamed.
func (c *Client) chargeUnfinished(draft *Draft, price *Price) {
	const bytesPerToken = 4
	usage, cost := draft.Usage, draft.cost(price)
	if usage == (Usage{}) {
		if len(draft.parts) == 0 || price == nil || price.Free() {
			return
		}
		least := Usage{Input: int(c.read.Load()), CacheRead: int(c.read.Load())}
		for _, part := range draft.parts {
			least.Output += len(part.Text()) / bytesPerToken
		}
		cost = new(price.Of(least))
	}
	if cost != nil {
		c.options.Budget.charge(Reply{Cost: cost})
	}
	if c.options.Unfinished != nil {
		c.options.Unfinished(usage, cost)
	}
}

// Inspect asks the server about the model, where the API allows it, until it
// has answered once. A server that will not say is taken on trust.
func (c *Client) Inspect(ctx context.Context) {
	inspector, ok := c.dialect.(Inspector)
	c.mu.Lock()
	model, done := c.target.Model, c.inspected
	c.mu.Unlock()
	if !ok || done {
		return
	}
	err := inspector.Inspect(ctx, c, &model)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.inspected = ctx.Err() == nil && KindOf(err) != ErrUnreachable && KindOf(err) != ErrModelNotFound
	if err == nil {
		c.target.Model = model
		c.transcript.truncate(0)
	}
}

// Models lists the models at the client's endpoint. It costs nothing, so it
// is also the way to try a key.
func (c *Client) Models(ctx context.Context) ([]string, error) {
	return c.dialect.Models(ctx, c)
}

// ListedModels reads the list of models in the form that most APIs share.
func (c *Client) ListedModels(ctx context.Context, path string) ([]string, error) {
	var list struct{ Data []struct{ ID string } }
	err := c.Query(ctx, path, nil, &list)
	var ids []string
	for _, model := range list.Data {
		ids = append(ids, model.ID)
	}
	return ids, err
}
