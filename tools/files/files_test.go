package files

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"minder/tools"
	"minder/tools/internal/tooltest"
	"minder/tools/kit/text"
)

type args = tooltest.Args

func session(t testing.TB, dir string, desk *Desk) tooltest.Box {
	var f *Files
	f = New(tools.Place{Dir: dir, Workspace: dir}, desk, func(path, hash string) { f.Remember(path, hash) })
	return tooltest.Box{T: t, Tools: f.Tools()}
}

func open(t testing.TB, files map[string]string) (tooltest.Box, string) {
	dir := tooltest.Tree(t, files)
	return session(t, dir, &Desk{}), dir
}

func edit(old, new string) args { return args{"path": "f", "old_string": old, "new_string": new} }

func TestEditChangesOnlyWhatItNames(t *testing.T) {
	for name, c := range map[string]struct{ file, old, new, want string }{
		"plain":             {"a b c", "b", "B", "a B c"},
		"CRLF":              {"a\r\nb\r\nc\r\n", "a\nb", "a\nnew\nb", "a\r\nnew\r\nb\r\nc\r\n"},
		"CRLF, last line":   {"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		"CRLF, quoted":      {"a\r\nb\r\n", "a\r\nb", "a\r\nB", "a\r\nB\r\n"},
		"CRLF, line gone":   {"a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"},
		"mixed":             {"a\r\nb\nc\r\nd\ne\r\n", "a\nb\nc\nd\ne", "A\nb\nc\nd\nE", "A\r\nb\nc\r\nd\nE\r\n"},
		"not UTF-8":         {"caf\xe9 = 1\n\xff\xfe\n", "= 1", "= 2", "caf\xe9 = 2\n\xff\xfe\n"},
		"not UTF-8, quoted": {"caf\xe9 = 1\n", "caf\uFFFD = 1", "caf\uFFFD = 22", "caf\xe9 = 22\n"},
		"BOM":               {"\uFEFFone\ntwo\n", "one", "zero\none", "\uFEFFzero\none\ntwo\n"},
		"UTF-16":            {"\xFF\xFEa\x00\r\x00\n\x00", "a", "é\nb", "\xFF\xFE\xE9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		"UTF-16, big end":   {"\xFE\xFF\x00a\x00b", "b", "c", "\xFE\xFF\x00a\x00c"},
		"BOM, quoted":       {"\uFEFFone\n", "\uFEFFone", "\uFEFF1", "\uFEFF1\n"},
	} {
		t.Run(name, func(t *testing.T) {
			box, dir := open(t, map[string]string{"f": c.file})
			preview, err := box.Find("edit_file").Preview(tooltest.JSON(edit(c.old, c.new)))
			if err != nil || preview != (tools.Preview{Path: "f", Before: string(text.Decode([]byte(c.file))), After: string(text.Decode([]byte(c.want)))}) || tooltest.Read(t, dir, "f") != c.file {
				t.Errorf("the preview is %q, %v", preview, err)
			}
			box.OK("edit_file", edit(c.old, c.new))
			if got := tooltest.Read(t, dir, "f"); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

// Random text from a small alphabet meets the cases that matter far more often than fuzzing does.
func TestEditAgreesWithTheView(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(most int, alphabet ...string) (s string) {
		for range random.IntN(most + 1) {
			s += alphabet[random.IntN(len(alphabet))]
		}
		return s
	}
	for range 20_000 {
		raw := draw(14, "a", "b", "é", "è", "\n", "\r\n", "\xff")
		old, new := draw(4, "a", "b", "é", "\n", replacement), draw(5, "a", "è", "é", "\n")
		after, _, err := replace(raw, old, new, true)
		if want := strings.ReplaceAll(viewOf(raw), old, new); err == nil && viewOf(after) != want {
			t.Fatalf("%q to %q in %q gave %q", old, new, raw, after)
		}
	}
}

func FuzzEditInTheView(f *testing.F) {
	f.Add("\uFEFFa\r\nb\xffc\na\r\n", "a\n", "é\nx\n")
	f.Fuzz(func(t *testing.T, raw, old, new string) {
		after, _, err := replace(raw, old, new, true)
		// A lone CR, a stray BOM or half a character can join with its new neighbour.
		plain := !strings.ContainsAny(viewOf(raw)+old+new, "\r\uFEFF") && (new != "" || viewOf(raw) == raw) && !strings.ContainsAny(old, replacement)
		if want := strings.ReplaceAll(viewOf(raw), viewOf(old), viewOf(new)); err == nil && plain && viewOf(after) != want {
			t.Errorf("got %q, want the view %q", after, want)
		}
	})
}

func TestFailedEditSaysHowToSucceed(t *testing.T) {
	const source = "func f() {\n\tif ready {\n\t\treturn compute(1, 2)\n\t}\n}\naaa\n"
	box, dir := open(t, map[string]string{"f": source, "main.go": ""})
	box.Fails("edit_file", edit("    if ready {\n        return compute(1, 2)", "x"), "lines 2-3 only in whitespace", "has tabs", "\tif ready {\n\t\treturn")
	box.Fails("edit_file", edit("return compute(1, 3)", "x"), "nearest text is at line 3")
	box.Fails("edit_file", edit("zebra", "x"), "read the file")
	box.Fails("edit_file", edit("}", "x"), "2 matches, at lines 4, 5", "replace_all")
	box.Fails("edit_file", edit("aa", "x"), "2 matches")
	box.Fails("edit_file", edit("", "x"), "write_file")
	box.Fails("edit_file", args{"path": "f", "old_string": "aaa"}, `"new_string" is required`)
	box.Fails("read_file", args{"path": "mian.go"}, "did you mean main.go?")
	if tooltest.Read(t, dir, "f") != source {
		t.Error("a failed edit changed the file")
	}
	box.Gives("edit_file", args{"path": "f", "old_string": "}", "new_string": "]", "replace_all": true}, "Edited f (2 replacements).")
}

func TestWriteKeepsTheFilesForm(t *testing.T) {
	box, dir := open(t, map[string]string{"dos": "\uFEFFa\r\nb\r\n", "latin": "caf\xe9", "locked": "x", "wide": "\xFF\xFEa\x00", "torn": "\xFF\xFEa\x00b"})
	box.Gives("read_file", args{"path": "wide"}, "a")
	box.OK("write_file", args{"path": "wide", "content": "b"})
	if got := tooltest.Read(t, dir, "wide"); got != "\xFF\xFEb\x00" {
		t.Errorf("got %q", got)
	}
	box.Fails("edit_file", args{"path": "torn", "old_string": "a", "new_string": "c"}, "damaged UTF-16")
	box.Gives("read_file", args{"path": "dos"}, "a\nb\n")
	box.OK("write_file", args{"path": "dos", "content": "c\nd\n"})
	if got := tooltest.Read(t, dir, "dos"); got != "\uFEFFc\r\nd\r\n" {
		t.Errorf("got %q", got)
	}
	box.Fails("write_file", args{"path": "latin", "content": box.OK("read_file", args{"path": "latin"}) + "s"}, "not UTF-8")
	tooltest.Check(t, os.Chmod(filepath.Join(dir, "locked"), 0o444))
	box.Fails("write_file", args{"path": "locked", "content": ""}, "read-only")
	box.Gives("write_file", args{"path": "new/deep/f", "content": "hi"}, "Created new/deep/f (2 bytes).")
	box.Fails("write_file", args{"path": "new", "content": ""}, "a directory")
}

func TestOverwritingNeedsAFreshRead(t *testing.T) {
	box, dir := open(t, map[string]string{"f": "one two"})
	path, write := filepath.Join(dir, "f"), args{"path": "f", "content": "mine"}
	box.OK("read_file", args{"path": "f"})
	tooltest.Check(t, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
	box.OK("write_file", write)

	tooltest.Check(t, os.WriteFile(path, []byte("mine, theirs"), 0o644))
	box.Fails("write_file", write, "changed since you read it")
	box.Fails("delete_file", args{"path": "f"}, "changed since you read it")
	tooltest.Has(t, box.OK("edit_file", edit("mine", "ours")), "other changes")
	box.Fails("write_file", write, "changed since you read it")
	box.Gives("read_file", args{"path": "f"}, "ours, theirs")
	box.OK("write_file", write)
}

func TestAgentsInOneTreeLoseNothing(t *testing.T) {
	dir, desk := tooltest.Tree(t, map[string]string{"f": "<0><1><2><3><4><5><6><7>"}), &Desk{}
	first, second := session(t, dir, desk), session(t, dir, desk)
	first.OK("write_file", args{"path": "new", "content": "first"})
	second.Fails("write_file", args{"path": "new", "content": "second"}, "another agent")

	var all sync.WaitGroup
	for i := range 8 {
		all.Go(func() { session(t, dir, desk).Call("edit_file", edit(fmt.Sprintf("<%d>", i), "x")) })
	}
	all.Wait()
	if got := tooltest.Read(t, dir, "f"); got != "xxxxxxxx" {
		t.Errorf("got %q", got)
	}
}

func TestLinks(t *testing.T) {
	box, dir := open(t, map[string]string{"real": "old"})
	real, link := filepath.Join(dir, "real"), filepath.Join(dir, "f")
	tooltest.Check(t, os.Chmod(real, 0o755))
	tooltest.Check(t, os.Symlink("real", link))
	for tool, want := range map[string]string{"edit_file": real, "delete_file": link} {
		if got := box.Find(tool).Paths(tooltest.JSON(edit("a", "b"))); got[0] != want {
			t.Errorf("policy would judge %s by %s", tool, got)
		}
	}
	box.OK("edit_file", edit("old", "new"))
	box.Gives("delete_file", args{"path": "f"}, "Deleted f.")
	if info, err := os.Stat(real); err != nil || info.Mode().Perm() != 0o755 || tooltest.Read(t, real) != "new" {
		t.Errorf("the target is %v, %v", info, err)
	}
	box.Fails("delete_file", args{"path": "."}, "is a directory")
}

func TestRead(t *testing.T) {
	var picture bytes.Buffer
	tooltest.Check(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	box, _ := open(t, map[string]string{
		"f": "1\n2\n3", "empty": "", "many": strings.Repeat("x\n", 2500), "wide": strings.Repeat("y", 100_000) + "\nend\n",
		"p.png": picture.String(), "broken.png": picture.String()[:20], "a\nb": "odd",
	})
	box.Gives("read_file", args{"path": "f", "start_line": 2, "end_line": 99}, "2\n3")
	box.Gives("read_file", args{"path": "f", "end_line": 1}, "1\n")
	box.Gives("read_file", args{"path": "f", "start_line": 9}, "(no lines in that range; the file has 3 lines)")
	box.Gives("read_file", args{"path": "empty"}, "(empty)")
	box.Gives("read_file", args{"path": `"a\nb"`}, "odd")
	box.Gives("read_file", args{"path": "many"}, strings.Repeat("x\n", 2000)+"[lines 1-2000 of 2500; continue with start_line=2001]")
	tooltest.Has(t, box.OK("read_file", args{"path": "wide"}), "y[… line 1 is cut here", "]\nend\n")
	box.Fails("read_file", args{"path": "broken.png"}, "binary file")
	if got := box.Call("read_file", args{"path": "p.png"}).Images; len(got) != 1 || got[0].MediaType != "image/png" {
		t.Errorf("got %v", got)
	}
}

func TestHugeFileIsNotReadWhole(t *testing.T) {
	box, dir := open(t, map[string]string{"f": strings.Repeat("a line of a log\n", 5000)})
	tooltest.Check(t, os.Truncate(filepath.Join(dir, "f"), 5<<30))
	tooltest.Has(t, box.OK("read_file", args{"path": "f"}), "[lines 1-2000; continue")
	box.Fails("edit_file", edit("a", "b"), "too large: the limit is 32 MB")
}

func BenchmarkReadAndEdit(b *testing.B) {
	box, _ := open(b, map[string]string{"f": strings.Repeat("some line of source code\n", 110) + "on\n"})
	for i := 0; b.Loop(); i++ {
		box.OK("read_file", args{"path": "f"})
		states := []string{"\non\n", "\noff\n"}
		box.OK("edit_file", edit(states[i%2], states[1-i%2]))
	}
}
