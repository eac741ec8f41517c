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

// UnquotePath undoes QuotePath.
func UnquotePath(name string) string {
	if strings.HasPrefix(name, `"`) {
		if plain, err := strconv.Unquote(name); err == nil {
			return plain
		}
	}
	return name
}
