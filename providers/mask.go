package providers

import (
	"strings"
	"sync"
	"unicode"
)

// Mask returns text with every secret replaced.
func Mask[T ~string | ~[]byte](text T, secrets []string) T {
	masked := string(text)
	for _, secret := range secrets {
		if IsSecret(secret) {
			masked = strings.ReplaceAll(masked, secret, "[redacted]")
		}
	}
	if masked == string(text) {
		return text
	}
	return T(masked)
}

// IsSecret tells a key from a word that stands in for one, such as "none" or
// "placeholder". Masking such a word would garble the files that a model reads.
func IsSecret(key string) bool {
	const shortest, longestWord = 8, 12
	word := len(key) <= longestWord && !strings.ContainsFunc(key, func(r rune) bool { return !unicode.IsLower(r) })
	return len(key) >= shortest && !word
}

// MaskedStream masks text that comes in pieces, which may cut a secret in two.
// It is safe for concurrent use.
type MaskedStream struct {
	Secrets []string
	// Send hears the masked text. Without it, the stream takes nothing.
	Send func(string)

	mu sync.Mutex
	// tail is an ending that may be the start of a secret, and sent how much of it has been heard.
	tail string
	sent int
}

// harmless is how much of a secret's start may be heard, such as "sk-". Holding
// that back too would keep the last letters of ordinary words off the screen.
const harmless = 4

// Write passes a piece on, but for an ending that looks like the start of a secret.
func (s *MaskedStream) Write(piece string) {
	if s.Send == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	text := Mask(s.tail+piece, s.Secrets)
	from, cut, to := 0, len(text), len(text)
	for from < s.sent && text[from] == s.tail[from] {
		from++
	}
	for _, secret := range s.Secrets {
		for start := max(0, len(text)-len(secret)+1); start < cut; start++ {
			if strings.HasPrefix(secret, text[start:]) && IsSecret(secret) {
				cut = start
			}
		}
	}
	if to-cut > harmless {
		to = max(cut, from)
	}
	if s.tail, s.sent = text[cut:], to-cut; to > from {
		s.Send(text[from:to])
	}
}

// Flush passes on what was held back, once no more is to come.
func (s *MaskedStream) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if rest := s.tail[s.sent:]; rest != "" {
		s.Send(rest)
	}
	s.tail, s.sent = "", 0
}
