package providers_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"minder/providers"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fault func(*http.Request) (*http.Response, error)

func status(code int, body string, header ...string) fault {
	return func(*http.Request) (*http.Response, error) {
		return answer(code, strings.NewReader(body), header...), nil
	}
}

func refused(*http.Request) (*http.Response, error) { return nil, syscall.ECONNREFUSED }

// silence is a body that gives nothing until its request is cancelled.
type silence struct{ ctx context.Context }

func (s silence) Read([]byte) (int, error) {
	<-s.ctx.Done()
	return 0, s.ctx.Err()
}

// watched is what a screen would have shown.
type watched struct {
	text    string
	retries []providers.Retry
	quiet   []bool
}

// survive sends one request to a server that fails for as long as failing says, and then answers well.
func survive(t *testing.T, a api, options providers.Options, f fault, failing func(attempt int) bool) (*watched, error) {
	t.Helper()
	attempts, seen := 0, &watched{}
	client := a.client(func(_ []byte, r *http.Request) (*http.Response, error) {
		if attempts++; failing(attempts) {
			return f(r)
		}
		return answer(http.StatusOK, strings.NewReader(a.stream)), nil
	}, options)
	reply, err := client.Send(t.Context(), ask(), providers.Listener{
		Text:  func(delta string) { seen.text += delta },
		Retry: func(retry providers.Retry) { seen.text, seen.retries = "", append(seen.retries, retry) },
		Quiet: func(quiet bool) { seen.quiet = append(seen.quiet, quiet) },
	})
	if err != nil {
		return seen, err
	}
	calls := reply.Message.Calls()
	if seen.text != "Hello, wörld" || reply.Message.Text() != seen.text || len(calls) != 1 || string(calls[0].Arguments) != `{"path":"."}` {
		t.Fatalf("showed %q and got %+v", seen.text, reply.Message)
	}
	return seen, nil
}

func once(attempt int) bool { return attempt == 1 }
func ever(int) bool         { return true }

func eachAPIInBubble(t *testing.T, test func(*testing.T, api)) {
	eachAPI(t, func(t *testing.T, a api) { synctest.Test(t, func(t *testing.T) { test(t, a) }) })
}

func TestAStreamCutAtAnyByteGivesTheAnswerOnce(t *testing.T) {
	eachAPIInBubble(t, func(t *testing.T, a api) {
		for _, ending := range []error{io.EOF, io.ErrUnexpectedEOF, syscall.ECONNRESET} {
			for n := range len(a.stream) {
				cut := func(*http.Request) (*http.Response, error) {
					return answer(http.StatusOK, io.MultiReader(strings.NewReader(a.stream[:n]), iotest.ErrReader(ending))), nil
				}
				if _, err := survive(t, a, providers.Options{Retries: 1}, cut, once); err != nil {
					t.Fatalf("cut at byte %d by %v: %v", n, ending, err)
				}
			}
		}
	})
}

func TestTransientFaults(t *testing.T) {
	eachAPIInBubble(t, func(t *testing.T, a api) {
		for kind, f := range map[providers.ErrorKind]fault{
			providers.ErrRateLimit:   status(429, `{"error":"slow down"}`),
			providers.ErrServer:      status(502, "<html>\n<h1>Bad Gateway</h1>\x1b[2J"),
			providers.ErrOverloaded:  status(529, ""),
			providers.ErrUnreachable: refused,
			providers.ErrTruncated:   status(200, ""),
			providers.ErrStalled: func(r *http.Request) (*http.Response, error) {
				return answer(http.StatusOK, io.MultiReader(strings.NewReader(a.stream[:len(a.stream)/2]), silence{r.Context()})), nil
			},
		} {
			seen, err := survive(t, a, providers.Options{Retries: 3}, f, once)
			if err != nil || len(seen.retries) != 1 {
				t.Errorf("%s, once: %v after %v", kind, err, seen.retries)
			}
			if kind == providers.ErrStalled && !slices.Equal(seen.quiet, []bool{true, false}) {
				t.Errorf("the wait was shown as %v", seen.quiet)
			}
			seen, err = survive(t, a, providers.Options{Retries: 3}, f, ever)
			if providers.KindOf(err) != kind || len(seen.retries) != 3 || strings.ContainsAny(err.Error(), "\n\x1b") {
				t.Errorf("%s, for ever: %q after %v", kind, err, seen.retries)
			}
		}
	})
}

func TestAReplyThatIsLongInComingIsWaitedForTheSecondTime(t *testing.T) {
	eachAPIInBubble(t, func(t *testing.T, a api) {
		slow := func(r *http.Request) (*http.Response, error) {
			select {
			case <-time.After(8 * time.Minute):
				return answer(http.StatusOK, strings.NewReader(a.stream)), nil
			case <-r.Context().Done():
				return nil, r.Context().Err()
			}
		}
		if seen, err := survive(t, a, providers.Options{Retries: 3}, slow, ever); err != nil || len(seen.retries) != 1 {
			t.Errorf("%v after %v", err, seen.retries)
		}
		if _, err := survive(t, a, providers.Options{Retries: 3, Stall: time.Minute}, slow, ever); providers.KindOf(err) != providers.ErrStalled {
			t.Errorf("the user's own limit gave %v", err)
		}
	})
}

func TestTheServerSaysWhenToRetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const never = -1
		for _, c := range []struct {
			fault fault
			want  time.Duration
		}{
			{status(429, "", "Retry-After", time.Now().Add(time.Minute).UTC().Format(http.TimeFormat)), time.Minute},
			{status(429, "", "Retry-After", "2.5"), 2500 * time.Millisecond},
			{status(429, "", "Retry-After", "9", "Retry-After-Ms", "20"), 20 * time.Millisecond},
			{status(429, `[{"error":{"details":[{"retryDelay":"48s"}]}}]`), 48 * time.Second},
			{status(200, events(`{"type":"error","code":"rate_limit_exceeded","message":"Please try again in 1m1.5s. Visit"}`)), 61500 * time.Millisecond},
			{status(200, events(`{"type":"error","code":"429","message":"Please retry after 35 seconds."}`)), 35 * time.Second},
			{status(400, "", "X-Should-Retry", "true", "Retry-After", "1"), time.Second},
			{status(500, "", "X-Should-Retry", "false"), never},
			{status(429, "", "Retry-After", "86400"), never},
			{status(429, `{"error":{"code":"insufficient_quota"}}`), never},
		} {
			seen, err := survive(t, apis[0], providers.Options{Retries: 3}, c.fault, once)
			if c.want == never && err == nil || c.want != never && (err != nil || seen.retries[0].Delay != c.want) {
				t.Errorf("want %v, got %v and %v", c.want, seen.retries, err)
			}
		}
	})
}

func TestAPatientClientWaitsOutAnHour(t *testing.T) {
	eachAPIInBubble(t, func(t *testing.T, a api) {
		for _, f := range []fault{refused, status(503, ""), status(429, "", "Retry-After", "1")} {
			for _, patient := range []bool{true, false} {
				back := time.Now().Add(time.Hour)
				options := providers.Options{Retries: 5, Patient: func() bool { return patient }}
				_, err := survive(t, a, options, f, func(int) bool { return time.Now().Before(back) })
				if (err == nil) != patient || time.Since(back) > time.Minute {
					t.Errorf("patient %v: %v, %v after the outage", patient, err, time.Since(back))
				}
			}
		}
	})
}

func TestAnInterruptEndsAnyWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, f := range []fault{
			status(429, "", "Retry-After", "60"),
			func(r *http.Request) (*http.Response, error) { return answer(http.StatusOK, silence{r.Context()}), nil },
		} {
			ctx, cancel := context.WithCancel(t.Context())
			time.AfterFunc(time.Second, cancel)
			began := time.Now()
			client := apis[0].client(func(_ []byte, r *http.Request) (*http.Response, error) { return f(r) }, providers.Options{Retries: 3})
			if _, err := client.Send(ctx, ask(), providers.Listener{}); !errors.Is(err, context.Canceled) || time.Since(began) != time.Second {
				t.Errorf("%v after %v", err, time.Since(began))
			}
		}
	})
}

func TestNoKeyIsInABodyOrAnError(t *testing.T) {
	const other = "another-providers-key"
	eachAPIInBubble(t, func(t *testing.T, a api) {
		var all string
		client := a.client(func(body []byte, _ *http.Request) (*http.Response, error) {
			all += string(body)
			return answer(http.StatusInternalServerError, strings.NewReader(`{"error":"`+strings.Repeat("x", 480)+key+` failed"}`)), nil
		}, providers.Options{Retries: 1, Secrets: []string{other}})
		request := ask(providers.UserText("my keys are " + key + " and " + other))
		request.System += other
		_, err := client.Send(t.Context(), request, providers.Listener{Retry: func(r providers.Retry) { all += r.Reason }})
		if all += err.Error(); strings.Contains(all, key[:12]) || strings.Contains(all, other) || !strings.Contains(all, "my keys are [redacted]") {
			t.Error(all)
		}
	})
}

func loopback(t *testing.T, a api, url string) *providers.Client {
	transport := &http.Transport{}
	t.Cleanup(transport.CloseIdleConnections)
	return providers.NewClient(a.dialect, a.target(url), providers.Options{Transport: transport})
}

func TestAKeyDoesNotFollowARedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	endpoint := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect))
	defer endpoint.Close()
	if _, err := loopback(t, apis[0], endpoint.URL).Send(t.Context(), ask(), providers.Listener{}); err == nil || !strings.Contains(err.Error(), "base URL") {
		t.Error(err)
	}
}

func TestOneConnectionServesEveryStep(t *testing.T) {
	eachAPI(t, func(t *testing.T, a api) {
		var connections atomic.Int32
		endpoint := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			_, _ = io.WriteString(w, a.stream+"\n\n")
		}))
		endpoint.Config.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateNew {
				connections.Add(1)
			}
		}
		endpoint.Start()
		defer endpoint.Close()
		client := loopback(t, a, endpoint.URL)
		for range 20 {
			send(t, client, ask())
		}
		if n := connections.Load(); n > 3 { // a starved machine may lose one now and then
			t.Errorf("%d connections for 20 steps", n)
		}
	})
}

func FuzzReply(f *testing.F) {
	for i, a := range apis {
		f.Add(uint8(i), 200, a.stream)
		f.Add(uint8(i), 400, `{"error":{"code":400,"message":["x"],"details":"y"}}`)
	}
	f.Add(uint8(2), 200, events(`{"choices":[{"delta":{"reasoning_details":[null,{"type":{},"index":[]},{"type":{},"index":[]}]}}]}`, "[DONE]"))
	f.Fuzz(func(t *testing.T, which uint8, code int, stream string) {
		a := apis[int(which)%len(apis)]
		client := a.client(func([]byte, *http.Request) (*http.Response, error) {
			return answer(code, strings.NewReader(stream)), nil
		}, providers.Options{})
		if reply, err := client.Send(t.Context(), ask(), providers.Listener{}); err == nil {
			send(t, client, ask(reply.Message, results(reply.Message, "ok"))) // whatever was taken can be sent back
		}
	})
}
