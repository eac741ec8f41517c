package rig

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is a program on a pty, seen through an emulator.
type Terminal struct {
	Cmd *exec.Cmd

	pty     *os.File
	ended   chan struct{}
	drained chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      []byte
	changed  chan struct{}
}

// StartTerminal runs cmd in a terminal of that size.
func StartTerminal(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err == nil {
		master, err = interruptible(master)
	}
	if err != nil {
		return nil, err
	}
	t := &Terminal{
		Cmd: cmd, pty: master, emulator: vt.NewEmulator(width, height),
		ended: make(chan struct{}), drained: make(chan struct{}), changed: make(chan struct{}),
	}
	go t.read()
	go func() { // the emulator's answers to queries; it blocks until they are read
		_, _ = io.Copy(master, t.emulator)
		_, _ = io.Copy(io.Discard, t.emulator)
	}()
	go func() {
		_ = cmd.Wait() // Wait reports the exit code
		close(t.ended)
	}()
	return t, nil
}

func (t *Terminal) read() {
	defer close(t.drained)
	buffer := make([]byte, 64<<10)
	for {
		n, err := t.pty.Read(buffer)
		if err != nil {
			return
		}
		t.mu.Lock()
		t.raw = append(t.raw, buffer[:n]...)
		_, _ = t.emulator.Write(buffer[:n])
		close(t.changed)
		t.changed = make(chan struct{})
		t.mu.Unlock()
	}
}

// Screen returns the text that is showing.
func (t *Terminal) Screen() string {
	screen, _ := t.look()
	return screen
}

// Raw returns every byte that the program has written.
func (t *Terminal) Raw() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.raw)
}

// With gives f the emulator, for a look at cells, colours or modes.
func (t *Terminal) With(f func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f(t.emulator)
}

func (t *Terminal) look() (string, <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String(), t.changed
}

// Await returns once the screen satisfies ok. Its error shows the screen.
func (t *Terminal) Await(ok func(screen string) bool) error {
	deadline := time.After(Patience)
	for {
		screen, changed := t.look()
		if ok(screen) {
			return nil
		}
		select {
		case <-changed:
			continue
		case <-t.drained:
		case <-deadline:
		}
		if screen = t.Screen(); ok(screen) {
			return nil
		}
		return fmt.Errorf("the screen is:\n%s", screen)
	}
}

// Type sends text as it is.
func (t *Terminal) Type(text string) { _, _ = t.pty.WriteString(text) } // a program that has gone shows in the next wait

// Paste sends text as a bracketed paste.
func (t *Terminal) Paste(text string) { t.Type("\x1b[200~" + text + "\x1b[201~") }

// Press sends keys by name: "enter", "ctrl+x", "alt+b", "y".
func (t *Terminal) Press(keys ...string) error {
	for _, key := range keys {
		sequence, ok := encodeKey(key)
		if !ok {
			return fmt.Errorf("unknown key %q", key)
		}
		t.Type(sequence)
	}
	return nil
}

// namedKeys spells Esc and Shift-Enter as kitty does, since a bare Esc would join the key after it.
var namedKeys = map[string]string{
	"enter": "\r", "tab": "\t", "shift+tab": "\x1b[Z", "esc": "\x1b[27u", "space": " ", "backspace": "\x7f", "shift+enter": "\x1b[13;2u",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F",
	"pgup": "\x1b[5~", "pgdown": "\x1b[6~", "delete": "\x1b[3~", "f1": "\x1bOP", "focus": "\x1b[I", "blur": "\x1b[O",
	"ctrl+up": "\x1b[1;5A", "ctrl+down": "\x1b[1;5B", "ctrl+home": "\x1b[1;5H", "ctrl+end": "\x1b[1;5F", "ctrl+/": "\x1b[47;5u",
}

func encodeKey(key string) (string, bool) {
	if sequence, ok := namedKeys[key]; ok {
		return sequence, true
	}
	if rest, ok := strings.CutPrefix(key, "alt+"); ok {
		sequence, ok := encodeKey(rest)
		return "\x1b" + sequence, ok
	}
	if rest, ok := strings.CutPrefix(key, "ctrl+"); ok && len(rest) == 1 {
		return string(rest[0] & 0x1f), true
	}
	return key, len([]rune(key)) == 1
}

// Resize changes the terminal's size.
func (t *Terminal) Resize(width, height int) error {
	t.With(func(e *vt.Emulator) { e.Resize(width, height) })
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Wait returns the program's exit code, once all that it wrote has been read.
func (t *Terminal) Wait() (int, error) {
	deadline := time.After(Patience)
	for _, event := range []chan struct{}{t.ended, t.drained} {
		select {
		case <-event:
		case <-deadline:
			return 0, fmt.Errorf("the program has not ended; the screen is:\n%s", t.Screen())
		}
	}
	return t.Cmd.ProcessState.ExitCode(), nil
}

// HangUp closes the terminal under the program.
func (t *Terminal) HangUp() { t.pty.Close() }

// Close ends the program, if it still runs, and frees the terminal.
func (t *Terminal) Close() {
	_ = t.Cmd.Process.Kill() // it may have ended
	<-t.ended
	t.pty.Close()
	t.emulator.InputPipe().(io.Closer).Close()
}
