package tree

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"

	"minder/tools/kit/git"
)

// maxLoosePins bounds the cost of pinning. A clone has its objects in a few
// packs, and git packs loose ones when there are some thousands.
const maxLoosePins = 4096

// pin makes hard links to git's packs, and to those of the given objects that
// are loose, so that they outlive a command which removes the repository along
// with the files. A link takes no room. Across file systems it fails.
func (r *repository) pin(objects []string) {
	if r.pins == "" {
		return
	}
	wanted := map[string]bool{"pack": true}
	for _, object := range objects {
		wanted[object[:2]] = true
	}
	left := maxLoosePins
	for dir := range wanted {
		if left <= 0 && dir != "pack" {
			continue
		}
		from, to := filepath.Join(r.gitDir, "objects", dir), filepath.Join(r.pins, "objects", dir)
		files, _ := os.ReadDir(from) // most do not exist
		if left -= len(files); len(files) == 0 || os.MkdirAll(to, 0o700) != nil {
			continue
		}
		for _, file := range files {
			_ = os.Link(filepath.Join(from, file.Name()), filepath.Join(to, file.Name()))
		}
	}
}

// pinned makes a repository of the pins, for objects named like the given one.
func (r *repository) pinned(object string) (repo git.Repo, ok bool) {
	format := "sha1"
	if len(object) == 2*sha256.Size {
		format = "sha256"
	}
	repo = git.Repo{Dir: r.pins, Env: []string{"GIT_DIR=" + r.pins, "GIT_DEFAULT_HASH=" + format}}
	if r.pins == "" {
		return repo, false
	}
	_, err := repo.Run(context.Background(), "init", "--quiet", "--bare", "--template=")
	return repo, err == nil
}
