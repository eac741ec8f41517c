package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func sources(t testing.TB, user, project string, env map[string]string, flags map[string]any) Sources {
	dir := t.TempDir()
	from := Sources{
		User: filepath.Join(dir, "user.toml"), Project: filepath.Join(dir, "project.toml"),
		Getenv: func(name string) string { return env[name] }, Flags: flags,
	}
	for path, content := range map[string]string{from.User: user, from.Project: project} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return from
}

func load(t *testing.T, from Sources) *Config {
	t.Helper()
	c, err := Load(from)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestTheStrongestSourceWins(t *testing.T) {
	env, flags := map[string]string{"MINDER_MODEL": "env"}, map[string]any{"model": "flag"}
	for want, from := range map[string]Sources{
		"user":    sources(t, `model = "user"`, "", nil, nil),
		"project": sources(t, `model = "user"`, `model = "project"`, nil, nil),
		"env":     sources(t, `model = "user"`, `model = "project"`, env, nil),
		"flag":    sources(t, `model = "user"`, `model = "project"`, env, flags),
	} {
		if c := load(t, from); c.Model != want || c.MaxSteps != 500 || c.Source("max_steps") != "default" {
			t.Errorf("want %s, got %+v", want, c.Settings)
		}
	}
}

func TestAModelStaysWithItsProvider(t *testing.T) {
	const user = "provider = 'anthropic'\nmodel = 'claude'"
	for provider, want := range map[string]string{"openai": "", "anthropic": "claude"} {
		if c := load(t, sources(t, user, "", map[string]string{"MINDER_PROVIDER": provider}, nil)); c.Model != want {
			t.Errorf("with %s the model is %q", provider, c.Model)
		}
	}
}

func TestAProjectLoosensNothingUntilTrusted(t *testing.T) {
	from := sources(t, `allow = "ls *"`, "approve = 'all'\nallow = ['make *']\nmodel = 'm'", nil, map[string]any{"allow": []string{"go *"}})
	c := load(t, from)
	if c.Approve != "edits" || c.Model != "m" || !slices.Equal(c.Allow, []string{"ls *", "go *"}) || len(c.NeedTrust) != 2 {
		t.Fatalf("untrusted: %+v", c.Settings)
	}
	c, _ = c.Trusted()
	if c.Approve != "all" || !slices.Equal(c.Allow, []string{"ls *", "make *", "go *"}) {
		t.Fatalf("trusted: %+v", c.Settings)
	}
	if same, _ := c.Reload(); same.Approve != "all" {
		t.Error("a reload lost the trust")
	}
	if err := os.WriteFile(from.Project, []byte("approve = 'all'\nallow = ['*']"), 0o600); err != nil {
		t.Fatal(err)
	}
	if changed, _ := c.Reload(); changed.Approve != "edits" {
		t.Error("trust carried over to other content")
	}
}

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	c := load(t, sources(t, "\ufeff\r\n\r\nApprove = \"ALL\"\r\nMax-Steps = \"7\"  \r\n", "", nil, nil))
	if c.Approve != "all" || c.MaxSteps != 7 {
		t.Errorf("got %+v", c.Settings)
	}
}

func TestAMistakeNamesItsFileAndTheCure(t *testing.T) {
	for content, want := range map[string]string{
		`modl = "x"`:         `user.toml: unknown key "modl"; did you mean "model"?`,
		`approve = "edit"`:   `user.toml: approve must be one of ask, edits, all, not "edit"; did you mean "edits"?`,
		`max_steps = "many"`: `user.toml: max_steps must be a number`,
		"keys" + strings.Repeat(".a", 99) + " = 1": "keys.a nests more than 64 tables",
		`max_steps = 1.5`:                          `must be a whole number`,
		`max_steps = -1`:                           `must be at least 1`,
		`model = 5`:                                `model must be text in quotes`,
		`allow = [1]`:                              `allow has an item that must be text`,
		"\nmodel = gpt":                            `user.toml:2:`,
		"[model]\nname = 'x'":                      `model must be text`,
		"modl = 1\naprove= 2":                      `"approve"`,
	} {
		if _, err := Load(sources(t, content, "", nil, nil)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}

func FuzzAnyFileLoadsOrIsRefused(f *testing.F) {
	f.Add("allow = [[]]\n[verify]\ncommands = {}")
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := Load(sources(t, content, "", nil, nil)); err != nil && !strings.Contains(err.Error(), "user.toml") {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	from := sources(b, `model = "m"`, "", nil, map[string]any{"approve": "all"})
	for b.Loop() {
		if _, err := Load(from); err != nil {
			b.Fatal(err)
		}
	}
}
