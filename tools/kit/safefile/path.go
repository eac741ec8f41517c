package safefile

import (
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is how many links one path may pass through, as on Linux.
const maxLinks = 40

// Resolve returns the absolute path that path names from dir, with a leading ~
// and every link resolved as the system would. What does not exist yet is kept
// as written, so the result says where a write would land.
func Resolve(dir, path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			path = home + path[1:]
		}
	}
	if !filepath.IsAbs(path) {
		// Join would drop "link/..", which the system does not.
		dir, _ = filepath.Abs(dir)
		path = dir + string(filepath.Separator) + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return resolveMissing(path)
}

// resolveMissing follows path name by name, through links that dangle too.
func resolveMissing(path string) string {
	const longestPath = 32 << 10
	if len(path) > longestPath {
		return filepath.Clean(path) // no system can open it
	}
	resolved, names := splitRoot(path)
	for links := 0; len(names) > 0; {
		next := filepath.Join(resolved, names[0])
		names = names[1:]
		target, err := os.Readlink(next)
		if err != nil || links == maxLinks {
			resolved = next
			continue
		}
		links++
		root, through := splitRoot(target)
		if filepath.IsAbs(target) {
			resolved = root
		}
		names = append(through, names...)
	}
	return resolved
}

func splitRoot(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), strings.Split(filepath.ToSlash(path[len(volume):]), "/")
}

// Within reports whether path is root or lies under it. Both must be resolved.
func Within(root, path string) bool {
	rel, err := filepath.Rel(root, path)
	return err == nil && rel != ".." && !strings.HasPrefix(rel, ".."+string(filepath.Separator))
}

// IsDir reports whether path is a directory, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
