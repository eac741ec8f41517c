package correct

import (
	"bytes"
	"fmt"

	"github.com/segmentio/encoding/json"

	"minder/gauges"
)

// state returns pointers to all that a Meter holds, but for the marks that a rewind needs.
func (m *Meter) state() []any {
	c := &m.conversation
	state := append(m.session.State(),
		&m.started, &m.open, &m.system, &m.corrections, &m.unmeasured, &m.pending,
		&c.said, &c.answers, &c.refusals, &c.todos, &c.lastReply, &c.exchange, &c.closing,
	)
	for g := range m.tracks {
		t := &m.tracks[g]
		state = append(state, &t.history, &t.max, &t.alerts, &t.corrected)
	}
	return state
}

// Save appends the fold's state to data, a value a line. Only the same build can restore it.
func (m *Meter) Save(data []byte) (_ []byte, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, value := range m.state() {
		if data, err = json.Append(data, value, 0); err != nil {
			return nil, err
		}
		data = append(data, '\n')
	}
	return data, nil
}

// Restore returns a Meter that goes on where a saved one was. It cannot follow
// an event.Rewound to a place before that.
func Restore(data []byte) (*Meter, error) {
	m := &Meter{}
	for _, value := range m.state() {
		var line []byte
		line, data, _ = bytes.Cut(data, []byte("\n"))
		if err := json.Unmarshal(line, value); err != nil {
			return nil, fmt.Errorf("the snapshot is damaged: %w", err)
		}
	}
	m.session.Restored()
	m.signals = m.session.Signals()
	for _, g := range gauges.All {
		m.tracks[g].now = m.signals.Read(g)
	}
	return m, nil
}
