//go:build unix

package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

var shell = sync.OnceValues(func() (string, error) {
	if bash, err := exec.LookPath("bash"); err == nil {
		return bash, nil
	}
	return "/bin/sh", nil
})

// detached starts a session, which is a process group with no terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// endGroup ends the group that pid leads or led, and reports whether it had members.
func endGroup(pid int) bool {
	if syscall.Kill(-pid, syscall.SIGTERM) != nil {
		return false
	}
	// Nothing announces the end of a process that is not our own child.
	for pause, waited := time.Millisecond, time.Duration(0); waited < grace; pause = min(2*pause, 20*time.Millisecond) {
		time.Sleep(pause)
		waited += pause
		if syscall.Kill(-pid, 0) != nil {
			return true
		}
	}
	_ = syscall.Kill(-pid, syscall.SIGKILL) // fails only if they have just ended
	return true
}

// exitCode follows the shell in giving 128 plus the signal for a killed process.
func exitCode(state *os.ProcessState) int {
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
