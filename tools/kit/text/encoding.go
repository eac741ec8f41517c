package text

import (
	"bytes"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte-order mark that some editors put before text.
const BOM = "\uFEFF"

// Decoding reads a file without its byte-order mark, and as UTF-8 if the mark
// says UTF-16, which is how Windows PowerShell saves. Other bytes pass as they are.
func Decoding(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Decode is Decoding for a whole file.
func Decode(data []byte) []byte {
	if len(data) > 0 && data[0] < utf8.RuneSelf {
		return data // spares most files a copy
	}
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it takes any bytes
	return decoded
}

// EncodeLike undoes Decode: it returns text with the mark and the encoding of an older file.
func EncodeLike(old []byte, text string) []byte {
	order := unicode.LittleEndian
	switch {
	case bytes.HasPrefix(old, []byte(BOM)):
		return []byte(BOM + text)
	case bytes.HasPrefix(old, []byte("\xFE\xFF")):
		order = unicode.BigEndian
	case !bytes.HasPrefix(old, []byte("\xFF\xFE")):
		return []byte(text)
	}
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().Bytes([]byte(text)) // it takes any text
	return encoded
}

// Normalize returns a file that a person wrote as UTF-8, with neither a
// byte-order mark nor carriage returns.
func Normalize(data []byte) string {
	decoded, ending := string(Decode(data)), "\r\n"
	if !strings.Contains(decoded, "\n") {
		ending = "\r"
	}
	return strings.ReplaceAll(decoded, ending, "\n")
}
