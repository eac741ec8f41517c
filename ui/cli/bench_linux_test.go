package cli

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"minder/testdata/rig"
	"minder/testdata/yardstick/bench"
	"minder/testdata/yardstick/model"
)

// The benchmarks here time the real binary. Beside the wall time, which holds
// the scripted model's and the emulator's share, they report the processor time
// and peak memory of minder and its children alone.

const task = "Raise the version in a.txt"

// stage is a place for the sub-benchmarks of one size.
type stage struct {
	*place
	b *testing.B
}

// atSizes runs work once for each size, in an empty place.
func atSizes(b *testing.B, unit string, sizes []int, work func(s stage, size int)) {
	rig.Binary(b)
	for _, size := range sizes {
		b.Run(strconv.Itoa(size)+" "+unit, func(b *testing.B) {
			s := stage{newPlace(b), b}
			defer s.close()
			work(s, size)
		})
	}
}

// timing runs op as a sub-benchmark.
func (s stage) timing(name string, op func()) {
	s.b.Run(name, func(b *testing.B) {
		s.t = b
		defer func() { s.t = s.b }()
		stop := bench.Watch()
		for b.Loop() {
			op()
		}
		cpu, peak := stop()
		b.ReportMetric(float64(cpu)/1e6/float64(b.N), "cpu-ms/op")
		b.ReportMetric(float64(peak)/1e6, "peak-MB")
		s.must(s.model.Refused())
	})
}

// subcommands times each of these command lines.
func (s stage) subcommands(lines ...string) {
	for _, line := range lines {
		s.timing(line, func() { s.minder(strings.Fields(line)...) })
	}
}

// script gives the model a turn of these steps, and returns the word that ends it.
func (s stage) script(steps ...model.Step) (end string) {
	end = "End" + rand.Text()[:8]
	s.model.Add("", append(steps, model.Step{Text: end})...)
	return end
}

// headless runs a turn of these steps.
func (s stage) headless(flags string, steps ...model.Step) {
	end := s.script(steps...)
	if answer := s.minder(append(strings.Fields("--approve all --no-verify --max-steps 100000 "+flags), task)...); !strings.Contains(answer, end) {
		s.fail("the turn ended with %.200q", answer)
	}
}

// write makes a file, with its directory.
func (s stage) write(path, content string) {
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(content), 0o600))
}

// stored returns the one path in the project's store that matches pattern.
func (s stage) stored(pattern string) string {
	paths, _ := filepath.Glob(filepath.Join(s.home, ".minder", "projects", "*", pattern))
	if len(paths) != 1 {
		s.fail("%s matches %v", pattern, paths)
	}
	return paths[0]
}

// screen is minder in a terminal of 160x45.
type screen struct {
	stage
	*rig.Terminal
}

// open returns once the screen shows want.
func (s stage) open(args, want string) screen {
	terminal, err := rig.StartTerminal(s.command(strings.Fields(args+" --approve all --no-verify")...), 160, 45)
	s.must(err)
	s.b.Cleanup(terminal.Close)
	sc := screen{s, terminal}
	sc.has(want)
	return sc
}

// ready opens a new session's screen.
func (s stage) ready() screen { return s.open("", "Describe a task") }

func (s screen) has(text string) {
	s.t.Helper()
	s.must(s.Await(func(screen string) bool { return strings.Contains(screen, text) }))
}

func (s screen) lacks(text string) {
	s.t.Helper()
	s.must(s.Await(func(screen string) bool { return !strings.Contains(screen, text) }))
}

func (s screen) press(keys ...string) { s.must(s.Press(keys...)) }

// enter sends a message or a command.
func (s screen) enter(text string) {
	s.Type(text)
	s.has("› " + text)
	s.press("enter")
}

// turn runs a turn of these steps.
func (s screen) turn(steps ...model.Step) {
	end := s.script(steps...)
	s.enter(strings.ToLower(end))
	s.has(end)
	s.lacks("esc interrupt")
}

// quit ends minder as a user would, so that it leaves nothing to recover.
func (s screen) quit() {
	s.press("ctrl+x", "q")
	_, err := s.Wait()
	s.must(err)
}

func shellCall(command string) model.Step { return call("bash", map[string]any{"command": command}) }
