package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// shell is Git's bash: the one on the path is usually the door to WSL, and git
// itself may be a package manager's stand-in. No other shell will do, since
// policy reads every line as bash.
var shell = sync.OnceValues(func() (string, error) {
	// This is ROOT/mingw64/libexec/git-core.
	if core, err := Command(context.Background(), "git", "--exec-path").Output(); err == nil {
		if bash, err := exec.LookPath(filepath.Join(strings.TrimSpace(string(core)), "../../../bin/bash.exe")); err == nil {
			return bash, nil
		}
	}
	return "bash", errors.New("commands need the bash that comes with Git for Windows: install that")
})

func detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// endGroup ends pid and its descendants, and reports whether it was running.
func endGroup(pid int) bool {
	kill := exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(pid))
	kill.Env, kill.SysProcAttr = Environ(), detached()
	return kill.Run() == nil
}

// family is a command and all that it has started, held in a job object.
type family struct {
	cmd          *exec.Cmd
	spareDaemons bool
	job          windows.Handle
}

func newFamily(cmd *exec.Cmd, spareDaemons bool) *family {
	return &family{cmd: cmd, spareDaemons: spareDaemons}
}

// adopt may fail, and then the command still ends with its context.
func (f *family) adopt() {
	if f.spareDaemons {
		return
	}
	f.job, _ = windows.CreateJobObject(nil, nil)
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, _ = windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	_ = f.cmd.Process.WithHandle(func(process uintptr) { _ = windows.AssignProcessToJobObject(f.job, windows.Handle(process)) })
}

// release ends all of the job, and reports whether anything was running.
func (f *family) release(bool) bool {
	if f.job == 0 {
		return false
	}
	defer windows.CloseHandle(f.job)
	var accounts struct {
		_                        [4]int64
		_, _, ActiveProcesses, _ uint32
	}
	err := windows.QueryInformationJobObject(f.job, windows.JobObjectBasicAccountingInformation,
		uintptr(unsafe.Pointer(&accounts)), uint32(unsafe.Sizeof(accounts)), nil)
	return err == nil && accounts.ActiveProcesses > 0
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
