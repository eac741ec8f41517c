package status

import (
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"minder/tools/kit/safefile"
	"minder/ui/cells"
	"minder/ui/pane"
)

// Place names the working directory, in short if asked, and its branch.
func (m *Model) Place(short bool) (dir, branch string) {
	if short {
		return filepath.Base(m.env.Engine.Project.Dir), m.branch
	}
	return cells.Tilde(m.env.Engine.Project.Dir), m.branch
}

// readBranch reads git's own file, which costs no process. With no branch to
// be had, none is shown.
func (m *Model) readBranch() tea.Cmd {
	gitDir := m.env.Engine.Project.GitDir
	if gitDir == "" {
		return nil
	}
	read := func() (string, error) {
		head, _ := safefile.ReadText(filepath.Join(gitDir, "HEAD"))
		_, branch, _ := strings.Cut(strings.TrimSpace(head), "refs/heads/")
		return strings.TrimSuffix(branch, ".invalid"), nil // what a reftable repository writes there
	}
	return pane.Go(read, func(branch string) tea.Cmd {
		m.branch = branch
		return nil
	})
}
