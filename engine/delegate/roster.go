package delegate

import (
	"fmt"
	"slices"
	"strings"

	"minder/tools/kit/text"
)

// Roster is the agents on offer.
type Roster struct {
	// Agents are sorted by name.
	Agents []Agent

	unreadable []error
}

// Problems returns the files that cannot be used, or that ask for a tool which
// is neither built in nor among those offered.
func (r Roster) Problems(offered []string) []error {
	problems := slices.Clone(r.unreadable)
	for _, agent := range r.Agents {
		if err := agent.lacks(offered); err != nil {
			problems = append(problems, err)
		}
	}
	return problems
}

// LoadRoster reads the bundled agents, then each directory in turn. A later
// agent replaces an earlier one of its name.
func LoadRoster(dirs []string) Roster {
	agents, problems := load(AgentsDir, dirs, parseAgent, func(a Agent) string { return a.Name })
	return Roster{agents, problems}
}

// Names returns the agents' names.
func (r Roster) Names() []string {
	names := make([]string, len(r.Agents))
	for i, agent := range r.Agents {
		names[i] = agent.Name
	}
	return names
}

// Find returns an agent by name, in any letter case.
func (r Roster) Find(name string) (Agent, error) {
	for _, agent := range r.Agents {
		if strings.EqualFold(agent.Name, strings.TrimPrefix(name, "@")) {
			return agent, nil
		}
	}
	return Agent{}, fmt.Errorf("no agent is called %q; there are %s", name, strings.Join(r.Names(), ", "))
}

// describe lists the agents for the model.
func (r Roster) describe() string {
	const longest = 140
	var b strings.Builder
	for _, agent := range r.Agents {
		b.WriteString("\n" + agent.Name + ": " + text.FirstLine(agent.Description, longest))
	}
	return b.String()
}
