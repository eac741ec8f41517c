// Package delegate hands tasks to subagents: who they are, how one or several
// are run, the workflows that string them together, and the records they leave.
package delegate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"minder/tools/kit/frontmatter"
)

// Default is the agent that works a card which names none.
const Default = "general-purpose"

// Agent is a role that a subagent plays.
type Agent struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Model is a tier, a model's name, or empty for the session's model.
	Model    string `json:"model,omitempty"`
	Provider string `json:"provider,omitempty"`
	// Tools is nil for all of them, and empty for none.
	Tools    []string `json:"tools"`
	Without  []string `json:"disallowed_tools,omitempty"`
	ReadOnly bool     `json:"read_only"`
	Prompt   string   `json:"-"`
	// Source is the agent's file, or "bundled".
	Source string `json:"source"`

	// foreign are the Tools that minder has not built in, and line is where they are named.
	foreign []string
	line    int
}

// ToolsAmong returns the names of the tools that the agent gets, where its caller has those offered.
func (a Agent) ToolsAmong(offered []string) []string {
	return slices.DeleteFunc(append(append([]string{}, offered...), a.Tools...), func(tool string) bool { return !a.allows(tool) })
}

func (a Agent) allows(tool string) bool {
	names := func(pattern string) bool {
		server := strings.TrimSuffix(pattern, "__*")
		return pattern == tool || strings.HasPrefix(pattern, mcpPrefix) && strings.HasPrefix(tool, server+"__")
	}
	return !slices.Contains(withheld, tool) && !slices.ContainsFunc(a.Without, names) &&
		(a.Tools == nil || slices.ContainsFunc(a.Tools, names))
}

const mcpPrefix = "mcp__"

// Subagents are one level deep and keep no todo list, and the board is their caller's business.
var withheld = []string{"agent", "task", "todo_write"}

func parseAgent(file definition) (Agent, error) {
	doc, err := frontmatter.Parse(file.text)
	if err != nil {
		return Agent{}, err
	}
	a := Agent{
		Name:        strings.ToLower(cmp.Or(doc.Text("name"), file.name)),
		Description: strings.TrimSpace(doc.Text("description")),
		Model:       modelOf(doc.Text("model")),
		Provider:    strings.ToLower(doc.Text("provider")),
		Prompt:      strings.TrimSpace(doc.Body),
		Source:      file.source,
	}
	if a.Description == "" {
		return Agent{}, errors.New(`line 1: an agent opens with "---", a line "description: …" and "---"`)
	}
	if a.ReadOnly, err = flag(doc, "read_only"); err != nil {
		return Agent{}, err
	}
	a.ReadOnly = a.ReadOnly || doc.Text("permissionMode") == "plan"
	// To forbid part of a tool, such as Bash(rm:*), is to forbid all of it.
	for _, name := range toolList(slices.Concat(doc.List("disallowedTools"), doc.List("disallowed_tools"))) {
		name, _, _ = strings.Cut(name, "(")
		a.Without = append(append(a.Without, name), toolsNamed(name)...)
	}

	field, _ := doc.Field("tools")
	if field.List() == nil || field.Text() == "*" {
		return a, nil
	}
	a.Tools, a.line = []string{}, field.Line
	for _, name := range toolList(field.List()) {
		mapped := toolsNamed(name)
		if mapped == nil {
			mapped, a.foreign = []string{name}, append(a.foreign, name)
		}
		a.Tools = append(a.Tools, mapped...)
	}
	slices.Sort(a.Tools)
	a.Tools = slices.Compact(a.Tools)
	return a, nil
}

// toolList splits names at commas and spaces, except within parentheses.
func toolList(items []string) []string {
	depth := 0
	list, _, _ := strings.Cut(strings.Join(items, ", "), " #")
	return strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '(':
			depth++
		case ')':
			depth--
		}
		return depth <= 0 && (r == ',' || r == ' ')
	})
}

// lacks reports the tools that the agent asks for and that nothing provides.
func (a Agent) lacks(offered []string) error {
	missing := slices.DeleteFunc(slices.Clone(a.foreign), func(name string) bool {
		return strings.HasPrefix(name, mcpPrefix) || slices.Contains(offered, name)
	})
	if len(missing) == 0 {
		return nil
	}
	outcome := "goes without"
	if len(missing) == len(a.Tools) {
		outcome = "has no tools"
	}
	return fmt.Errorf("%s: line %d: no tool is called %s, so %s %s", a.Source, a.line, strings.Join(missing, " or "), a.Name, outcome)
}

// toolsNamed maps a tool's name in minder, Claude Code or minion to minder's
// own. It is empty for a tool that no subagent gets, and nil for an unknown name.
func toolsNamed(name string) []string {
	switch key := strings.ReplaceAll(strings.ToLower(name), "_", ""); key {
	case "read", "readfile", "notebookread":
		return []string{"read_file"}
	case "write", "writefile":
		return []string{"write_file"}
	case "edit", "editfile", "multiedit", "notebookedit":
		return []string{"edit_file"}
	case "bash":
		return []string{"bash", "bash_job"}
	case "bashjob", "bashoutput", "killshell", "killbash":
		return []string{"bash_job"}
	case "find":
		return []string{"glob"}
	case "glob", "grep", "ls", "skill":
		return []string{key}
	case "webfetch":
		return []string{"web_fetch"}
	case "websearch":
		return []string{"web_search"}
	case "deletefile", "gitdiff", "gitlog", "gitstatus", "gitcommit", "worktreeadd", "worktreelist", "worktreeremove":
		return []string{strings.ToLower(name)}
	case "task", "agent", "subagent", "todowrite":
		return []string{}
	}
	return nil
}

// modelOf maps Claude Code's names for models to tiers.
func modelOf(name string) string {
	switch lower := strings.ToLower(name); lower {
	case "inherit":
		return ""
	case "small", "medium", "large":
		return lower
	case "haiku", "sonnet", "opus":
		return tierOf(lower)
	}
	return name
}

func tierOf(claudeModel string) string {
	switch {
	case strings.Contains(claudeModel, "haiku"):
		return "small"
	case strings.Contains(claudeModel, "opus"):
		return "large"
	}
	return "medium"
}

// ModelFor returns the model that an agent runs on under a session's provider:
// the one configured for its name, then for "*", then its file's, then fallback.
// Under another provider, a Claude model stands for its tier.
func (a Agent) ModelFor(provider string, configured map[string]string, fallback string) string {
	own := a.Model
	if a.Provider != "" && a.Provider != provider {
		own = strings.TrimSuffix(a.Provider+":"+own, ":")
	} else if strings.HasPrefix(own, "claude-") && provider != "anthropic" {
		own = tierOf(own)
	}
	return modelOf(cmp.Or(configured[a.Name], configured["*"], own, fallback))
}

func flag(doc frontmatter.Document, key string) (bool, error) {
	field, _ := doc.Field(key)
	switch strings.ToLower(field.Text()) {
	case "true", "yes":
		return true, nil
	case "false", "no", "":
		return false, nil
	}
	return false, field.Errorf("%s is true or false, not %q", key, field.Text())
}

// System is what is added to a subagent's system prompt.
func (a Agent) System() string {
	return fmt.Sprintf("You are the %s subagent. Nobody can answer your questions, and your last message is all that your caller sees.\n\n%s", a.Name, a.Prompt)
}
