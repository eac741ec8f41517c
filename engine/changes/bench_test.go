package changes

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"minder/engine/changes/tree"
)

func sampleFile(i int) (path, content string) {
	return fmt.Sprintf("pkg%03d/file%06d.txt", i/40, i), strings.Repeat(fmt.Sprintf("setting = value %06d of the sample module\n", i), 60)
}

// cleanRepository is packed, as a clone is.
func cleanRepository(b *testing.B, files int) *workspace {
	w := newWorkspace(b)
	for i := range files {
		w.write(sampleFile(i))
	}
	w.options.Tree.CopyBelow = 1 << 20
	// Files that git takes for big go straight into one pack.
	w.commit("core.bigFileThreshold", "1", "pack.compression", "1").git("config", "--unset", "core.bigFileThreshold")
	w.git("repack", "-qd", "--window=0")
	return w
}

func BenchmarkFirstCheckpoint(b *testing.B) {
	for _, files := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			w := cleanRepository(b, files)
			var stored int64
			for b.Loop() {
				w.Stamp(b.Context())
				b.StopTimer()
				stored = 0
				w.must(filepath.WalkDir(w.Dir, func(_ string, entry fs.DirEntry, _ error) error {
					info, err := entry.Info()
					if err == nil && !tree.Shared(info) { // a link to git's pack takes no room
						stored += info.Size()
					}
					return err
				}))
				w.restart()
				b.StartTimer()
			}
			b.ReportMetric(float64(stored)/1e6, "MB-stored")
		})
	}
}

// BenchmarkCall is the journal's share of a step, in a repository of 2,000 files.
func BenchmarkCall(b *testing.B) {
	w := cleanRepository(b, 2000).turn()
	path, content := sampleFile(7)
	// Truncating would make ext4 flush the file, which is not the journal's doing.
	file, err := os.OpenFile(w.abs(path), os.O_WRONLY, 0)
	w.must(err)
	defer file.Close()
	n := 0
	change := func() {
		n++
		_, err := file.WriteAt(fmt.Append(nil, n), int64(len(content)))
		w.must(err)
	}
	for _, c := range []struct {
		name      string
		unwatched bool
		call      func()
	}{
		{"edit", false, func() { w.tool(path, change) }},
		{"command that writes nothing", false, func() { w.command(func() {}) }},
		{"command that writes a file", false, func() { w.command(change) }},
		{"command without inotify", true, func() { w.command(change) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			w.options.Tree.Unwatched = c.unwatched
			w.restart()
			c.call()
			for b.Loop() {
				c.call()
			}
		})
	}
}
