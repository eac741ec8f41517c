package tools

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// Place is where a session's tools work. Both paths are resolved.
type Place struct {
	// Dir is the working directory, which relative paths start from.
	Dir string
	// Workspace is the tree that Dir lies in.
	Workspace string
}

// Resolve returns the absolute path that the model means, with links resolved.
func (p Place) Resolve(path string) string { return safefile.Resolve(p.Dir, text.UnquotePath(path)) }

// Show returns an absolute path as the model should see it and give it back.
func (p Place) Show(path string) string {
	if safefile.Within(p.Workspace, path) {
		if rel, err := filepath.Rel(p.Dir, path); err == nil {
			path = rel
		}
	}
	if strings.HasPrefix(path, "~") {
		path = "./" + path
	}
	return text.QuotePath(filepath.ToSlash(path))
}

// Failure returns the result for an error, with its path as the model knows it.
func (p Place) Failure(err error) Result {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return Failed("%s: %v", p.Show(failed.Path), failed.Err)
	}
	return Failed("%v", err)
}
