package tty

import (
	"context"
	"errors"
)

// Suspend cannot be done here.
func Suspend(context.Context) error { return errors.New("a program cannot be suspended on Windows") }
