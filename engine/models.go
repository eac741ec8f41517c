package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/providers"
	"minder/providers/catalog"
	"minder/tools"
	"minder/tools/kit/proc"
)

type modelsShared struct {
	catalog *catalog.Catalog
	budget  providers.Budget
	// reached is set once any request has succeeded, which proves the set-up.
	reached atomic.Bool
}

func (e *Engine) openModels() error {
	if source := e.Config.Source("max_cost"); source != "" && e.Config.MaxCost == 0 {
		return Usagef("%s: max_cost must be above 0; leave it out for no limit", source)
	}
	e.models.budget.Limit = e.Config.MaxCost
	e.models.catalog = e.newCatalog()
	proc.Hide(e.Catalog().KeyVariables()...)
	return nil
}

func (e *Engine) newCatalog() *catalog.Catalog {
	settings := e.Config
	named := map[string]catalog.Provider{}
	maps.Copy(named, settings.Providers)
	for name, p := range named {
		p.BaseURLSource = settings.Source("providers." + name + ".base_url")
		named[name] = p
	}
	if ollama := named["ollama"]; settings.OllamaBaseURL != "" {
		ollama.BaseURL, ollama.BaseURLSource = settings.OllamaBaseURL, strings.TrimPrefix(settings.Source("ollama_base_url"), "$")
		named["ollama"] = ollama
	}
	return &catalog.Catalog{
		Providers: named,
		Models:    settings.ModelFacts,
		Window:    settings.ContextWindow,
		Wish:      catalog.Wish{Effort: settings.Effort, Budget: settings.ThinkingBudget},
		Getenv:    os.Getenv,
		Keys:      &catalog.KeyFile{Path: e.Project.UserDir("keys.json")},
	}
}

// Catalog returns what is known of providers, their keys and their models.
func (e *Engine) Catalog() *catalog.Catalog { return e.models.catalog }

// ConfiguredModel returns the model that a new session begins with.
func (e *Engine) ConfiguredModel() (providers.Origin, error) {
	provider, model := e.Config.Provider, e.Config.Model
	if e.modelIsForAnother() {
		model = ""
	}
	origin, err := e.Catalog().Choose(provider, model)
	if source := e.Config.Source("provider"); err != nil && source != "" && source != "flag" {
		err = fmt.Errorf("%s: %w", source, err)
	}
	return origin, err
}

// modelIsForAnother reports whether the model was named with no provider beside
// it, and is another vendor's than the provider that a stronger source chose.
func (e *Engine) modelIsForAnother() bool {
	provider, home := strings.ToLower(e.Config.Provider), e.Catalog().Home(e.Config.Model)
	overridden := e.Config.Source("provider") == "flag" && e.Config.Source("model") != "flag" ||
		e.setForThisRun("provider") && !e.setForThisRun("model")
	servesAny := provider == string(providers.OpenAICompatible) || e.Catalog().Provider(provider).Model == ""
	return overridden && home != "" && home != provider && !servesAny
}

func (e *Engine) setForThisRun(key string) bool {
	source := e.Config.Source(key)
	return source == "flag" || strings.HasPrefix(source, "$")
}

// OverBudget returns why nothing more may be spent under --max-cost, or nil.
func (e *Engine) OverBudget() error { return e.models.budget.Check() }

type modelsState struct {
	mu sync.Mutex
	// client is nil for as long as problem says why there is none.
	client  *providers.Client
	problem error
	// recorded is the ledger's last choice.
	recorded event.ModelChosen
}

func (s *Session) wireModels() error {
	s.fold(s.foldModel)
	s.onReady(s.chooseModel)
	s.narrow(s.suitsModel)
	s.hook(agent.Hooks{
		BeforeTurn: func(context.Context) error { return s.ModelReady() },
		BeforeStep: s.inspectModel,
	})
	return nil
}

func (s *Session) foldModel(r event.Record) {
	if chosen, ok := r.Event.(event.ModelChosen); ok {
		s.models.mu.Lock()
		s.models.recorded = chosen
		s.models.mu.Unlock()
		s.setStatus(func(status *event.Status) { status.Origin, status.Window = chosen.Origin, chosen.Window })
	}
}

var scripted = event.ModelChosen{Origin: providers.Origin{Provider: "demo", Model: "scripted"}, Window: 200_000}

// chooseModel settles the first model. A problem waits until the model is needed.
func (s *Session) chooseModel() {
	if s.engine.options.Scripted != nil {
		s.recordModel(scripted)
		return
	}
	origin, err := s.firstModel()
	if err == nil {
		err = s.useModel(origin)
	}
	if err != nil {
		s.models.mu.Lock()
		s.models.problem = UsageError{errors.Join(s.engine.Catalog().Keys.Check(), err)}
		s.models.mu.Unlock()
		s.setStatus(func(status *event.Status) { status.Origin = origin })
	}
}

// firstModel returns a child's model, or the one that a resumed session last
// used, or else the configured one. Flags and variables beat the ledger.
func (s *Session) firstModel() (providers.Origin, error) {
	e := s.engine
	if s.parent != nil {
		return s.childModel()
	}
	configured, err := e.ConfiguredModel()
	last := s.Status().Origin
	if last.Provider == "" || e.setForThisRun("model") || e.setForThisRun("provider") && last.Provider != configured.Provider {
		return configured, err
	}
	if _, gone := s.newClient(last); gone != nil && err == nil && !s.start.Guest {
		s.notify(event.Warn, "This session goes on with %s instead of %s: %v.", configured.Model, last.Model, gone)
		return configured, nil
	}
	return last, nil
}

// childModel falls back to the parent's model when an agent's file names a
// provider that this user has not set up.
func (s *Session) childModel() (providers.Origin, error) {
	parents, err := s.parent.client()
	if err != nil {
		return providers.Origin{}, err
	}
	inherited := new(parents.Target()).Origin()
	origin, err := s.engine.Catalog().Resolve(s.child.Model, inherited)
	if err == nil {
		_, err = s.newClient(origin)
	}
	if err != nil {
		s.notify(event.Warn, "%s runs on %s instead of %q: %v", s.child.Name, inherited.Model, s.child.Model, err)
		return inherited, nil
	}
	return origin, nil
}

func (s *Session) newClient(origin providers.Origin) (*providers.Client, error) {
	e := s.engine
	options := providers.Options{Retries: e.Config.MaxRetries, Stall: e.Config.StallTimeout, Budget: &e.models.budget}
	options.Unfinished = func(usage providers.Usage, cost *float64) {
		s.Emit(event.Spent{On: "an unfinished reply", Usage: usage, Cost: cost})
	}
	if opened := s.root().start.Origin; opened == event.OriginLoop || opened == event.OriginBoard {
		options.Patient = e.models.reached.Load
	}
	client, err := e.Catalog().Client(origin, options)
	if err != nil {
		return nil, err
	}
	return client, e.models.budget.Admit(client.Target().Model)
}

func (s *Session) useModel(origin providers.Origin) error {
	client, err := s.newClient(origin)
	if err != nil {
		return err
	}
	s.models.mu.Lock()
	s.models.client, s.models.problem = client, nil
	s.models.mu.Unlock()
	s.recordClient(client)
	return nil
}

func (s *Session) recordClient(client *providers.Client) {
	target := client.Target()
	s.recordModel(event.ModelChosen{Origin: target.Origin(), Window: target.Model.Window})
}

func (s *Session) recordModel(chosen event.ModelChosen) {
	s.models.mu.Lock()
	known := s.models.recorded == chosen
	s.models.mu.Unlock()
	if !known && !s.start.Guest {
		s.Emit(chosen)
	}
}

// SwitchModel makes another model answer from the next step on. The name is a
// tier, a provider, a model, or "provider:model".
func (s *Session) SwitchModel(name string) (providers.Origin, error) {
	if s.engine.options.Scripted != nil {
		return scripted.Origin, errors.New("the demo has only its scripted model")
	}
	origin, err := s.engine.Catalog().Resolve(name, s.Status().Origin)
	if err != nil {
		return origin, err
	}
	return origin, s.useModel(origin)
}

// ModelReady returns a UsageError that says why no model can be asked, or nil.
func (s *Session) ModelReady() error {
	_, err := s.client()
	return err
}

// client returns nil, and no error, for a scripted model.
func (s *Session) client() (*providers.Client, error) {
	s.models.mu.Lock()
	defer s.models.mu.Unlock()
	return s.models.client, s.models.problem
}

// inspectModel learns the true window, where a server tells it, before anything is measured against it.
func (s *Session) inspectModel(ctx context.Context) error {
	if client, _ := s.client(); client != nil {
		client.Inspect(ctx)
		client, _ = s.client() // the user may have switched meanwhile
		s.recordClient(client)
	}
	return nil
}

// suitsModel keeps a small local model to the core tools, unless its agent names others.
func (s *Session) suitsModel(tool tools.Tool) bool {
	if tool.Core || s.child.Tools != nil || s.engine.Config.OllamaTools == "all" {
		return true
	}
	client, _ := s.client()
	return client == nil || client.Target().Kind != providers.Ollama
}

// model returns what answers this session.
func (s *Session) model() agent.Model {
	if s.engine.options.Scripted != nil {
		return s.engine.options.Scripted
	}
	return chosenModel{s}
}

// chosenModel asks whichever model is the session's at that moment.
type chosenModel struct{ s *Session }

func (m chosenModel) Send(ctx context.Context, request *providers.Request, listener providers.Listener) (providers.Reply, error) {
	client, err := m.s.client()
	if err != nil {
		return providers.Reply{}, err
	}
	listener.Quiet = func(quiet bool) {
		doing := "thinking"
		if quiet {
			doing = "waiting for " + client.Target().Name
		}
		m.s.publish(event.Activity{Doing: doing})
	}
	reply, err := client.Send(ctx, request, listener)
	if err == nil {
		m.s.engine.models.reached.Store(true)
	}
	return reply, err
}
