package engine

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"sync"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/engine/permit"
	"minder/policy"
	"minder/policy/hooks"
	"minder/policy/sandbox"
	"minder/policy/trust"
	"minder/providers"
	"minder/tools"
	"minder/tools/kit/safefile"
)

type policyShared struct {
	review *trust.Review
	// trusted is how the review stood at Open; declined means that the user chose to go on without.
	trusted, declined bool
	// move says what the project's choice of model would do, if that needs trust.
	move     string
	rules    *policy.Rules
	writable []string
	// hooks are compiled for the first session that runs anything, so a broken one stops no listing or undo.
	hooks func() (*hooks.Set, error)
}

type policyState struct {
	guard *permit.Guard
	// unready is why a guest may run nothing.
	unready error
}

func (e *Engine) openPolicy() (err error) {
	if err := e.guardModel(); err != nil {
		return err
	}
	own, ownErr := hooks.Read(e.Project.Home)
	var theirs []hooks.File
	var theirErr error
	if dir := e.Project.AgentDir(""); dir != e.Project.Home {
		theirs, theirErr = hooks.Read(dir)
	}
	if e.reviewProject(theirs); e.Trusted() {
		if own = append(own, theirs...); len(e.Config.NeedTrust) > 0 {
			if e.Config, err = e.Config.Trusted(); err != nil {
				return err
			}
		}
	}
	e.policy.hooks = sync.OnceValues(func() (*hooks.Set, error) {
		set, err := policy.LoadHooks(own)
		return set, errors.Join(ownErr, theirErr, err)
	})
	saved, err := policy.LoadSaved(e.savedRules())
	if err != nil {
		return err
	}
	c := e.Config
	e.policy.writable = slices.Concat(c.Sandbox.Writable, saved.Writable)
	e.policy.rules, err = policy.NewRules(slices.Concat(c.Allow, saved.Allow), c.Ask, c.Deny, c.DisableRules)
	return err
}

func (e *Engine) savedRules() string { return e.Project.Path("rules.toml") }

// PolicyReady returns a UsageError if nothing may run: a hook is broken, or the
// project has hooks on which the user has not decided.
func (e *Engine) PolicyReady() error {
	if _, err := e.policy.hooks(); err != nil {
		return UsageError{err}
	}
	if review := e.policy.review; !e.Trusted() && !e.policy.declined && review.Has(trust.Hook) {
		return Usagef("this project has hooks, and its content is not trusted as it stands: %s. "+
			"Review it with `minder trust`, or pass --trust for this run", review.Summary())
	}
	return nil
}

// unconfined returns why commands are not sandboxed, or nil if they are.
func (e *Engine) unconfined() error {
	switch {
	case e.options.NoSandbox:
		return errors.New("--no-sandbox was given")
	case !e.Config.Sandbox.Enabled:
		return errors.New("sandbox.enabled is false")
	}
	return sandbox.Available()
}

func (s *Session) wirePolicy() error {
	e := s.engine
	onlyWatches := s.start.Guest || s.start.Origin == event.OriginClaude
	if s.policy.unready = e.PolicyReady(); s.policy.unready != nil && !onlyWatches {
		return s.policy.unready
	}
	g := s.newGuard()
	s.policy.guard, s.status.Sandbox = g, g.Sandbox != nil
	s.hook(agent.Hooks{OnRequest: g.OnContext(), Display: g.Display, AroundCall: g.AroundCall})
	s.rewriteSystem(g.BeforeAgentStart)
	if !e.Trusted() && s.parent == nil && !onlyWatches {
		s.onReady(func() {
			skipped := "Skipped this project's untrusted content: " + e.policy.review.Summary() + "."
			if e.policy.move != "" {
				skipped += " Its choice of model " + e.policy.move + "."
			}
			s.publish(event.Notice{Level: event.Warn, Text: skipped + " Review it with `minder trust`, or pass --trust."})
		})
	}
	return nil
}

func (s *Session) newGuard() *permit.Guard {
	e, p := s.engine, s.Project
	set, _ := e.policy.hooks() // PolicyReady reports the error
	place := policy.Place{Dir: p.Dir, Workspace: p.Workspace, Project: p.Root, Git: p.CommonDir, Minder: p.Home, Readable: s.readable}
	if home, err := os.UserHomeDir(); err == nil {
		place.Home = safefile.Resolve(p.Dir, home)
	}
	g := &permit.Guard{
		Policy:   policy.Policy{Place: place, Rules: e.policy.rules, Hooks: set},
		Grants:   &permit.Grants{File: e.savedRules()},
		Mode:     func() string { return s.root().Status().Approve },
		LookOnly: s.lookOnly,
		Tool:     func(name string) (tools.Tool, bool) { return agent.Find(s.tools(), name) },
		Keys:     e.knownKeys,
		Ask:      s.Ask,
		Emit:     s.Emit,
	}
	if s.parent != nil {
		g.Grants = s.parent.policy.guard.Grants
	}
	if s.parent != nil && s.parent.Project.Workspace == p.Workspace {
		g.Sandbox = s.parent.policy.guard.Sandbox
	} else if e.unconfined() == nil {
		dirs := []string{p.Workspace, p.GitDir, p.CommonDir}
		for _, dir := range e.policy.writable {
			dirs = append(dirs, safefile.Resolve(p.Root, dir))
		}
		g.Sandbox = sandbox.New(slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" }), place.Home, p.Home)
		s.onClose(g.Sandbox.Close)
	}
	return g
}

func (s *Session) lookOnly() string {
	switch {
	case !s.readOnly():
		return ""
	case s.child.ReadOnly || !s.root().Status().Plan:
		return "a read-only agent's role"
	}
	return "plan mode"
}

func (e *Engine) knownKeys() []string {
	keys := e.Catalog().Secrets()
	if key := os.Getenv("TAVILY_API_KEY"); key != "" {
		keys = append(keys, key)
	}
	return keys
}

// isSecret reports whether a file must stay out of attachments and instructions.
func (s *Session) isSecret(path string) bool { return s.policy.guard.Policy.Secret(path) }

// mask takes known key values out of text.
func (s *Session) mask(text string) string { return s.policy.guard.Mask(text) }

// beforeCompact returns an error if a hook forbids compacting these messages.
func (s *Session) beforeCompact(ctx context.Context, messages []*providers.Message) error {
	return s.policy.guard.BeforeCompact(ctx, messages)
}

// judgeCommand rules on a line that minder itself would run in dir, without asking anyone.
func (s *Session) judgeCommand(ctx context.Context, line, dir string) permit.Ruling {
	if err := s.policy.unready; err != nil {
		return permit.Ruling{Action: policy.Block, By: "trust", Reason: err.Error()}
	}
	return s.policy.guard.Command(ctx, line, dir)
}

// permitCommand is judgeCommand, asking under title if need be. A yes holds for the session and its children.
func (s *Session) permitCommand(ctx context.Context, title, line, dir string) (start func(*exec.Cmd) error, err error) {
	if s.policy.unready != nil {
		return nil, s.policy.unready
	}
	return s.policy.guard.Permit(ctx, title, line, dir)
}

// Judge rules on a call without running it or asking anyone.
func (s *Session) Judge(ctx context.Context, call policy.Call) permit.Ruling {
	return s.policy.guard.Judge(ctx, call)
}
