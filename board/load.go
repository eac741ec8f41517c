package board

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"minder/tools/kit/safefile"
	"minder/tools/kit/spread"
	"minder/tools/kit/text"
)

// parsedFile spares reading a file again while it stays the same.
type parsedFile struct {
	info fs.FileInfo
	card *Card
}

// Load returns the board as it is now. Cards whose process has died are freed first.
func (s *Store) Load() (b *Board, err error) {
	ids, leases, err := s.scan()
	if err != nil || len(leases) == 0 {
		return s.parseAll(ids, nil), err
	}
	err = s.locked(func() error {
		b, err = s.load()
		return err
	})
	return b, err
}

// load is Load for those who hold the lock.
func (s *Store) load() (*Board, error) {
	ids, leases, err := s.scan()
	if err != nil {
		return nil, err
	}
	if leases, err = s.freeOrphans(leases); err != nil {
		return nil, err
	}
	return s.parseAll(ids, leases), nil
}

// scan returns the ids that have a card, and those that have a lease.
func (s *Store) scan() (ids, leases []string, err error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		name, hidden := strings.CutPrefix(entry.Name(), ".")
		if id, ok := strings.CutSuffix(name, extension); ok && !hidden {
			ids = append(ids, id)
		} else if id, ok := strings.CutSuffix(name, leaseExtension); ok && hidden {
			leases = append(leases, id)
		}
	}
	return ids, leases, err
}

func (s *Store) parseAll(ids, leases []string) *Board {
	s.mu.Lock()
	defer s.mu.Unlock()
	files := spread.Map(ids, s.refresh)
	s.parsed = make(map[string]parsedFile, len(ids))
	cards := make([]*Card, 0, len(ids))
	for _, file := range files {
		card := file.card
		if card == nil {
			continue
		}
		if s.parsed[card.ID] = file; slices.Contains(leases, card.ID) {
			card = new(*card)
			card.Leased = true
		}
		cards = append(cards, card)
	}
	return New(cards)
}

// refresh returns a file as it is now, with no card if it has gone.
func (s *Store) refresh(id string) parsedFile {
	if file, known := s.parsed[id]; known && !file.changed(s.Path(id)) {
		return file
	}
	file, err := s.read(id)
	if err != nil && !errors.Is(err, ErrNotFound) {
		file.card = &Card{ID: id, Title: id + extension, Status: Blocked, Priority: Normal, Error: err.Error()}
	}
	return file
}

func (f parsedFile) changed(path string) bool {
	info, err := os.Stat(path)
	return err != nil || f.info == nil || !os.SameFile(info, f.info) ||
		!info.ModTime().Equal(f.info.ModTime()) || info.Size() != f.info.Size()
}

func (s *Store) read(id string) (file parsedFile, err error) {
	path := s.Path(id)
	if file.info, err = os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return file, fmt.Errorf("%w is called %q", ErrNotFound, id)
	}
	// An id also names a branch and a directory.
	if strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789_-") != "" || strings.HasPrefix(id, "-") {
		return file, fmt.Errorf("%s: rename the file to use only letters, digits, - and _", path)
	}
	data, err := safefile.Read(path, MaxFileSize)
	if err != nil {
		return file, err
	}
	if file.card, err = Parse(id, text.Normalize(data)); err != nil {
		return file, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Get reads one card by its exact id.
func (s *Store) Get(id string) (*Card, error) {
	file, err := s.read(id)
	return file.card, err
}

// Find is Board.Find, but reads only one file when given the id of a card at rest.
func (s *Store) Find(name string) (*Card, error) {
	// Where file names ignore case, any other spelling would become the card's id.
	if _, err := os.Lstat(s.leasePath(name)); err != nil && name == strings.ToLower(name) {
		if card, err := s.Get(name); err == nil {
			return card, nil
		}
	}
	b, err := s.Load()
	if err != nil {
		return nil, err
	}
	return b.Find(name)
}
