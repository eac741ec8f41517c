package mcp

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// handshakeVersion is the last revision of the protocol that opens with
// "initialize". It is tried first, since older servers may die of anything else.
const handshakeVersion = "2025-11-25"

// connection is one run of a server.
type connection struct {
	session *sdk.ClientSession
	process *process        // of a stdio server
	http    *http.Transport // of a remote one
	hangUp  context.CancelFunc
}

// connect starts a server, or reaches it, and gives up when ctx ends.
func connect(ctx context.Context, client *sdk.Client, c Config, dir string, log *log) (*connection, error) {
	conn, err := connectAs(ctx, handshakeVersion, client, c, dir, log)
	if _, gone := errors.AsType[goneError](err); err == nil || gone || ctx.Err() != nil {
		return conn, err
	}
	if conn, latestErr := connectAs(ctx, "", client, c, dir, log); latestErr == nil {
		return conn, nil
	}
	// These are the answers by which the specification knows a server of the older transport.
	if c.Type == "http" && slices.ContainsFunc([]int{400, 404, 405}, func(status int) bool { return strings.Contains(err.Error(), http.StatusText(status)) }) {
		c.Type = "sse"
		if conn, olderErr := connectAs(ctx, handshakeVersion, client, c, dir, log); olderErr == nil {
			return conn, nil
		}
	}
	return nil, err
}

// goneError is a server that could not be started or reached, or that has exited.
type goneError struct{ error }

func connectAs(ctx context.Context, version string, client *sdk.Client, c Config, dir string, log *log) (*connection, error) {
	// Event streams last as long as the context that opened them, so that one outlives ctx.
	life, hangUp := context.WithCancel(context.Background())
	conn := &connection{hangUp: hangUp}
	transport, err := conn.open(c, dir, log)
	if err != nil {
		hangUp()
		return nil, goneError{err}
	}
	keep := context.AfterFunc(ctx, conn.sever)
	conn.session, err = client.Connect(life, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if !keep() {
		err = context.Cause(ctx)
	} else if err != nil {
		err = conn.explain(err)
	}
	if err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func (conn *connection) open(c Config, dir string, log *log) (_ sdk.Transport, err error) {
	if c.Type == "stdio" {
		if conn.process, err = startProcess(c, dir, log); err != nil {
			return nil, err
		}
		return conn.process.transport(), nil
	}
	address, err := url.Parse(c.URL)
	if err != nil {
		return nil, err
	}
	conn.http = http.DefaultTransport.(*http.Transport).Clone()
	client := &http.Client{Transport: withHeaders{conn.http, address, c.Headers}}
	if c.Type == "sse" {
		return &sdk.SSEClientTransport{Endpoint: c.URL, HTTPClient: client, MaxEventSize: maxMessage}, nil
	}
	return &sdk.StreamableClientTransport{Endpoint: c.URL, HTTPClient: client, MaxEventSize: maxMessage, MaxRetries: 2}, nil
}

// explain puts the cause in place of the SDK's error, where the server is gone.
func (conn *connection) explain(err error) error {
	if unreachable, ok := errors.AsType[*url.Error](err); ok {
		return goneError{unreachable.Err} // the URL may hold a token
	}
	if conn.process == nil || isReply(err) {
		return err
	}
	select {
	case <-conn.process.exited:
		return goneError{conn.process.reason}
	case <-time.After(exitWait):
		return err
	}
}

// sever ends the connection without a word.
func (conn *connection) sever() {
	conn.hangUp()
	if conn.process != nil {
		conn.process.stop()
	}
}

// close takes leave of a remote server, but does not wait long for one that is silent.
func (conn *connection) close() {
	if conn.process != nil {
		conn.process.stop()
	}
	if conn.session != nil {
		left := make(chan error, 1)
		go func() { left <- conn.session.Close() }()
		select {
		case <-left:
		case <-time.After(2 * exitWait):
		}
	}
	conn.hangUp()
	if conn.http != nil {
		conn.http.CloseIdleConnections()
	}
}

// withHeaders adds a server's headers, which are often secrets, to the requests
// that go to that server, and to none that a redirect sends elsewhere.
type withHeaders struct {
	next    http.RoundTripper
	server  *url.URL
	headers map[string]string
}

func (w withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == w.server.Scheme && request.URL.Host == w.server.Host {
		request = request.Clone(request.Context())
		for name, value := range w.headers {
			request.Header.Set(name, value)
		}
	}
	return w.next.RoundTrip(request)
}
