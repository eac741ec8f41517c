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

// Suspend stops minder until it has the foreground again, or is told to end.
// Bubble Tea's own waits for ever where no shell could resume it, and cannot be killed.
func Suspend(ctx context.Context) error {
	const moment = 100 * time.Millisecond // for a signal to arrive
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	defer signal.Stop(resumed)
	for {
		if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
			return err
		}
		// The waits are counted, since a deadline would pass while minder is stopped.
		for waits := 0; len(resumed) == 0; waits++ {
			if waits == 20 {
				return errors.New("no shell started minder, so there is none to go to")
			}
			time.Sleep(moment / 10)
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
