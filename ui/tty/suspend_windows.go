package tty

import (
	"context"
	"errors"
)

// Suspend cannot be done here.
func Suspend(context.Context) error { return errors.New("a program cannot be suspended on Windows") }

// OnStop has no signal to listen for here.
func OnStop(context.Context, func()) {}
