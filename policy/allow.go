package policy

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"minder/policy/programs"
	"minder/tools/kit/safefile"
	"minder/tools/kit/shell"
)

// maxProposed is the most commands in a line for which rules are proposed. Nobody would read more.
const maxProposed = 32

// AllowedBy returns the rules that, between them, allow all of a call that needs
// approval. With edits, a line may also redirect output into the workspace.
func (f *Facts) AllowedBy(rules []Pattern, edits bool) (used []string, ok bool) {
	if f.Kind != Shell {
		i := slices.IndexFunc(rules, f.toolAllowed)
		if i < 0 {
			return nil, false
		}
		return []string{rules[i].Text}, true
	}
	if !f.certain {
		return nil, false
	}
	if i := slices.IndexFunc(rules, f.isLine); i >= 0 {
		return []string{rules[i].Text}, true
	}
	for _, c := range f.needy() {
		i := slices.IndexFunc(rules, func(p Pattern) bool { return f.allows(p, c) })
		if i < 0 {
			return nil, false
		}
		used = append(used, rules[i].Text)
	}
	return slices.Compact(used), len(used) > 0 && f.redirectsAllowed(edits)
}

// isLine reports whether a rule is the whole line, letter for letter.
func (f *Facts) isLine(p Pattern) bool { return f.certain && p.Text == strings.TrimSpace(f.Line) }

func (f *Facts) toolAllowed(p Pattern) bool {
	if len(p.words) == 1 || len(f.subjects) == 0 {
		return p.allows([]string{f.Name})
	}
	return !slices.ContainsFunc(f.subjects, func(subject string) bool { return !p.allows([]string{f.Name, subject}) })
}

// needy returns the commands that need approval. A wrapper that adds power is
// approved together with the command that it ends in.
func (f *Facts) needy() []*command {
	var needy []*command
	for _, c := range f.commands {
		covered := false
		for outer := c.Prefix; outer != nil; outer = outer.Prefix {
			covered = covered || !outer.Plain
		}
		if !c.harmless && !covered && (!c.Plain || len(c.settings()) > 0) {
			needy = append(needy, c)
		}
	}
	return needy
}

// allows reports whether a rule allows a command, alone or with the wrappers before it.
func (f *Facts) allows(p Pattern, c *command) bool {
	for each := c.Command; each != nil; each = each.Prefix {
		settings := slices.DeleteFunc(slices.Clone(each.Env), programs.Harmless)
		argv := slices.Clone(each.Argv)
		if p.allows(slices.Concat(each.Env, argv)) || p.allows(slices.Concat(settings, argv)) {
			return true
		}
		if argv[0] = each.Name(); each.Installed() && p.allows(slices.Concat(settings, argv)) {
			return true
		}
	}
	return false
}

func (f *Facts) redirectsAllowed(edits bool) bool {
	return !slices.ContainsFunc(f.paths, func(p path) bool {
		switch {
		case p.by != nil:
			return false
		case !p.changed:
			return !f.place.inside(p)
		case f.place.inside(p):
			return !edits || f.place.matches([]string{".git/"}, p.real)
		}
		return !edits || !f.place.scratch(p)
	})
}

// speltOut reports whether a rule without a star names this very command.
func (f *Facts) speltOut(rules []Pattern, c *command) bool {
	return slices.ContainsFunc(rules, func(p Pattern) bool {
		if f.Kind != Shell {
			return p.exact() && len(p.words) > 1 && f.toolAllowed(p)
		}
		// `rm -rf *` as a rule means "any rm -rf", even where the line reads the same.
		return f.isLine(p) && !p.words[len(p.words)-1].any() || c != nil && f.certain && p.exact() && f.allows(p, c)
	})
}

// spelling returns the rule that names this very command, or the line if c is nil.
// It is empty when no rule can.
func (f *Facts) spelling(c *command) string {
	var rule string
	switch {
	case f.Kind != Shell && len(f.subjects) == 1:
		rule = shell.Join([]string{f.Name, f.subjects[0]})
	case f.Kind != Shell || !f.certain || len(f.commands) > maxProposed:
	case c == nil:
		rule = strings.TrimSpace(f.Line)
	default:
		outer := c.Command
		for outer.Prefix != nil {
			outer = outer.Prefix
		}
		rule = shell.Join(slices.Concat(slices.DeleteFunc(slices.Clone(outer.Env), programs.Harmless), outer.Argv))
	}
	return usable(rule)
}

// usable returns a rule if it is fit to show and to keep, and else nothing.
func usable(rule string) string {
	if _, err := ParsePatterns([]string{rule}); err != nil || len(rule) > 200 || strings.Contains(rule, "\n") {
		return ""
	}
	return rule
}

// Like returns rules that would allow this call and others of its sort, given
// those in force already. It is empty when no rule can.
func (f *Facts) Like(inForce []Pattern) []string {
	if f.Kind != Shell {
		return slices.DeleteFunc([]string{usable(f.toolLike())}, func(rule string) bool { return rule == "" })
	}
	if len(f.commands) > maxProposed {
		return nil
	}
	var rules []string
	for _, c := range f.needy() {
		if !slices.ContainsFunc(inForce, func(p Pattern) bool { return f.allows(p, c) }) {
			if rule := f.commandLike(c); !slices.Contains(rules, rule) {
				rules = append(rules, rule)
			}
		}
	}
	// The whole line is the last resort, but never one that would read as a wider rule.
	for _, candidate := range [][]string{rules, {f.spelling(nil)}} {
		if patterns, err := ParsePatterns(candidate); err == nil && len(patterns) > 0 {
			if _, ok := f.AllowedBy(slices.Concat(inForce, patterns), true); ok && (slices.Equal(candidate, rules) || patterns[0].exact()) {
				return candidate
			}
		}
	}
	return nil
}

func (f *Facts) toolLike() string {
	if len(f.subjects) != 1 || f.Kind == Acts {
		return shell.Join([]string{f.Name})
	}
	if f.Outside != "" {
		dir := f.Outside
		if !safefile.IsDir(dir) {
			dir = filepath.Dir(dir)
		}
		if dir == f.Outside || dir == f.place.Home || dir == filepath.Dir(dir) {
			return f.spelling(nil)
		}
		return shell.Join([]string{f.Name, filepath.ToSlash(dir) + "/"}) + "*"
	}
	if address, err := url.Parse(f.subjects[0]); err == nil && address.Host != "" {
		if address.Path == "" {
			return f.spelling(nil)
		}
		return shell.Join([]string{f.Name, address.Scheme + "://" + address.Host + "/"}) + "*"
	}
	return f.Name
}

// commandLike keeps the words that say what a command does, and stars the rest.
func (f *Facts) commandLike(c *command) string {
	argv, keep := c.Argv, 1
	isVerb := func(i int) bool {
		return i < len(argv) && argv[i] != "" && argv[i][0] != '-' && strings.Trim(argv[i], "abcdefghijklmnopqrstuvwxyz0123456789-_:") == ""
	}
	switch name := c.Name(); {
	case programs.Interprets(name) && len(argv) > 2 && argv[1] == "-m":
		keep = 3
	case programs.Interprets(name) && len(argv) > 1 && !strings.HasPrefix(argv[1], "-"):
		keep = 2
	case programs.Blunt(name), c.readOnly:
		return f.spelling(c)
	case isVerb(1) && isVerb(2) && slices.Contains([]string{"run", "exec", "dlx", "compose", "mod", "tool", "pr", "issue"}, argv[1]):
		keep = 3
	case isVerb(1):
		keep = 2
	case c.Wraps, name == "git":
		return f.spelling(c)
	}
	if c.Wraps && !slices.ContainsFunc(f.commands, func(inner *command) bool {
		return inner.Prefix == c.Command && len(argv)-len(inner.Argv) < keep && !programs.Blunt(inner.Name())
	}) {
		return f.spelling(c)
	}
	return usable(shell.Join(slices.Concat(c.settings(), argv[:keep])) + " *")
}
