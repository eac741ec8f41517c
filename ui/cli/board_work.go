package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"minder/board"
	"minder/engine"
	"minder/engine/cards"
	"minder/engine/event"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/headless"
)

func newBoardRun() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [ID...]",
		Short: "Work the ready cards, or the given ones, until none is ready",
		Long: "Works the cards in todo whose dependencies are done, by priority, each in its\n" +
			"own worktree. It exits 3 if a card's check failed or could not run, and 1 if a\n" +
			"card is stuck for another reason.",
		ValidArgsFunction: completeCards,
	}
	var shift cards.Shift
	cmd.Flags().IntVarP(&shift.Jobs, "jobs", "j", 0, "run `N` cards at a time (default 4, or board.jobs in config)")
	cmd.Flags().BoolVar(&shift.Merge, "merge", false, "merge each verified card, after checking the merged result")
	addRunFlags(cmd)
	cmd.RunE = withEngine(func(cmd *cobra.Command, args []string, e *engine.Engine) error {
		if cmd.Flags().Changed("jobs") && shift.Jobs < 1 {
			return engine.Usagef("--jobs must be at least 1")
		}
		s, err := e.Start(engine.Start{Origin: event.OriginBoard})
		if err != nil {
			return err
		}
		shift.Cards = args
		follower := headless.Follow(s, headless.Text)
		outcomes, err := s.RunCards(cmd.Context(), shift)
		follower.Close()
		if _, refused := errors.AsType[engine.UsageError](err); refused {
			return err
		}
		if err == nil || len(outcomes) > 0 {
			printOutcomes(e, outcomes)
		}
		if err != nil {
			return err
		}
		return exitForCards(outcomes)
	})
	return cmd
}

// printOutcomes ends a run with a line for each card that it worked, and says what is left.
func printOutcomes(e *engine.Engine, outcomes []cards.Outcome) {
	b, err := e.Cards().Store.Load()
	if err != nil {
		return
	}
	for _, outcome := range outcomes {
		card := outcome.Card
		if now := b.Card(card.ID); now != nil {
			card = now // another process may have merged it since
		}
		line := fmt.Sprintf("%s  %-7s  %s", card.ID, card.Status, cell(card.Title, 100))
		if remark := b.Remark(card); remark != "" {
			line += " (" + cell(remark, 600) + ")"
		}
		if card.Cost > 0 {
			line += "  " + cells.Dollars(&card.Cost)
		}
		fmt.Println(line)
	}
	if len(outcomes) == 0 {
		fmt.Println("No card is ready.")
	}
	const most = 10
	waiting := slices.DeleteFunc(b.Column(board.Todo), func(card *board.Card) bool { return b.Waiting(card) == "" })
	for _, card := range waiting[:min(len(waiting), most)] {
		fmt.Fprintln(os.Stderr, card.ID, cell(b.Waiting(card), 200))
	}
	if len(waiting) > most {
		fmt.Fprintf(os.Stderr, "and %d more wait\n", len(waiting)-most)
	}
	for _, card := range b.Column(board.Blocked) {
		if card.Error != "" {
			fmt.Fprintln(os.Stderr, "minder:", text.Printable(card.Error))
		}
	}
	if review := b.Column(board.Review); len(review) > 0 {
		fmt.Fprintf(os.Stderr, "%s in review. Next: minder board diff %s, then minder board merge %[2]s\n", text.Count(len(review), "card"), review[0].ID)
	}
}

func exitForCards(outcomes []cards.Outcome) (exit error) {
	for _, outcome := range outcomes {
		switch {
		case outcome.CheckUnmet():
			exit = exitUnverified
		case outcome.Err != nil:
			return exitFailed
		}
	}
	return exit
}

// withCardSession is withCard for what needs a session, to record or to run git in.
func withCardSession(cmd *cobra.Command, run func(cmd *cobra.Command, s *engine.Session, card *board.Card) error) *cobra.Command {
	cmd.Args = cobra.ExactArgs(1)
	return withCard(cmd, func(cmd *cobra.Command, _ []string, e *engine.Engine, card *board.Card) error {
		s, err := e.Start(engine.Start{Origin: event.OriginBoard})
		if err != nil {
			return err
		}
		defer s.Close()
		return run(cmd, s, card)
	})
}

func newBoardMerge() *cobra.Command {
	cmd := &cobra.Command{Use: "merge ID", Short: "Bring a reviewed card's change into the workspace"}
	return withCardSession(cmd, func(cmd *cobra.Command, s *engine.Session, card *board.Card) error {
		outcome := s.MergeCard(cmd.Context(), card.ID)
		switch {
		case outcome.Err != nil && outcome.Card != nil && outcome.Card.Reason != "":
			return fmt.Errorf("%s was %s", card.ID, outcome.Card.Reason)
		case outcome.Err != nil:
			return outcome.Err
		}
		_, err := fmt.Printf("%s is done: %s\n", card.ID, text.Printable(outcome.Landed))
		return err
	})
}

func newBoardDiff() *cobra.Command {
	cmd := &cobra.Command{Use: "diff ID", Short: "Print a card's change"}
	return withCardSession(cmd, func(cmd *cobra.Command, s *engine.Session, card *board.Card) error {
		change, err := s.CardDiff(cmd.Context(), card)
		if err != nil {
			return err
		}
		out, forPerson := bufio.NewWriter(os.Stdout), term.IsTerminal(int(os.Stdout.Fd()))
		for _, file := range change.Changes {
			patch := "Binary file " + file.Path + " differs\n"
			if !file.Binary {
				before, _ := change.Content(file.Before) // held in memory
				after, _ := change.Content(file.After)
				patch = diff.Unified(file.Path, string(before), string(after))
			}
			if forPerson {
				patch = text.Printable(patch)
			}
			fmt.Fprint(out, patch)
		}
		return out.Flush()
	})
}

func newBoardRemove() *cobra.Command {
	cmd := &cobra.Command{Use: "remove ID", Short: "Delete a card, with its worktree and branch"}
	force := cmd.Flags().Bool("force", false, "even if they hold work that is not merged")
	return withCardSession(cmd, func(cmd *cobra.Command, s *engine.Session, card *board.Card) error {
		err := s.RemoveCard(cmd.Context(), card, *force)
		if errors.Is(err, cards.ErrHoldsWork) {
			return fmt.Errorf("%w; add --force to delete that too", err)
		}
		return err
	})
}
