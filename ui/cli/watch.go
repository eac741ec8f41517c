package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/claude"
	"minder/engine/event"
	"minder/ui"
)

// watchEvery is how often a watched file is looked at. A look is one stat.
const watchEvery = 100 * time.Millisecond

func init() { register(groupSessions, newWatch) }

// source is a ledger or a transcript: each call returns what has been added.
type source interface {
	Next() ([]event.Record, error)
}

func newWatch() *cobra.Command {
	cmd := &cobra.Command{Use: "watch [ID]", Short: "Follow a live session on the full screen, read-only", Args: cobra.MaximumNArgs(1)}
	cmd.ValidArgsFunction = completeSessions
	transcript := cmd.Flags().String("transcript", "", "follow this Claude Code transcript `FILE` instead")
	cmd.RunE = withEngine(func(cmd *cobra.Command, args []string, e *engine.Engine) error {
		from, name, err := watched(e, append(args, "")[0], *transcript)
		if err != nil {
			return err
		}
		past, err := from.Next()
		if err != nil {
			return engine.Usagef("%w", err)
		}
		if !onTerminal() {
			return engine.Usagef("watch needs a terminal; `minder status` and `minder export` print a session")
		}
		ctx, stop := context.WithCancel(cmd.Context())
		defer stop()
		batches := make(chan []event.Record)
		go follow(ctx, from, past, batches)
		return ui.Watch(ctx, e, batches, "watching "+name)
	})
	return cmd
}

func watched(e *engine.Engine, prefix, transcript string) (source, string, error) {
	if transcript == "" {
		id, err := e.Find(prefix)
		return e.Ledgers.Follow(id), id, err
	}
	if prefix != "" {
		return nil, "", engine.Usagef("give a session's id or --transcript, not both")
	}
	from, err := claude.OpenTranscript(transcript)
	if err != nil {
		return nil, "", engine.Usagef("%w", err)
	}
	return from, "a transcript", nil
}

// follow sends batch, then each addition to the source, until ctx ends or the source fails.
func follow(ctx context.Context, from source, batch []event.Record, batches chan<- []event.Record) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var err error
	for out := batches; ; {
		ticks := ticker.C
		if out != nil || err != nil {
			ticks = nil
		}
		select {
		case <-ctx.Done():
			return
		case out <- batch:
			out = nil
		case <-ticks:
			if batch, err = from.Next(); err != nil {
				batch = []event.Record{event.Now(event.Notice{Level: event.Error, Text: "No longer following: " + err.Error()})}
			}
			if len(batch) > 0 {
				out = batches
			}
		}
	}
}
