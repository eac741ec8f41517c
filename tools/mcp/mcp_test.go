package mcp

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"minder/tools"
	"minder/tools/internal/tooltest"
)

// The test binary is also the stdio server.
func TestMain(m *testing.M) {
	if os.Getenv("MCP_TEST_SERVER") != "" {
		fmt.Println("a banner, on stdout")
		fmt.Fprintln(os.Stderr, "listening")
		_ = testServer().Run(context.Background(), &sdk.StdioTransport{})
		return
	}
	goleak.VerifyTestMain(m)
}

func testServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "test"}, &sdk.ServerOptions{PageSize: 2})
	add := func(name string, run func(context.Context, *sdk.CallToolRequest) (said string, structured any)) {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			said, structured := run(ctx, r)
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: said}}, StructuredContent: structured}, nil
		})
	}
	cancelled := make(chan string, 1)
	add("echo", func(_ context.Context, r *sdk.CallToolRequest) (string, any) { return string(r.Params.Arguments), nil })
	add("env.get", func(context.Context, *sdk.CallToolRequest) (string, any) {
		return os.Getenv("MCP_TEST_SERVER") + os.Getenv("OPENAI_API_KEY"), map[string]int{"n": 1}
	})
	add("die", func(context.Context, *sdk.CallToolRequest) (string, any) { panic("error: out of luck") })
	add("hang", func(ctx context.Context, _ *sdk.CallToolRequest) (string, any) {
		<-ctx.Done()
		cancelled <- "it was told"
		return "", nil
	})
	add("cancelled", func(context.Context, *sdk.CallToolRequest) (string, any) { return <-cancelled, nil })
	add("grow", func(context.Context, *sdk.CallToolRequest) (string, any) {
		add("grown", func(context.Context, *sdk.CallToolRequest) (string, any) { return "new", nil })
		return "", nil
	})
	return server
}

// start returns a hub whose servers have settled, and a channel of its changes.
func start(t *testing.T, timeout time.Duration, configs ...Config) (*Hub, <-chan struct{}) {
	changes := make(chan struct{}, 100)
	hub := Start(configs, Options{Dir: t.TempDir(), StartTimeout: timeout, Changed: func(...tools.Problem) { changes <- struct{}{} }})
	t.Cleanup(hub.Close)
	<-hub.Settled()
	return hub, changes
}

func boxOf(t *testing.T, hub *Hub) tooltest.Box {
	t.Helper()
	status := hub.Statuses()[0]
	if status.State != Ready {
		t.Fatalf("%+v", status)
	}
	return tooltest.Box{T: t, Tools: status.Tools}
}

func stdio() Config {
	self, _ := os.Executable()
	return Config{Name: "s", Command: self, Env: map[string]string{"MCP_TEST_SERVER": "${UNSET_HERE:-fallback}"}}
}

func TestStdio(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "key")
	hub, changes := start(t, time.Minute, stdio())
	box := boxOf(t, hub)
	box.Gives("mcp__s__echo", tooltest.Args{"n": 1 << 60}, `{"n":1152921504606846976}`)
	box.Gives(box.Tools[3].Name, nil, "fallback\n{\"n\":1}")

	box.Fails("mcp__s__die", nil, "it exited (exit status 2)", "out of luck", "the next call starts it again")
	box.OK("mcp__s__grow", nil)
	for len(hub.Statuses()[0].Tools) == len(box.Tools) {
		<-changes
	}
	boxOf(t, hub).Gives("mcp__s__grown", nil, "new")
	tooltest.Has(t, fmt.Sprint(hub.Statuses()[0].Log), "a banner", "listening", "ready, with 6 tools")
}

func TestSlowCallIsCancelled(t *testing.T) {
	t.Parallel()
	config := stdio()
	config.TimeoutSecs, config.Only = 2, []string{"hang", "cancelled"}
	hub, _ := start(t, time.Minute, config)
	box := boxOf(t, hub)
	box.Fails("mcp__s__hang", nil, "no answer within 2s")
	if box.Gives("mcp__s__cancelled", nil, "it was told"); len(box.Tools) != 2 {
		t.Errorf("%d tools", len(box.Tools))
	}
}

func TestServersThatDoNotStart(t *testing.T) {
	t.Parallel()
	silent, _ := start(t, 50*time.Millisecond, Config{Name: "silent", Command: "sh", Args: []string{"-c", "trap '' TERM; sleep 9999 | cat"}})
	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	others, _ := start(t, time.Minute,
		Config{Name: "crash", Command: "sh", Args: []string{"-c", "echo 'Error: no token' >&2; echo '  at main' >&2; exit 4"}},
		Config{Name: "absent", Command: "no-such-program"}, Config{Name: "empty"}, Config{Name: "wrong", URL: gone.URL},
		Config{Name: "unset", Command: "${UNSET_HERE}"}, Config{Name: "key", Command: "${GEMINI_API_KEY}"}, Config{Name: "off", Disabled: true})
	want := []string{"did not answer within 50ms", "(exit status 4): Error: no token", "not found", "a command or a url", "Not Found", "UNSET_HERE is not set", "minder's own key", "disabled"}
	for i, status := range append(silent.Statuses(), others.Statuses()...) {
		tooltest.Has(t, status.Reason+string(status.State), want[i])
	}
}

func TestHTTP(t *testing.T) {
	t.Setenv("TOKEN", "sesame")
	var handler atomic.Pointer[sdk.StreamableHTTPHandler]
	server := testServer()
	restart := func() {
		handler.Store(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	}
	restart()
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		handler.Load().ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		for session := range server.Sessions() {
			session.Close()
		}
		remote.Close()
	})
	elsewhere := httptest.NewServer(http.RedirectHandler(remote.URL, http.StatusTemporaryRedirect))
	t.Cleanup(elsewhere.Close)
	headers := map[string]string{"Authorization": "Bearer ${TOKEN}"}
	hub, _ := start(t, time.Minute, Config{Name: "h", URL: remote.URL, Headers: headers}, Config{Name: "moved", URL: elsewhere.URL, Headers: headers})
	box := boxOf(t, hub)
	box.Gives("mcp__h__echo", tooltest.Args{"a": 1}, `{"a":1}`)
	restart()
	box.Gives("mcp__h__echo", tooltest.Args{"a": 2}, `{"a":2}`)
	tooltest.Has(t, hub.Statuses()[1].Reason, "Unauthorized")
}

func TestEveryRevisionOfHTTP(t *testing.T) {
	serve := func(*http.Request) *sdk.Server { return testServer() }
	stateless := sdk.NewStreamableHTTPHandler(serve, &sdk.StreamableHTTPOptions{Stateless: true})
	for name, handler := range map[string]http.Handler{
		"2024-11-05": sdk.NewSSEHandler(serve, nil),
		"2026-07-28": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Mcp-Protocol-Version") < "2026" {
				http.Error(w, "no handshake here", http.StatusBadRequest)
				return
			}
			stateless.ServeHTTP(w, r)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			remote := httptest.NewServer(handler)
			t.Cleanup(remote.Close)
			hub, _ := start(t, time.Minute, Config{Name: "h", URL: remote.URL})
			boxOf(t, hub).Gives("mcp__h__echo", tooltest.Args{"a": 1}, `{"a":1}`)
		})
	}
}

func TestFilesReadTheSameHoweverSaved(t *testing.T) {
	want := Config{Name: "db", Command: "run", Args: []string{"$1"}, Env: map[string]string{"Key": "v"}}
	for name, clean := range map[string]string{
		"mcp.toml":  "[[server]]\nname = 'db'\ncommand = 'run'\nargs = ['$1']\nenv = { Key = 'v' }\n",
		".mcp.json": "{\"mcpServers\": {\n\"db\": {\"command\": \"run\", \"args\": [\"$1\"], \"env\": {\"Key\": \"v\"}}}}\n",
	} {
		for _, saved := range []string{clean, "\uFEFF\r\n" + strings.ReplaceAll(clean, "\n", "\r\n")} {
			want.File = filepath.Join(tooltest.Tree(t, map[string]string{name: saved}), name)
			if got, problems := Load([]string{want.File}); !reflect.DeepEqual(got, []Config{want}) || problems != nil {
				t.Errorf("%q gave %+v, %v", saved, got, problems)
			}
		}
	}
}

func TestBrokenFilesAreNamed(t *testing.T) {
	dir := tooltest.Tree(t, map[string]string{
		"a.toml": "[[servers]]\nname = 'x'", "b.json": "{\n\"mcpServers\": {,}}",
		"c.json": `{"mcpServers": {"bad": {"args": "x"}, "good": {"command": "y"}}}`,
	})
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	configs, problems := Load(files)
	tooltest.Has(t, fmt.Sprint(len(configs), problems), "1 [", "a.toml: it has no [[server]]", "b.json: line 2", `c.json: server "bad": args has a string`)
}

func FuzzExpand(f *testing.F) {
	f.Add("${A:-${B}} $C ${")
	f.Fuzz(func(t *testing.T, s string) {
		if got, err := expand(s); !strings.Contains(s, "${") && (got != s || err != nil) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestALoggedMessageIsNotTakenForOne(t *testing.T) {
	const message = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
	var passed strings.Builder
	tooltest.Check(t, copyMessages(strings.NewReader(`{"level":30,"got":{"jsonrpc":"2.0"}}`+"\n{\"jsonrpc\"\n"+message), &passed, new(log)))
	if passed.String() != message {
		t.Errorf("passed %q", passed.String())
	}
}
