// Package editor hands the terminal to the user's own editor.
package editor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
	"mvdan.cc/sh/v3/shell"

	"minder/tools/kit/proc"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/ui/pane"
	"minder/ui/tty"
)

const largestText = 16 << 20

// File opens a file at a line, or at its start for line 0. Then may be nil.
func File(path string, line int, then func() tea.Cmd) tea.Cmd {
	return open(path, line, func(err error) (tea.Cmd, error) {
		if err != nil || then == nil {
			return nil, err
		}
		return then(), nil
	})
}

// Text opens a text under a file name, and hands what was saved to then.
func Text(name, content string, then func(string) tea.Cmd) tea.Cmd {
	var dir string
	write := func() (path string, err error) {
		if dir, err = os.MkdirTemp("", "minder-edit-"); err != nil {
			return "", err
		}
		path = filepath.Join(dir, filepath.Base(name))
		return path, os.WriteFile(path, []byte(content), 0o600)
	}
	return pane.Go(write, func(path string) tea.Cmd {
		return open(path, 0, func(err error) (tea.Cmd, error) {
			edited, readErr := safefile.Read(path, largestText)
			if err = cmp.Or(err, readErr); err != nil && string(edited) != content && !errors.Is(readErr, os.ErrNotExist) {
				return nil, fmt.Errorf("%w; what you wrote is in %s", err, path)
			}
			os.RemoveAll(dir)
			if err != nil {
				return nil, err
			}
			return then(text.Normalize(edited)), nil
		})
	})
}

func open(path string, line int, done func(error) (tea.Cmd, error)) tea.Cmd {
	words := command(path, line)
	edit := func(ctx context.Context) error {
		cmd := exec.CommandContext(ctx, words[0], words[1:]...)
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = proc.Environ(), os.Stdin, os.Stdout, os.Stderr
		cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, time.Second
		return cmd.Run()
	}
	return tty.Lend(edit, func(err error) tea.Msg {
		if err != nil {
			err = fmt.Errorf("the editor %s failed: %w; $VISUAL or $EDITOR names another", words[0], err)
		}
		return pane.Then(func(screen pane.Screen) tea.Cmd {
			next, err := done(err)
			if err != nil {
				screen.Fail(err)
			}
			return next
		})
	})
}

// command returns the words that open a file at a line, as the user's editor spells it.
func command(path string, line int) []string {
	setting := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	words, err := shell.Fields(setting, nil)
	if _, statErr := os.Stat(setting); err != nil || statErr == nil && filepath.IsAbs(setting) {
		words = []string{setting} // a path with spaces or backslashes in it
	}
	if len(words) == 0 {
		words = []string{"vi"}
		if runtime.GOOS == "windows" {
			words = []string{"notepad"}
		}
	}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute // so that no name reads as an option
	}
	at := strconv.Itoa(line)
	program := strings.TrimSuffix(filepath.Base(words[0]), filepath.Ext(words[0]))
	if slices.Contains([]string{"code", "codium", "cursor", "subl", "zed"}, program) && !slices.Contains(words, "--wait") && !slices.Contains(words, "-w") {
		words = append(words, "--wait") // or it would return before anything is written
	}
	switch {
	case line <= 0 || program == "notepad":
		return append(words, path)
	case program == "code" || program == "codium" || program == "cursor":
		return append(words, "--goto", path+":"+at)
	case program == "subl" || program == "zed" || program == "hx":
		return append(words, path+":"+at)
	}
	return append(words, "+"+at, path)
}
