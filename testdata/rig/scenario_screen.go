package rig

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	for name, command := range map[string]func(*testscript.TestScript, *Terminal, []string){
		"type": func(_ *testscript.TestScript, t *Terminal, args []string) {
			t.Type(unescape(strings.Join(args, " ")))
		},
		"press":  func(ts *testscript.TestScript, t *Terminal, args []string) { ts.Check(t.Press(args...)) },
		"paste":  func(ts *testscript.TestScript, t *Terminal, args []string) { t.Paste(ts.ReadFile(args[0])) },
		"hangup": func(_ *testscript.TestScript, t *Terminal, _ []string) { t.HangUp() },
		"resize": func(ts *testscript.TestScript, t *Terminal, args []string) { ts.Check(t.Resize(size(ts, args[0]))) },
		"send":   cmdSend, "act": cmdAct, "screen": cmdScreen, "signal": cmdSignal, "ends": cmdEnds,
	} {
		commands[name] = func(ts *testscript.TestScript, neg bool, args []string) {
			if neg || sceneOf(ts).terminal == nil {
				ts.Fatalf("%s needs a `start` before it, and takes no !", name)
			}
			command(ts, sceneOf(ts).terminal, args)
		}
	}
	commands["start"] = cmdStart
}

// start [WxH] [NAME=VALUE...] PROGRAM [ARG...]: run it in a terminal, 80x24 unless told.
func cmdStart(ts *testscript.TestScript, _ bool, args []string) {
	s := sceneOf(ts)
	if s.terminal != nil {
		s.terminal.Close()
	}
	width, height := 80, 24
	if first := args[0][0]; first >= '0' && first <= '9' {
		width, height = size(ts, args[0])
		args = args[1:]
	}
	cmd := exec.Command("env", args...) // env finds the program on the scenario's PATH
	cmd.Dir = ts.MkAbs(".")
	for _, name := range s.names {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	var err error
	s.terminal, err = StartTerminal(cmd, width, height)
	ts.Check(err)
}

func size(ts *testscript.TestScript, arg string) (width, height int) {
	_, err := fmt.Sscanf(arg, "%dx%d", &width, &height)
	ts.Check(err)
	return width, height
}

func compile(ts *testscript.TestScript, pattern string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + pattern)
	ts.Check(err)
	return re
}

// send TEXT: type it, see it drawn, and press Enter.
func cmdSend(ts *testscript.TestScript, t *Terminal, args []string) {
	write(ts, t, strings.Join(args, " "))
	t.Type("\r")
}

func write(ts *testscript.TestScript, t *Terminal, text string) {
	ts.Check(t.Await(func(screen string) bool { return strings.TrimSpace(screen) != "" }))
	before, words := t.Screen(), strings.Fields(text)
	t.Type(text)
	ts.Check(t.Await(func(screen string) bool { return screen != before && strings.Contains(screen, words[len(words)-1]) }))
}

// screen has|lacks REGEXP: wait until it is so. screen raw REGEXP: wait for it in the bytes written.
// screen: copy it to stdout.
func cmdScreen(ts *testscript.TestScript, t *Terminal, args []string) {
	if len(args) == 0 {
		fmt.Fprint(ts.Stdout(), t.Screen())
		return
	}
	ts.Check(t.Await(sign(ts, t, args[0], args[1], 0)))
}

// act ACTION KEYS|/COMMAND has|lacks|raw REGEXP: perform an action, and see the screen become so.
// It must not be so before. The action's name is for the test that every way to every action is tried.
func cmdAct(ts *testscript.TestScript, t *Terminal, args []string) {
	way, holds := args[1], sign(ts, t, args[2], args[3], len(t.Raw()))
	keys := strings.Fields(way)
	if len(way) > 1 && strings.ContainsAny(way[:1], "/!") {
		write(ts, t, way) // first, since the suggestions must not pass for its effect
		keys = []string{"enter"}
	}
	if err := t.Await(func(screen string) bool { return strings.TrimSpace(screen) != "" && !holds(screen) }); err != nil {
		ts.Fatalf("that is so before the action; %v", err)
	}
	ts.Check(t.Press(keys...))
	ts.Check(t.Await(holds))
}

// sign returns a test of the screen, or of the bytes written from an offset on.
func sign(ts *testscript.TestScript, t *Terminal, kind, pattern string, from int) func(screen string) bool {
	re := compile(ts, pattern)
	holds := map[string]func(string) bool{
		"has":   re.MatchString,
		"lacks": func(screen string) bool { return !re.MatchString(screen) },
		"raw":   func(string) bool { return re.MatchString(t.Raw()[from:]) },
	}[kind]
	if holds == nil {
		ts.Fatalf("unknown: screen %s", kind)
	}
	return holds
}

// signal INT|TERM|HUP|KILL
func cmdSignal(ts *testscript.TestScript, t *Terminal, args []string) {
	signals := map[string]os.Signal{"INT": os.Interrupt, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": os.Kill}
	ts.Check(t.Cmd.Process.Signal(signals[args[0]]))
}

// ends [CODE]: wait for the program to end, and copy all that it wrote to stdout.
func cmdEnds(ts *testscript.TestScript, t *Terminal, args []string) {
	code, err := t.Wait()
	ts.Check(err)
	if len(args) > 0 && strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s; the screen is:\n%s", code, args[0], t.Screen())
	}
	fmt.Fprint(ts.Stdout(), t.Raw())
}
