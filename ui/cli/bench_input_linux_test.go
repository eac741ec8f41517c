package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"minder/board"
	"minder/testdata/yardstick/model"
)

// bothWays times a turn headless, and in a screen that is open already.
func (s stage) bothWays(steps ...model.Step) {
	s.timing("headless", func() { s.headless("", steps...) })
	sc := s.ready()
	s.timing("screen", func() { sc.turn(steps...) })
	sc.quit()
}

// BenchmarkFence streams an answer that is one code fence, 400 characters a millisecond.
func BenchmarkFence(b *testing.B) {
	atSizes(b, "lines", []int{500, 5000, 50_000}, func(s stage, lines int) {
		var code strings.Builder
		for i := range lines {
			fmt.Fprintf(&code, "\ttotal += weigh(item, %d) // each line\n", i)
		}
		answer := shellCall("true")
		answer.Text, answer.Chunk, answer.PaceMS = "```go\n"+code.String()+"```", 400, 1
		s.bothWays(answer)
	})
}

// BenchmarkDiff has a command change every line of a file, which is then shown and undone.
func BenchmarkDiff(b *testing.B) {
	atSizes(b, "lines", []int{5000, 50_000, 500_000}, func(s stage, lines int) {
		s.shell(fmt.Sprintf("seq -f 'line %%.0f a' %d > big.txt", lines/2))
		s.commit(nil)
		rewrite := shellCall("tr a-z b-za < big.txt > next && mv next big.txt")
		s.bothWays(rewrite)
		s.timing("undo and redo", s.undoAndRedo)
		s.timing("screen: resume, show its end and quit", func() { s.showEndOfDiff("turn", fmt.Sprint(lines/2, " + ")) })
	})
}

func BenchmarkCommandOutput(b *testing.B) {
	atSizes(b, "MB", []int{10, 100, 1000}, func(s stage, mb int) {
		s.bothWays(shellCall(fmt.Sprintf("yes 'compiling one more unit of the project' | head -c %d000000", mb)))
	})
}

// BenchmarkPaste pastes a log and takes it away again. The largest is over the limit, and refused.
func BenchmarkPaste(b *testing.B) {
	atSizes(b, "kB", []int{100, 1000, 10_000}, func(s stage, kB int) {
		log := strings.Repeat("\tone line of the log\r", kB*1000/21)
		s.timing("piped", func() {
			s.script()
			cmd := s.command("-p", "work")
			cmd.Stdin = strings.NewReader(log)
			s.output(cmd)
		})
		sc := s.ready()
		s.timing("screen", func() {
			sc.Paste(log)
			sc.Type("Q")
			sc.has("Q ")
			sc.press("ctrl+u")
			sc.has("› Describe")
		})
		sc.quit()
	})
}

func BenchmarkBoard(b *testing.B) {
	atSizes(b, "cards", []int{200, 2000, 20_000}, func(s stage, cards int) {
		s.commit(map[string]string{"a.txt": "a\n"})
		s.minder("board", "add", "The first")
		dir := s.stored("tasks")
		id := func(i int) string { return fmt.Sprintf("t-%06d", i) }
		for i := range cards - 1 {
			card := board.Card{
				ID: id(i), Title: fmt.Sprint("Mend fault: number ", i), Priority: board.Normal, Check: "go test ./...",
				Status:      []board.Status{board.Backlog, board.Todo, board.Todo, board.Done}[i%4],
				Instruction: strings.Repeat("Some words about the work.\n", 10), Acceptance: []string{"one", "two"}, Labels: []string{"a", "b"},
			}
			if i%10 > 0 {
				card.DependsOn = []string{id(i - 1)}
			}
			s.write(filepath.Join(dir, card.ID+".md"), card.Markdown())
		}
		s.subcommands("board list", "board list --all --json", "board show "+id(7), "board add Another --after "+id(7))
		s.timing("one prompt", func() { s.headless("") })
		s.timing("screen: open and quit", func() { s.open("board", "Mend fault").quit() })
		sc := s.open("board", "Mend fault")
		s.timing("screen: follow a move from outside", func() {
			s.minder("board", "move", id(1), "blocked")
			sc.has("Board !1")
			s.minder("board", "move", id(1), "todo")
			sc.lacks("Board !1")
		})
		sc.quit()
	})
}
