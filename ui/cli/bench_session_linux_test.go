package cli

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"minder/testdata/yardstick/model"
)

const stepsPerTurn = 500

// workSteps is a command, a read and an edit in turn. They leave a.txt as they found it.
func (s stage) workSteps(count int) (steps []model.Step) {
	if _, err := os.Stat(filepath.Join(s.dir, "a.txt")); err != nil {
		s.commit(map[string]string{"a.txt": "version 0\n" + strings.Repeat("\ta line of \"code\"\n", 150)})
	}
	rounds := (count + 2) / 3
	for i := range rounds {
		read := call("read_file", map[string]any{"path": "a.txt"})
		read.Usage = &model.Usage{Input: 1200 * i, Output: 10} // so that it compacts as a real one would
		steps = append(steps, shellCall(fmt.Sprint("echo ", i)), read,
			call("edit_file", map[string]any{"path": "a.txt", "old_string": fmt.Sprint("version ", i), "new_string": fmt.Sprint("version ", (i+1)%rounds)}))
	}
	return steps
}

// repeat makes the lines after a file's first come so many times, with the numbers
// that the pattern's second group matches moved along by stride each time.
func (s stage) repeat(path string, times int, numbers map[string]int) {
	data, err := os.ReadFile(path)
	s.must(err)
	_, body, _ := strings.Cut(string(data), "\n")
	for i := 1; i < times; i++ {
		again := strings.ReplaceAll(body, `"toolu_`, fmt.Sprintf(`"toolu_%d_`, i))
		for key, stride := range numbers {
			pattern := regexp.MustCompile(regexp.QuoteMeta(key) + `\d+`)
			again = pattern.ReplaceAllStringFunc(again, func(match string) string {
				n, _ := strconv.Atoi(match[len(key):])
				return key + strconv.Itoa(n+i*stride)
			})
		}
		data = append(data, again...)
	}
	s.write(path, string(data))
}

func (s stage) lines(path string) int {
	data, err := os.ReadFile(path)
	s.must(err)
	return strings.Count(string(data), "\n")
}

// longSession leaves a session of so many steps. Its first turn is real, and the rest are copies.
func (s stage) longSession(steps int) {
	s.headless("", s.workSteps(stepsPerTurn)...)
	ledger, journal := s.stored("sessions/*.jsonl"), s.stored("journals/main/journal.jsonl")
	records, entries := s.lines(ledger)-1, s.lines(journal)-1
	id := strings.TrimSuffix(filepath.Base(ledger), ".jsonl")
	s.repeat(ledger, steps/stepsPerTurn, map[string]int{`"keep_from":`: records})
	s.repeat(journal, steps/stepsPerTurn, map[string]int{`{"n":`: entries, `"turn":`: records, `"step":"` + id + "/": records})
	s.freshModel()
}

func BenchmarkLongSession(b *testing.B) {
	atSizes(b, "steps", []int{500, 5000, 50_000}, func(s stage, steps int) {
		s.longSession(steps)
		s.subcommands("--version", "status", "scorecard", "repair", "undo --dry-run", "export", "export --html")
		s.timing("resume and take a turn", func() { s.headless("--continue") })
		s.timing("screen: resume and quit", func() { s.open("--continue", "End").quit() })
	})
}

func BenchmarkManySessions(b *testing.B) {
	atSizes(b, "sessions", []int{100, 1000, 10_000}, func(s stage, sessions int) {
		s.headless("", s.workSteps(6)...)
		first := s.stored("sessions/*.jsonl")
		data, err := os.ReadFile(first)
		s.must(err)
		for i := range sessions - 1 {
			id := fmt.Sprintf("s%09d", i)
			copied := strings.NewReplacer(strings.TrimSuffix(filepath.Base(first), ".jsonl"), id, task, fmt.Sprintf("Mend fault %04d.", i))
			s.write(filepath.Join(filepath.Dir(first), id+".jsonl"), copied.Replace(string(data)))
		}
		s.subcommands("sessions")
		s.timing("continue and take a turn", func() { s.headless("--continue") })
		s.timing("screen: open and quit", func() { s.open("", "›").quit() })
		sc := s.open("", "›")
		s.timing("screen: open the picker", func() {
			sc.press("ctrl+x", "l")
			sc.has("▌ Mend fault")
			sc.press("esc")
			sc.lacks("▌ Mend fault")
		})
		sc.press("ctrl+x", "l")
		sc.has("▌ Mend fault")
		s.timing("screen: filter it and clear the filter", func() {
			sc.Type("fault 0042.")
			sc.has("▌ Mend fault 0042.")
			sc.press("ctrl+u")
			sc.lacks("▌ Mend fault 0042.")
		})
		sc.press("esc")
		sc.quit()
	})
}

// everyHook is a hook for each event, each of which looks at its argument.
const everyHook = `
def before_agent_start(prompt): {action: "allow", value: (prompt + " Be brief.")};
def on_context(messages): if agent_error_count(messages) > 100 then {action: "block", reason: "too many errors"} else {action: "allow", value: messages} end;
def on_tool_call(call): if any(call.commands[]; .[0] == "terraform") then {action: "ask", reason: "production"} else {action: "allow", value: call} end;
def on_tool_result(result): {action: "allow", value: (result.content | gsub("hunter2"; "***"))};
def before_compact(messages): {action: "allow"};
def render_tool_call(call): if call.name == "bash" then {action: "text", value: call.arguments.command, style: "cyan"} else {action: "default"} end;
def render_tool_result(result): if result.outcome.is_error then {action: "default"} else {action: "text", value: "fine", style: "dim"} end;
`

func BenchmarkHooks(b *testing.B) {
	atSizes(b, "steps", []int{50, 500}, func(s stage, count int) {
		steps := s.workSteps(count)
		s.timing("no hook", func() { s.headless("", steps...) })
		s.write(filepath.Join(s.home, ".minder", "hooks", "every.jq"), everyHook)
		s.timing("a hook on every event", func() { s.headless("", steps...) })
	})
}

// BenchmarkSubagents has each read and run commands for 20 steps, with a model that takes 20 ms for each.
func BenchmarkSubagents(b *testing.B) {
	atSizes(b, "at once", []int{1, 8}, func(s stage, agents int) {
		s.commit(map[string]string{"a.txt": strings.Repeat("a line\n", 400)})
		delegate := func() model.Step {
			var jobs []any
			for a := range agents {
				task := fmt.Sprint("errand ", a)
				jobs = append(jobs, map[string]any{"name": "general-purpose", "task": task})
				for i := range 10 {
					for _, step := range []model.Step{call("read_file", map[string]any{"path": "a.txt", "offset": i + 1}), shellCall(fmt.Sprintf("echo %d >> out%d.txt", i, a))} {
						step.Fault.StallMS = 20
						s.model.Add(task, step)
					}
				}
				s.model.Add(task, model.Step{Text: "Finished."})
			}
			return call("agent", map[string]any{"parallel": jobs})
		}
		s.timing("headless", func() { s.headless("", delegate()) })
		sc := s.ready()
		s.timing("screen", func() { sc.turn(delegate()) })
		sc.quit()
	})
}

// BenchmarkCards adds cards, and runs and merges them all at once in a repository of 1,000 files.
func BenchmarkCards(b *testing.B) {
	atSizes(b, "at once", []int{1, 8}, func(s stage, cards int) {
		s.clone(1000)
		s.timing("board run", func() {
			for range cards {
				name := rand.Text()
				s.model.Add(name, shellCall("echo note > "+name), model.Step{Text: "Written."})
				s.minder("board", "add", name, "--check", "test -s "+name)
			}
			s.minder("board", "run", "--merge", "--approve", "all", "--jobs", strconv.Itoa(cards))
		})
	})
}
