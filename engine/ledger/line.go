package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	fastjson "github.com/segmentio/encoding/json"

	"minder/engine/event"
	"minder/tools/kit/spread"
)

const timeLayout = "2006-01-02T15:04:05.000Z"

// Encode appends a record to dst as one line: "kind" and "at", then the event's
// own fields. A nested record is a field "event" of the same shape.
func Encode(dst []byte, r event.Record) []byte {
	var payload bytes.Buffer
	encoder := json.NewEncoder(&payload)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(r.Event); err != nil {
		// Only a raw field that is not JSON can fail. The line must still count.
		return Encode(dst, event.Record{At: r.At, Event: event.Notice{
			Level: event.Error, Text: fmt.Sprintf("A %s event could not be stored: %v", r.Event.Kind(), err),
		}})
	}
	dst = append(append(dst, `{"kind":"`...), r.Event.Kind()...)
	dst = append(r.At.UTC().AppendFormat(append(dst, `","at":"`...), timeLayout), '"')
	if fields := payload.Bytes()[1 : payload.Len()-len("}\n")]; len(fields) > 0 {
		dst = append(append(dst, ','), fields...)
	}
	if nested, ok := r.Event.(event.Nested); ok {
		dst = bytes.TrimSpace(Encode(append(dst, `,"event":`...), nested.Record))
	}
	return append(dst, "}\n"...)
}

// decode turns a line into record number seq. A line that cannot be read
// becomes a notice, so that it is seen and the rest keep their numbers.
func decode(line []byte, seq int) event.Record {
	r, err := parse(line)
	if err != nil {
		r.Event = event.Notice{Level: event.Warn, Text: fmt.Sprintf("%s %d: %v.", skipped, seq, err)}
	}
	r.Seq = seq
	return r
}

const skipped = "Skipped ledger line"

// Skipped reports whether r stands for a line that could not be read.
func Skipped(r event.Record) bool {
	notice, ok := r.Event.(event.Notice)
	return ok && strings.HasPrefix(notice.Text, skipped)
}

var errDamaged = errors.New("it is damaged")

func parse(line []byte) (r event.Record, err error) {
	kind, at, ok := envelope(line)
	if !ok {
		return r, errDamaged
	}
	r.At, _ = time.Parse(time.RFC3339, at)
	t, known := event.Type(kind)
	if !known {
		return r, fmt.Errorf("this version of minder does not know %.40q events", kind)
	}
	value := reflect.New(t)
	if fastjson.Unmarshal(line, value.Interface()) != nil {
		return r, errDamaged
	}
	r.Event = value.Elem().Interface().(event.Event)
	if reply, ok := r.Event.(event.Reply); ok && !reply.Whole() {
		return r, errDamaged
	}
	return r, nil
}

// envelope reads the two keys that Encode puts first, without a pass over the rest.
func envelope(line []byte) (kind, at string, ok bool) {
	rest, ok := bytes.CutPrefix(line, []byte(`{"kind":"`))
	name, rest, found := bytes.Cut(rest, []byte(`","at":"`))
	stamp, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(name), string(stamp), ok && found
}

// decodeAll decodes the whole lines of source, which holds size bytes and follows
// line number after. It returns how many bytes they took. Only a part of the text
// is in memory at a time.
func decodeAll(source io.Reader, size int64, after int) (_ []event.Record, used int64, err error) {
	const part = 1 << 20
	parts := bufio.NewScanner(source)
	parts.Buffer(make([]byte, min(size, part)), math.MaxInt)
	parts.Split(func(data []byte, _ bool) (int, []byte, error) {
		if end := bytes.LastIndexByte(data, '\n'); end >= 0 {
			return end + 1, data[:end], nil
		}
		return 0, nil, nil
	})
	var decoded [][]event.Record
	for parts.Scan() {
		lines := bytes.Split(parts.Bytes(), []byte("\n"))
		records := make([]event.Record, len(lines))
		spread.Each(len(lines), func(i int) { records[i] = decode(lines[i], after+i+1) })
		decoded, after, used = append(decoded, records), after+len(lines), used+int64(len(parts.Bytes()))+1
	}
	return slices.Concat(decoded...), used, parts.Err()
}
