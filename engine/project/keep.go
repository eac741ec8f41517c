package project

import (
	"encoding/json"
	"os"
	"path/filepath"

	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
)

// KeepStore ties the store to the project again if the git directory that
// named it has been removed or made afresh. Otherwise the next minder would
// find no session to resume, and nothing to undo.
func (p *Project) KeepStore() error {
	if p.CommonDir == "" || p.Worktree() != "" || readMarker(p.CommonDir) != "" {
		return nil
	}
	if o, _ := readOwner(filepath.Split(p.Store)); o.GitDir == "" {
		return nil
	}
	if _, _, isRepository := git.Dirs(p.Root); isRepository {
		return os.WriteFile(filepath.Join(p.CommonDir, markerName), []byte(filepath.Base(p.Store)+"\n"), 0o644)
	}
	if _, moved := os.Stat(p.Root); moved != nil {
		return nil //nolint:nilerr // the marker went with it
	}
	data, _ := json.Marshal(owner{Format: ownerFormat, Root: p.Root})
	return safefile.Write(p.Path(ownerName), data, 0o600)
}
