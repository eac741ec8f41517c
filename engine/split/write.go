package split

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/tools/kit/git"
	"minder/tools/kit/safefile"
)

// ManifestName is the file that describes a written split.
const ManifestName = "split_manifest.json"

const manifestFormat = 1

type manifest struct {
	Format int `json:"format"`
	Plan
}

// Source is where a change's contents come from.
type Source struct {
	// Content returns the bytes that a change's Before or After names.
	Content func(hash string) ([]byte, error)
	// Workspace decides the hash by which a binary patch names its files.
	Workspace string
}

// Write makes dir, which holds a patch for each bundle, the manifest and a summary. It appears whole or not at all.
func (p Plan) Write(ctx context.Context, dir string, source Source) error {
	described, err := json.MarshalIndent(manifest{manifestFormat, p}, "", "  ")
	if err != nil {
		return err
	}
	return p.draft(ctx, filepath.Dir(dir), source, func(out string) error {
		if err := errors.Join(safefile.Write(filepath.Join(out, ManifestName), described, 0o600),
			safefile.Write(filepath.Join(out, "split_summary.md"), []byte(p.summary()), 0o600), os.RemoveAll(dir)); err != nil {
			return err
		}
		return os.Rename(out, dir)
	})
}

// WritePatch writes changes as one patch.
func WritePatch(ctx context.Context, file string, changes []event.Change, source Source) error {
	whole := Plan{Bundles: []Bundle{{ID: "whole", Files: changes}}}
	return whole.draft(ctx, filepath.Dir(file), source, func(out string) error { return os.Rename(filepath.Join(out, "whole.patch"), file) })
}

// draft makes the patches in a temporary directory under parent, from which keep may move them.
func (p Plan) draft(ctx context.Context, parent string, source Source, keep func(out string) error) error {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(parent, ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	// Git makes the patches, in a repository of its own: it alone knows every corner of their format.
	scratch := git.Repo{Dir: draft, Env: []string{"GIT_DIR=" + filepath.Join(draft, "git"), "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1"}}
	format, _ := git.Repo{Dir: source.Workspace}.Line(ctx, "rev-parse", "--show-object-format") // there may be no repository
	scratch.Env = append(scratch.Env, "GIT_DEFAULT_HASH="+cmp.Or(format, "sha1"))               // git 2.25 knows no option for it
	if _, err := scratch.Run(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	out := filepath.Join(draft, "out")
	if err := errors.Join(os.Mkdir(out, 0o700), p.commit(ctx, scratch, source)); err != nil {
		return err
	}
	for i, bundle := range p.Bundles {
		if _, err := scratch.Run(ctx, "diff-tree", "-r", "--patch", "--binary", "--full-index", "--find-renames=100%",
			"--output="+filepath.Join(out, bundle.ID+".patch"), step(i), step(i+1)); err != nil {
			return err
		}
	}
	return keep(out)
}

func step(n int) string { return fmt.Sprint("refs/heads/step", n) }

// commit records the files as they were, then as they are after each bundle.
func (p Plan) commit(ctx context.Context, repo git.Repo, source Source) error {
	cmd := repo.Command(ctx, "-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done")
	var complaint strings.Builder
	cmd.Stderr = &complaint
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = p.stream(pipe, source)
	pipe.Close()
	if failed := cmd.Wait(); err == nil && failed != nil {
		return fmt.Errorf("git fast-import: %s", cmp.Or(strings.TrimSpace(complaint.String()), failed.Error()))
	}
	return err
}

func (p Plan) stream(to io.Writer, source Source) (err error) {
	w := bufio.NewWriter(to)
	begin := func(n int) { fmt.Fprintf(w, "commit %s\ncommitter minder <> 0 +0000\ndata 0\n", step(n)) }
	put := func(path, hash string, mode fs.FileMode) {
		if err != nil {
			return
		}
		content, lost := source.Content(hash)
		if lost != nil {
			err = fmt.Errorf("%s cannot go in a patch: %w", path, lost)
		}
		fmt.Fprintf(w, "M %s inline %s\ndata %d\n%s\n", gitMode(mode), quote(path), len(content), content)
	}
	begin(0)
	for _, b := range p.Bundles {
		for _, c := range b.Files {
			if c.Op != event.Created {
				put(c.Path, c.Before, c.BeforeMode)
			}
		}
	}
	for i, b := range p.Bundles {
		begin(i + 1)
		fmt.Fprintf(w, "from %s\n", step(i))
		kept := slices.DeleteFunc(slices.Clone(b.Files), func(c event.Change) bool {
			if c.Op == event.Deleted {
				fmt.Fprintf(w, "D %s\n", quote(c.Path))
			}
			return c.Op == event.Deleted
		})
		for _, c := range kept {
			put(c.Path, c.After, c.AfterMode)
		}
	}
	if err != nil {
		return err
	}
	fmt.Fprintln(w, "done")
	_ = w.Flush() // if git has gone, it says why
	return nil
}

func gitMode(mode fs.FileMode) string {
	switch {
	case mode&fs.ModeSymlink != 0:
		return "120000"
	case mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// quote spells any path as git reads it.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}

func (p Plan) summary() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Split\n\nBLAST %d → %d (planned). On the tree as the session found it, in order:\n\n    git apply bundle_*.patch\n", p.Before, p.After)
	for _, bundle := range p.Bundles {
		fmt.Fprintf(&b, "\n## %s\n\nBLAST %d. %s\n\n", bundle.ID, bundle.Risk, strings.Join(bundle.Warnings, "; "))
		for _, c := range bundle.Files {
			fmt.Fprintf(&b, "- %q %s, +%d -%d\n", c.Path, c.Op, c.Added, c.Removed)
		}
	}
	return b.String()
}

// Read returns the plan of a written split.
func Read(manifestPath string) (Plan, error) {
	var m manifest
	data, err := safefile.Read(manifestPath, 256<<20)
	if err == nil {
		err = json.Unmarshal(data, &m)
	}
	return m.Plan, err
}
