package cli

import (
	"bytes"
	"fmt"
	"os/exec"
	"path"
	"strings"
	"testing"

	"minder/testdata/rig"
)

func sourcePath(i int) string { return fmt.Sprintf("area%02d/part%04d/unit%06d.py", i/2000, i/25, i) }

// clone makes the place a packed, clean repository of so many files, as a clone is.
func (s stage) clone(files int) {
	var stream bytes.Buffer
	stream.WriteString("commit refs/heads/main\ncommitter test <test@example.invalid> 1700000000 +0000\ndata 0\n")
	add := func(name, content string) {
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s", name, len(content), content)
	}
	add(".gitignore", "*.o\n*.log\n/build/\nnode_modules/\n.cache\n")
	add("test_units.py", "import area00.part0000.unit000000\n\ndef test_it():\n    assert area00.part0000.unit000000.setting\n")
	for i := range files {
		add(sourcePath(i), strings.Repeat(fmt.Sprintf("setting = value_%06d.of(the_sample_module)\n", i), 60))
	}
	// Git vouches only for files that are older than its index.
	cmd := exec.Command("sh", "-c", "git init -q -b main && git -c pack.compression=1 fast-import --quiet --depth=0 && "+
		"git -c checkout.workers=0 reset -q --hard && sleep 2 && touch .git/index")
	cmd.Dir, cmd.Env, cmd.Stdin = s.dir, rig.Env(s.t, s.home, ""), &stream
	s.output(cmd)
}

func BenchmarkRepository(b *testing.B) {
	atSizes(b, "files", []int{10_000, 100_000}, func(s stage, files int) {
		s.clone(files)
		last := sourcePath(files - 1)
		write := shellCall("echo more >> " + last)
		s.timing("one prompt", func() { s.headless("") })
		for tool, pattern := range map[string]string{"glob": "**/" + path.Base(last), "grep": fmt.Sprintf(`value_%06d\.\w+`, files-1)} {
			s.timing(tool, func() {
				s.headless("", call(tool, map[string]any{"pattern": pattern}))
				if requests, _ := s.model.Requests(); !bytes.Contains(requests[len(requests)-1], []byte(last)) {
					s.fail("%s did not find %s", tool, last)
				}
			})
		}
		s.timing("a command that writes", func() { s.headless("", write) })
		s.timing("undo and redo", s.undoAndRedo)
		s.subcommands("verify")
		s.timing("Claude Code hooks round a command", func() {
			for _, hook := range []string{"PreToolUse", "PostToolUse"} {
				cmd := s.command("claude", "hook", hook)
				cmd.Stdin = strings.NewReader(`{"session_id":"s","tool_use_id":"t","tool_name":"Bash","tool_input":{"command":"make"}}`)
				s.output(cmd)
			}
		})
		s.timing("screen: open, type and quit", func() {
			sc := s.ready()
			sc.Type("Q")
			sc.has("› Q")
			sc.quit()
		})
		sc := s.ready()
		s.timing("screen: @ completion", func() {
			sc.Type(fmt.Sprintf("@unit%06d", files-1))
			sc.has("▌ " + last)
			sc.press("ctrl+w")
			sc.lacks(last)
		})
		sc.turn(write)
		s.timing("screen: a later turn that writes", func() { sc.turn(write) })
		sc.quit()
	})
}

// BenchmarkManyChanges has one command change every file, as a formatter does.
func BenchmarkManyChanges(b *testing.B) {
	atSizes(b, "files", []int{500, 5000}, func(s stage, files int) {
		s.clone(files)
		rewrite := shellCall(`git ls-files 'area*' | while read -r f; do echo more >> "$f"; done`)
		s.bothWays(rewrite)
		s.subcommands("verify", "split", "export")
		s.timing("undo and redo", s.undoAndRedo)
		s.timing("screen: resume, show the last and quit", func() { s.showEndOfDiff("session", "+ more") })
	})
}

func (s stage) undoAndRedo() {
	s.minder("undo")
	s.minder("redo")
}

func (s stage) showEndOfDiff(scope, want string) {
	sc := s.open("--continue", "›")
	sc.enter("/diff " + scope)
	sc.has("r revert")
	sc.press("G")
	sc.has(want)
	sc.quit()
}
