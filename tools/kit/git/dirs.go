package git

import (
	"os"
	"path/filepath"
	"strings"

	"minder/tools/kit/safefile"
)

// Dirs returns the git directory of the working tree at top, and the one that
// it shares with the repository's other worktrees. It reads git's own pointer
// files, since starting git would cost more than the rest of start-up.
func Dirs(top string) (own, common string, isRepository bool) {
	dotGit := filepath.Join(top, ".git")
	own = follow(dotGit, "gitdir:", dotGit)
	if _, err := os.Stat(filepath.Join(own, "HEAD")); err != nil {
		return own, own, false
	}
	return own, follow(filepath.Join(own, "commondir"), "", own), true
}

// follow returns the path that a pointer file holds after prefix, else fallback.
func follow(file, prefix, fallback string) string {
	content, err := safefile.ReadText(file)
	if err != nil {
		return fallback
	}
	return safefile.Resolve(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(content, prefix)))
}
