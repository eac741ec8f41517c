// Package history folds a session's records into what the model is sent.
package history

import (
	"slices"
	"sync"

	"minder/engine/event"
	"minder/providers"
)

// Entry is a message and the record that made it. The results of a reply's
// calls carry that reply's Seq, so no cut by Seq can part them.
type Entry struct {
	Seq     int
	Message *providers.Message
}

// History is the model's context. Whatever the records hold, every call in it
// is followed by its result.
type History struct {
	image func(blob string) ([]byte, error)
	past  func() []event.Record

	mu      sync.Mutex
	system  event.Instructed
	entries []Entry
	// open is the last reply, while some of its calls have no result.
	open *exchange
	// planning says that the model was last told to plan.
	planning bool
	// unseenImages counts the bytes of the images that have come since the last reply.
	unseenImages int
}

// New returns an empty history. image loads a picture; past returns the
// session's records, which only a rewind needs, so that nothing is kept for one.
func New(image func(blob string) ([]byte, error), past func() []event.Record) *History {
	return &History{image: image, past: past}
}

// Fold takes the next record.
func (h *History) Fold(r event.Record) {
	h.mu.Lock()
	defer h.mu.Unlock()
	rewound, ok := r.Event.(event.Rewound)
	if !ok {
		h.fold(r)
		return
	}
	system := h.system
	h.fold(event.Record{Event: event.Cleared{}})
	for _, earlier := range Before(h.past(), rewound.To) {
		h.fold(earlier)
	}
	h.closeExchange()
	h.system = system
}

// Before returns the records that made the conversation as it stood just before
// record seq: those that no rewind had taken back by then.
func Before(records []event.Record, seq int) (kept []event.Record) {
	for _, r := range slices.Backward(records) {
		if r.Seq >= seq {
			continue
		}
		if rewound, ok := r.Event.(event.Rewound); ok {
			seq = rewound.To
			continue
		}
		kept = append(kept, r)
	}
	slices.Reverse(kept)
	return kept
}

func (h *History) fold(r event.Record) {
	switch e := r.Event.(type) {
	case event.Instructed:
		h.system = e
	case event.Prompt:
		if !e.Steering {
			h.closeExchange()
		}
		h.add(Entry{r.Seq, h.prompt(e)})
	case event.Note:
		h.add(Entry{r.Seq, fromMinder(e.Text)})
	case event.Reply:
		h.closeExchange()
		h.unseenImages = 0
		if len(e.Message.Blocks) > 0 {
			h.add(Entry{r.Seq, e.Message})
			h.open = newExchange(r.Seq, e.Message.Calls())
		}
	case event.CallFinished:
		if h.open != nil && h.open.answer(h.result(e)) {
			h.closeExchange()
		}
	case event.TurnEnded:
		h.closeExchange()
		if e.Ending == event.Interrupted {
			h.add(Entry{r.Seq, fromMinder("That turn was interrupted before you had finished.")})
		}
	case event.Compacted:
		h.compact(r.Seq, e)
	case event.Cleared:
		h.entries, h.open, h.planning, h.unseenImages = nil, nil, false, 0
	}
}

// add holds a message back while calls wait, since their results must come first.
func (h *History) add(entry Entry) {
	if h.open != nil {
		h.open.held = append(h.open.held, entry)
		return
	}
	h.entries = append(h.entries, entry)
}

func (h *History) closeExchange() {
	if h.open != nil {
		h.entries = append(h.entries, h.open.close()...)
		h.open = nil
	}
}

// compact gives the lead a Seq below those that it keeps, so that the next
// compaction drops it with the rest of the old context.
func (h *History) compact(seq int, e event.Compacted) {
	from := e.KeepFrom
	if from == 0 {
		from = seq
	}
	if h.open != nil && h.open.seq < from {
		h.closeExchange()
	}
	kept := slices.DeleteFunc(h.entries, func(entry Entry) bool { return entry.Seq < from })
	if h.planning {
		e.Lead += "\n\n" + tagged(planReminder)
	}
	h.entries = append([]Entry{{0, providers.UserText(e.Lead)}}, kept...)
}

// System returns the system prompt.
func (h *History) System() event.Instructed {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.system
}

// Entries returns the context with the record behind each message. The lead of
// a compaction has Seq 0.
func (h *History) Entries() []Entry {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.entries)
}

// Messages returns the context. A message keeps its address for as long as it stays.
func (h *History) Messages() []*providers.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	messages := make([]*providers.Message, len(h.entries))
	for i, entry := range h.entries {
		messages[i] = entry.Message
	}
	return messages
}

// Unanswered returns the calls that still wait for a result.
func (h *History) Unanswered() (calls []providers.Call) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.open != nil {
		for i, call := range h.open.calls {
			if h.open.results[i] == nil {
				calls = append(calls, call)
			}
		}
	}
	return calls
}
