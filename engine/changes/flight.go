package changes

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/gob"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"minder/engine/changes/tree"
)

// flight is a process's flight recorder: its checkpoint and its calls under
// way, kept on disk for whoever finds that the process has died. A clean exit
// removes it.
type flight struct {
	file    *os.File
	lock    *flock.Flock
	buffer  *bufio.Writer
	encoder *gob.Encoder
	// stopPulse is set while the file's time is being kept current.
	stopPulse func()
}

// flightRecord is one write to a flight recorder. Marks add up; the rest of the
// latest record is all that counts.
type flightRecord struct {
	Format int
	Marks  []tree.NamedMark
	// Seen is the journal's last entry when the marks were current.
	Seen int
	// Edit is a call that names its paths, and Command one that does not.
	Edit, Command *call
}

const (
	flightsDir   = "running"
	flightSuffix = ".gob"
	// marksPerRecord bounds the memory that encoding takes.
	marksPerRecord = 1024
	// pulse is how often a process with a call under way shows that it lives.
	// The last sign tells the call's changes from the user's later ones.
	pulse = 100 * time.Millisecond
)

func flightLock(file string) *flock.Flock {
	return flock.New(strings.TrimSuffix(file, flightSuffix) + ".lock")
}

// flightPins is where a process keeps its links to git's objects.
func flightPins(file string) string { return strings.TrimSuffix(file, flightSuffix) + ".git" }

func newFlight(dir string) (*flight, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, rand.Text()+flightSuffix)
	f := &flight{lock: flightLock(path)}
	err := f.lock.Lock()
	if err == nil {
		f.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err != nil {
		removeFlight(path, f.lock)
		return nil, err
	}
	f.buffer = bufio.NewWriter(f.file)
	f.encoder = gob.NewEncoder(f.buffer)
	return f, nil
}

// logFlight notes the recorder's state, and an edit that is about to run.
func (j *Journal) logFlight(edit *call) (err error) {
	r := &j.recorder
	record := flightRecord{Format: format, Seen: r.seen, Edit: edit}
	fresh := r.flight == nil
	if fresh {
		if r.flight, err = newFlight(j.path(flightsDir)); err != nil {
			return err
		}
	}
	if c := r.checkpoint; c != nil && c.tree != nil {
		c.tree.Marks(fresh, func(mark tree.NamedMark) {
			if record.Marks = append(record.Marks, mark); len(record.Marks) == marksPerRecord {
				// It names no call, since only part of the marks would make the rest look new.
				err = cmp.Or(err, r.flight.encoder.Encode(flightRecord{Format: format, Seen: r.seen, Marks: record.Marks}))
				record.Marks = record.Marks[:0]
			}
		})
		if len(r.open) > 0 {
			record.Command = r.open[len(r.open)-1]
		}
	}
	r.flight.keepPulse(record.Edit != nil || record.Command != nil)
	if err = cmp.Or(err, r.flight.encoder.Encode(record)); err == nil {
		err = r.flight.buffer.Flush()
	}
	if err != nil {
		j.dropFlight() // nothing can follow a torn record
	}
	return err
}

// endFlight notes that a call is over. Should that fail there is no recorder
// left to say otherwise.
func (j *Journal) endFlight() { _ = j.logFlight(nil) }

func (f *flight) keepPulse(on bool) {
	if !on && f.stopPulse != nil {
		f.stopPulse()
		f.stopPulse = nil
	}
	if !on || f.stopPulse != nil {
		return
	}
	stop := make(chan struct{})
	// Most calls end before the first beat, and so cost no goroutine.
	first := time.AfterFunc(pulse, func() {
		for beat := time.Tick(pulse); ; {
			_ = os.Chtimes(f.file.Name(), time.Time{}, time.Now())
			select {
			case <-beat:
			case <-stop:
				return
			}
		}
	})
	f.stopPulse = func() {
		first.Stop()
		close(stop)
	}
}

func (j *Journal) dropFlight() {
	if f := j.recorder.flight; f != nil {
		f.keepPulse(false)
		f.file.Close()
		removeFlight(f.file.Name(), f.lock)
		j.recorder.flight = nil
	}
}

func removeFlight(file string, lock *flock.Flock) {
	os.RemoveAll(flightPins(file))
	os.Remove(file)
	lock.Close()
	os.Remove(lock.Path())
}

// flights lists the recorders of all processes, live or dead.
func (j *Journal) flights() []string {
	entries, _ := os.ReadDir(j.path(flightsDir)) // no directory, no flights
	var files []string
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), flightSuffix) {
			files = append(files, filepath.Join(j.path(flightsDir), e.Name()))
		}
	}
	return files
}

// readFlight returns a recorder's last whole record with all its marks, and
// when its process was last known to live.
func readFlight(path string) (last flightRecord, alive time.Time) {
	f, err := os.Open(path)
	if err != nil {
		return last, alive
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil {
		alive = info.ModTime()
	}
	for decoder := gob.NewDecoder(f); ; {
		var record flightRecord
		if decoder.Decode(&record) != nil {
			return last, alive
		}
		record.Marks = append(last.Marks, record.Marks...)
		last = record
	}
}
