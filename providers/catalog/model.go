package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"minder/providers"
)

// Facts is a [models."NAME"] table.
type Facts struct {
	// Provider makes the model.
	Provider string
	// Retired is no longer served by its maker, though it may be by others.
	Retired   bool
	Window    int   `key:"window" min:"1024"`
	MaxOutput int   `key:"max_output" toml:"max_output" min:"16"`
	Vision    *bool `key:"vision"`
	// Alternating is as in providers.Model. Any other model's server says so when it refuses.
	Alternating bool
	// Thinking is how the model is told to think, Efforts lists the efforts
	// that it takes, and Effort is the one to use when the user names none.
	Thinking string   `key:"thinking" oneof:"effort budget never"`
	Efforts  []string `key:"efforts" oneof:"none minimal low medium high xhigh max"`
	Effort   string   `key:"effort" oneof:"none minimal low medium high xhigh max"`

	Input      *float64 `key:"input"`
	Output     *float64 `key:"output"`
	CacheRead  *float64 `key:"cache_read" toml:"cache_read"`
	CacheWrite *float64 `key:"cache_write" toml:"cache_write"`
}

const (
	// unknownWindow is modest, since an overflow only costs a compaction.
	unknownWindow = 128_000
	// ollamaWindow fits in the memory of an ordinary machine.
	ollamaWindow = 32_768
)

// Model returns what is known of a model at an endpoint.
func (c *Catalog) Model(e providers.Endpoint, id string) providers.Model {
	facts := c.facts(e.Name, id)
	window := cmp.Or(facts.Window, unknownWindow)
	model := providers.Model{ID: id, Price: facts.price(), Blind: facts.Vision != nil && !*facts.Vision}
	model.Alternating = facts.Alternating && e.Kind == providers.OpenAICompatible
	if e.Kind == providers.Ollama {
		window = cmp.Or(lookUpFacts(c.Models, e.Name, id).Window, ollamaWindow)
		facts.MaxOutput = cmp.Or(facts.MaxOutput, ollamaWindow) // or a small model may ramble for ever
		if e.Local && model.Price == nil && !inOllamaCloud(id) {
			model.Price = &providers.Price{}
		}
	}
	model.Window = cmp.Or(c.Window, window)
	model.Output = min(facts.MaxOutput, model.Window/providers.OutputShare)
	model.Thinking = c.Wish.fit(facts, e.Kind, model.Output)
	return model
}

// inOllamaCloud reports whether a local Ollama passes the model's requests on to its maker's servers.
func inOllamaCloud(id string) bool { return strings.HasSuffix(id, "cloud") }

// Priced lists the current models of a provider whose price is known.
func (c *Catalog) Priced(provider string) (ids []string) {
	for _, name := range slices.Sorted(maps.Keys(shipped().Models)) {
		id, own := strings.CutPrefix(name, provider+":")
		if facts := shipped().Models[name]; facts.price() != nil && !facts.Retired && (own || c.Home(id) == provider) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *Catalog) facts(provider, id string) Facts {
	facts := lookUpFacts(shipped().Models, provider, id)
	overlay(&facts, lookUpFacts(c.Models, provider, id))
	return facts
}

// lookUpFacts merges a model's families, the widest first, then its own entry,
// and then the one for that provider alone.
func lookUpFacts(table map[string]Facts, provider, id string) (facts Facts) {
	// Gateways put the vendor in front, and may write 4.5 for Claude's 4-5.
	bare := strings.ToLower(id[strings.LastIndex(id, "/")+1:])
	if strings.HasPrefix(bare, "claude-") {
		bare = strings.ReplaceAll(bare, ".", "-")
	}
	for i := range len(bare) + 1 {
		overlay(&facts, table[bare[:i]+"*"])
	}
	undated, _, _ := strings.Cut(strings.TrimSuffix(bare, ":latest"), "-202")
	for _, name := range []string{undated, bare, id, provider + ":" + id} {
		overlay(&facts, table[name])
	}
	return facts
}

func (f Facts) price() *providers.Price {
	if f.Input == nil || f.Output == nil {
		return nil
	}
	return &providers.Price{
		Input: *f.Input, Output: *f.Output, CacheRead: *cmp.Or(f.CacheRead, f.Input), CacheWrite: *cmp.Or(f.CacheWrite, f.Input),
	}
}
