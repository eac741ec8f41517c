// Package tomlfile reads the TOML that people type, and says what is wrong in their terms.
package tomlfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Error is a fault in a file, and where it is.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Decode reads source, which has LF endings, into a value. A fault with a place is an *Error.
func Decode(source string, into any) error {
	err := toml.Unmarshal([]byte(source), into)
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return err
	}
	number, column := bad.Position()
	lines := strings.SplitN(source, "\n", number+1)
	line := lines[min(number, len(lines))-1]
	// The parser names one byte of these characters, which the eye cannot tell from the right ones.
	switch at, reason := line[min(column-1, len(line)):], strings.TrimPrefix(bad.Error(), "toml: "); {
	case strings.IndexAny(at, "“”‘’") == 0:
		return &Error{number, `it has a curly quote; type a straight one, "`}
	case strings.HasPrefix(at, "\u00A0"):
		return &Error{number, "it has a no-break space; type a plain one"}
	case strings.Contains(reason, "escape"):
		return &Error{number, reason + `; text with a \ in it, such as a Windows path, goes in 'single quotes'`}
	default:
		return &Error{number, reason}
	}
}
