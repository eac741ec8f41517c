// Package untmux hides $TMUX while the libraries initialise. Lip Gloss would
// run `tmux info` before main, to make a writer that minder never uses: that
// delays every start, and hands the provider keys to a child process.
//
// Go initialises the packages that are ready in the order of their paths. This
// one needs only os, so it comes before os/exec, and before all that need that.
// It must import nothing else.
package untmux

import "os"

const name = "TMUX"

var hidden = os.Getenv(name)

func init() { _ = os.Unsetenv(name) }

// Restore gives the variable back.
func Restore() {
	if hidden != "" {
		_ = os.Setenv(name, hidden)
	}
}
