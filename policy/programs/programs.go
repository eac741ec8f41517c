// Package programs holds what minder knows about common programs: which of
// their arguments are files, and with which options they change nothing.
package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"minder/tools/kit/text"
)

// Use is what one command does with its arguments. Paths are as it spells them.
type Use struct {
	// Argv has the program's bare name first, and for git its subcommand second.
	Argv []string
	// Chdir is the directory that the program is told to work in.
	Chdir    string
	ReadOnly bool
	// Reads and Changes are words known to be paths, and Guesses those that may be.
	Reads, Changes, Guesses []string
	// Mentions are words that may be paths, but that the command does not change.
	Mentions []string
	// Trees are read, and Removes removed, with everything below them.
	Trees, Removes []string
	// Lists are directories of which it prints every entry.
	Lists []string
	// Reach says which of the files in Trees are read.
	Reach Reach
}

// Describe says what a command does. name is its program, without a directory.
func Describe(name string, args []string) Use {
	// Some file systems find rm under the name RM.
	use := Use{Argv: append([]string{strings.ToLower(name)}, args...)}
	switch lower := use.Argv[0]; {
	case lower == "git":
		use.git()
	case lower == "find":
		use.find(args)
	case len(args) == 1 && (text.Among(versioned, lower) && text.Among("--version --help", args[0]) || text.Among(shortVersions, lower+args[0])):
		use.ReadOnly = true
	case text.Among(writers, lower):
		use.writer(lower, args)
	case Interprets(lower):
		use.interpreter(args)
	default:
		if r, rest := readerOf(lower, args); r != nil {
			r.describe(&use, rest)
		} else {
			use.Guesses = guesses(args)
		}
	}
	if use.Argv[0] == "ls" && len(use.Reads) == 0 {
		use.Lists = []string{"."}
	}
	use.ReadOnly = use.ReadOnly && name == use.Argv[0]
	return use
}

const (
	versioned = "go node npm python python3 pip pip3 cargo rustc java javac ruby perl php make cc gcc g++ clang cmake docker gh bash rg uv conda deno bun curl"
	// shortVersions join a program and its option, since to others -v means verbose.
	shortVersions = "node-v npm-v ruby-v php-v perl-v python-V python3-V cargo-V rustc-V java-version javac-version"
	writers       = "rm rimraf trash trash-put rmdir unlink shred cp mv ln install rsync touch mkdir tee truncate chmod chown"
	interpreters  = "python node deno bun ruby perl php sh bash dash zsh source lua ."
)

// Interprets reports whether a program runs whatever code it is given.
func Interprets(name string) bool {
	return text.Among(interpreters, name) || text.Among(interpreters, strings.TrimRight(name, "0123456789."))
}

// Blunt reports whether a program's arguments, not its name, decide what harm it does.
func Blunt(name string) bool {
	r, _ := readerOf(name, nil)
	return r != nil || Interprets(name) || text.Among(writers+" find dd curl wget ssh scp nc kill pkill killall tar zip unzip env eval", name)
}

func (u *Use) writer(name string, args []string) {
	parsed := Split(args, "")
	u.Changes = parsed.Operands
	u.Guesses = guesses(parsed.values())
	last := len(parsed.Operands) - 1
	switch {
	case name == "rm" && parsed.Has("-r -R --recursive"), text.Among("rimraf trash trash-put", name):
		u.Removes = parsed.Operands
	case name == "rsync" && last > 0 && slices.ContainsFunc(args, func(a string) bool { return strings.HasPrefix(a, "--del") }):
		if strings.HasSuffix(parsed.Operands[0], "/") && !parsed.Has("-n --dry-run") {
			u.Removes = parsed.Operands[last:]
		}
	case name == "cp" && last > 0 && !parsed.Has("-t --target-directory -l --link -s --symbolic-link"):
		u.Reads, u.Changes = parsed.Operands[:last], parsed.Operands[last:]
	}
}

// interpreter takes the script as read, and looks for names quoted in inline code.
func (u *Use) interpreter(args []string) {
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		u.Mentions, args = args[:1], args[1:]
	}
	u.Guesses = guesses(args)
	for _, arg := range args {
		u.Guesses = append(u.Guesses, Quoted(arg)...)
	}
}

// Quoted returns the words that stand alone between quotation marks in code.
func Quoted(code string) []string {
	var words []string
	for _, mark := range []string{`'`, `"`} {
		pieces := strings.Split(code, mark)
		for i := 1; i < len(pieces)-1; i += 2 {
			if strings.ContainsAny(pieces[i], "./") && !strings.ContainsAny(pieces[i], " \n(") {
				words = append(words, pieces[i])
			}
		}
	}
	return words
}

// guesses returns the parts of an unknown program's arguments that may be paths:
// all of "x", and the x of "--file=x", "-fx", "@x", "host:x" and "x:/mount".
func guesses(args []string) []string {
	var words []string
	for _, arg := range args {
		if strings.Contains(arg, "\n") || strings.Contains(arg, "://") && !strings.HasPrefix(arg, "file://") {
			continue
		}
		if len(arg) > 2 && arg[0] == '-' && strings.ContainsRune("./~@", rune(arg[2])) {
			arg = arg[2:]
		}
		if filepath.IsAbs(arg) && filepath.VolumeName(arg) != "" {
			words = append(words, arg)
			continue
		}
		for part := range strings.FieldsFuncSeq(arg, func(r rune) bool { return strings.ContainsRune("=@:,<", r) }) {
			if !strings.HasPrefix(part, "-") && !strings.HasSuffix(part, "...") {
				words = append(words, part)
			}
		}
	}
	return words
}

// Harmless reports whether a NAME=value setting cannot change what a program runs.
func Harmless(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return strings.HasPrefix(name, "LC_") || text.Among("LANG TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CI DEBUG VERBOSE "+
		"CGO_ENABLED GOOS GOARCH GOMAXPROCS NODE_ENV RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE", name) ||
		setting == "PAGER=cat" || setting == "GIT_PAGER=cat"
}
