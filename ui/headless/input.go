package headless

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"minder/engine"
	"minder/engine/event"
	"minder/tools/kit/text"
)

const (
	maxPiped = 200_000 // characters
	// silence is how long a pipe may say nothing before the user is told why nothing happens.
	silence = 2 * time.Second
)

// ReadInput joins a task with what is piped in. It waits for the end of the
// pipe, however slow, so that `make 2>&1 | minder "why?"` loses nothing.
func ReadInput(ctx context.Context, task string, stdin *os.File, stderr io.Writer) (engine.Input, error) {
	var piped string
	if !term.IsTerminal(int(stdin.Fd())) {
		var err error
		if piped, err = readPipe(ctx, stdin, stderr); err != nil {
			return engine.Input{}, err
		}
	}
	hasTask, hasPiped := strings.TrimSpace(task) != "", strings.TrimSpace(piped) != ""
	switch {
	case hasTask && hasPiped:
		return engine.Input{Text: task, Attachments: []event.Attachment{{Name: "stdin", Text: piped}}}, nil
	case hasTask:
		return engine.Input{Text: task}, nil
	case hasPiped:
		// Piped text may be anybody's, so an @path or a !command in it stays text.
		return engine.Input{Text: strings.TrimSpace(piped), Literal: true}, nil
	}
	return engine.Input{}, engine.Usagef(`a headless run needs a task: minder --no-tui "fix the failing test"`)
}

func readPipe(ctx context.Context, stdin io.Reader, stderr io.Writer) (string, error) {
	waiting := time.AfterFunc(silence, func() {
		fmt.Fprintln(stderr, "minder: waiting for piped input to end. If there is none, add </dev/null.")
	})
	defer waiting.Stop()
	head := &headWriter{room: maxPiped * utf8.UTFMax, heard: func() {
		if waiting.Stop() { // once said, it is not said again
			waiting.Reset(silence)
		}
	}}
	done := make(chan error, 1)
	go func() {
		_, err := io.Copy(head, stdin)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read piped input: %w", err)
		}
	}
	// A log with a stray NUL, or the output of `find -print0`, is still text.
	if decoded := text.Decode(head.data); text.IsBinary(decoded) && !utf8.ValidString(text.Cut(string(decoded), maxPiped)) {
		return "", engine.Usagef("the piped input is not text; to attach an image, name it in the task: @picture.png")
	}
	piped := []rune(strings.ReplaceAll(text.Normalize(head.data), "\x00", "\n"))
	if len(piped) <= maxPiped && head.total == len(head.data) {
		return string(piped), nil
	}
	note := fmt.Sprintf("piped input (%s) was cut at 200,000 characters", text.Size(int64(head.total)))
	fmt.Fprintf(stderr, "minder: %s.\n", note)
	return fmt.Sprintf("%s\n[The %s.]", string(piped[:min(len(piped), maxPiped)]), note), nil
}

// headWriter keeps the start of a stream and counts the rest.
type headWriter struct {
	data        []byte
	room, total int
	heard       func()
}

func (w *headWriter) Write(p []byte) (int, error) {
	w.heard()
	w.data = append(w.data, p[:min(len(p), w.room-len(w.data))]...)
	w.total += len(p)
	return len(p), nil
}
