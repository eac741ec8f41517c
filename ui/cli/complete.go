package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"minder/board"
	"minder/engine"
	"minder/engine/correct"
	"minder/engine/event"
)

// completeFlags gives every flag below cmd the completions that its help promises:
// the choices in `ask|edits|all`, a session or a card for an `ID`, and files only for a `FILE`.
// It is called only when a shell asks, so that start-up pays nothing.
func completeFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := cobra.NoFileCompletions
		switch argument, _ := pflag.UnquoteUsage(flag); {
		case argument == "" || argument == "FILE":
			return
		case strings.Contains(argument, "|"):
			complete = cobra.FixedCompletions(strings.Split(argument, "|"), cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "demo":
			complete = cobra.FixedCompletions(correct.DemoNames, cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "after":
			complete = completeCards
		case argument == "ID":
			complete = completeSessions
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // the flag exists, and has no other
	})
	for _, sub := range cmd.Commands() {
		completeFlags(sub)
	}
}

// completeSessions offers the latest sessions.
func completeSessions(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	const most = 30
	if e, err := engine.Open(engine.Options{}); err == nil {
		defer e.Close()
		for s := range e.Ledgers.Sessions() {
			if s.Origin != event.OriginSubagent {
				names = append(names, cobra.CompletionWithDesc(s.ID, cell(s.Title, 60)))
			}
			if len(names) == most {
				break
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

func completeCards(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if cmd.Name() == "move" && len(args) == 1 {
		for _, status := range board.Statuses {
			names = append(names, string(status))
		}
	} else if e, err := engine.Open(engine.Options{}); err == nil {
		defer e.Close()
		b, _ := e.Cards().Store.Load()
		for _, card := range cmp.Or(b, board.New(nil)).Cards {
			if card.Status.Open() && !slices.Contains(args, card.ID) {
				names = append(names, cobra.CompletionWithDesc(card.ID, cell(card.Title, 60)))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
