package diff

import (
	"fmt"
	"path/filepath"
	"slices"

	tea "charm.land/bubbletea/v2"

	"minder/engine/event"
	"minder/tools/kit/diff"
	"minder/ui/cells"
	"minder/ui/pane"
	"minder/ui/widget"
)

// Actions lists what the user can do.
func (m *Model) Actions() []pane.Action {
	actions := slices.Concat(m.reviewActions(), m.lookActions(), []pane.Action{
		{
			ID: "diff.scope", Keys: []string{"s"}, Label: "scope", About: "show this turn, the session, or all that is uncommitted",
			Hint: true, Passive: true, Do: m.nextScope,
		},
		{
			ID: "diff.back", Keys: []string{"esc"}, Label: "drop the selection", About: "drop the selection, or leave one step's changes",
			Hint: m.anchor != none, Passive: true, WhyNot: m.needsBack, Do: m.back,
		},
	})
	for i := range actions {
		actions[i].Local = true
	}
	return append(actions, pane.Action{
		ID: "diff.review", Slash: []string{"diff"}, Args: "[turn|session|uncommitted]", Label: "review the changes",
		Passive: true, Do: m.review,
	})
}

// reviewActions are those that need a session.
func (m *Model) reviewActions() []pane.Action {
	return []pane.Action{
		{
			ID: "diff.send", Keys: []string{"S"}, Label: "send comments", About: "send the comments as the next prompt",
			Hint: true, WhyNot: m.needsComments, Do: m.send,
		},
		{
			ID: "diff.comment", Keys: []string{"c"}, Label: "comment", About: "comment on the line, or the selected lines",
			Hint: true, WhyNot: m.needsLine, Do: m.comment,
		},
		{ID: "diff.select", Keys: []string{"V"}, Label: "select lines", WhyNot: m.needsLine, Do: pane.Does(m.selectLines)},
		{ID: "diff.discard", Keys: []string{"X"}, Label: "discard the comments", WhyNot: m.needsComments, Do: m.discard},
		{ID: "diff.revert-hunk", Keys: []string{"r"}, Label: "revert hunk", Hint: true, WhyNot: m.needsOwnHunk, Do: m.revertHunk},
		{ID: "diff.revert-file", Keys: []string{"R"}, Label: "revert file", WhyNot: m.needsOwnFile, Do: m.revertFile},
		{
			ID: "diff.edit", Keys: []string{"e", "enter"}, Label: "edit", About: "open the file at this line in $EDITOR",
			Hint: true, WhyNot: m.needsPresentFile, Do: m.edit,
		},
	}
}

// lookActions are those that change nothing.
func (m *Model) lookActions() []pane.Action {
	by := func(move func(int), direction int) func(string) tea.Cmd { return pane.Does(func() { move(direction) }) }
	actions := []pane.Action{
		{ID: "diff.next-hunk", Keys: []string{"]"}, Label: "next hunk", Hint: true, Do: by(m.moveHunk, 1)},
		{ID: "diff.previous-hunk", Keys: []string{"["}, Label: "previous hunk", Do: by(m.moveHunk, -1)},
		{ID: "diff.next-file", Keys: []string{"}", "right", "l"}, Label: "next file", Do: by(m.moveFile, 1)},
		{ID: "diff.previous-file", Keys: []string{"{", "left", "h"}, Label: "previous file", Do: by(m.moveFile, -1)},
		{ID: "diff.files", Keys: []string{"f"}, Label: "go to a file", Do: pane.Does(m.pickFile)},
		{ID: "diff.fold", Keys: []string{"space"}, Label: "fold the file", Do: pane.Does(m.fold)},
		{ID: "diff.split", Keys: []string{"v"}, Label: "side by side", About: "side by side, or unified", Do: pane.Does(m.toggleSplit)},
		{ID: "diff.copy", Keys: []string{"y"}, Label: "copy the hunk", WhyNot: m.needsHunk, Do: m.copyHunk},
	}
	for i := range actions {
		if actions[i].Passive = true; actions[i].WhyNot == nil {
			actions[i].WhyNot = m.needsFile
		}
	}
	return append(actions, m.scroll.Actions()...)
}

func (m *Model) needsFile() string { return pane.Unless(len(m.rows) > 0, "there are no changes") }

func (m *Model) needsHunk() string {
	_, h := m.hunkAtCursor()
	return pane.Unless(h != nil, "there is no hunk here")
}

func (m *Model) needsLine() string {
	r, _ := m.current()
	return pane.Unless(r.lineIndex() != none, "move to a line first")
}

func (m *Model) needsComments() string {
	return pane.Unless(len(m.comments) > 0, "there are no comments")
}

func (m *Model) needsOwnFile() string {
	if m.shown == step {
		return "go back to the turn or the session to revert" // it may be a card's
	}
	return m.needsFile()
}

func (m *Model) needsOwnHunk() string {
	if why := m.needsOwnFile(); why != "" {
		return why
	}
	return m.needsHunk()
}

func (m *Model) needsPresentFile() string {
	if r, ok := m.current(); ok {
		return pane.Unless(r.file.Op != event.Deleted, "the file is deleted")
	}
	return m.needsFile()
}

func (m *Model) needsBack() string {
	return pane.Unless(m.anchor != none || m.shown == step, "there is nothing to go back from")
}

// hunkAtCursor returns the hunk that the cursor is in or, on a file's row, its first.
func (m *Model) hunkAtCursor() (*file, *hunk) {
	r, ok := m.current()
	if ok && r.kind == fileRow && len(r.file.hunks) > 0 && !m.folded[r.file.Path] {
		return r.file, r.file.hunks[0]
	}
	return r.file, r.hunk
}

func (m *Model) review(args string) tea.Cmd {
	if args != "" {
		chosen, ok := map[string]scope{"turn": turn, "session": session, "uncommitted": uncommitted}[args]
		if !ok {
			m.env.Screen.Warn("the scopes are turn, session and uncommitted")
			return nil
		}
		m.chosen = chosen
	}
	m.env.Screen.Focus(pane.Diff)
	m.asked = pane.ShowChanges{}
	return m.reload()
}

func (m *Model) nextScope(string) tea.Cmd {
	if m.chosen == latest {
		m.chosen = min(m.shown, session)
	}
	if m.shown != step {
		m.chosen = turn + m.chosen%uncommitted
	}
	m.asked = pane.ShowChanges{}
	return m.reload()
}

func (m *Model) back(string) tea.Cmd {
	if m.anchor != none {
		m.anchor = none
		return nil
	}
	m.asked = pane.ShowChanges{}
	return m.reload()
}

// moveHunk goes to the first changed line of the next hunk, or of the last.
func (m *Model) moveHunk(direction int) {
	for i := m.scroll.Cursor + direction; i >= 0 && i < len(m.rows); i += direction {
		r := m.rows[i]
		if r.kind == fileRow && (len(r.file.hunks) == 0 || m.folded[r.file.Path]) {
			m.goTo(i, 0)
			return
		}
		if r.kind != commentRow && r.lineIndex() != none && r.part == 0 {
			if first := r.hunk.firstChange(); r.left == first || r.right == first {
				m.goTo(i, min(i-m.starts[m.fileAt(i)], diff.Context+2))
				return
			}
		}
	}
}

func (m *Model) moveFile(direction int) {
	i := m.fileAt(m.scroll.Cursor)
	if direction > 0 || m.starts[i] == m.scroll.Cursor {
		i += direction
	}
	if i >= 0 && i < len(m.files) {
		m.goTo(m.starts[i], 0)
	}
}

func (m *Model) pickFile() {
	items := make([]widget.Item[string], len(m.files))
	for i, f := range m.files {
		items[i] = widget.Item[string]{Label: f.Path, Note: fmt.Sprintf("+%d -%d", f.Added, f.Removed), Value: f.Path}
	}
	picker := &widget.Picker[string]{Title: "Go to a file", Verb: "go", Choose: func(path string) tea.Cmd {
		m.arrange(place{path: path})
		return nil
	}}
	m.env.Screen.Open(picker.Set(items))
}

func (m *Model) fold() {
	at := m.place()
	at.offset = max(m.starts[m.fileAt(m.scroll.Cursor)]-m.scroll.Top, 0)
	at.line, m.folded[at.path] = 0, !m.folded[at.path]
	m.arrange(at)
}

func (m *Model) toggleSplit() {
	if m.split = new(!m.layout.split); *m.split && m.width < splitLeast {
		m.env.Screen.Warn("side by side needs a wider pane: zoom it")
	}
}

func (m *Model) copyHunk(string) tea.Cmd {
	_, h := m.hunkAtCursor()
	return m.env.Screen.Copy("the hunk", h.Header()+"\n"+quote(h.lines))
}

func (m *Model) edit(string) tea.Cmd {
	r, _ := m.current()
	line := r.lineInFile()
	if _, h := m.hunkAtCursor(); r.lineIndex() == none && h != nil {
		line = h.lineInFile(h.firstChange())
	}
	path := filepath.Join(m.env.Session.Project.Workspace, filepath.FromSlash(r.file.Path))
	return m.env.Screen.EditFile(path, max(line, 1), m.reload)
}

func (m *Model) revertFile(string) tea.Cmd {
	r, _ := m.current()
	return pane.Try("reverted "+cells.Line(r.file.Path)+"; undo brings it back", func() error {
		return m.env.Session.RevertFile(r.file.Change)
	})
}

func (m *Model) revertHunk(string) tea.Cmd {
	f, h := m.hunkAtCursor()
	if f.Op != event.Modified || f.BeforeMode.Type() != f.AfterMode.Type() {
		return m.revertFile("")
	}
	return pane.Try("reverted the hunk; undo brings it back", func() error {
		after, err := m.content(f.After)
		if err != nil {
			return err
		}
		return m.env.Session.RevertHunk(f.Change, h.lineInFile(h.firstChange()), []byte(h.without(string(after))))
	})
}
