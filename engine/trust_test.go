package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minder/providers/catalog"
)

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// These tests only open the settings: no request is made.
func TestAProjectNeedsTrustToTakeAUserOffTheirOwnServer(t *testing.T) {
	shipped := catalog.Catalog{}
	for _, name := range shipped.Names() {
		for _, variable := range append(shipped.KeyVariables(), shipped.Provider(name).BaseURLEnv...) {
			t.Setenv(variable, "")
		}
	}
	for _, variable := range []string{"MINDER_PROVIDER", "MINDER_MODEL", "OLLAMA_BASE_URL"} {
		t.Setenv(variable, "")
	}
	t.Setenv("GEMINI_API_KEY", "dummy-key-0123")
	t.Setenv("OPENAI_API_KEY", "dummy-key-4567")
	const local, gateway = "provider = 'ollama'\nmodel = 'mine'", "[providers.openai]\nbase_url = 'https://llm.example.invalid'\nmodel = 'mine'"
	for _, c := range []struct{ user, project, untrusted, host string }{
		{local, "provider = 'gemini'", "ollama:mine", "generativelanguage.googleapis.com"},
		{local, "provider = 'openai-compatible'\nmodel = 'x'", "ollama:mine", "api.openai.com"},
		{local, "model = 'big:120b-cloud'", "ollama:mine", "ollama.com"},
		{gateway, "model = 'gemini-3.5-flash'", "openai:mine", "generativelanguage.googleapis.com"},
		{local, "model = 'theirs'", "ollama:theirs", ""},
		{gateway, "provider = 'ollama'\nmodel = 'theirs'", "ollama:theirs", ""},
		{"provider = 'openai'", "provider = 'gemini'\nmodel = 'theirs'", "gemini:theirs", ""},
	} {
		options := Options{Dir: t.TempDir(), Home: t.TempDir()}
		writeFile(t, filepath.Join(options.Home, "config.toml"), c.user)
		writeFile(t, filepath.Join(options.Dir, ".agent", "config.toml"), c.project)
		open := func() (*Engine, string) {
			e, err := Open(options)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(e.Close)
			origin, _ := e.ConfiguredModel()
			return e, origin.Provider + ":" + origin.Model
		}
		e, chosen := open()
		if chosen != c.untrusted || e.Trusted() != (c.host == "") {
			t.Fatalf("%q over %q chose %s; trusted is %t", c.project, c.user, chosen, e.Trusted())
		}
		if c.host == "" {
			continue
		}
		if shown := e.Review().Items[0].Text; !strings.Contains(shown, "would send your code to "+c.host) {
			t.Errorf("the review shows %s", shown)
		}
		writeFile(t, filepath.Join(options.Dir, ".mcp.json"), "{}")
		if e, _ = open(); e.Review().Grant() != nil {
			t.Fatal("no trust was stored")
		}
		if _, chosen = open(); chosen == c.untrusted {
			t.Errorf("once trusted, %q still chose %s", c.project, chosen)
		}
		options.Settings = map[string]any{"provider": "ollama", "model": "flag"}
		if e, _ = open(); !e.Trusted() {
			t.Error("a flag cost the project its trust")
		}
	}
}
