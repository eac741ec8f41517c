package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/providers"
	"minder/tools"
)

// script is a model that answers with a function of the request.
type script func(context.Context, *providers.Request) providers.Reply

func (f script) Send(ctx context.Context, request *providers.Request, _ providers.Listener) (providers.Reply, error) {
	reply := f(ctx, request)
	return reply, ctx.Err()
}

func says(text string) providers.Reply {
	return providers.Reply{Message: &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{{Kind: providers.BlockText, Text: text}}}}
}

func calls(id int, name string, arguments map[string]any) providers.Reply {
	encoded, _ := json.Marshal(arguments)
	call := &providers.Call{ID: fmt.Sprint("c", id), Name: name, Arguments: encoded}
	return providers.Reply{Message: &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{{Kind: providers.BlockCall, Call: call}}}}
}

// once calls a tool, and then says what came of it.
func once(name string) script {
	return func(_ context.Context, request *providers.Request) providers.Reply {
		if result := request.Messages[len(request.Messages)-1].Blocks[0].Result; result != nil {
			return says(result.Content)
		}
		return calls(len(request.Messages), name, map[string]any{})
	}
}

// begin opens a session in a scratch directory. No goroutine may outlive it.
func begin(t *testing.T, model script, settings map[string]any) *Session {
	t.Helper()
	dir, home, before := t.TempDir(), t.TempDir(), goleak.IgnoreCurrent()
	t.Setenv("HOME", home)
	e, err := Open(Options{Dir: dir, Home: filepath.Join(home, ".minder"), Scripted: model, Settings: settings, NoVerify: true, NoSandbox: true})
	if err != nil {
		t.Fatal(err)
	}
	s, err := e.Start(Start{Origin: event.OriginHeadless})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		for range s.Events() {
		}
		e.Close()
		// The process keeps one watchdog for all its children.
		goleak.VerifyNone(t, before, goleak.IgnoreAnyFunction("os/exec.(*Cmd).Wait"))
	})
	return s
}

func await[E event.Event](s *Session) (found E) {
	for batch := range s.Events() {
		for _, r := range batch {
			if e, ok := r.Event.(E); ok {
				return e
			}
		}
	}
	return found
}

func TestAQueuedMessageReachesTheNextStepUnlessTakenBack(t *testing.T) {
	asked, answer := make(chan string), make(chan providers.Reply)
	s := begin(t, func(_ context.Context, request *providers.Request) providers.Reply {
		asked <- request.Messages[len(request.Messages)-1].Text()
		return <-answer
	}, nil)
	s.Submit(Input{Text: "task"})
	<-asked
	s.Submit(Input{Text: "steer"})
	s.Submit(Input{Text: "second thoughts"})
	if text, _ := s.TakeBack(); text != "second thoughts" {
		t.Errorf("took back %q", text)
	}
	answer <- says("done")
	if last := <-asked; last != "steer" {
		t.Errorf("the model got %q", last)
	}
	answer <- says("done again")
	if ended := await[event.TurnEnded](s); ended.Ending != event.Finished || ended.Steps != 2 {
		t.Errorf("the turn ended as %+v", ended)
	}
}

func TestAPanicInAToolIsItsResult(t *testing.T) {
	s := begin(t, once("faulty"), nil)
	s.offer(tools.Tool{Name: "faulty", Effect: tools.Internal, Run: func(context.Context, tools.Call) tools.Result { panic("oh no") }})
	if ended := s.Run(t.Context(), Input{Text: "go"}); ended.Ending != event.Finished || !strings.Contains(s.Tally().Answer, "hit a bug: oh no") {
		t.Errorf("got %+v, %q", ended, s.Tally().Answer)
	}
}

func TestASecondInterruptLeavesAStuckCallBehind(t *testing.T) {
	s := begin(t, once("stuck"), nil)
	running, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s.offer(tools.Tool{Name: "stuck", Effect: tools.Internal, Run: func(context.Context, tools.Call) tools.Result {
		close(running)
		<-release
		return tools.Result{}
	}})
	s.Submit(Input{Text: "go"})
	<-running
	s.Interrupt()
	s.Interrupt()
	if ended := await[event.TurnEnded](s); ended.Ending != event.Interrupted || len(s.history.Unanswered()) > 0 {
		t.Errorf("got %+v", ended)
	}
}

func TestASubagentThatFailsOnLateSteeringHasFailed(t *testing.T) {
	s := begin(t, func(_ context.Context, request *providers.Request) providers.Reply {
		if len(request.Messages) > 1 {
			panic("the second turn fails")
		}
		return says("done")
	}, nil)
	child, err := s.Spawn(Child{Origin: event.OriginSubagent, Name: "helper"})
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	steer := sync.OnceFunc(func() { child.Submit(Input{Text: "one more thing", Literal: true}) })
	child.hook(agent.Hooks{AfterTurn: func(event.Ending) { steer() }})
	if result := child.serve(t.Context(), "task"); result.Ending != event.Failed || !strings.Contains(result.Error, "the second turn fails") {
		t.Errorf("got %+v", result)
	}
}

// use is what a process holds.
type use struct{ heapKB, goroutines, files, children int }

func measure() use {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, _ := os.ReadDir("/proc/self/fd")
	u := use{heapKB: int(memory.HeapAlloc >> 10), goroutines: runtime.NumGoroutine(), files: len(files)}
	lists, _ := filepath.Glob("/proc/self/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		u.children += len(strings.Fields(string(children)))
	}
	return u
}

// Undo and the gauges keep a note of each change to a file. Nothing else may grow.
func TestTenThousandStepsHoldOnlyTheirChanges(t *testing.T) {
	const first, lastChange, steps = 2000, 6000, 10_000
	filler := strings.Repeat("a line of the file\n", 100)
	at, step := map[int]use{}, 0
	s := begin(t, func(_ context.Context, request *providers.Request) (reply providers.Reply) {
		if len(request.Tools) == 0 {
			return says("a summary")
		}
		if step++; step%first == 0 {
			at[step] = measure()
		}
		switch changing := step < lastChange; {
		case step == steps:
			return says("done")
		case step%50 == 0 && changing:
			reply = calls(step, "bash", map[string]any{"command": fmt.Sprintf("echo %d > shell.txt", step)})
		case step%50 == 0:
			reply = calls(step, "bash", map[string]any{"command": fmt.Sprintf("sh -c 'exec echo %d' > /dev/null", step)})
		case step%5 == 1 && changing:
			reply = calls(step, "write_file", map[string]any{"path": "a.txt", "content": fmt.Sprint(step, "\n", filler)})
		default:
			reply = calls(step, "read_file", map[string]any{"path": "a.txt", "start_line": step%5 + 1, "end_line": step + 200})
		}
		reply.Usage.Input = 300 * len(request.Messages)
		return reply
	}, map[string]any{"approve": "all", "max_steps": steps, "compact_at": 32_000})
	go func() {
		for range s.Events() {
		}
	}()
	if ended := s.Run(t.Context(), Input{Text: "go on and on"}); ended.Ending != event.Finished {
		t.Fatalf("at step %d: %+v", step, ended)
	}
	t.Logf("by step: %+v", at)
	// The slack is a context just before and just after its compaction.
	const changes, slackKB = (lastChange - first) * 11 / 50, 400
	early, middle, late := at[first], at[lastChange], at[steps]
	if middle.heapKB > early.heapKB+changes+slackKB || late.heapKB > middle.heapKB+slackKB {
		t.Error("the heap has grown by more than 1 kB for each change")
	}
	if late.goroutines > early.goroutines+3 || late.files > early.files+3 || late.children > early.children {
		t.Error("use has grown")
	}
}
