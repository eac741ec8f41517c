package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"minder/engine/event"
	"minder/themes"
	"minder/ui/cells"
	"minder/ui/pane"
)

var dark = themes.Bundled(themes.Dark)

func canvas(width, height int) pane.Canvas {
	return pane.Canvas{Theme: dark, Width: width, Height: height, Focused: true}
}

// compared returns a file whose hashes are its contents.
func compared(path, before, after string) *file {
	change := event.Change{Path: path, Op: event.Modified, Before: before, After: after}
	if before == "" {
		change.Op = event.Created
	}
	return loadFile(change, func(hash string) ([]byte, error) { return []byte(hash), nil })
}

func showing(files ...*file) *Model {
	m := New(pane.Env{})
	m.show(contents{shown: turn, files: files})
	return m
}

func plain(lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(strings.TrimRight(cells.Plain(line), " ") + "\n")
	}
	return out.String()
}

const (
	oldCode = "package p\n\nfunc f() {\n\ta()\n\tb()\n\tc()\n\td()\n\treturn sum(x, y)\n}\n"
	newCode = "package p\n\nfunc f() {\n\ta()\n\tb()\n\tc()\n\td()\n\tlog()\n\treturn sum(x, z)\n}\n"
)

func TestSideBySideSetsALineBesideItsReplacement(t *testing.T) {
	m := showing(compared("p.go", oldCode, newCode))
	m.split = new(true)
	want := `▌  ▾ p.go                                                +2 -1
   ┄┄┄┄┄ 4 unchanged lines · func f()
     5       b()                │   5       b()
     6       c()                │   6       c()
     7       d()                │   7       d()
                                │   8 +     log()
     8 -     return sum(x, y)   │   9 +     return sum(x, z)
     9   }                      │  10   }
`
	if got := plain(m.View(canvas(63, 12)).Lines); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestOnlyTheWordsThatChangedAreMarked(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"return sum(x, y)", "return sum(x, zed)", "[{14 17}]"},
		{"名前 := old.value", "名前 := new.value", "[{8 11}]"},
		{"one thing entirely", "quite another matter", "[]"},
	} {
		if got := fmt.Sprint(compared("f", c.before+"\n", c.after+"\n").hunks[0].changedWords(1)); got != c.want {
			t.Errorf("%q: %s, want %s", c.after, got, c.want)
		}
	}
}

func TestInvisibleDifferencesAreNamed(t *testing.T) {
	got := plain(Preview("f", "a\r\n\tb\nc", "a\n    b\nc\n")(canvas(40, 0)))
	for _, want := range []string{"- a  CRLF", "b  tabs", "- c  no newline"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestEverySizeFitsAndLosesNoCode(t *testing.T) {
	long := strings.Repeat("long 漢字 ", 20) + "END"
	files := []*file{
		compared("a/deep/directory/名前\x1b[2J.go", oldCode, newCode+long+"\x1b[31m\n"),
		compared("b.bin", "\x00", "\x00\x00"),
		compared("new.txt", "", "text"),
	}
	for width := 1; width <= 200; width++ {
		for _, height := range []int{1, 3, 20, 300} {
			m := showing(files...)
			m.View(canvas(width, height))
			m.scroll.Move(width % 9)
			lines := m.View(canvas(width, height)).Lines
			if len(lines) > height || strings.Contains(strings.Join(lines, ""), "\x1b[2J") {
				t.Fatalf("%dx%d:\n%s", width, height, plain(lines))
			}
			if width >= 20 && slices.ContainsFunc(lines, func(line string) bool { return cells.Width(line) > width }) {
				t.Fatalf("%dx%d overflows:\n%s", width, height, plain(lines))
			}
			if width >= 20 && height == 300 && strings.Count(plain(lines), "漢") != 20 {
				t.Fatalf("%d columns lose code:\n%s", width, plain(lines))
			}
		}
	}
}

func TestRevertingEveryHunkGivesTheOldFile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		var before, after strings.Builder
		for i := range random.IntN(60) {
			line := fmt.Sprint(i%17, []string{"\n", "\r\n"}[i%2])
			if random.IntN(9) > 0 {
				before.WriteString(line)
			}
			if random.IntN(9) > 0 {
				after.WriteString(line)
			}
		}
		content := after.String() + []string{"", "unended"}[random.IntN(2)]
		f := compared("f", before.String(), content)
		showing(f).View(canvas(150, 100))
		for _, h := range slices.Backward(f.hunks) {
			content = h.without(content)
		}
		if content != before.String() {
			t.Fatalf("got %q, want %q", content, before.String())
		}
	}
}

func TestTheCursorAndCommentsStayWithTheirLines(t *testing.T) {
	m := showing(compared("p.go", oldCode, newCode))
	m.View(canvas(80, 12))
	m.moveHunk(1)
	m.selectLines()
	m.scroll.Move(2)
	m.comments = comments{{path: "p.go", lines: m.selectedLines(), text: "why z?"}}
	m.View(canvas(150, 12))
	if at := m.place(); at.line != 9 {
		t.Errorf("after a resize the cursor is at %+v", at)
	}

	m.show(contents{shown: turn, files: []*file{compared("p.go", oldCode, "// new\n"+newCode)}})
	if got := plain(m.View(canvas(80, 30)).Lines); !strings.Contains(got, "return sum(x, z)\n       ┃ why z?\n") {
		t.Errorf("the comment came loose:\n%s", got)
	}
	want := "Address my review of the changes:\n\np.go:9-10\n```diff\n-\treturn sum(x, y)\n+\tlog()\n+\treturn sum(x, z)\n```\nwhy z?"
	if got := m.comments.prompt(); got != want {
		t.Errorf("got %q", got)
	}
}

func TestAWatchedSessionAddsUpItsRecords(t *testing.T) {
	var w watched
	w.add([]event.Change{{Path: "b", After: "1"}, {Path: "a", Before: "0", After: "1"}})
	w.add([]event.Change{{Path: "b", Before: "1", After: "2"}, {Path: "a", Before: "1", After: "0"}})
	if got := w.SessionChanges(); !slices.Equal(got, []event.Change{{Path: "b", Op: event.Created, After: "2"}}) {
		t.Errorf("%+v", got)
	}
}

func largeChange(lines int) (before, after string) {
	var old, now strings.Builder
	for i := range lines / 5 {
		const code = "func handle%d(ctx context.Context, name string) error {\n\treturn store.Put(ctx, name, %q, %d) // keep it\n}\n\n"
		fmt.Fprintf(&old, code, i, "before", i)
		fmt.Fprintf(&now, code, i, "after", i+1)
	}
	return old.String(), now.String()
}

// BenchmarkScroll is one frame of a 20,000-line diff, over lines not yet seen.
func BenchmarkScroll(b *testing.B) {
	before, after := largeChange(20_000)
	for _, c := range []struct {
		name        string
		width, rows int
	}{{"wheel", 120, 3}, {"page", 120, 44}, {"page side by side", 160, 44}} {
		b.Run(c.name, func(b *testing.B) {
			m := showing()
			for b.Loop() {
				if m.scroll.Cursor+c.rows >= len(m.rows) {
					b.StopTimer()
					m = showing(compared("large.go", before, after))
					m.View(canvas(c.width, 45))
					b.StartTimer()
				}
				m.scroll.Move(c.rows)
				m.View(canvas(c.width, 45))
			}
		})
	}
}

func BenchmarkOpen50000Lines(b *testing.B) {
	before, after := largeChange(50_000)
	for b.Loop() {
		showing(compared("large.go", before, after)).View(canvas(160, 45))
	}
}
