// Package ledger stores a session as one append-only file of JSON lines.
package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"minder/engine/event"
)

// Format is the version in the first line of the ledgers that this program writes.
const Format = 1

// syncDelay keeps the disk off a step's path. A killed process loses nothing;
// a power cut may lose the last lines.
const syncDelay = time.Second

// ErrDriven means that another process is driving the session.
var ErrDriven = errors.New("another minder is working in this session")

// Ledger is an open session file. It is not safe for concurrent use, but any
// number of processes may append to the same file.
type Ledger struct {
	Reader
	store     Store
	id        string
	file      *os.File
	appending *flock.Flock
	driving   *flock.Flock
	// unwritten holds lines that have their numbers but are not in the file:
	// the preamble of a session in which nothing has happened yet, or what a
	// full disk refused.
	unwritten []byte
	// failed is why they are not, if they should be.
	failed  error
	syncing *time.Timer
	syncAt  time.Time
}

// Open opens session id for appending. Nothing is made on disk until something
// happens in it, so a session that is opened and left leaves no trace.
func (s Store) Open(id string) *Ledger {
	return &Ledger{Reader: Reader{path: s.Path(id)}, store: s, id: id}
}

// Drive makes this process the session's only driver, until Close.
func (l *Ledger) Drive() error {
	lock, err := l.store.lock(l.id + ".drive")
	free := false
	if err == nil {
		free, err = lock.TryLock()
	}
	if err != nil {
		return fmt.Errorf("sessions cannot be saved: %w; free some space, or set MINDER_HOME to a writable directory", err)
	}
	if !free {
		return fmt.Errorf("%w: follow it with `minder watch %s`, or start a new one", ErrDriven, l.id)
	}
	l.driving = lock
	return nil
}

// Append writes e. It returns the records that others have added since the
// last call, then e's own. After an error these still count: the line is
// kept, and written with the next one.
func (l *Ledger) Append(e event.Event) (records []event.Record, err error) {
	due := l.file != nil || l.Stored() || !isPreamble(e)
	if due {
		if err = l.lock(); err == nil {
			defer func() { err = errors.Join(err, l.appending.Unlock()) }()
			records, err = l.catchUp()
		}
	}
	l.lines++
	record := event.Record{Seq: l.lines, At: time.Now().Truncate(time.Millisecond), Event: e}
	l.unwritten = Encode(l.unwritten, record)
	if due && err == nil {
		err = l.flush()
	}
	l.failed = err
	return append(records, record), err
}

// Others returns the records that other processes have added since the last call.
func (l *Ledger) Others() ([]event.Record, error) {
	if len(l.unwritten) > 0 {
		return nil, nil
	}
	return l.Next()
}

func isPreamble(e event.Event) bool {
	switch e.(type) {
	case event.Started, event.ModelChosen, event.Instructed, event.Notice, event.Cleared:
		return true
	}
	return false
}

// Stored reports whether the session has a file.
func (l *Ledger) Stored() bool { return l.offset > 0 }

// All returns every record so far, written or not.
func (l *Ledger) All() []event.Record {
	file, _ := os.Open(l.path) // without a file the offset is 0, and none is read
	defer file.Close()
	all := io.MultiReader(io.LimitReader(file, l.offset), bytes.NewReader(l.unwritten))
	records, _, _ := decodeAll(all, l.offset+int64(len(l.unwritten)), 0)
	return records
}

func (l *Ledger) lock() (err error) {
	if l.file == nil {
		if l.appending, err = l.store.lock(l.id + ".append"); err != nil {
			return err
		}
		if l.file, err = os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return err
		}
	}
	return l.appending.Lock()
}

// catchUp reads what others wrote. Under the lock, a line without its end was
// torn by a crash; ending it keeps it apart from the next.
func (l *Ledger) catchUp() ([]event.Record, error) {
	info, err := l.file.Stat()
	if err != nil || info.Size() <= l.offset {
		return nil, err
	}
	if !l.Stored() { // another process began this session first
		l.unwritten, l.lines = nil, 0
	}
	records, err := l.Next()
	if err != nil || l.offset == info.Size() {
		return records, err
	}
	if _, err := l.file.WriteString("\n"); err != nil {
		return records, err
	}
	torn, err := l.Next()
	return append(records, torn...), err
}

func (l *Ledger) flush() error {
	n, err := l.file.Write(l.unwritten)
	l.offset += int64(n)
	l.unwritten = l.unwritten[:copy(l.unwritten, l.unwritten[n:])]
	if now := time.Now(); now.After(l.syncAt) {
		l.syncAt = now.Add(syncDelay)
		file := l.file
		l.syncing = time.AfterFunc(syncDelay, func() { _ = file.Sync() }) // a failing disk shows at the next write
	}
	return err
}

// Close releases the file and the session.
func (l *Ledger) Close() (err error) {
	if l.file == nil {
		err = l.failed
	} else {
		if len(l.unwritten) > 0 {
			err = l.flush()
		}
		if l.syncing != nil {
			l.syncing.Stop()
		}
		err = errors.Join(err, l.file.Close())
	}
	if l.driving != nil {
		err = errors.Join(err, l.driving.Close())
		if l.file == nil && !l.Stored() {
			os.Remove(l.driving.Path())
		}
	}
	return err
}

func (s Store) lock(name string) (*flock.Flock, error) {
	dir := filepath.Join(string(s), "locks")
	// Each append opens the file again, and O_NONBLOCK saves package os four system calls.
	return flock.New(filepath.Join(dir, name), flock.SetFlag(os.O_CREATE|os.O_RDONLY|syscall.O_NONBLOCK)), os.MkdirAll(dir, 0o700)
}
