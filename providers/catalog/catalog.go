// Package catalog turns names into clients. It knows the providers, their keys,
// and each model's window, price and way of thinking.
package catalog

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pelletier/go-toml/v2"

	"minder/providers"
	"minder/providers/anthropic"
	"minder/providers/chat"
	"minder/providers/gemini"
	"minder/providers/ollama"
	"minder/providers/responses"
	"minder/tools/kit/text"
)

var dialects = map[providers.Kind]providers.Dialect{
	providers.Anthropic:        anthropic.Dialect{},
	providers.OpenAI:           responses.Dialect{},
	providers.OpenAICompatible: chat.Dialect{},
	providers.Gemini:           gemini.Dialect{},
	providers.Ollama:           ollama.Dialect{},
}

//go:embed catalog.toml
var shippedFile []byte

type tables struct {
	Order     []string
	Providers map[string]Provider
	Models    map[string]Facts
}

var shipped = sync.OnceValue(func() (t tables) {
	if err := toml.Unmarshal(shippedFile, &t); err != nil {
		panic("catalog.toml: " + err.Error())
	}
	return t
})

// Catalog is the shipped data under the user's settings.
type Catalog struct {
	// Providers and Models are the user's tables.
	Providers map[string]Provider
	Models    map[string]Facts
	// Window, if set, is the window of every model.
	Window int
	Wish   Wish

	Getenv func(name string) string
	Keys   *KeyFile
}

// ErrNoProvider means that none is chosen and none has a key.
var ErrNoProvider = errors.New("no API key is set. Set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY, " +
	"or paste one with /key on the full screen; for a local model, use --provider ollama. " +
	"A chat subscription is not an API key. `minder demo` needs no key")

// Names lists the providers: the shipped ones, then the user's.
func (c *Catalog) Names() []string {
	names := slices.Clone(shipped().Order)
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Provider returns a provider's settings.
func (c *Catalog) Provider(name string) Provider {
	provider, own := shipped().Providers[name], c.Providers[name]
	overlay(&provider, own)
	// A key that was set for one address must not follow a vendor's variable to
	// another, and OLLAMA_HOST is often where a server listens, not where to find it.
	if own.BaseURL != "" && (own.KeyEnv != nil || name == string(providers.Ollama)) {
		provider.BaseURLEnv = own.BaseURLEnv
	}
	return provider
}

// lookUp returns a provider's name as the catalog spells it.
func (c *Catalog) lookUp(name string) (string, bool) {
	names := c.Names()
	if i := slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, strings.TrimSpace(name)) }); i >= 0 {
		return names[i], true
	}
	return name, false
}

// Choose completes a choice of which either part may be empty. With no
// provider it takes the model's own if that has a key, else the first that has one.
func (c *Catalog) Choose(provider, model string) (providers.Origin, error) {
	if provider == "" {
		provider = c.withKey(c.Home(model))
		if chosen := c.Keys.Chosen(); provider == chosen.Provider {
			model = cmp.Or(model, chosen.Model)
		}
	}
	if provider == "" {
		return providers.Origin{}, ErrNoProvider
	}
	provider, known := c.lookUp(provider)
	if !known {
		return providers.Origin{}, text.Unknown("provider", provider, c.Names())
	}
	origin := providers.Origin{Provider: provider, Model: cmp.Or(strings.TrimSpace(model), c.Provider(provider).Model)}
	if origin.Model == "" {
		return origin, fmt.Errorf("%s has no default model: name one with --model, or with model in [providers.%[1]s]", provider)
	}
	return origin, nil
}

// withKey returns the provider to use when none is chosen. A key in the
// environment counts before one that was pasted.
func (c *Catalog) withKey(preferred string) string {
	var stored string
	for _, name := range append([]string{preferred}, c.Names()...) {
		endpoint, _ := c.Endpoint(name) // a fault of the one that is chosen is reported, not passed over
		switch {
		case endpoint.Key == "" || endpoint.Kind == providers.Ollama:
		case name == preferred || endpoint.KeySource != c.Keys.Path:
			return name
		case stored == "":
			stored = name
		}
	}
	return cmp.Or(c.Keys.Chosen().Provider, stored)
}

// Resolve reads a name for a model: a tier, "provider", "provider:model",
// "provider model", or a model. What it leaves open is as in current.
func (c *Catalog) Resolve(name string, current providers.Origin) (providers.Origin, error) {
	name = strings.TrimSpace(name)
	p := c.Provider(current.Provider)
	tiers := map[string]string{"": "", "inherit": "", "small": p.Small, "medium": p.Medium, "large": p.Large, "haiku": p.Small, "sonnet": p.Medium, "opus": p.Large}
	if model, ok := tiers[strings.ToLower(name)]; ok {
		return c.Choose(current.Provider, cmp.Or(model, current.Model))
	}
	first, rest := name, ""
	if i := strings.IndexAny(name, ": "); i >= 0 {
		first, rest = name[:i], name[i+1:]
	}
	if _, ok := c.lookUp(first); ok || strings.Contains(name, " ") {
		return c.Choose(first, rest)
	}
	if c.foreign(name, current.Provider) {
		return c.Choose(c.Home(name), name)
	}
	return c.Choose(current.Provider, name)
}

// Home returns the provider that makes a model, or "" if that is not known.
func (c *Catalog) Home(model string) string {
	if strings.Contains(model, "/") {
		return ""
	}
	return c.facts("", model).Provider
}

// foreign reports whether a model is known to be one that a provider does not serve.
func (c *Catalog) foreign(model, provider string) bool {
	home, own := c.Home(model), c.Home(shipped().Providers[provider].Model)
	servesOnlyItsOwn := own == provider || provider == string(providers.Ollama) && home != "deepseek"
	return home != "" && home != provider && servesOnlyItsOwn
}

// Client returns a client for a model. It does no I/O but to read the key file.
func (c *Catalog) Client(origin providers.Origin, options providers.Options) (*providers.Client, error) {
	endpoint, err := c.Endpoint(origin.Provider)
	if err != nil {
		return nil, err
	}
	if c.LacksKey(endpoint) {
		return nil, &NoKeyError{Provider: origin.Provider, Variable: endpoint.KeySource}
	}
	options.Secrets = c.Secrets()
	target := providers.Target{Endpoint: endpoint, Model: c.Model(endpoint, origin.Model)}
	return providers.NewClient(dialects[endpoint.Kind], target, options), nil
}

// Try returns why an endpoint's key is no good, or nil. It asks for a few
// tokens, since a list of models may be public, or be given to an empty account.
func (c *Catalog) Try(ctx context.Context, endpoint providers.Endpoint) error {
	const fewTokens, patience = 16, 20 * time.Second
	model := providers.Model{ID: c.Provider(endpoint.Name).Model, Output: fewTokens}
	client := providers.NewClient(dialects[endpoint.Kind], providers.Target{Endpoint: endpoint, Model: model}, providers.Options{Stall: patience})
	_, err := client.Send(ctx, &providers.Request{Messages: []*providers.Message{providers.UserText("Say OK.")}}, providers.Listener{})
	switch providers.KindOf(err) {
	case providers.ErrModelNotFound, providers.ErrRateLimit, providers.ErrOverloaded:
		return nil // these come after the key has been accepted
	default:
		return err
	}
}

// overlay copies the fields of over that are set.
func overlay[T any](base *T, over T) {
	to, from := reflect.ValueOf(base).Elem(), reflect.ValueOf(over)
	for i := range from.NumField() {
		if !from.Field(i).IsZero() {
			to.Field(i).Set(from.Field(i))
		}
	}
}
