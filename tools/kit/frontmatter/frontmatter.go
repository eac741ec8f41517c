// Package frontmatter reads the block of fields that opens a skill, an agent,
// a command or a card. The block is YAML, except that an unquoted one-line
// value is literal text: people write "description: Quick flow: commit, push".
package frontmatter

import (
	"fmt"
	"strings"
)

// Fence is the line above and below the fields.
const Fence = "---"

const maxFields = 1000

// Document is a file's fields and the text after them.
type Document struct {
	Fields []Field
	Body   string
}

// Field is one top-level key with its value.
type Field struct {
	// Key is in lower case, with "_" for "-".
	Key  string
	Line int
	// Source is the field as it was typed, with the comments that follow it.
	Source string

	text  string
	items []string // set when the value is a YAML list
}

// Error is a fault in a document, and where it is.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Parse splits text, which has LF endings and no byte-order mark. Text that
// does not open with a fence is all body. Any error is an *Error.
func Parse(text string) (Document, error) {
	start := strings.TrimLeft(text, " \t\n")
	first, block, _ := strings.Cut(start, "\n")
	if !isFence(first) {
		return Document{Body: text}, nil
	}
	opening := 1 + strings.Count(text[:len(text)-len(start)], "\n")

	doc := Document{Fields: make([]Field, 0, 12)}
	number, offset, fieldStart := opening, 0, 0
	for line := range strings.Lines(block) {
		number++
		end := offset + len(line)
		switch {
		case isFence(line):
			doc.Body = block[end:]
			return doc, doc.decode()
		case opensField(line) && len(doc.Fields) == maxFields:
			return Document{}, &Error{number, fmt.Sprintf("the front matter has more than %d fields", maxFields)}
		case opensField(line):
			doc.Fields, fieldStart = append(doc.Fields, Field{Line: number, Source: line}), offset
		case len(doc.Fields) > 0:
			doc.Fields[len(doc.Fields)-1].Source = block[fieldStart:end]
		case !isSilent(line):
			return Document{}, &Error{number, `expected "key: value" at the start of the line`}
		}
		offset = end
	}
	return Document{}, &Error{opening, `the front matter has no closing "---" line`}
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\n") == Fence }

// opensField tells a new key from a line that continues the last one.
func opensField(line string) bool { return !strings.ContainsAny(line[:1], " \t\n#-]}") }

// isSilent reports whether line is blank or a comment.
func isSilent(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func (d Document) decode() error {
	seen := make(map[string]int, 16)
	for i := range d.Fields {
		field := &d.Fields[i]
		if err := field.decode(); err != nil {
			return err
		}
		if line, ok := seen[field.Key]; ok {
			return &Error{field.Line, fmt.Sprintf("%s is already set on line %d", field.Key, line)}
		}
		seen[field.Key] = field.Line
	}
	return nil
}

func canonical(key string) string { return strings.ReplaceAll(strings.ToLower(key), "-", "_") }

// Field finds a field, whatever its letter case, and with "-" or "_" alike.
func (d Document) Field(key string) (Field, bool) {
	key = canonical(key)
	for _, field := range d.Fields {
		if field.Key == key {
			return field, true
		}
	}
	return Field{}, false
}

// Text returns a field's text, or "" when there is no such field.
func (d Document) Text(key string) string {
	field, _ := d.Field(key)
	return field.Text()
}

// List returns a field's items, or nil when there is no such field.
func (d Document) List(key string) []string {
	field, _ := d.Field(key)
	return field.List()
}

// Errorf returns an error that points at the field.
func (f Field) Errorf(format string, args ...any) error {
	return &Error{f.Line, fmt.Sprintf(format, args...)}
}
