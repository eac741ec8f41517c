// Package project finds where minder is working, and where it keeps what it
// knows about that place.
package project

import (
	"fmt"
	"os"
	"path/filepath"

	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
)

// Project is a repository, or a plain directory, seen from one of its working trees.
// All its paths are absolute.
type Project struct {
	// Home is $MINDER_HOME.
	Home string
	// Dir is the working directory.
	Dir string
	// Workspace is the working tree that holds Dir: the git top level, else Dir.
	Workspace string
	// Root is the main working tree, whose .agent directory all of them share.
	Root string
	// GitDir is the workspace's git directory and CommonDir the repository's.
	// Both are empty without git.
	GitDir, CommonDir string
	// Store is the private directory of the project's sessions, cards and journals.
	Store string
}

// Home returns $MINDER_HOME, or ~/.minder.
func Home() (string, error) {
	if home := os.Getenv("MINDER_HOME"); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set MINDER_HOME to a directory for minder's files", err)
	}
	return filepath.Join(user, ".minder"), nil
}

// Open returns the project that holds dir, and makes its store if it is new.
func Open(home, dir string) (*Project, error) {
	p, err := locate(dir)
	if err != nil {
		return nil, err
	}
	p.Home = safefile.Resolve(p.Dir, home)
	if p.Store, err = p.claimStore(); err != nil {
		return nil, fmt.Errorf("cannot keep sessions in %s: %w; set MINDER_HOME to a writable directory", p.Home, err)
	}
	return p, nil
}

// At returns the same project, seen from another of its working trees.
func (p *Project) At(workspace string) (*Project, error) {
	other, err := locate(workspace)
	if err != nil {
		return nil, err
	}
	other.Home, other.Root, other.Store = p.Home, p.Root, p.Store
	return other, nil
}

// Path returns a path in the project's store.
func (p *Project) Path(parts ...string) string {
	return filepath.Join(p.Store, filepath.Join(parts...))
}

// UserDir returns a path among the user's own files, such as "hooks".
func (p *Project) UserDir(name string) string { return filepath.Join(p.Home, name) }

// AgentDir returns a path among the files that the project commits, such as "hooks".
func (p *Project) AgentDir(name string) string { return filepath.Join(p.Root, ".agent", name) }

// Worktree names the workspace in a way that survives a move. It is empty for
// the main working tree.
func (p *Project) Worktree() string {
	if p.GitDir == p.CommonDir {
		return ""
	}
	return filepath.Base(p.GitDir)
}

// locate finds the repository that dir lies in, if there is one.
func locate(dir string) (*Project, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot find the working directory: %w", err)
	}
	for top := dir; ; top = filepath.Dir(top) {
		if gitDir, commonDir, ok := git.Dirs(top); ok {
			p := &Project{Dir: dir, Workspace: top, Root: top, GitDir: gitDir, CommonDir: commonDir}
			if p.CommonDir != gitDir && filepath.Base(p.CommonDir) == ".git" {
				p.Root = filepath.Dir(p.CommonDir)
			}
			return p, nil
		}
		if top == filepath.Dir(top) {
			return &Project{Dir: dir, Workspace: dir, Root: dir}, nil
		}
	}
}
