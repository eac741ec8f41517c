package changes

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"minder/engine/event"
)

const absent = "(absent)"

func TestTheUsersLaterWorkIsMergedOrKept(t *testing.T) {
	w := newWorkspace(t, "clean", "1\n2\n3\n", "clash", "1\n", "deleted", "1\n", "recreated", "1\n", "binary", "\x001")
	w.turn().command(func() {
		for _, name := range []string{"clash", "deleted", "created", "dir/created"} {
			w.write(name, "agent\n")
		}
		w.write("clean", "1\n2\nagent\n")
		w.write("binary", "\x00agent")
		w.remove("recreated")
	})
	for _, name := range []string{"clash", "created", "recreated", "dir/mine"} {
		w.write(name, "user\n")
	}
	w.write("clean", "user\n2\nagent\nappended\n")
	w.write("binary", "\x00user")
	w.remove("deleted")

	w.equal(fates(w.undo(1)), "kept binary, kept clash, merged clean, kept created, kept deleted, removed dir/created, kept recreated")
	w.expect("clean", "user\n2\n3\nappended\n", "clash", "user\n", "created", "user\n", "recreated", "user\n",
		"deleted", absent, "dir/created", absent, "dir/mine", "user\n", "binary", "\x00user")
	w.redo()
	w.expect("clean", "user\n2\nagent\nappended\n", "dir/created", "agent\n")
}

func TestManyFilesAreUndoneAtOnce(t *testing.T) {
	const files = 150
	name := func(i int) string { return fmt.Sprintf("dir%d/deep/%d", i%3, i) }
	w := newWorkspace(t)
	for i := range files {
		w.write(name(i), name(i))
	}
	w.turn().command(func() {
		for i := range files {
			w.write(name(i), "agent")
		}
		w.remove("dir0")
	})
	plan, err := w.PlanUndo(anyone, 1)
	w.write(name(100), "user")
	w.equal(fmt.Sprint(strings.Count(fates(w.apply(plan, err)), "kept ")), "1")
	for i := range files {
		w.expect(name(i), map[bool]string{false: name(i), true: "user"}[i == 100])
	}
}

func TestAFileThatChangesAfterThePreviewIsKept(t *testing.T) {
	w := newWorkspace(t, "a", "old", "b", "old", "c", "old")
	w.turn().command(func() { w.write("a", "new"); w.write("b", "new"); w.write("c", "new") })
	plan, err := w.PlanUndo(anyone, 1)
	stale, _ := w.PlanUndo(anyone, 1)
	w.write("a", "user")
	plan.LeaveOut("b")
	w.equal(fates(w.apply(plan, err)), "kept a, kept b, restored c")
	w.expect("a", "user", "b", "new", "c", "old")
	w.equal(summary(w.Net(anyone)), "modified a +1 -1, modified b +1 -1")
	if _, err := w.Apply(stale, Author{}); !errors.Is(err, ErrStale) {
		t.Errorf("applying it twice: %v", err)
	}
}

func TestNetLeavesOutTheUserAndWhatWasUndone(t *testing.T) {
	w := newWorkspace(t, "f", "1\n2\n3\n4\n5\n").commit()
	w.turn().edit("f", "A\n2\n3\n4\n5\n")
	w.write("f", "A\n2\nuser\n4\n5\n")
	w.turn().command(func() { w.write("f", "A\n2\nuser\n4\nB\n"); w.write("temp", "x"); w.git("commit", "-qam", "save it") })
	w.command(func() { w.remove("temp") })

	net := w.Net(anyone)
	w.equal(summary(net), "modified f +2 -2")
	before, _ := w.Content(net[0].Before)
	w.equal(string(before), "1\n2\nuser\n4\n5\n")
	if caveats := strings.Join(w.undo(1).Caveats(), " "); !strings.Contains(caveats, "“save it” remains") {
		t.Errorf("caveats: %s", caveats)
	}
	w.equal(summary(w.Net(anyone)), "modified f +1 -1")
	w.apply(w.PlanRevert(w.Net(anyone)[0]), nil)
	w.equal(summary(w.Net(anyone)), "")
	w.expect("f", "1\n2\nuser\n4\n5\n")
	w.undo(1)
	w.expect("f", "A\n2\nuser\n4\n5\n")
}

func TestIgnoredFiles(t *testing.T) {
	w := newWorkspace(t, ".gitignore", ".env\n*.key\nbuild/\n", ".env", "secret", "old.key", "key", "build/out", "1", "build/forced", "1").commit()
	w.git("add", "-f", "build/forced")

	w.turn().edit(".env", "changed")
	w.equal(summary(w.command(func() { w.write("build/out", "2"); w.write("build/forced", "2") }).Changes), "modified build/forced +1 -1")
	w.undo(1)
	w.expect(".env", "secret", "build/out", "2", "build/forced", "1")

	// Neither a change of rules nor a rename makes the user's file the turn's.
	moved := w.turn().command(func() {
		w.write(".gitignore", "")
		w.must(os.Rename(w.abs("old.key"), w.abs("new.txt")))
	})
	if !strings.Contains(moved.Gap, "new.txt") {
		t.Errorf("gap: %q", moved.Gap)
	}
	w.equal(fates(w.undo(1)), "restored .gitignore, kept new.txt")
	w.expect(".env", "secret", "new.txt", "key", "build/out", "2")
}

func TestAFilterThatKeepsTheSizeIsNotMistakenForTheFile(t *testing.T) {
	w := newWorkspace(t, ".gitattributes", "f filter=upper\n", "f", "lower\n")
	w.must(os.Chtimes(w.abs("f"), time.Time{}, time.Now().Add(-time.Hour)))
	w.commit("filter.upper.clean", "tr a-z A-Z")
	w.turn().command(func() { w.remove("f") })
	w.undo(1)
	w.expect("f", "lower\n")
}

func TestFilesThatGitHoldsAreNotCopiedUntilTheyChange(t *testing.T) {
	w := newWorkspace(t, "a", "first", "b", "second").commit()
	w.turn().command(func() {})
	if sizes, _ := w.store.Sizes(); len(sizes) != 0 {
		t.Errorf("the checkpoint copied %d files", len(sizes))
	}
	w.command(func() { w.remove("a") })
	w.remove(".git")
	w.command(func() { w.remove("b") })
	w.undo(1)
	w.expect("a", "first", "b", "second")
}

func TestARemovedRepositoryIsReportedAndItsFilesComeBack(t *testing.T) {
	w := newWorkspace(t, "f", "1").commit()
	w.write("nested/f", "2")
	w.git("-C", "nested", "init", "-q", "--template=")
	if gap := w.turn().command(func() { w.remove("nested") }).Gap; !strings.Contains(gap, "nested/.git") {
		t.Errorf("gap: %q", gap)
	}
	w.equal(fates(w.undo(1)), "kept nested/.git, restored nested/f")
}

func TestDependenciesAreCopiedLast(t *testing.T) {
	w := newWorkspace(t, "node_modules/a", "1", "node_modules/b", "2", "src/main", strings.Repeat("3", 9000))
	w.options.Tree.MaxCopy = 20_000
	w.restart()
	w.turn().command(func() { w.remove("node_modules"); w.remove("src") })
	w.equal(fates(w.undo(1)), "restored node_modules/a, kept node_modules/b, restored src/main")
}

func TestHardLinks(t *testing.T) {
	w := newWorkspace(t, "a", "a", "other", "other")
	w.must(os.Link(w.abs("a"), w.abs("twin")))
	w.equal(summary(w.turn().command(func() { w.write("a", "new") }).Changes), "modified a +1 -1, modified twin +1 -1")
	w.turn().command(func() { w.remove("other"); w.must(os.Link(w.abs("a"), w.abs("other"))) })
	w.undo(1)
	w.expect("a", "new", "other", "other")
	w.undo(1)
	w.write("a", "still linked")
	w.expect("twin", "still linked")
}

func TestWhatIsTooLargeIsSaidAndNeverDestroyed(t *testing.T) {
	huge := strings.Repeat("x", 2<<20)
	w := newWorkspace(t, "huge", huge, "deleted", huge+"!")
	recorded := w.turn().command(func() { w.must(os.Rename(w.abs("huge"), w.abs("moved"))) })
	if !strings.Contains(recorded.Gap, "huge, moved") {
		t.Errorf("gap: %q", recorded.Gap)
	}
	w.tool("deleted", func() { w.remove("deleted") })
	w.equal(fates(w.undo(1)), "restored deleted, kept huge, kept moved")
	w.expect("moved", huge, "deleted", huge+"!")

	w.options.MaxStore, w.options.Tree.MaxPaths = 1<<20, 1
	w.restart()
	if _, err := w.Edit(w.author(), []string{w.abs("moved")}, func() { t.Error("ran without a copy") }); err == nil {
		t.Error("no error")
	}
	if gap := w.turn().command(func() {}).Gap; !strings.Contains(gap, "too many files") || !w.Unscanned(anyone) {
		t.Errorf("gap: %q", gap)
	}
}

func TestTheStoreIsNeverPartOfTheTree(t *testing.T) {
	w := newWorkspace(t, "f", "1")
	w.options.Tree.Exclude, w.options.Dir = w.abs(".minder"), w.abs(".minder/main")
	w.restart()
	w.equal(summary(w.turn().command(func() { w.edit("g", "2") }).Changes), "")
}

func TestAToolsChangeOutsideTheWorkspaceIsUndoneButNotCounted(t *testing.T) {
	w := newWorkspace(t)
	outside := filepath.Join(newWorkspace(t, "f", "mine").Tree.Root, "f")
	w.equal(summary(w.turn().tool(outside, func() { w.remove(outside) }).Changes), "")
	w.undo(1)
	w.expect(outside, "mine")
}

func TestOverlappingCallsRecordEachChangeOnce(t *testing.T) {
	w := newWorkspace(t, "f", "0\n").turn()
	other := &workspace{TB: t, Journal: Open(w.options), turns: 2}
	defer other.Close()
	recorded := w.command(func() {
		w.write("f", "1\n")
		w.edit("f", "2\n") // a subagent
		other.edit("theirs", "x\n")
		w.write("mine", "x\n")
	})
	w.equal(summary(recorded.Changes), "modified f +1 -1, created mine +1 -0")

	var calls sync.WaitGroup
	for i := range 8 {
		calls.Go(func() {
			w.command(func() { w.write(fmt.Sprint("c/", i), "x") })
			w.edit(fmt.Sprint("e/", i), "x")
		})
	}
	calls.Wait()
	w.apply(w.PlanUndo(func(a Author) bool { return a.Turn == 1 }, 1))
	w.equal(fmt.Sprint(len(w.snapshot("."))), "3")
	w.expect("f", "0\n", "theirs", "x\n")
}

func TestStampFollowsTheTreeAcrossRestarts(t *testing.T) {
	w := newWorkspace(t, "f", "1", ".gitignore", "out\n").commit()
	first := w.Stamp(t.Context())
	w.write("out", "ignored")
	w.restart()
	w.equal(w.Stamp(t.Context()), first)
	w.write("f", "22")
	second := w.Stamp(t.Context())
	w.restart()
	if w.equal(w.Stamp(t.Context()), second); second == first || first == "" {
		t.Errorf("stamps %q and %q", first, second)
	}
}

func TestPruningDropsWholeTurnsOldestFirst(t *testing.T) {
	w := newWorkspace(t, "untouched", "the checkpoint needs this")
	w.options.MaxStore = 100_000
	w.restart()
	dropped := 0
	for i := range 12 {
		w.turn().command(func() { w.write(fmt.Sprint(i, "a"), strings.Repeat(fmt.Sprint("a", i%10, i/10), 3000)) })
		w.edit(fmt.Sprint(i, "b"), strings.Repeat(fmt.Sprint("b", i), 3000))
		n, err := w.Tidy()
		w.must(err)
		dropped += n
		w.remove(fmt.Sprint(i, "a"))
		if i < 11 {
			w.remove(fmt.Sprint(i, "b"))
		}
	}
	var size int64
	sizes, _ := w.store.Sizes()
	for _, n := range sizes {
		size += n
	}
	w.turn().command(func() { w.remove("untouched") })
	w.restart()
	if steps := len(w.undo(100).Steps); dropped == 0 || steps != 13-dropped || size > 100_000 {
		t.Errorf("%d steps left, %d dropped, %d bytes", steps, dropped, size)
	}
	w.expect("11b", absent, "untouched", "the checkpoint needs this")
}

func TestUncommitted(t *testing.T) {
	w := newWorkspace(t, "edited", "1\r\n2\r\n", "gone", "1\n", "staged", "1\n", "unstaged", "1\n", ".gitignore", "out\n").commit("core.autocrlf", "true")
	w.write("edited", "1\r\n3\r\n")
	w.write("staged", "1\n2\n")
	w.write("dir/new file", "1\n")
	w.write("out", "1\n")
	w.remove("gone")
	w.git("add", "staged")
	w.git("rm", "-q", "--cached", "unstaged")
	changes, err := w.Uncommitted(t.Context())
	w.must(err)
	w.equal(summary(changes), "created dir/new file +1 -0, modified edited +1 -1, deleted gone +0 -1, modified staged +1 -0")
	w.apply(w.PlanRevert(changes[1]), nil)
	w.expect("edited", "1\r\n2\r\n")
}

func TestNewsNamesWhatWasUndone(t *testing.T) {
	w := newWorkspace(t, "f", "1")
	w.turn().edit("f", "2")
	w.edit("g", "2")
	w.undo(1)
	news := w.News(func(a Author) bool { return a.Session == "s" }, 0)
	if len(news) != 1 || news[0].Cause != event.ByUndo || fmt.Sprint(news[0].Turns) != "[1]" || !strings.Contains(news[0].Note, "Now gone: g") {
		t.Fatalf("%+v", news)
	}
	if again := w.News(anyone, news[0].Entry); len(again) > 0 {
		t.Errorf("told twice: %+v", again)
	}
}

func TestWhatIsIgnoredGoesBackWithItsDirectory(t *testing.T) {
	w := newWorkspace(t, ".gitignore", ".env\ncache/\n", "a/f", "1", "a/.env", "secret", "a/cache/x", "2", "a/sub/f", "3").commit()
	w.git("-C", "a/sub", "init", "-q", "--template=")
	before := w.snapshot(".")
	if gap := w.turn().command(func() { w.rename("a", "b") }).Gap; gap != "" {
		t.Errorf("gap: %q", gap)
	}
	w.command(func() { w.rename("b", "c"); w.must(os.Symlink("c", w.abs("a"))) })
	after := w.snapshot(".")
	w.restart()
	w.equal(fates(w.undo(1)), "removed a, restored a/f, restored a/sub/f, removed c/f, removed c/sub/f, moved a/.env, moved a/cache, moved a/sub/.git")
	w.expectSnapshot(".", before)
	w.redo()
	w.expectSnapshot(".", after)

	w.remove("a")
	w.write("a/.env", "newer")
	w.undo(1)
	w.expect("a/.env", "newer", "c/.env", "secret")
}

func TestAFileThatWasMovedInIsKept(t *testing.T) {
	w := newWorkspace(t, ".gitignore", "build/\n", "build/notes", "only copy", "own", "1", "lent", "2").commit()
	if runtime.GOOS != "linux" {
		t.Skip("needs the time of a file's birth")
	}
	outside := newWorkspace(t, "report", "only copy")
	w.recorder.turnBegan = time.Now().Add(time.Minute) // so that all of them are older
	recorded := w.turn().command(func() {
		w.rename("build/notes", "notes")
		w.rename(outside.abs("report"), "report")
		w.rename("own", "renamed")
		w.rename("lent", outside.abs("lent"))
	})
	if !strings.Contains(recorded.Gap, "notes, report.") {
		t.Errorf("gap: %q", recorded.Gap)
	}
	w.command(func() { w.rename(outside.abs("lent"), "lent") })
	w.edit("lent", "3")
	w.equal(fates(w.undo(1)), "restored lent, kept notes, restored own, removed renamed, kept report")
}

func TestWritesThatRaiseNoEventAreSeen(t *testing.T) {
	w, outside := newWorkspace(t, "early", "1", "late", "1"), newWorkspace(t)
	w.must(os.Link(w.abs("early"), outside.abs("early")))
	w.equal(summary(w.turn().command(func() { outside.write("early", "22") }).Changes), "modified early +1 -1")

	w.must(os.Link(w.abs("late"), outside.abs("late")))
	outside.write("late", "the user's")
	outside.remove("early")
	outside.remove("late")
	w.command(func() {})
	w.BeginTurn()
	w.turn().command(func() { w.remove("late") })
	w.undo(1)
	w.expect("late", "the user's")
}

func TestFilesOutliveTheRepositoryThatHeldThem(t *testing.T) {
	w := newWorkspace(t, "packed", "1").commit()
	w.git("repack", "-qad")
	w.write("loose", "2")
	w.git("add", "loose")
	w.turn().command(func() { w.remove(".git"); w.remove("packed"); w.remove("loose") })
	w.restart()
	w.equal(fates(w.undo(1)), "kept .git, restored loose, restored packed")
	w.expect("packed", "1", "loose", "2")
	if w.Close(); len(w.snapshot(w.path(flightsDir))) != 1 {
		t.Errorf("left behind: %v", w.snapshot(w.path(flightsDir)))
	}
}

func TestRevertingWhatIsUncommittedWritesWhatGitWould(t *testing.T) {
	files := []string{"large", "content\n", "gone", "1\r\n", "unix", "1\n2\n", "failing", "1\n"}
	w := newWorkspace(t, append(files, ".gitattributes", "large filter=store -text\nfailing filter=broken\n")...).commit(
		"core.autocrlf", "true", "filter.store.clean", "sed s/^/pointer:/", "filter.store.smudge", "sed s/^pointer://",
		"filter.broken.clean", "cat", "filter.broken.smudge", "false", "filter.broken.required", "true")
	w.write("large", "changed\n")
	w.write("unix", "1\n3\n")
	w.remove("gone")
	w.write("failing", "mine\n")
	changes, err := w.Uncommitted(t.Context())
	w.must(err)
	for _, change := range changes {
		w.apply(w.PlanRevert(change), nil)
	}
	w.expect(append(files[:6], "failing", "mine\n")...)
}
