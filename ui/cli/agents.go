package cli

import (
	"cmp"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/delegate"
	"minder/tools/kit/text"
)

func init() { register(groupSetup, newAgents) }

func newAgents() *cobra.Command {
	cmd := &cobra.Command{Use: "agents", Short: "List the subagents and workflows, or export the bundled ones", Args: noSubcommand}
	asJSON := cmd.Flags().Bool("json", false, "print the agents as a JSON array")
	cmd.Flags().Bool("trust", false, "list the project's own too, though it is not trusted")
	cmd.RunE = withEngine(func(_ *cobra.Command, _ []string, e *engine.Engine) error {
		roster := e.Roster()
		workflows, problems := e.Workflows()
		for _, problem := range append(roster.Problems(nil), problems...) {
			fmt.Fprintln(os.Stderr, "minder:", text.Printable(problem.Error()))
		}
		session, _ := e.ConfiguredModel() // with no provider set up, the tiers are still worth showing
		for i, agent := range roster.Agents {
			roster.Agents[i].Model = agent.ModelFor(session.Provider, e.Config.AgentModels, e.Config.AgentModel)
		}
		if *asJSON {
			return printJSON(roster.Agents)
		}
		return printAgents(roster.Agents, workflows)
	})
	cmd.AddCommand(newAgentsExport())
	return cmd
}

func printAgents(agents []delegate.Agent, workflows []delegate.Workflow) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "AGENT\tMODEL\tMAY\tDOES")
	for _, a := range agents {
		may := "write"
		if a.ReadOnly {
			may = "read"
		}
		about := cell(a.Description, 60)
		if a.Source != delegate.Bundled {
			about += " (" + cell(a.Source, 200) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", cell(a.Name, 40), cell(cmp.Or(a.Model, "session's"), 40), may, about)
	}
	fmt.Fprintln(table, "\nWORKFLOW\tDOES")
	for _, w := range workflows {
		fmt.Fprintf(table, "/%s\t%s\n", cell(w.Name+" "+w.Args, 60), cell(w.Description, 60))
	}
	return table.Flush()
}

func newAgentsExport() *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Copy the bundled ones out for editing; overwrites nothing", Args: cobra.NoArgs}
	toProject := cmd.Flags().Bool("project", false, "copy them to the project's .agent directory instead of $MINDER_HOME")
	cmd.RunE = withEngine(func(_ *cobra.Command, _ []string, e *engine.Engine) error {
		dir := e.Project.Home
		if *toProject {
			dir = e.Project.AgentDir("")
		}
		written, kept, err := delegate.Export(dir)
		for _, path := range written {
			fmt.Println("wrote", path)
		}
		for _, path := range kept {
			fmt.Println("kept ", path)
		}
		if *toProject && len(written) > 0 {
			fmt.Println("They count once the project is trusted: run `minder trust`.")
		}
		return err
	})
	return cmd
}
