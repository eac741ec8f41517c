package tty

import (
	"context"
	"os"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/tools/kit/proc"
)

// Copy asks the terminal to take text, which works over SSH. By default tmux
// drops that request, but passes on a buffer of its own.
func Copy(text string) tea.Cmd {
	if os.Getenv("TMUX") == "" {
		return tea.SetClipboard(text)
	}
	return func() tea.Msg {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		load := proc.Command(ctx, "tmux", "load-buffer", "-w", "-")
		load.Stdin = strings.NewReader(text)
		if load.Run() == nil {
			return nil
		}
		return tea.SetClipboard(text)()
	}
}
