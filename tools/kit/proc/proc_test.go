//go:build unix

package proc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if line := os.Getenv("PROC_TEST_RUN"); line != "" {
		cmd := Shell(context.Background(), line)
		cmd.ExtraFiles = []*os.File{os.Stdout}
		_, _ = Run(cmd, Options{Copy: os.Stdout})
		return
	}
	goleak.VerifyTestMain(m)
}

// witness gives a command a pipe that all its descendants inherit. The func
// returns when the last of them has gone.
func witness(t *testing.T, cmd *exec.Cmd) (allGone func()) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd.ExtraFiles = []*os.File{w}
	return func() {
		w.Close()
		_, _ = io.Copy(io.Discard, r)
		r.Close()
	}
}

func run(t *testing.T, cmd *exec.Cmd, options Options) Result {
	t.Helper()
	result, err := Run(cmd, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestNoKeysNoTerminalNoInput(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "a")
	t.Setenv("MY_KEY", "b")
	Hide("MY_KEY")
	got := run(t, Shell(t.Context(), `echo "[$ANTHROPIC_API_KEY$MY_KEY]"; cat; (: </dev/tty) 2>/dev/null || echo $PAGER >&2; exit 3`), Options{})
	if got != (Result{Output: "[]\ncat\n", ExitCode: 3}) {
		t.Errorf("%+v", got)
	}
}

func TestBackgroundChildIsEnded(t *testing.T) {
	cmd := Shell(t.Context(), "sleep 9999 & echo hi")
	defer witness(t, cmd)()
	if got := run(t, cmd, Options{}); got != (Result{Output: "hi\n", Strays: true}) {
		t.Errorf("%+v", got)
	}
}

// Job control gives each job a group of its own, as timeout(1) and setsid(1) do.
func TestChildrenThatLeaveTheGroupAreEnded(t *testing.T) {
	cmd := Shell(t.Context(), "set -m; sleep 9999 & echo hi")
	defer witness(t, cmd)()
	if got := run(t, cmd, Options{}); got != (Result{Output: "hi\n", Strays: true}) {
		t.Errorf("%+v", got)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cmd = Shell(ctx, "set -m; (trap '' TERM; echo started; exec sleep 9999 >/dev/null 2>&1) & wait")
	defer witness(t, cmd)()
	run(t, cmd, Options{Output: func(string) { cancel() }})
}

func TestASparedDaemonIsNotWaitedFor(t *testing.T) {
	got := run(t, Shell(t.Context(), "set -m; sleep 9999 & echo $!"), Options{SpareDaemons: true})
	pid, err := strconv.Atoi(strings.TrimSpace(got.Output))
	if err != nil || got.Strays || syscall.Kill(pid, syscall.SIGKILL) != nil {
		t.Fatalf("%+v", got)
	}
}

func TestCancelEndsAPipelineThatIgnoresTerm(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cmd := Shell(ctx, "trap '' TERM; echo started; sleep 9999 | cat")
	defer witness(t, cmd)()
	if got := run(t, cmd, Options{Output: func(string) { cancel() }}); got.Output != "started\n" || got.ExitCode != 128+9 {
		t.Errorf("%+v", got)
	}
}

func TestChildrenEndWithAKilledParent(t *testing.T) {
	parent := exec.Command(os.Args[0])
	parent.Env = append(os.Environ(), "PROC_TEST_RUN=set -m; sleep 9999 & set +m; echo started; sleep 9999 | cat")
	out, err := parent.StdoutPipe()
	if err != nil || parent.Start() != nil {
		t.Fatal("the parent did not start")
	}
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "started\n" {
		t.Errorf("got %q", line)
	}
	_ = parent.Process.Kill()
	_, _ = io.Copy(io.Discard, out) // returns when the pipeline, which holds it too, has gone
	_ = parent.Wait()
}

func TestCaptureKeepsBothEnds(t *testing.T) {
	c := Capture{Limit: 30}
	for i := range 1000 {
		fmt.Fprintln(&c, i)
	}
	if got := c.Take(); got != "0\n1\n2\n3\n4\n[… 3.8 kB left out …]\n996\n997\n998\n999\n" || c.String() != "" {
		t.Errorf("%q", got)
	}
}

func TestLiveOutputKeepsCharactersWhole(t *testing.T) {
	var got []string
	live := &trickle{send: func(chunk string) { got = append(got, chunk) }}
	for _, piece := range []string{"a\xe2\x82", "\xacb"} {
		_, _ = live.Write([]byte(piece))
		live.flush()
	}
	if strings.Join(got, "|") != "a|€b" {
		t.Errorf("%q", got)
	}
}

func TestALinePassedInTheEnvironmentRunsTheSame(t *testing.T) {
	cmd := Shell(t.Context(), "cat <<'END'\n\\\\ \"$x\" *\nEND\necho ${MINDER_LINE-unset}; exit 3 # why")
	passInEnvironment(cmd)
	if ran, err := Run(cmd, Options{}); err != nil || ran.Output != "\\\\ \"$x\" *\nunset\n" || ran.ExitCode != 3 {
		t.Errorf("%+v, %v", ran, err)
	}
}
