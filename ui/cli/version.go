package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// A release build sets this with -ldflags; the rest is Go's own build information.
var releaseVersion string

// version says what the program was built from.
func version() string {
	module, stamps := "", map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		module = strings.Trim(info.Main.Version, "()")
		for _, setting := range info.Settings {
			stamps[setting.Key] = setting.Value
		}
	}
	commit := cmp.Or(stamps["vcs.revision"], "unknown")
	commit = commit[:min(len(commit), 12)]
	if stamps["vcs.modified"] == "true" {
		commit += " with changes"
	}
	return fmt.Sprintf("%s (commit %s, %s, %s/%s)", cmp.Or(releaseVersion, module, "devel"), commit, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
