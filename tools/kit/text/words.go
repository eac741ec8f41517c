package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Among reports whether word is in a list of words that are set apart by spaces.
func Among(list, word string) bool {
	for each := range strings.FieldsSeq(list) {
		if each == word {
			return true
		}
	}
	return false
}

// List names the first few, and counts the rest: "a, b and 3 more".
func List(names []string, few int) string {
	if len(names) <= few {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}

// Unknown is the error for a name that is not among the known ones. It offers the nearest, or else all.
func Unknown(what, name string, known []string) error {
	if nearest, ok := Nearest(name, known); ok {
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, nearest)
	}
	return fmt.Errorf("unknown %s %q; choose from %s", what, name, strings.Join(known, ", "))
}

// Pattern compiles a regular expression at its first use, so that start-up pays nothing.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// JSON writes a value on one line, with & and > as people write them. What JSON cannot hold is written as in Go.
func JSON(value any) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return fmt.Append(nil, value)
	}
	return bytes.TrimSpace(b.Bytes())
}
