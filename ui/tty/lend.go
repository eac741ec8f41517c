package tty

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
)

// The terminal keeps a stack of titles, which gives the user's own back.
const (
	PushTitle = "\x1b[22;0t"
	PopTitle  = "\x1b[23;0t"
)

// Lend gives the terminal back as it was found for as long as use runs. The
// screen can hear no signal meanwhile, so use is told when minder must end.
func Lend(use func(context.Context) error, done tea.ExecCallback) tea.Cmd {
	return tea.Exec(loan(use), done)
}

// lent is set while another program, or the shell, has the terminal.
var lent atomic.Bool

type loan func(context.Context) error

func (use loan) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGHUP, syscall.SIGTERM)
	defer stop()
	lent.Store(true)
	defer lent.Store(false)
	fmt.Print(PopTitle)
	defer fmt.Print(PushTitle)
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	err := use(ctx)
	if signal.Stop(interrupts); len(interrupts) > 0 {
		// Bubble Tea drops an interrupt only if it gets to it while the terminal is still lent.
		time.Sleep(50 * time.Millisecond)
	}
	return err
}

func (loan) SetStdin(io.Reader)  {}
func (loan) SetStdout(io.Writer) {}
func (loan) SetStderr(io.Writer) {}
