// Package proc starts every child process of minder: without provider keys,
// away from the user's terminal, and so that all its descendants can be ended.
package proc

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// grace is how long a process has between being asked to end and being killed.
const grace = 700 * time.Millisecond

var hidden = struct {
	sync.RWMutex
	names []string
}{names: []string{
	"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "GEMINI_API_KEY",
	"GOOGLE_API_KEY", "OLLAMA_API_KEY", "TAVILY_API_KEY",
}}

// unattended makes a program that wants a person fail, or go on, at once.
var unattended = []string{
	"TERM=dumb", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
	"EDITOR=false", "VISUAL=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0", "SSH_ASKPASS_REQUIRE=never",
}

// Hide keeps more environment variables from every child.
func Hide(envNames ...string) {
	hidden.Lock()
	defer hidden.Unlock()
	for _, name := range envNames {
		if !slices.Contains(hidden.names, name) {
			hidden.names = append(hidden.names, name)
		}
	}
}

// Hidden reports whether children are kept from seeing a variable.
func Hidden(envName string) bool {
	hidden.RLock()
	defer hidden.RUnlock()
	return slices.ContainsFunc(hidden.names, func(name string) bool { return strings.EqualFold(name, envName) })
}

// Environ returns minder's environment without the hidden variables. It is
// for a child that needs the terminal, such as the user's editor.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return Hidden(name)
	})
}

// Command returns a command that has no provider keys and no terminal, and
// that ends with ctx, as do all the processes that it starts.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(Environ(), unattended...)
	cmd.SysProcAttr = detached()
	cmd.Cancel = cancelWith(func() bool { return endGroup(cmd.Process.Pid) })
	cmd.WaitDelay = grace
	return cmd
}

// cancelWith makes a Cmd.Cancel of a func that reports whether it found anything to end.
func cancelWith(end func() bool) func() error {
	return func() error {
		if !end() {
			return os.ErrProcessDone
		}
		return nil
	}
}

// Shell returns a Command that runs a shell line.
func Shell(ctx context.Context, line string) *exec.Cmd {
	program, missing := shell()
	cmd := Command(ctx, program, "-c", "--", line)
	if runtime.GOOS == "windows" {
		passInEnvironment(cmd)
	}
	cmd.Err = cmp.Or(missing, cmd.Err)
	return cmd
}

// passInEnvironment takes a shell's line out of its arguments, in which Git's
// bash would halve each pair of backslashes and cut it at 8 kB.
func passInEnvironment(cmd *exec.Cmd) {
	line := &cmd.Args[len(cmd.Args)-1]
	cmd.Env = append(cmd.Env, "MINDER_LINE="+*line)
	*line = `eval "unset MINDER_LINE; $MINDER_LINE"`
}
