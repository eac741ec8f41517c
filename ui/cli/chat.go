package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"minder/engine"
	"minder/engine/event"
	"minder/ui/headless"
)

func init() { register(groupSessions, newChat) }

// chatFlags are those that only a conversation has.
type chatFlags struct {
	resume, output      string
	latest, plan, noTUI bool
}

func newChat() *cobra.Command {
	var f chatFlags
	cmd := &cobra.Command{
		Use:   "chat [TASK]",
		Short: "Work on a task, on the full screen or headless",
		Long: "minder is a coding agent that can be left alone: it shows every step, runs your\n" +
			"checks before it says done, and can undo what it changed.\n\n" +
			"It takes the full screen, unless --no-tui or --output is given, or stdin or\nstdout is not a terminal. It then exits 0 when finished, 1 if the run failed,\n" +
			"2 for bad usage, and 3 if the checks failed or could not run.",
		Example: "  minder\n  minder \"fix the failing test\"\n  make 2>&1 | minder \"why does this fail?\"\n  minder demo",
		Args: func(cmd *cobra.Command, args []string) error {
			return cmp.Or(f.check(cmd), notNearlyACommand(cmd, args))
		},
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, strings.Join(args, " ")) },
	}
	flags := cmd.Flags()
	flags.BoolVarP(&f.latest, "continue", "c", false, "go on with this workspace's last session")
	flags.StringVarP(&f.resume, "resume", "r", "", "go on with the session of this `ID`, or the start of it")
	flags.BoolVar(&f.plan, "plan", false, "investigate and plan, and change nothing")
	flags.BoolVarP(&f.noTUI, "no-tui", "p", false, "print the conversation instead of taking the screen")
	flags.StringVar(&f.output, "output", "", "run headless and print `text|json|stream-json`")
	addRunFlags(cmd)
	// In `minder sesions --json`, the flag is not the mistake.
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return cmp.Or(notNearlyACommand(cmd, cmd.Flags().Args()), err)
	})
	return cmd
}

func (f chatFlags) check(cmd *cobra.Command) error {
	switch {
	case f.latest && f.resume != "":
		return errors.New("give --continue or --resume, not both")
	case f.resume == "" && cmd.Flags().Changed("resume"):
		return errors.New("--resume needs an id: `minder sessions` lists them")
	}
	return nil
}

func (f chatFlags) run(cmd *cobra.Command, task string) error {
	if f.noTUI || f.output != "" || !onTerminal() {
		return f.runHeadless(cmd, task)
	}
	e, err := settleTrust(cmd.Context(), engineOptions(cmd))
	if err != nil {
		return err
	}
	defer e.Close()
	s, err := f.start(e, event.OriginScreen, true)
	if err != nil {
		return err
	}
	return runScreen(cmd.Context(), s, task)
}

func (f chatFlags) runHeadless(cmd *cobra.Command, task string) error {
	format, err := headless.ParseFormat(f.output)
	if err != nil {
		return engine.Usagef("--output %w", err)
	}
	input, err := headless.ReadInput(cmd.Context(), task, os.Stdin, os.Stderr)
	if err != nil {
		return headless.Refuse(format, err)
	}
	e, err := engine.Open(engineOptions(cmd))
	if err != nil {
		return headless.Refuse(format, err)
	}
	defer e.Close()
	s, err := f.start(e, event.OriginHeadless, false)
	if err != nil {
		return headless.Refuse(format, err)
	}
	if err := s.ModelReady(); err != nil {
		s.Close()
		return headless.Refuse(format, err)
	}
	return exitFor(headless.Run(cmd.Context(), s, input, format))
}

func (f chatFlags) start(e *engine.Engine, origin event.Origin, attended bool) (s *engine.Session, err error) {
	start := engine.Start{Origin: origin, Plan: f.plan, Attended: attended}
	switch {
	case f.resume != "":
		start.Resume, err = e.Find(f.resume)
	case f.latest:
		// On the screen, a script's run does not displace the user's own conversation.
		if origin != event.OriginHeadless {
			start.Resume, err = e.Latest(func(o event.Origin) bool { return o == event.OriginScreen })
		}
		if start.Resume == "" {
			start.Resume, err = e.Latest(event.Origin.TopLevel)
		}
		if err != nil {
			err = engine.Usagef("%w: leave out --continue to start one", err)
		}
	}
	if err != nil {
		return nil, err
	}
	return e.Start(start)
}

// exitFor returns the exit code of a headless run, which has reported itself.
func exitFor(result headless.Result) error {
	switch {
	case result.Ending == event.Interrupted:
		return exitInterrupted
	case result.Ending == event.Failed:
		return exitFailed
	case result.Unmet:
		return exitUnverified
	}
	return nil
}

// reportUsageAsJSON keeps the promise of --output json when the flags themselves are wrong.
func reportUsageAsJSON(args []string, err error) {
	for i, arg := range args {
		value, joined := strings.CutPrefix(arg, "--output=")
		if joined || i > 0 && args[i-1] == "--output" {
			format, _ := headless.ParseFormat(value) // no format prints nothing
			_ = headless.Refuse(format, err)
			return
		}
	}
}

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// notNearlyACommand keeps a slip of the finger from becoming a paid task. A
// task in quotes, or after "--", is never taken for one.
func notNearlyACommand(cmd *cobra.Command, args []string) error {
	if cmd.HasParent() || len(args) == 0 || cmd.ArgsLenAtDash() == 0 || strings.ContainsAny(args[0], " \t\n") {
		return nil
	}
	word := strings.ToLower(args[0])
	meant, least := otherName(word), 3
	// After --continue, "continue" is the message that it seems to be.
	if meant != "" && (len(args) > 1 || cmd.Flags().Changed("continue") || cmd.Flags().Changed("resume")) {
		return nil
	}
	for _, sub := range cmd.Commands() {
		name := sub.Name()
		distance := slips(word, name)
		// A sentence may well begin with a word near a command's: "load the data".
		fits := len(args) == 1 || slices.Contains(subcommandNames(sub), args[1]) || strings.Contains(sub.Use, " ") && len(args) == 2 && name != "chat"
		if !sub.Hidden && fits && distance < least && distance <= max(1, len(name)/3) {
			meant, least = name, distance
		}
	}
	if meant == "" {
		return nil
	}
	return fmt.Errorf("unknown command %q; did you mean `minder %s`? To give it as a task: minder -- %[1]s", args[0], meant)
}

// otherName knows what people type, from habit, for something that minder calls otherwise.
func otherName(word string) string {
	for habit, name := range map[string]string{
		"version": "--version", "resume": "--resume ID", "continue": "--continue", "tasks": "board", "kanban": "board", "login": "doctor",
	} {
		const long = 7 // a slip in a shorter word is often another word
		if word == habit || len(habit) >= long && slips(word, habit) == 1 {
			return name
		}
	}
	return ""
}

// slips counts the typing errors between two words, taking two swapped letters as one.
func slips(typed, meant string) int {
	for i := 1; i < len(typed); i++ {
		if typed[:i-1]+typed[i:i+1]+typed[i-1:i]+typed[i+1:] == meant {
			return 1
		}
	}
	return levenshtein.ComputeDistance(typed, meant)
}
