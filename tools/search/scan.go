package search

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"minder/tools/kit/text"
)

const (
	// chunk fits the processor's cache, and most source files.
	chunk = 128 << 10
	// maxLineBytes is where a line is split, so that memory stays bounded.
	maxLineBytes = 16 << 20
	// shownBytes is how much of a line a result shows.
	shownBytes = 300
)

var errBinary = errors.New("a binary file; search it with bash")

// query is what to look for in each file.
type query struct {
	*pattern
	limit  int // matches in one file
	around int // lines of context
}

// hit is a line to show: a match, or its context.
type hit struct {
	number  int
	text    string
	matches bool
}

// scanner searches one file after another, in the same memory.
type scanner struct {
	query
	filter    filter
	automaton *automaton
	buffer    []byte

	// The state of the current file.
	hits  []hit
	count int
	owed  int // lines of context still to follow the last match
	line  int // number of the line that starts at counted
	// counted is an offset in the buffer. Lines are counted only on the way to
	// a match, so most files never pay for it.
	counted int
}

func newScanner(q query) *scanner {
	return &scanner{query: q, filter: newFilter(q.required), automaton: newAutomaton(q.program), buffer: make([]byte, chunk)}
}

// search returns the lines to show of a text file, and how many of them match.
func (s *scanner) search(ctx context.Context, path string) ([]hit, int, error) {
	// Going round package os saves five of the nine system calls for a small file.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err == nil {
		defer syscall.Close(fd)
		s.hits, s.count, s.owed, s.line, s.counted = nil, 0, 0, 1, 0
		if err = s.stream(ctx, systemRead(func(p []byte) (int, error) { return syscall.Read(fd, p) })); err == nil {
			return s.hits, s.count, nil
		}
	}
	return nil, 0, &fs.PathError{Op: "read", Path: path, Err: err}
}

// stream feeds scan with whole lines.
func (s *scanner) stream(ctx context.Context, file io.Reader) error {
	filled, from := 0, 0 // the bytes before from have been searched, and are kept as context
	for first := true; s.count < s.limit && ctx.Err() == nil; first = false {
		n, err := fill(file, s.buffer[filled:])
		if first && err == nil && n > 0 && s.buffer[0] >= utf8.RuneSelf { // a byte-order mark, perhaps
			file = text.Decoding(io.MultiReader(bytes.NewReader(bytes.Clone(s.buffer[:n])), file))
			n, err = fill(file, s.buffer)
		}
		filled += n
		if err != nil {
			return err
		}
		if first && text.IsBinary(s.buffer[:filled]) {
			return errBinary
		}
		if filled < len(s.buffer) {
			s.scan(s.buffer[:filled], from)
			return nil
		}
		end := bytes.LastIndexByte(s.buffer, '\n') + 1
		if end <= from && len(s.buffer) < maxLineBytes {
			s.buffer = slices.Grow(s.buffer, len(s.buffer))[:2*len(s.buffer)]
			continue
		}
		keep := linesBack(s.buffer, end, s.around)
		if end <= from {
			end, keep = filled, filled
		}
		s.scan(s.buffer[:end], from)
		s.numberAt(end)
		filled, from = copy(s.buffer, s.buffer[keep:]), end-keep
		s.counted = from
	}
	return nil
}

// fill reads until the buffer is full or the file ends.
func fill(file io.Reader, buffer []byte) (int, error) {
	n, err := io.ReadFull(file, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

// systemRead makes a reader of the system call, which returns 0 at the end of a file.
type systemRead func([]byte) (int, error)

func (read systemRead) Read(p []byte) (int, error) {
	switch n, err := read(p); {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case n <= 0:
		return 0, cmp.Or(err, io.EOF)
	default:
		return n, nil
	}
}

// scan searches the lines of data from an offset on.
func (s *scanner) scan(data []byte, from int) {
	if s.filter != nil {
		s.filter.reset()
	}
	for from < len(data) && s.count < s.limit {
		start := from
		if s.owed == 0 {
			at := s.candidate(data, from)
			if at < 0 {
				return
			}
			start += bytes.LastIndexByte(data[from:at], '\n') + 1
		}
		line := lineAt(data, start)
		from = start + len(line) + 1
		if line = bytes.TrimSuffix(line, []byte("\r")); s.regexp.Match(line) {
			s.addContextBefore(data, start)
			s.hits = append(s.hits, hit{s.numberAt(start), s.excerpt(line), true})
			s.count, s.owed = s.count+1, s.around
		} else if s.owed > 0 {
			s.hits = append(s.hits, hit{s.numberAt(start), s.excerpt(line), false})
			s.owed--
		}
	}
}

// candidate returns an offset in the first line that may match, or -1. From is the start of a line.
func (s *scanner) candidate(data []byte, from int) int {
	if s.filter == nil {
		return s.automaton.next(data, from)
	}
	for {
		at := s.filter.next(data, from)
		if at < 0 {
			return -1
		}
		start := from + bytes.LastIndexByte(data[from:at], '\n') + 1
		from = min(at+len(lineAt(data, at))+1, len(data))
		if s.automaton.next(data[:from], start) >= 0 {
			return at
		}
	}
}

func (s *scanner) addContextBefore(data []byte, start int) {
	number, wanted := s.numberAt(start), s.around
	if len(s.hits) > 0 {
		wanted = min(wanted, number-s.hits[len(s.hits)-1].number-1)
	}
	before := data[linesBack(data, start, wanted):start]
	number -= bytes.Count(before, []byte("\n"))
	for line := range bytes.Lines(before) {
		s.hits = append(s.hits, hit{number, s.excerpt(bytes.TrimSuffix(lineAt(line, 0), []byte("\r"))), false})
		number++
	}
}

// numberAt returns the number of the line at an offset. Offsets must not fall.
func (s *scanner) numberAt(offset int) int {
	s.line += bytes.Count(s.buffer[s.counted:offset], []byte("\n"))
	s.counted = offset
	return s.line
}

// excerpt returns a line, or of a long one the part around its match.
func (s *scanner) excerpt(line []byte) string {
	if len(line) <= shownBytes {
		return string(line)
	}
	start, before, after := 0, "", ""
	if match := s.regexp.FindIndex(line); match != nil && match[0] > shownBytes/2 {
		start, before = match[0]-shownBytes/3, "…"
	}
	if start+shownBytes < len(line) {
		after = "…"
	}
	return before + strings.ToValidUTF8(string(line[start:min(start+shownBytes, len(line))]), "") + after
}

func lineAt(data []byte, start int) []byte {
	line, _, _ := bytes.Cut(data[start:], []byte("\n"))
	return line
}

// linesBack returns the start of the nth line before the one that starts at offset.
func linesBack(data []byte, offset, n int) int {
	for ; n > 0 && offset > 0; n-- {
		offset = bytes.LastIndexByte(data[:offset-1], '\n') + 1
	}
	return offset
}
