package policy

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"minder/tools/kit/safefile"
	"minder/tools/kit/walk"
)

// maxTree is the most entries that are searched for a secret. A larger tree is taken to hold one.
const maxTree = 300_000

// secretRule returns the rule that says what a secret is, or nil if the user turned it off.
func (p Policy) secretRule() *rule {
	all := defaults()
	if i := slices.IndexFunc(all, func(r rule) bool { return r.ID == "secret-file" }); !p.Rules.IsOff(all[i].ID) {
		return &all[i]
	}
	return nil
}

// Secret reports whether a file must stay out of search results and attachments.
func (p Policy) Secret(file string) bool {
	r := p.secretRule()
	return r != nil && r.covers(p.Place, locate(p.Place.Dir, file))
}

// Withhold takes the hunks of secret files out of the diffs in a command's output,
// such as git prints for a secret that is committed. A file that the call names was asked about, and stays.
func (p Policy) Withhold(f *Facts, output string) string {
	if !strings.Contains(output, "\n+++ ") {
		return output
	}
	secret := func(header string) bool {
		name, _, _ := strings.Cut(header[len("+++ "):], "\t")
		name = strings.Trim(name, "\"\r\n")
		if len(name) > 2 && name[1] == '/' {
			name = name[2:] // git's a/ or b/
		}
		file := locate(p.Place.Workspace, name).real
		return p.Secret(file) && !slices.ContainsFunc(f.paths, func(named path) bool { return named.real == file })
	}
	var kept strings.Builder
	lines, hiding := slices.Collect(strings.Lines(output)), false
	for i := 0; i < len(lines); i++ {
		if line := lines[i]; strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ ") {
			i++
			kept.WriteString(line + lines[i])
			if hiding = secret(line) || secret(lines[i]); hiding {
				kept.WriteString("[left out, as the file holds secrets]\n")
			}
		} else if hiding = hiding && strings.ContainsAny(line[:1], ` +-@\`); !hiding {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// exposes reports whether a recursive reader would come upon a secret, or be led out of the workspace.
func (p Policy) exposes(c *command) bool {
	r := p.secretRule()
	if r == nil {
		return false
	}
	ctx, found := context.WithCancel(context.Background())
	defer found()
	var seen atomic.Int64
	reach := c.use.Reach
	for _, tree := range c.use.Trees {
		root := locate(c.dir, tree).real
		if !safefile.IsDir(root) {
			continue
		}
		err := walk.Walk(ctx, root, walk.Options{Ignored: !reach.SkipsIgnored || !p.Place.ignoresAsGit(root)}, func(e walk.Entry) bool {
			file, bad := filepath.Join(root, e.Path), false
			if e.Type()&fs.ModeSymlink == 0 && !reach.Opens(e.Name(), e.IsDir()) {
				return false
			} else if e.Type()&fs.ModeSymlink != 0 && reach.Follows {
				target := locate(root, file)
				bad = !p.Place.inside(target) || safefile.IsDir(target.real) && !safefile.Within(root, target.real) || r.covers(p.Place, target)
			} else if e.Type().IsRegular() && (p.Place.matches(r.Paths, file) || p.Place.matches(r.Suspects, file)) {
				bad = r.covers(p.Place, path{named: file, real: file})
			}
			if bad || seen.Add(1) > maxTree {
				found()
			}
			return true
		})
		if err != nil || ctx.Err() != nil {
			return true
		}
	}
	return false
}

// ignoresAsGit reports whether ripgrep has no settings of its own that could bring back what git ignores.
func (at Place) ignoresAsGit(root string) bool {
	for _, dir := range []string{root, at.Workspace, at.Home} {
		if locate(dir, ".ignore").exists || locate(dir, ".rgignore").exists {
			return false
		}
	}
	return at.Git != "" && os.Getenv("RIPGREP_CONFIG_PATH") == ""
}

// covers reports whether a path, as spelt or as resolved, is one of the rule's.
func (r *rule) covers(at Place, p path) bool {
	listed := func(patterns []string) bool {
		return at.matches(patterns, p.real) && !at.matches(r.Except, p.real) ||
			p.named != p.real && at.matches(patterns, p.named) && !at.matches(r.Except, p.named)
	}
	switch {
	case len(r.Suspects) == 0:
		return listed(r.Paths)
	case listed(r.Paths):
		return !safefile.IsDir(p.real) // a Python environment is often called .env
	case !p.plausible():
		return false
	case listed(r.Suspects):
		start := head(p.real, 1<<20)
		return !safefile.IsDir(p.real) && (!bytes.Contains(start, []byte("-----BEGIN ")) || bytes.Contains(start, []byte("PRIVATE")))
	}
	first, _, _ := bytes.Cut(bytes.TrimSpace(head(p.real, 80)), []byte("\n"))
	return bytes.HasPrefix(first, []byte("-----BEGIN ")) && bytes.Contains(first, []byte("PRIVATE KEY"))
}

// head returns the first bytes of a regular file, and nothing for anything else.
func head(file string, limit int64) []byte {
	f, info, err := safefile.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	start := make([]byte, min(limit, info.Size()))
	n, _ := io.ReadFull(f, start) // what could be read is judged
	return start[:n]
}
