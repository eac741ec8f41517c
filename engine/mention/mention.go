// Package mention turns the @paths of a prompt into attachments.
package mention

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"minder/engine/event"
	"minder/tools"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

const (
	maxText     = 100_000 // characters
	maxEntries  = 200
	maxMentions = 50
	punctuation = ".,;:!?)]}>'\"`"
)

// Attach returns an attachment for each word of prompt that is "@" and a path,
// and what kept any of them out. A word that names nothing is only text. A
// name with spaces is written @"like this" or @like\ this.
func Attach(prompt, dir string, secret func(path string) bool, keep func(tools.Image) (event.Image, error)) (attached []event.Attachment, problems []error) {
	var seen []string
	imageBytes := 0
	keepSome := func(image tools.Image) (event.Image, error) {
		if imageBytes += len(image.Data); imageBytes > event.MaxImagesBytes {
			return event.Image{}, fmt.Errorf("one message takes %s of images; send it in the next", text.Size(event.MaxImagesBytes))
		}
		return keep(image)
	}
	for _, word := range words(prompt) {
		name, path, ok := existing(word, dir)
		if !ok || slices.Contains(seen, path) {
			continue
		}
		if seen = append(seen, path); len(seen) > maxMentions {
			return attached, append(problems, fmt.Errorf("only the first %d @paths were attached", maxMentions))
		}
		if secret(path) {
			problems = append(problems, fmt.Errorf("@%s was not attached: policy keeps secrets from the model", name))
			continue
		}
		attachment, err := read(path, keepSome)
		if err != nil {
			problems = append(problems, fmt.Errorf("@%s was not attached: %w", name, err))
			continue
		}
		attachment.Name = name
		attached = append(attached, attachment)
	}
	return attached, problems
}

// words returns what follows each "@" that begins a word.
func words(prompt string) (found []string) {
	for at := 0; ; {
		next := strings.IndexByte(prompt[at:], '@')
		if next < 0 {
			return found
		}
		at += next + 1
		if at > 1 && !strings.ContainsRune(" \t\r\n([", rune(prompt[at-2])) {
			continue
		}
		word := text.Cut(prompt[at:], 4096)
		if quoted, ok := strings.CutPrefix(word, `"`); ok {
			word, _, _ = strings.Cut(quoted, `"`)
		} else {
			word = unescaped(word)
		}
		found = append(found, word)
	}
}

// unescaped returns s up to its first space that has no backslash before it,
// as a terminal writes the name of a dropped file.
func unescaped(s string) string {
	end := strings.IndexFunc(s, unicode.IsSpace)
	switch {
	case end < 0:
		return s
	case strings.HasSuffix(s[:end+1], `\ `):
		return s[:end-1] + " " + unescaped(s[end+1:])
	}
	return s[:end]
}

// place matches a place in a file, as compilers and web pages write it: ":12:3", "#L12-L20".
var place = text.Pattern(`(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$`)

// existing drops the sentence's punctuation, and a line number, from a word until it names something.
func existing(word, dir string) (name, path string, ok bool) {
	for word != "" {
		path = safefile.Resolve(dir, word)
		if _, err := os.Stat(path); err == nil {
			return word, path, true
		}
		if strings.Contains(punctuation, word[len(word)-1:]) {
			word = word[:len(word)-1]
		} else if at := place().FindStringIndex(word); at != nil {
			word = word[:at[0]]
		} else {
			break
		}
	}
	return "", "", false
}

func read(path string, keep func(tools.Image) (event.Image, error)) (event.Attachment, error) {
	if safefile.IsDir(path) {
		listing, err := list(path)
		return event.Attachment{Text: listing}, err
	}
	file, _, err := safefile.Open(path)
	if err != nil {
		return event.Attachment{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, tools.MaxImageBytes+1))
	if err != nil {
		return event.Attachment{}, err
	}
	if text.IsBinary(text.Decode(data)) {
		picture, err := tools.NewImage(data)
		if err != nil {
			return event.Attachment{}, fmt.Errorf("it is not text, and %w", err)
		}
		image, err := keep(picture)
		return event.Attachment{Image: &image}, err
	}
	body := text.Normalize(data)
	if head := []rune(text.Cut(body, (maxText+1)*utf8.UTFMax)); len(head) > maxText {
		body = string(head[:maxText])
		body += fmt.Sprintf("\n[Cut here. Use read_file from line %d for the rest.]", strings.Count(body, "\n")+1)
	}
	return event.Attachment{Text: body}, nil
}

func list(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) == 0 {
		return "(an empty directory)", err
	}
	var b strings.Builder
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		b.WriteString(entry.Name())
		if entry.IsDir() {
			b.WriteByte('/')
		}
		b.WriteByte('\n')
	}
	if more := len(entries) - maxEntries; more > 0 {
		fmt.Fprintf(&b, "[%d more. Use ls or glob for the rest.]", more)
	}
	return b.String(), nil
}
