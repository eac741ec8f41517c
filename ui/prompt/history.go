package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	tea "charm.land/bubbletea/v2"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

const (
	historyFormat = 1
	// The file is cut back to half of historyBytes when it passes that.
	historyBytes = 1 << 20
	longestSaved = 32 << 10
)

// history is what the user sent before, in this project, oldest first.
type history struct {
	path string
	// read gives what the file held, or the reason to leave it alone.
	read   func() ([]string, error)
	joined bool
	texts  []string
	// back counts the steps taken from the draft, which is kept meanwhile.
	back  int
	draft string
}

type historyLine struct {
	Format int    `json:"format"`
	Text   string `json:"text"`
}

// load reads the file in the background.
func (h *history) load(path string) tea.Cmd {
	h.path, h.read = path, sync.OnceValues(func() ([]string, error) { return readHistory(path) })
	return pane.Go(h.read, func([]string) tea.Cmd { return nil })
}

// all returns the file's messages and this session's. A key that comes before the file is read waits for it.
func (h *history) all() []string {
	if !h.joined && h.read != nil {
		saved, _ := h.read()
		h.texts, h.joined = slices.Compact(slices.Concat(saved, h.texts)), true
	}
	return h.texts
}

// readHistory also keeps the file in shape. The history is a convenience, and the
// ledgers hold every message, so what cannot be read counts as empty.
func readHistory(path string) (texts []string, _ error) {
	data, _ := safefile.Read(path, 16*historyBytes)
	for line := range strings.Lines(text.Normalize(data)) {
		var saved historyLine
		if err := json.Unmarshal([]byte(line), &saved); saved.Format > historyFormat {
			return nil, fmt.Errorf("%s was written by a newer minder (format %d); messages are not kept until you upgrade, or remove it", path, saved.Format)
		} else if err == nil && saved.Text != "" {
			texts = append(texts, saved.Text)
		}
	}
	if len(data) > historyBytes {
		_, data, _ = bytes.Cut(data[len(data)-historyBytes/2:], []byte("\n"))
	} else if len(data) == 0 || bytes.HasSuffix(data, []byte("\n")) {
		return texts, nil
	}
	_ = safefile.Write(path, append(bytes.TrimSuffix(data, []byte("\n")), '\n'), 0o600) // a cut line must not spoil the next
	return texts, nil
}

// save appends a message in one write, so that several minders can share the file.
func (h *history) save(message string) {
	if _, newer := h.read(); newer != nil || len(message) > longestSaved || strings.TrimSpace(message) == "" {
		return
	}
	if file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(historyLine{historyFormat, message})
		file.Close()
	}
}

func (h *history) remember(text string) {
	if h.back = 0; strings.TrimSpace(text) != "" && (len(h.texts) == 0 || h.texts[len(h.texts)-1] != text) {
		h.texts = append(h.texts, text)
	}
}

// has reports whether there is an older message (-1) or a newer one (1).
func (h *history) has(direction int) bool {
	return h.back-direction >= 0 && h.back-direction <= len(h.all())
}

func (h *history) step(direction int, current string) string {
	if h.back == 0 {
		h.draft = current
	}
	if h.back -= direction; h.back == 0 {
		return h.draft
	}
	return h.texts[len(h.texts)-h.back]
}

func (m *Model) searchHistory() {
	var items []widget.Item[string]
	seen := map[string]bool{}
	for _, text := range slices.Backward(m.history.all()) {
		if !seen[text] {
			seen[text] = true
			items = append(items, widget.Item[string]{Label: cells.Line(text), Value: text})
		}
	}
	picker := &widget.Picker[string]{
		Title: "Earlier messages", Verb: "use", Empty: "No messages yet. What you send in this project is kept here.",
		Choose: func(text string) tea.Cmd {
			m.Discard()
			m.set(text)
			m.env.Screen.Focus(pane.Conversation)
			return nil
		},
	}
	m.env.Screen.Open(picker.Set(items))
}
