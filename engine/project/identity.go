package project

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/gofrs/flock"

	"minder/tools/kit/safefile"
)

// A repository and its store point at each other: a marker in the git
// directory names the store, and the store's owner file names the git
// directory. A move leaves the marker unique, so the store follows. A copy
// finds the original still holding the same marker, and takes a new store.
const (
	markerName  = "minder-id"
	ownerName   = "project.json"
	ownerFormat = 1
)

// owner says whose a store is.
type owner struct {
	Format int    `json:"format"`
	Root   string `json:"root"`
	// GitDir is empty for a plain directory, which is known by its path alone.
	GitDir string `json:"git_dir,omitempty"`
}

func (p *Project) claimStore() (string, error) {
	projects := filepath.Join(p.Home, "projects")
	if id := readMarker(p.CommonDir); id != "" {
		if o, ok := readOwner(projects, id); ok && o.GitDir == p.CommonDir && o.Format <= ownerFormat {
			return filepath.Join(projects, id), nil
		}
	}
	if err := os.MkdirAll(projects, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(projects, ".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	id := p.chooseID(projects)
	store := filepath.Join(projects, id)
	found, _ := readOwner(projects, id)
	if found.Format > ownerFormat {
		return "", fmt.Errorf("%s was written by a newer minder, so upgrade this one", store)
	}
	if err := os.MkdirAll(store, 0o700); err != nil {
		return "", err
	}
	mine := owner{Format: ownerFormat, Root: p.Root}
	// A repository that cannot be marked is known by its path, like a plain directory.
	if p.CommonDir != "" && os.WriteFile(filepath.Join(p.CommonDir, markerName), []byte(id+"\n"), 0o644) == nil {
		mine.GitDir = p.CommonDir
	}
	if found == mine {
		return store, nil
	}
	data, _ := json.Marshal(mine)
	return store, safefile.Write(filepath.Join(store, ownerName), data, 0o600)
}

func (p *Project) chooseID(projects string) string {
	if id := readMarker(p.CommonDir); id != "" {
		o, claimed := readOwner(projects, id)
		if !claimed || o.GitDir == p.CommonDir || o.GitDir == "" && o.Root == p.Root || o.GitDir != "" && readMarker(o.GitDir) != id {
			return id
		}
	}
	// A plain directory keeps its store when `git init` makes it a repository.
	for n := 0; ; n++ {
		sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", p.Root, n))
		id := fmt.Sprintf("%s-%x", slug(filepath.Base(p.Root)), sum[:4])
		if o, claimed := readOwner(projects, id); !claimed || o.GitDir == "" {
			return id
		}
	}
}

func readMarker(gitDir string) string {
	if gitDir == "" {
		return ""
	}
	content, _ := safefile.ReadText(filepath.Join(gitDir, markerName))
	id := strings.TrimSpace(content)
	if len(id) > 64 || strings.ContainsFunc(id, func(r rune) bool { return r != '-' && !isSlug(r) }) {
		return ""
	}
	return id
}

func readOwner(projects, id string) (o owner, ok bool) {
	data, err := safefile.Read(filepath.Join(projects, id, ownerName), 1<<20)
	return o, err == nil && json.Unmarshal(data, &o) == nil
}

func isSlug(r rune) bool { return r < unicode.MaxASCII && (unicode.IsLower(r) || unicode.IsDigit(r)) }

func slug(name string) string {
	words := strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !isSlug(r) }), "-")
	if words == "" {
		return "project"
	}
	return words[:min(len(words), 40)]
}
