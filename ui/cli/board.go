package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"minder/board"
	"minder/engine"
	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui"
)

func init() { register(groupWork, newBoard) }

func newBoard() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "board",
		Short: "Open the kanban board, or add, run and merge its cards",
		Long: "Opens the kanban board, or without a terminal lists its cards. Each card runs in\n" +
			"a worktree of its own, and reaches review only after its check ran. An ID may be\nshortened, or be the card's whole title.",
		Example: "  minder board add \"Retry on 503\" --check \"go test ./client\"\n  minder board run --merge --allow 'go test *'",
		Args:    noSubcommand,
		RunE: func(cmd *cobra.Command, args []string) error {
			if onTerminal() {
				return openBoard(cmd)
			}
			return newBoardList().RunE(cmd, args)
		},
	}
	addRunFlags(cmd)
	cmd.AddCommand(newBoardAdd(), newBoardList(), newBoardShow(), newBoardMove(), newBoardRun(), newBoardDiff(), newBoardMerge(), newBoardRemove())
	return cmd
}

func openBoard(cmd *cobra.Command) error {
	e, err := settleTrust(cmd.Context(), engineOptions(cmd))
	if err != nil {
		return err
	}
	defer e.Close()
	s, err := e.Start(engine.Start{Origin: event.OriginScreen, Attended: true})
	if err != nil {
		return err
	}
	return ui.Run(cmd.Context(), e, s, ui.Options{OnBoard: true})
}

func newBoardAdd() *cobra.Command {
	cmd := &cobra.Command{Use: "add TITLE", Short: "Add a card to todo, and print its id", Args: cobra.MinimumNArgs(1)}
	flags := cmd.Flags()
	edit := board.Edit{
		Agent:       flags.String("agent", "", "the `AGENT` that works it (default general-purpose)"),
		Instruction: flags.String("instruction", "", "`TEXT` that says what to do, where the title is not enough"),
		Acceptance:  flags.StringArray("accept", nil, "an acceptance `CRITERION`; repeat for more"),
		Check:       flags.String("check", "", "the shell `COMMAND` that decides (default: the Verify Gate)"),
		DependsOn:   flags.StringArray("after", nil, "the `ID` of a card that must be done first; repeat for more"),
		Priority:    flags.String("priority", string(board.Normal), "which ready card runs first: `low|normal|high`"),
		Labels:      flags.StringArray("label", nil, "a `LABEL`; repeat for more"),
	}
	flags.Bool("trust", false, "allow an agent of the project's, though it is not trusted")
	cmd.RunE = withEngine(func(_ *cobra.Command, args []string, e *engine.Engine) error {
		edit.Title = new(strings.Join(args, " "))
		card, err := e.Cards().Add(edit)
		if err != nil {
			return asUsage(err)
		}
		_, err = fmt.Println(card.ID)
		return err
	})
	return cmd
}

// asUsage blames the command line for an error, unless it is the system's.
func asUsage(err error) error {
	if _, system := errors.AsType[*fs.PathError](err); system || err == nil {
		return err
	}
	return engine.Usagef("%w", err)
}

func newBoardList() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the open cards", Args: cobra.NoArgs}
	all := cmd.Flags().Bool("all", false, "list done and cancelled cards too")
	asJSON := cmd.Flags().Bool("json", false, "print them as a JSON array")
	cmd.RunE = withEngine(func(_ *cobra.Command, _ []string, e *engine.Engine) error {
		b, err := e.Cards().Store.Load()
		if err != nil {
			return err
		}
		cards := []*board.Card{}
		for _, status := range board.Statuses {
			if *all || status.Open() {
				cards = append(cards, b.Column(status)...)
			}
		}
		switch {
		case *asJSON:
			return printJSON(cards)
		case len(cards) > 0:
			return printCards(b, cards)
		case len(b.Cards) > 0:
			_, err = fmt.Printf("No open cards. `minder board list --all` shows the %d that are closed.\n", len(b.Cards))
		default:
			_, err = fmt.Println("No cards yet. Add one with `minder board add TITLE`.")
		}
		return err
	})
	return cmd
}

func printCards(b *board.Board, cards []*board.Card) error {
	out := bufio.NewWriter(os.Stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTATUS\tPRIORITY\tTITLE")
	for _, card := range cards {
		about := cell(card.Title, 100)
		if card.Agent != "" {
			about += " @" + cell(card.Agent, 40)
		}
		if len(card.Labels) > 0 {
			about += " #" + cell(strings.Join(card.Labels, " #"), 100)
		}
		if remark := b.Remark(card); remark != "" {
			about += " (" + cell(remark, 400) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", cell(card.ID, 60), card.Status, card.Priority, about)
	}
	return cmp.Or(table.Flush(), out.Flush())
}

// withCard makes a RunE, and completions, for a command whose first argument names a card.
func withCard(cmd *cobra.Command, run func(cmd *cobra.Command, args []string, e *engine.Engine, card *board.Card) error) *cobra.Command {
	cmd.ValidArgsFunction = completeCards
	cmd.RunE = withEngine(func(cmd *cobra.Command, args []string, e *engine.Engine) error {
		card, err := e.Cards().Store.Find(args[0])
		if err != nil {
			return asUsage(err)
		}
		return run(cmd, args[1:], e, card)
	})
	return cmd
}

func newBoardShow() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Print a card", Args: cobra.ExactArgs(1)}
	asJSON := cmd.Flags().Bool("json", false, "print it as a JSON object")
	onlyPath := cmd.Flags().Bool("path", false, "print only the path of its file, to edit it by hand")
	return withCard(cmd, func(_ *cobra.Command, _ []string, e *engine.Engine, card *board.Card) (err error) {
		path := e.Cards().Store.Path(card.ID)
		switch {
		case *onlyPath:
			_, err = fmt.Println(path)
		case *asJSON:
			err = printJSON(struct {
				*board.Card
				Path string `json:"path"`
			}{card, path})
		case card.Error != "":
			err = errors.New(card.Error)
		default:
			_, err = fmt.Print(text.Printable(card.Markdown()))
		}
		return err
	})
}

func newBoardMove() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "move ID STATUS",
		Short: "Move a card to another column",
		Long: "STATUS is backlog, todo, in_progress, blocked, review, done or cancelled.\n" +
			"Moving a running card stops it. Moving one from review to todo sends it back\nto its agent.",
		Args: cobra.ExactArgs(2),
	}
	note := cmd.Flags().String("note", "", "a `COMMENT` for its agent")
	return withCard(cmd, func(_ *cobra.Command, args []string, e *engine.Engine, before *board.Card) error {
		card, err := e.Cards().Edit(before.ID, board.Edit{Status: &args[0], Note: *note})
		if err != nil {
			return asUsage(err)
		}
		if card.Status == board.Done && before.Status != board.Done && card.Result != card.Base {
			fmt.Fprintf(os.Stderr, "minder: its change was not merged. To merge it: minder board move %s review && minder board merge %[1]s\n", card.ID)
		}
		_, err = fmt.Printf("%s is in %s\n", card.ID, card.Status)
		return err
	})
}
