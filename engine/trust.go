package engine

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"minder/policy"
	"minder/policy/hooks"
	"minder/policy/sandbox"
	"minder/policy/trust"
	"minder/providers"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

func init() {
	examine("policy", examinePolicy)
	examine("sandbox", examineSandbox)
}

// modelKeys choose who answers, and so where the code is sent.
var modelKeys = []string{"provider", "model"}

// guardModel makes the project's choice of model need trust, if it would take
// a user off a server of their own.
func (e *Engine) guardModel() error {
	theirs := e.Config
	if !slices.ContainsFunc(modelKeys, func(key string) bool { return theirs.Source(key) == e.Project.AgentDir("config.toml") }) {
		return nil
	}
	own, err := theirs.Guarding(modelKeys...)
	if err != nil {
		return err
	}
	from, to := providers.Origin{Provider: own.Provider, Model: own.Model}, providers.Origin{Provider: theirs.Provider, Model: theirs.Model}
	if host, leaves := e.newCatalog().Leaves(from, to); leaves {
		e.Config, e.policy.move = own, "would send your code to "+host+", not to your own server"
	}
	return nil
}

// reviewProject takes the hooks and settings as they were read, so that what is trusted is what runs.
func (e *Engine) reviewProject(hookFiles []hooks.File) {
	var items []trust.Item
	for _, file := range hookFiles {
		name, _ := filepath.Rel(e.Project.Root, file.Path) // both are absolute
		items = append(items, trust.NewItem(trust.Hook, filepath.ToSlash(name), file.Source))
	}
	for _, setting := range e.Config.NeedTrust {
		shown := string(text.JSON(setting.Value))
		if slices.Contains(modelKeys, setting.Key) {
			shown += " # " + e.policy.move
		}
		items = append(items, trust.NewItem(trust.Setting, setting.Key, shown))
	}
	e.policy.review = trust.Inspect(e.Project.Root, e.Project.Path("trust.json"), items, modelKeys...)
	e.policy.trusted = e.policy.review.Trusted
}

// Trusted reports whether the project's hooks, servers, plugins, agents and settings may load.
func (e *Engine) Trusted() bool { return e.options.Trust || e.policy.trusted }

// Review returns the project's content that needs trust. Granting it counts from the next Open.
func (e *Engine) Review() *trust.Review { return e.policy.review }

// DeclineTrust lets sessions go on without the project's content, even its hooks.
func (e *Engine) DeclineTrust() { e.policy.declined = true }

func examinePolicy(_ context.Context, e *Engine) (findings []Finding) {
	c, review := e.Config, e.policy.review
	findings = append(findings, fine("approval mode %s; %d allow, %d ask and %d deny rules; %d of %s on",
		c.Approve, len(e.policy.rules.Allowed()), len(c.Ask), len(c.Deny),
		len(slices.DeleteFunc(policy.RuleIDs(), e.policy.rules.IsOff)), text.Count(len(policy.RuleIDs()), "default rule")))
	if _, err := e.policy.hooks(); err != nil {
		findings = append(findings, broken(err.Error(), "mend or remove that file"))
	}
	if !e.Trusted() {
		findings = append(findings, warn("not trusted, and so not loaded: "+review.Summary(), "review it with `minder trust`"))
	} else if len(review.Items) > 0 {
		findings = append(findings, fine("trusted: %s", review.Summary()))
	}
	return findings
}

func examineSandbox(_ context.Context, e *Engine) []Finding {
	if err := e.unconfined(); err != nil {
		return []Finding{warn("not in force: "+err.Error(), "until it is, a command that runs unasked can write wherever you can")}
	}
	findings := []Finding{fine("in force (%s): commands that run unasked can write only to the workspace, temporary directories, build caches%s",
		sandbox.Mechanism, strings.Join(append([]string{""}, e.policy.writable...), ", "))}
	if home := e.Project.Home; sandbox.Exposes(home) || safefile.Within(e.Project.Workspace, home) {
		findings = append(findings, warn("commands can write to minder's home, "+home, "set MINDER_HOME to a directory outside the workspace and the temporary ones"))
	}
	return findings
}
