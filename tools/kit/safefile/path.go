package safefile

import (
	"os"
	"path/filepath"
	"runtime"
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
	if runtime.GOOS == "windows" {
		path = windowsPath(dir, path)
	} else if !filepath.IsAbs(path) {
		// Join would drop "link/..", which the system does not.
		dir, _ = filepath.Abs(dir)
		path = dir + string(filepath.Separator) + path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return resolveMissing(path)
}

// windowsPath makes a path absolute as Windows and Git's bash do. There /etc is
// not absolute, yet not under dir either, and /c/x is C:\x.
func windowsPath(dir, path string) string {
	switch first, rest, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/"); {
	case strings.HasPrefix(path, "/") && len(first) == 1:
		path = strings.ToUpper(first) + ":/" + rest
	case filepath.VolumeName(path) == "" && !strings.HasPrefix(filepath.ToSlash(path), "/"):
		path = filepath.Join(dir, path)
	}
	path, _ = filepath.Abs(path) // this also drops the dots and spaces that end a name
	// What exists of it gets its true name: GIT~1 is .git.
	for known := path; known != filepath.Dir(known); known = filepath.Dir(known) {
		if resolved, err := filepath.EvalSymlinks(known); err == nil {
			return filepath.Join(resolved, path[len(known):])
		}
	}
	return path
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
