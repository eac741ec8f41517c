// Package cli is minder's command line. Each file holds one command or one
// family, and registers it.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"minder/engine"
	"minder/tools/kit/text"
	"minder/ui/tty/untmux"
)

// The exit codes.
const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitUnverified  exitCode = 3
	exitInterrupted exitCode = 130
)

// exitCode ends the program without a message, when all has been said.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// The groups of `minder --help`.
const (
	groupSessions = "Sessions"
	groupGauges   = "Gauges and corrections"
	groupWork     = "Unattended work"
	groupSetup    = "Set-up"
)

type registered struct {
	group string
	make  func() *cobra.Command
}

var commands []registered

// register adds a subcommand. Call it from init.
func register(group string, make func() *cobra.Command) {
	commands = append(commands, registered{group, make})
}

// Main runs minder and returns its exit code.
func Main(args []string) int {
	untmux.Restore()
	// A closed pipe must come back as an error, so that the session is closed in order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	root := NewRoot()
	began := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		began = err == nil
		return err
	}
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		completeFlags(root)
	}
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !began {
		if strings.Contains(err.Error(), " arg(s), ") { // cobra only counts them
			err = fmt.Errorf("usage: %s", command.UseLine())
		}
		err = engine.Usagef("%w\nSee `%s --help`.", err, command.CommandPath())
		reportUsageAsJSON(args, err)
	}
	return int(report(err))
}

// NewRoot returns the whole tree of commands.
func NewRoot() *cobra.Command {
	root := newChat()
	root.Use, root.Short = "minder [TASK]", "A coding agent for the terminal that can be left alone"
	root.Version = version()
	root.SetVersionTemplate("minder {{.Version}}\n")
	if width, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages", fmt.Sprint("FlagUsagesWrapped ", width)))
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	for _, title := range []string{groupSessions, groupGauges, groupWork, groupSetup} {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	}
	root.SetHelpCommandGroupID(groupSetup)
	root.SetCompletionCommandGroupID(groupSetup)
	for _, c := range commands {
		command := c.make()
		command.GroupID = c.group
		root.AddCommand(command)
	}
	root.InitDefaultCompletionCmd()
	refuseUnknownSubcommands(root)
	return root
}

// refuseUnknownSubcommands makes `minder claude instal` an error, where cobra would print help and succeed.
func refuseUnknownSubcommands(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		if command.HasSubCommands() && !command.Runnable() {
			command.Args = noSubcommand
			command.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
		refuseUnknownSubcommands(command)
	}
}

// noSubcommand is the Args of a command that has subcommands and takes no arguments of its own.
func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if nearest, ok := text.Nearest(strings.ToLower(args[0]), subcommandNames(cmd)); ok {
		return fmt.Errorf("unknown command %q; did you mean `%s %s`?", args[0], cmd.CommandPath(), nearest)
	}
	return fmt.Errorf("unknown command %q; there are: %s", args[0], strings.Join(subcommandNames(cmd), ", "))
}

func subcommandNames(cmd *cobra.Command) (names []string) {
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	return slices.Clip(names)
}

// report prints an error, and returns the exit code that it calls for.
func report(err error) exitCode {
	if code, ok := errors.AsType[exitCode](err); ok || err == nil {
		return code
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	if errors.Is(err, syscall.EPIPE) {
		return exitFailed
	}
	fmt.Fprintln(os.Stderr, "minder:", text.Printable(err.Error()))
	if _, ok := errors.AsType[engine.UsageError](err); ok {
		return exitUsage
	}
	return exitFailed
}
