//go:build unix

package tty

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// OnStop calls suspend when a signal asks minder to stop, so that it can give
// the terminal back first. It listens until ctx ends.
func OnStop(ctx context.Context, suspend func()) {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGTSTP)
	go func() {
		defer signal.Stop(asked)
		for {
			select {
			case <-ctx.Done():
				return
			case <-asked:
			}
			if !lent.Load() {
				suspend()
			} else if hasShell() { // Ctrl-Z in the editor, which sees to the terminal
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			}
		}
	}()
}

// hasShell reports whether minder is a job: in the group that leads its session, nobody would resume it.
func hasShell() bool {
	session, _ := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return group != session
}

// Suspend stops minder until it has the foreground again, or is told to end.
// Bubble Tea's own waits for ever where no shell could resume it, and cannot be killed.
func Suspend(ctx context.Context) error {
	const moment = 100 * time.Millisecond // for a signal to arrive
	if !hasShell() {
		return errors.New("no shell started minder, so there is none to go to")
	}
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	for {
		// Once Go has listened for SIGTSTP, that signal never stops the program again.
		if err := syscall.Kill(0, syscall.SIGSTOP); err != nil {
			return err
		}
		<-resumed
		if inForeground() {
			return nil
		}
		select {
		case <-time.After(moment):
		case <-ctx.Done():
			return letGo()
		}
	}
}

// letGo parts minder from a terminal that is the shell's by now. Touching it on
// the way out would stop minder again, or upset the shell's modes.
func letGo() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	return errors.Join(unix.Dup2(int(null.Fd()), unix.Stdin), unix.Dup2(int(null.Fd()), unix.Stdout))
}

func inForeground() bool {
	group, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || group == own
}
