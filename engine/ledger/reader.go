package ledger

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"minder/engine/event"
)

// Reader reads a ledger as it grows. It takes no lock.
type Reader struct {
	path   string
	offset int64
	lines  int
}

// Follow returns a reader at the start of session id.
func (s Store) Follow(id string) *Reader { return &Reader{path: s.Path(id)} }

// Read returns all the records of session id.
func (s Store) Read(id string) ([]event.Record, error) { return s.Follow(id).Next() }

// Next returns the whole lines that were added since the last call.
func (r *Reader) Next() ([]event.Record, error) {
	info, err := os.Stat(r.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() <= r.offset {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	file, err := os.Open(r.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	unread := info.Size() - r.offset
	records, used, err := decodeAll(io.NewSectionReader(file, r.offset, unread), unread, r.lines)
	if err != nil {
		return nil, err
	}
	if r.lines == 0 && len(records) > 0 {
		if started, ok := records[0].Event.(event.Started); ok && started.Format > Format {
			return nil, fmt.Errorf("%s was written by a newer minder (format %d; this one reads up to %d): upgrade minder to open it",
				r.path, started.Format, Format)
		}
	}
	r.offset += used
	r.lines += len(records)
	return records, nil
}
