package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"minder/tools/commands"
	"minder/tools/kit/proc"
	"minder/tools/kit/safefile"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

const (
	settingsFile = "settings.json"
	keptFile     = "minder-kept.json"
	keptFormat   = 1
	maxSettings  = 16 << 20
	// commandPrefix begins each slash command's name.
	commandPrefix = "minder-"
)

// Parts says what to install or remove.
type Parts struct{ Hooks, StatusLine, Commands bool }

// kept is what install sets aside, beside the settings.
type kept struct {
	Format int `json:"format"`
	// Original is the settings as minder first found them, and nil if there were none.
	Original *string `json:"original"`
	// StatusLine is the user's own, which is drawn above minder's.
	StatusLine object `json:"status_line,omitempty"`
}

// ConfigDir returns Claude Code's own directory.
func ConfigDir() (string, error) {
	if dir := os.Getenv("CLAUDE_CONFIG_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".claude"), err
}

// Install adds the parts to Claude Code's directory, or with wanted false takes
// them out again. Program is minder's path. Doing either twice changes nothing.
func Install(dir, program string, parts Parts, wanted bool) error {
	file := filepath.Join(dir, settingsFile)
	before, err := safefile.Read(file, maxSettings)
	existed := !errors.Is(err, fs.ErrNotExist)
	if err != nil && existed {
		return err
	}
	k, found, err := readKept(dir)
	if err != nil {
		return err
	}
	if !found && existed {
		k.Original = new(string(before))
	}
	s, err := parseSettings(before, filepath.ToSlash(program))
	unchanged := s.bytes()
	if err == nil && parts.Hooks {
		err = s.setHooks(wanted)
	}
	if err == nil && parts.StatusLine {
		k.StatusLine, err = s.setStatusLine(wanted, k.StatusLine)
	}
	if err != nil {
		return fmt.Errorf("%s was left alone, since it cannot be read: %w", file, err)
	}
	if parts.Commands {
		if err := setCommands(filepath.Join(dir, "commands"), s.program, wanted); err != nil {
			return err
		}
	}
	switch {
	case bytes.Equal(s.bytes(), unchanged):
		return nil
	case wanted:
		// The user's status line is set aside before the settings lose it.
		if err := writeKept(dir, k); err != nil {
			return err
		}
		return safefile.Write(file, s.bytes(), 0o600)
	default:
		return restore(dir, s, k)
	}
}

// restore writes settings that have lost a part. Once nothing of minder's is
// left and nothing else has changed, they are the first bytes again.
func restore(dir string, s *settings, k kept) (err error) {
	file, now := filepath.Join(dir, settingsFile), s.bytes()
	original, _ := parseSettings([]byte(*cmp.Or(k.Original, new(""))), s.program)
	switch same := bytes.Equal(original.bytes(), now); {
	case same && k.Original == nil:
		err = os.Remove(file)
	case same:
		err = safefile.Write(file, []byte(*k.Original), 0o600)
	default:
		err = safefile.Write(file, now, 0o600)
	}
	if err != nil {
		return err
	}
	// Both were read without fault a moment ago.
	_ = s.setHooks(false)
	_, _ = s.setStatusLine(false, nil)
	if !bytes.Equal(s.bytes(), now) { // another part is still installed
		return writeKept(dir, k)
	}
	if err := os.Remove(filepath.Join(dir, keptFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func readKept(dir string) (k kept, found bool, err error) {
	file := filepath.Join(dir, keptFile)
	data, err := safefile.Read(file, 4*maxSettings)
	if errors.Is(err, fs.ErrNotExist) {
		return kept{Format: keptFormat}, false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &k)
	}
	if err == nil && k.Format > keptFormat {
		err = errors.New("a newer minder wrote it")
	}
	if err != nil {
		return k, false, fmt.Errorf("%s cannot be read: %w", file, err)
	}
	return k, true, nil
}

func writeKept(dir string, k kept) error {
	return safefile.Write(filepath.Join(dir, keptFile), append(text.JSON(k), '\n'), 0o600)
}

// slashCommand is named after the subcommand that it runs.
type slashCommand struct{ name, flags, about, then string }

var slashCommands = []slashCommand{
	{"repair", " --apply", "Pack this session for a fresh start after /clear", "If the pack is ready, tell the user to run /clear."},
	{"verify", " --apply", "Run the checks for this session's changes", "Report its verdict as it is. If the checks were not approved, tell the user to run `minder verify --apply` once in a terminal."},
	{"split", " --apply", "Cut this session's changes into patches", "Tell the user where the patches are."},
	{"loop-stop", " --apply", "Set a boundary on the call that is looping", "If a boundary was set, do not make that call again until something has changed."},
	{"loop-release", "", "Allow a stopped call again", "Tell the user what was released."},
}

func setCommands(dir, program string, wanted bool) error {
	for _, c := range slashCommands {
		file := filepath.Join(dir, commandPrefix+c.name+".md")
		old, err := safefile.ReadText(file)
		switch foreign := err == nil && !strings.Contains(old, commands.ForClaude); {
		case foreign && wanted:
			return fmt.Errorf("%s is not minder's: move it away, then install again", file)
		case wanted:
			line := shell.Join([]string{program, c.name})
			// The agent runs it: a check can take minutes, and its exit code is part of the answer.
			err = safefile.Write(file, fmt.Appendf(nil, "---\ndescription: %s\nallowed-tools: %s\ndisable-model-invocation: true\n---\n%s\n\n"+
				"Run exactly this command with the Bash tool, and show its output:\n\n    %s%s --session=${CLAUDE_SESSION_ID}\n\n%s\n",
				text.JSON(c.about), text.JSON("Bash("+line+":*)"), commands.ForClaude, line, c.flags, c.then), 0o644)
		case err == nil && !foreign:
			err = os.Remove(file)
		default:
			err = nil
		}
		if err != nil {
			return err
		}
	}
	if !wanted {
		_ = os.Remove(dir) // only if it is empty
	}
	return nil
}

// TheirStatusLine runs the status line that the user had before minder's, and returns what it prints.
func TheirStatusLine(ctx context.Context, in Input) string {
	const patience = 5 * time.Second
	dir, err := ConfigDir()
	if err != nil {
		return ""
	}
	var line string
	if k, _, err := readKept(dir); err != nil || k.StatusLine.get("command", &line) != nil || line == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	cmd := proc.Shell(ctx, line)
	cmd.Stdin = bytes.NewReader(in.Raw)
	printed, _ := cmd.Output() // what it printed before a failure is still theirs
	return strings.TrimRight(string(printed), "\r\n")
}
