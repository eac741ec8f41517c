// Package ui is the full screen. Its root only routes: input to whatever has the
// focus, the session's events to every feature, and their views into one frame.
// The features are its sub-packages, and ui/pane is their contract.
package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"minder/engine"
	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/pane"
	"minder/ui/tty"
)

// Options say how the screen opens.
type Options struct {
	// Task is sent at once, if it has text.
	Task engine.Input
	// OnBoard opens on the board, zoomed.
	OnBoard bool
	// Label stands in the header, as a demo's does.
	Label string
	// Scratch marks a session that cannot be resumed, so that no command is offered for it.
	Scratch bool
}

// Run gives a session the screen until the user quits or ctx ends. The user may
// change sessions meanwhile; whichever is open at the end is closed.
func Run(ctx context.Context, e *engine.Engine, s *engine.Session, options Options) error {
	r := newRoot(e, options)
	r.stage(s, s.Events())
	err := r.run(ctx)
	last := r.session
	last.Close()
	r.leaving.Wait()
	if answer := strings.TrimSpace(r.conversation.LastAnswer()); answer != "" {
		fmt.Printf("%s\n\n", text.Printable(answer))
	}
	if last.Stored() && !options.Scratch {
		fmt.Printf("Resume with: minder --resume %s\n", last.ID)
	}
	return err
}

// Watch shows a session that another process drives, read-only. The first batch
// of records is its past.
func Watch(ctx context.Context, e *engine.Engine, records <-chan []event.Record, label string) error {
	r := newRoot(e, Options{Label: label})
	r.stage(nil, records)
	return r.run(ctx)
}

func (r *root) run(ctx context.Context) error {
	// SIGINT is left to Bubble Tea, which knows when it is meant for an editor.
	ctx, stop := signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGHUP, syscall.SIGTERM)
	defer stop()
	defer r.closeFeatures()

	r.look.Profile = tty.Profile()
	r.look.SetLight(tty.SeemsLight())
	r.width, r.height, _ = term.GetSize(int(os.Stdout.Fd())) // so that the first frame is a whole one

	const fastest = 120 // frames are drawn only on a change, so this costs nothing and echoes keys sooner
	program := tea.NewProgram(r, tea.WithInput(&tty.Input{File: os.Stdin}), tea.WithColorProfile(r.look.Profile), tea.WithFPS(fastest))
	defer context.AfterFunc(ctx, func() { program.Send(tea.QuitMsg{}) })()
	tty.OnStop(ctx, func() { program.Send(pane.Then(func(pane.Screen) tea.Cmd { return r.suspend("") })) })
	fmt.Print(tty.PushTitle)
	defer fmt.Print(tty.PopTitle)
	_, err := program.Run()
	if ctx.Err() != nil || errors.Is(err, tea.ErrInterrupted) || errors.Is(err, syscall.EIO) || errors.Is(err, io.EOF) {
		return nil // told to stop, or the terminal has gone
	}
	return err
}
