package ledger

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"minder/engine/event"
	"minder/tools/kit/safefile"
	"minder/tools/kit/spread"
	"minder/tools/kit/text"
)

const (
	extension = ".jsonl"
	// titleLines is how far into a ledger its first prompt is looked for.
	titleLines = 50
	titleRunes = 100
)

// Store is the directory that holds a project's ledgers.
type Store string

// NewID returns an id that is short enough to type.
func NewID() string { return strings.ToLower(rand.Text()[:10]) }

// Path returns the file of session id.
func (s Store) Path(id string) string { return filepath.Join(string(s), id+extension) }

// Summary describes a session without reading all of it.
type Summary struct {
	event.Started
	// Title is the first line of the first prompt.
	Title   string    `json:"title"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// Sessions yields the sessions, the most recently active first. They are opened
// in growing batches, since most callers stop at one of the first.
func (s Store) Sessions() iter.Seq[Summary] {
	return func(yield func(Summary) bool) {
		all := slices.DeleteFunc(spread.Map(s.ids(), s.stat), func(summary *Summary) bool { return summary == nil })
		slices.SortFunc(all, func(a, b *Summary) int { return cmp.Or(b.Updated.Compare(a.Updated), cmp.Compare(a.ID, b.ID)) })
		for n := 1; len(all) > 0; n *= 2 {
			next := all[:min(n, len(all))]
			spread.Each(len(next), func(i int) { s.readHead(next[i]) })
			for _, summary := range next {
				if !yield(*summary) {
					return
				}
			}
			all = all[len(next):]
		}
	}
}

// stat returns nil for a session that is empty or has gone.
func (s Store) stat(id string) *Summary {
	info, err := os.Stat(s.Path(id))
	if err != nil || info.Size() == 0 {
		return nil
	}
	return &Summary{Started: event.Started{ID: id}, Updated: info.ModTime()}
}

// Resolve returns the id that prefix names.
func (s Store) Resolve(prefix string) (string, error) {
	var matches []string
	for _, id := range s.ids() {
		if id == prefix {
			return id, nil
		}
		if strings.HasPrefix(strings.ToLower(id), strings.ToLower(prefix)) {
			matches = append(matches, id)
		}
	}
	switch len(matches) {
	case 0:
		return "", fmt.Errorf("this project has no session %q: `minder sessions` lists them", prefix)
	case 1:
		return matches[0], nil
	}
	return "", fmt.Errorf("%q begins %d session ids, among them %s: give more of one",
		prefix, len(matches), strings.Join(matches[:min(len(matches), 5)], ", "))
}

func (s Store) ids() (ids []string) {
	entries, _ := os.ReadDir(string(s))
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), extension); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s Store) readHead(summary *Summary) {
	id := summary.ID
	file, err := os.Open(s.Path(id))
	if err != nil {
		return
	}
	defer file.Close()
	lines := bufio.NewReader(file)
	for seq := 1; seq <= titleLines; seq++ {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		record := decode(line, seq)
		switch e := record.Event.(type) {
		case event.Started:
			summary.Started, summary.Created = e, record.At
			summary.ID = id
		case event.Prompt:
			summary.Title = text.FirstLine(text.Printable(text.Cut(strings.TrimSpace(e.Text), 1000)), titleRunes)
			return
		}
	}
}

// Fork copies the session that started.ForkOf names, under a new first line.
// Every other line keeps its number.
func (s Store) Fork(started event.Started) error {
	data, err := os.ReadFile(s.Path(started.ForkOf))
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing has happened in it yet
	} else if err != nil {
		return err
	}
	_, rest, _ := bytes.Cut(data[:bytes.LastIndexByte(data, '\n')+1], []byte("\n"))
	return safefile.Write(s.Path(started.ID), append(Encode(nil, event.Record{At: time.Now(), Event: started}), rest...), 0o600)
}
