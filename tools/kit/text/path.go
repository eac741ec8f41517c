package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// QuotePath returns a name as it is, unless it would not survive a line of JSON
// text: one with a newline or with bytes that are not UTF-8 is quoted as in Go.
func QuotePath(name string) string {
	if utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl) && !strings.HasPrefix(name, `"`) {
		return name
	}
	return strconv.Quote(name)
}

// UnquotePath undoes QuotePath, also where more of the path follows a quoted directory.
func UnquotePath(name string) string {
	quoted, err := strconv.QuotedPrefix(name)
	if rest := name[len(quoted):]; err == nil && name[0] == '"' && (rest == "" || rest[0] == '/') {
		plain, _ := strconv.Unquote(quoted) // it has been checked
		return plain + rest
	}
	return name
}
