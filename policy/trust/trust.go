// Package trust remembers which of a project's content the user has agreed to
// load. Trust is in the content: any change asks again.
package trust

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

const (
	format   = 1
	maxFiles = 2000
	maxDepth = 8
	// A file larger than maxShown is hashed as it is and not shown; one over maxFile cannot be trusted.
	maxShown = 256 << 10
	maxFile  = 256 << 20
)

// Kind is a sort of content that needs trust.
type Kind string

// The kinds.
const (
	Hook     Kind = "hook"
	Server   Kind = "MCP server file"
	Plugin   Kind = "plugin file"
	Agent    Kind = "agent"
	Workflow Kind = "workflow"
	Setting  Kind = "setting"
)

// places are where a project keeps such content, besides its hooks and settings.
var places = []struct {
	path string
	kind Kind
}{
	{".agent/mcp.toml", Server},
	{".mcp.json", Server},
	{".agent/tools", Plugin},
	{".agent/agents", Agent},
	{".claude/agents", Agent},
	{".agent/workflows", Workflow},
}

// Item is one file or setting.
type Item struct {
	Kind Kind
	// Name is a path from the project's root, or a setting's key.
	Name string
	// Text is the content, or a few words on content that cannot be shown.
	Text string
	// Change is "new" or "changed" if the project was trusted before, and this was not.
	Change string
	hash   string
}

// NewItem returns an item for text that has been read already.
func NewItem(kind Kind, name, content string) Item {
	sum := sha256.Sum256([]byte(content))
	return Item{Kind: kind, Name: name, Text: content, hash: hex.EncodeToString(sum[:])}
}

// Review is a project's content, set against what the user last trusted.
type Review struct {
	Root  string
	Items []Item
	// Removed names what was trusted and is gone.
	Removed []string
	// Trusted is also true when there is nothing to trust.
	Trusted bool
	record  string
}

type record struct {
	Format int               `json:"format"`
	Hashes map[string]string `json:"sha256"`
}

// Inspect reviews the project at root, with the items that the caller has read,
// against the record in a file. The items named in occasional need trust in
// some runs only, so their absence is no change.
func Inspect(root, recordFile string, items []Item, occasional ...string) *Review {
	r := &Review{Root: root, Items: items, record: recordFile}
	for _, place := range places {
		r.collect(place.kind, place.path, 0)
	}
	if r.Trusted = len(r.Items) == 0; r.Trusted {
		return r
	}
	// A record that cannot be read trusts nothing, and the next Grant replaces it.
	var old record
	if content, err := safefile.Read(recordFile, 4<<20); err != nil || json.Unmarshal(content, &old) != nil || old.Format != format {
		return r
	}
	r.Trusted = true
	for i := range r.Items {
		item := &r.Items[i]
		if hash, known := old.Hashes[item.Name]; !known {
			item.Change, r.Trusted = "new", false
		} else if hash != item.hash {
			item.Change, r.Trusted = "changed", false
		}
		delete(old.Hashes, item.Name)
	}
	r.Removed = slices.DeleteFunc(slices.Sorted(maps.Keys(old.Hashes)), func(name string) bool { return slices.Contains(occasional, name) })
	r.Trusted = r.Trusted && len(r.Removed) == 0
	return r
}

// collect follows links, as the loaders do.
func (r *Review) collect(kind Kind, name string, depth int) {
	file := filepath.Join(r.Root, name)
	info, err := os.Stat(file)
	switch {
	case err != nil || len(r.Items) > maxFiles:
	case info.IsDir() && depth < maxDepth:
		entries, _ := os.ReadDir(file) // what cannot be listed cannot be loaded
		for _, entry := range entries {
			if base := entry.Name(); base != ".DS_Store" && base != ".gitkeep" && base != ".git" {
				r.collect(kind, path.Join(name, base), depth+1)
			}
		}
	default:
		r.Items = append(r.Items, readItem(kind, name, file))
	}
}

func readItem(kind Kind, name, file string) Item {
	if content, err := safefile.Read(file, maxShown); err == nil && !text.IsBinary(text.Decode(content)) {
		return NewItem(kind, name, text.Normalize(content))
	}
	f, info, err := safefile.Open(file)
	if err != nil {
		return NewItem(kind, name, fmt.Sprintf("(cannot be read: %v)", errors.Unwrap(err)))
	}
	defer f.Close()
	sum := sha256.New()
	_, _ = io.CopyN(sum, f, maxFile) // a short read gives another hash, which asks again
	hash := hex.EncodeToString(sum.Sum(nil))
	return Item{Kind: kind, Name: name, hash: hash, Text: fmt.Sprintf("(%s, sha256 %.16s…)", text.Size(info.Size()), hash)}
}

// Has reports whether the project has content of a kind.
func (r *Review) Has(kind Kind) bool {
	return slices.ContainsFunc(r.Items, func(item Item) bool { return item.Kind == kind })
}

// Summary counts the content: "2 hooks, 1 setting (allow)".
func (r *Review) Summary() string {
	var counts []string
	for _, kind := range []Kind{Hook, Server, Plugin, Agent, Workflow, Setting} {
		var names []string
		for _, item := range r.Items {
			if item.Kind == kind {
				names = append(names, item.Name)
			}
		}
		if len(names) > 0 {
			counts = append(counts, fmt.Sprintf("%s (%s)", text.Count(len(names), string(kind)), text.FirstLine(strings.Join(names, ", "), 80)))
		}
	}
	return strings.Join(counts, ", ")
}

// Grant records that the user trusts exactly what was reviewed.
func (r *Review) Grant() error {
	if len(r.Items) > maxFiles {
		return fmt.Errorf("the project has more than %d files that need trust", maxFiles)
	}
	granted := record{Format: format, Hashes: map[string]string{}}
	for _, item := range r.Items {
		granted.Hashes[item.Name] = item.hash
	}
	content, err := json.MarshalIndent(granted, "", "  ")
	if err == nil {
		err = safefile.Write(r.record, append(content, '\n'), 0o600)
	}
	r.Trusted = r.Trusted || err == nil
	return err
}

// Revoke forgets that the project was ever trusted.
func (r *Review) Revoke() error {
	if err := os.Remove(r.record); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.Trusted = len(r.Items) == 0
	return nil
}
