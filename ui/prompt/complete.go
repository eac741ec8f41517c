package prompt

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

const (
	menuRows    = 8
	mostOffered = 100
)

// menu offers ways to finish the word at the cursor.
type menu struct {
	word   string
	offers []offer
	scroll widget.Scroll
	moved  bool
}

type offer struct {
	// text replaces the word.
	text, label, about, key string
	// final marks a command that needs nothing after it.
	final bool
}

func (u *menu) open() bool { return len(u.offers) > 0 }

func (u *menu) close() { *u = menu{} }

func (u *menu) move(rows int) {
	u.scroll.Jump((u.scroll.Cursor + rows + len(u.offers)) % len(u.offers))
	u.moved = true
}

// replace keeps the cursor on an offer that the user has moved it to meanwhile.
func (u *menu) replace(offers []offer) {
	at := -1
	if u.moved && u.open() {
		at = slices.Index(offers, u.offers[u.scroll.Cursor])
	}
	if *u = (menu{word: u.word, offers: offers}); at >= 0 {
		u.move(at)
	}
}

// takesEnter reports whether Enter should finish the word first. It does not
// when the word is whole, nor for an offer that only shares its letters.
func (u *menu) takesEnter() bool {
	if !u.open() || u.moved {
		return u.open()
	}
	whole := slices.ContainsFunc(u.offers, func(o offer) bool { return strings.TrimSpace(o.text) == u.word })
	return !whole && !strings.HasSuffix(u.word[1:], "/") && pane.Matches(u.offers[0].text, u.word[1:])
}

// suggest brings the menu up to date with the word at the cursor.
func (m *Model) suggest() tea.Cmd {
	typed := m.area.Before()
	word := typed[strings.LastIndexFunc(typed, unicode.IsSpace)+1:]
	switch {
	case word == m.menu.word:
	case strings.HasPrefix(word, "/") && word == m.area.Value():
		m.menu = menu{word: word, offers: commandOffers(m.host.Commands(), word[1:])}
	case strings.HasPrefix(word, "@"):
		return m.suggestPaths(word)
	default:
		m.menu.close()
	}
	return nil
}

func commandOffers(commands []pane.Action, query string) (offers []offer) {
	var names []string
	var actions []pane.Action
	slices.SortStableFunc(commands, func(a, b pane.Action) int { return cmp.Compare(a.Slash[0], b.Slash[0]) })
	for _, action := range commands {
		for i, name := range action.Slash {
			if name != "!" && (i == 0 || name == query) {
				names, actions = append(names, name), append(actions, action)
			}
		}
	}
	for _, i := range widget.Rank(query, names) {
		a := actions[i]
		o := offer{text: "/" + names[i], label: strings.TrimSpace("/" + names[i] + " " + a.Args), about: cmp.Or(a.About, a.Label), final: !a.NeedsArgs()}
		if a.Args != "" {
			o.text += " "
		}
		if len(a.Keys) > 0 {
			o.key = a.Keys[0]
		}
		offers = append(offers, o)
	}
	return offers
}

// suggestPaths searches in the background. The offers of the last word stay
// meanwhile, and an answer that comes late is dropped.
func (m *Model) suggestPaths(word string) tea.Cmd {
	if !strings.HasPrefix(m.menu.word, "@") {
		m.menu.close()
	}
	m.menu.word, m.menu.moved = word, false
	query := strings.TrimPrefix(word[1:], `"`)
	search := func() ([]string, error) { return m.env.Session.CompletePath(query, mostOffered), nil }
	return pane.Go(search, func(paths []string) tea.Cmd {
		if m.menu.word == word {
			m.menu.replace(pathOffers(paths, query))
		}
		return nil
	})
}

// pathOffers leaves a directory open for more, unless it was typed whole.
func pathOffers(paths []string, query string) (offers []offer) {
	for _, p := range paths {
		text := "@" + p
		if strings.ContainsFunc(p, unicode.IsSpace) {
			text = `@"` + p + `" `
		} else if !strings.HasSuffix(p, "/") || p == query {
			text += " "
		}
		offers = append(offers, offer{text: text, label: p})
	}
	return offers
}

// complete replaces the word with the current offer, and reports whether the
// draft is then ready to send.
func (m *Model) complete() (final bool) {
	chosen := m.menu.offers[m.menu.scroll.Cursor]
	before := m.area.Before()
	m.area.Splice(len(before)-len(strings.TrimSuffix(before, m.menu.word)), m.pastes.foldUnfit(chosen.text))
	m.menu.offers = nil
	return chosen.final
}

// Menu draws the offers, if there are any.
func (m *Model) Menu(c pane.Canvas) []string {
	offers := m.menu.offers
	labelWidth := 0
	for _, o := range offers {
		labelWidth = min(max(labelWidth, cells.Width(o.label)), c.Width/3)
	}
	return m.menu.scroll.Lines(c.Resized(c.Width, min(menuRows, c.Height)), len(offers), func(i int) string {
		o := offers[i]
		if o.about == "" {
			dir, name := path.Split(strings.TrimSuffix(cells.Line(o.label), "/"))
			return cells.TruncateLeft(c.Muted.Render(dir)+name+o.label[len(strings.TrimSuffix(o.label, "/")):], c.Width-2)
		}
		return cells.Spread(cells.Fit(cells.Line(o.label), labelWidth)+"  "+c.Muted.Render(cells.Line(o.about)), c.Muted.Render(" "+o.key), c.Width-3)
	})
}
