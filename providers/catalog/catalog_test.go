package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"minder/providers"
)

func withEnv(t *testing.T, env ...string) *Catalog {
	return &Catalog{Keys: &KeyFile{Path: filepath.Join(t.TempDir(), "keys.json")}, Getenv: func(name string) string {
		for _, pair := range env {
			if value, ok := strings.CutPrefix(pair, name+"="); ok {
				return value
			}
		}
		return ""
	}}
}

func TestTheShippedFileHasNoUnknownKey(t *testing.T) {
	if err := toml.NewDecoder(strings.NewReader(string(shippedFile))).DisallowUnknownFields().Decode(&tables{}); err != nil {
		t.Fatal(err)
	}
	if len(shipped().Order) != len(shipped().Providers) {
		t.Error("the order does not list every provider")
	}
}

func TestChoose(t *testing.T) {
	for _, c := range []struct{ env, provider, model, want string }{
		{"GEMINI_API_KEY=g OPENAI_API_KEY=o ANTHROPIC_AUTH_TOKEN=a", "", "", "anthropic claude-sonnet-5"},
		{"GEMINI_API_KEY=g OPENAI_API_KEY=o", "", "", "openai gpt-5.4-mini"},
		{"GROQ_API_KEY=g OLLAMA_API_KEY=o", "", "", "groq openai/gpt-oss-120b"},
		{"ANTHROPIC_API_KEY=a GEMINI_API_KEY=g", "", "gemini-9", "gemini gemini-9"},
		{"", " Ollama", "", "ollama llama3.2"},
		{"", "", "", "no API key is set"},
		{"", "antropic", "", `did you mean "anthropic"`},
	} {
		origin, err := withEnv(t, strings.Fields(c.env)...).Choose(c.provider, c.model)
		if got := fmt.Sprint(origin.Provider, " ", origin.Model, " ", err); !strings.Contains(got, c.want) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestAFaultySetUpIsReportedNotPassedOver(t *testing.T) {
	for _, fault := range []string{"ANTHROPIC_API_KEY=two words", "ANTHROPIC_BASE_URL=no-scheme"} {
		c := withEnv(t, fault, "ANTHROPIC_API_KEY=a", "OPENAI_API_KEY=o")
		origin, _ := c.Choose("", "")
		variable, _, _ := strings.Cut(fault, "=")
		if _, err := c.Client(origin, providers.Options{}); err == nil || !strings.Contains(err.Error(), variable) {
			t.Errorf("%s gave %v and %v", fault, origin, err)
		}
	}
}

func TestAKeyStaysWithItsOwnAddress(t *testing.T) {
	c := withEnv(t, "OPENAI_BASE_URL=http://other.invalid", "MINE=k")
	c.Providers = map[string]Provider{"openai-compatible": {BaseURL: "http://mine.invalid", KeyEnv: []string{"MINE"}}}
	if e, err := c.Endpoint("openai-compatible"); err != nil || e.BaseURL != "http://mine.invalid" || !c.Model(e, "devstral-2").Alternating {
		t.Errorf("got %+v and %v", e, err)
	}
}

func TestResolve(t *testing.T) {
	for _, c := range []struct{ current, name, want string }{
		{"anthropic", "small", "anthropic claude-haiku-4-5"},
		{"ollama", "large", "ollama now"},
		{"openai", "sonnet", "openai now"},
		{"anthropic", "openai", "openai gpt-5.4-mini"},
		{"anthropic", "ollama:qwen3:4b", "ollama qwen3:4b"},
		{"anthropic", "ollama  qwen3:4b", "ollama qwen3:4b"},
		{"ollama", "qwen3:4b", "ollama qwen3:4b"},
		{"ollama", "gpt-oss:20b", "ollama gpt-oss:20b"},
		{"anthropic", "gpt-5.5", "openai gpt-5.5"},
		{"openrouter", "openai/gpt-5.5", "openrouter openai/gpt-5.5"},
		{"openai-compatible", "claude-x", "openai-compatible claude-x"},
		{"anthropic", "opnai gpt-5", `did you mean "openai"`},
	} {
		origin, err := withEnv(t).Resolve(c.name, providers.Origin{Provider: c.current, Model: "now"})
		if got := fmt.Sprint(origin.Provider, " ", origin.Model, " ", err); !strings.Contains(got, c.want) {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestBaseURLs(t *testing.T) {
	for _, c := range []struct{ provider, env, want string }{
		{"ollama", "", "http://127.0.0.1:11434"},
		{"ollama", "OLLAMA_HOST=box", "http://box:11434"},
		{"ollama", "OLLAMA_HOST=0.0.0.0:99", "http://127.0.0.1:99"},
		{"ollama", "OLLAMA_HOST=[::1]", "http://[::1]:11434"},
		{"ollama", "OLLAMA_HOST=https://box/v1/", "https://box"},
		{"anthropic", "ANTHROPIC_BASE_URL=http://box/v1", "http://box"},
		{"openai", "OPENAI_BASE_URL=http://box/v1/", "http://box/v1"},
		{"openai", "OPENAI_BASE_URL=box:80", "OPENAI_BASE_URL: the base URL of openai must be like https://host/path"},
	} {
		endpoint, err := withEnv(t, c.env).Endpoint(c.provider)
		if got := endpoint.BaseURL; err == nil && got != c.want || err != nil && err.Error() != c.want {
			t.Errorf("%+v gave %s, %v", c, got, err)
		}
	}
}

func TestAnEndpointGetsOnlyItsOwnKey(t *testing.T) {
	c := withEnv(t, "OPENAI_API_KEY=from-env")
	c.Providers = map[string]Provider{"mine": {Kind: providers.OpenAI, BaseURL: "http://box"}}
	pasted, _ := c.Endpoint("anthropic")
	pasted.Key = "pasted"
	if err := c.Keys.Store(pasted, ""); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(c.Keys.Path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the key file is %v", info.Mode())
	}
	c.Keys = &KeyFile{Path: c.Keys.Path}
	for name, want := range map[string]string{"anthropic": "pasted", "openai": "from-env", "mine": "", "groq": ""} {
		if endpoint, _ := c.Endpoint(name); endpoint.Key != want {
			t.Errorf("%s gets %q", name, endpoint.Key)
		}
	}
	c.Providers["anthropic"] = Provider{BaseURL: "http://elsewhere"}
	if endpoint, _ := c.Endpoint("anthropic"); endpoint.Key != "" {
		t.Error("a pasted key went to another server")
	}
}

func TestKeyFiles(t *testing.T) {
	const formatOne = `{"format": 1, "provider": "groq", "keys": {"groq": {"base_url": "https://api.groq.com/openai/v1", "key": "gsk_secret"}}}`
	for content, want := range map[string]string{
		formatOne:                     "gsk_secret",
		"\ufeff" + formatOne + "\r\n": "gsk_secret",
		formatOne[:len(formatOne)-2]:  "damaged",
		`{"format": 2}`:               "newer minder",
	} {
		c := withEnv(t)
		if err := os.WriteFile(c.Keys.Path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		endpoint, _ := c.Endpoint("groq")
		if err := c.Keys.Check(); err == nil && endpoint.Key != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %q, %v", content, endpoint.Key, err)
		} else if err != nil && c.Keys.Store(endpoint, "") == nil {
			t.Errorf("%q was overwritten", content)
		}
	}
}

func TestThinkingIsPutInEachModelsTerms(t *testing.T) {
	type thinking = providers.Thinking
	for _, c := range []struct {
		provider, model string
		wish            Wish
		want            thinking
	}{
		{"anthropic", "claude-sonnet-5", Wish{}, thinking{On: true}},
		{"anthropic", "claude-sonnet-5", Wish{Budget: new(8000)}, thinking{On: true, Effort: "medium"}},
		{"anthropic", "claude-sonnet-5", Wish{Effort: "minimal"}, thinking{On: true, Effort: "low"}},
		{"anthropic", "claude-sonnet-5", Wish{Budget: new(0)}, thinking{Off: true}},
		{"anthropic", "claude-fable-5-1", Wish{Effort: "none"}, thinking{On: true, Effort: "low"}},
		{"anthropic", "claude-sonnet-5-5", Wish{Effort: "none"}, thinking{On: true, Effort: "low"}},
		{"anthropic", "claude-opus-5-6", Wish{Budget: new(0)}, thinking{On: true, Effort: "low"}},
		{"anthropic", "claude-haiku-4-5", Wish{Effort: "none"}, thinking{Off: true}},
		{"openai", "gpt-6.2-sol", Wish{Effort: "none"}, thinking{On: true, Effort: "low"}},
		{"openai", "gpt-6.2-sol", Wish{Effort: "max"}, thinking{On: true, Effort: "max"}},
		{"openai", "gpt-5.4-mini", Wish{Effort: "none"}, thinking{Off: true}},
		{"deepseek", "deepseek-flash", Wish{Effort: "low"}, thinking{On: true, Effort: "low"}},
		{"anthropic", "claude-novel-9", Wish{Effort: "max"}, thinking{On: true, Effort: "max"}},
		{"anthropic", "claude-haiku-4-5-20251001", Wish{}, thinking{}},
		{"anthropic", "claude-haiku-4-5", Wish{Effort: "low"}, thinking{On: true, Budget: 4096}},
		{"anthropic", "claude-sonnet-4-5", Wish{Budget: new(5)}, thinking{On: true, Budget: 1024}},
		{"anthropic", "claude-sonnet-4-5", Wish{Effort: "low", Budget: new(1 << 20)}, thinking{On: true, Budget: 24_000}},
		{"openai", "gpt-5.4-mini", Wish{}, thinking{On: true, Effort: "medium"}},
		{"openai", "gpt-5.4-mini", Wish{Effort: "max"}, thinking{On: true, Effort: "xhigh"}},
		{"openai", "gpt-5-nano", Wish{Effort: "none"}, thinking{On: true, Effort: "minimal"}},
		{"openai", "gpt-4o", Wish{Effort: "high"}, thinking{}},
		{"gemini", "gemini-3.5-flash", Wish{Budget: new(0)}, thinking{On: true, Effort: "minimal"}},
		{"gemini", "gemini-2.5-flash", Wish{Effort: "none"}, thinking{Off: true}},
		{"gemini", "gemini-2.5-pro", Wish{Effort: "none"}, thinking{On: true, Budget: 1024}},
		{"ollama", "llama3.2", Wish{}, thinking{}},
		{"ollama", "qwen3:4b", Wish{Effort: "high"}, thinking{On: true}},
		{"ollama", "gpt-oss:20b", Wish{Effort: "max"}, thinking{On: true, Effort: "high"}},
	} {
		catalog := withEnv(t)
		catalog.Wish = c.wish
		endpoint, _ := catalog.Endpoint(c.provider)
		if got := catalog.Model(endpoint, c.model).Thinking; got != c.want {
			t.Errorf("%s with %+v: got %+v, want %+v", c.model, c.wish, got, c.want)
		}
	}
}

func TestWindowsAndPrices(t *testing.T) {
	c := withEnv(t)
	c.Models = map[string]Facts{"Mine/X": {Window: 9000, Input: new(1.0), Output: new(2.0)}, "claude-sonnet-5": {Output: new(99.0)}}
	for name, want := range map[string]string{
		"anthropic:claude-sonnet-5":             "1000000 &{2 99 0.2 2.5}",
		"anthropic:claude-haiku-4-5-20251001":   "200000 &{1 5 0.1 1.25}",
		"anthropic:claude-sonnet-5-9":           "200000 <nil>",
		"openrouter:anthropic/claude-haiku-4.5": "200000 &{1 5 0.1 1.25}",
		"openai:gpt-5.4-pro":                    "272000 <nil>",
		"groq:openai/gpt-oss-120b":              "131072 &{0.15 0.6 0.075 0.15}",
		"openai-compatible:openai/gpt-oss-120b": "131072 <nil>",
		"deepseek:deepseek-flash":               "1000000 &{0.3 1.2 0.006 0.3}",
		"groq:Mine/X":                           "9000 &{1 2 1 1}",
		"ollama:gpt-oss:20b":                    "32768 &{0 0 0 0}",
		"ollama:gpt-oss:120b-cloud":             "32768 <nil>",
	} {
		provider, id, _ := strings.Cut(name, ":")
		endpoint, _ := c.Endpoint(provider)
		if model := c.Model(endpoint, id); fmt.Sprint(model.Window, model.Price) != want {
			t.Errorf("%s: got %v %v, want %s", name, model.Window, model.Price, want)
		}
	}
}

func TestOnlyCurrentModelsAreOffered(t *testing.T) {
	if got := fmt.Sprint(withEnv(t).Priced("deepseek")); got != "[deepseek-flash deepseek-v4-pro]" {
		t.Error(got)
	}
}

// BenchmarkShipped is what the catalog adds to start-up.
func BenchmarkShipped(b *testing.B) {
	for b.Loop() {
		if err := toml.Unmarshal(shippedFile, &tables{}); err != nil {
			b.Fatal(err)
		}
	}
}
