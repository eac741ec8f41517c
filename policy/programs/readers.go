package programs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"minder/tools/kit/text"
)

// reader describes programs that change nothing, unless one of unsafe is given.
// Its fields are lists of words.
type reader struct {
	names string
	// verbs, when set, are the only subcommands that it describes.
	verbs string
	// valued options take text, and files options a path.
	valued, files string
	unsafe        string
	// text means that the operands are not paths.
	text bool
	// script means that the first operand is a pattern or a program, unless one of these options gave it.
	script string
	// reach, for a program that can read whole trees, says whether it does and how far.
	reach func(a Args) (r Reach, recursive bool)
	// safe has the last word.
	safe func(a Args, scripts []string) bool
}

const always = "always"

var readers = []reader{
	{names: "echo true false : pwd whoami id uname arch nproc uptime groups sleep seq expr basename dirname tr which whereis type free tty locale getconf pgrep lscpu", text: true},
	{names: "printf", unsafe: "-v", text: true, safe: func(a Args, _ []string) bool { return len(a.Operands) > 0 && !strings.Contains(a.Operands[0], "%n") }},
	{names: "exit", text: true},
	{names: "set", valued: "-o", text: true, safe: func(a Args, _ []string) bool {
		return len(a.Options) > 0 && len(a.Operands) == 0 && a.only("-e -u -x -o") && !slices.ContainsFunc(a.values(), func(v string) bool { return v != "pipefail" })
	}},
	{names: "command", text: true, safe: func(a Args, _ []string) bool { return a.Has("-v -V") }},
	{names: "hostname", text: true, safe: func(a Args, _ []string) bool { return len(a.Operands) == 0 && a.only("-s -f") }},
	{names: "date", valued: "-d --date -I", files: "-r --reference", unsafe: "-s --set -f --file", text: true, safe: func(a Args, _ []string) bool {
		return !slices.ContainsFunc(a.Operands, func(format string) bool { return !strings.HasPrefix(format, "+") })
	}},
	// Without a dash, an e shows each process's environment.
	{names: "ps", valued: "-o -p -u -C", unsafe: "-E", text: true, safe: func(a Args, _ []string) bool {
		return !strings.Contains(strings.Join(slices.Concat(a.Operands, a.values()), ""), "env") && !strings.Contains(strings.Join(a.Operands, ""), "e")
	}},
	{names: "test [", unsafe: "-v -R"},
	{names: "cd pushd cat tac rev ls dir stat realpath readlink df cmp comm paste join nl fold fmt expand unexpand column od strings base64 cksum"},
	{names: "zcat", safe: func(a Args, _ []string) bool { return len(a.Options) == 0 }},
	{names: "nm objdump readelf", unsafe: "--plugin"},
	{names: "unzip", safe: func(a Args, _ []string) bool { return a.Has("-l") && a.only("-l -q") }},
	// To tar, a colon in an archive's name means another machine.
	{names: "tar", files: "-f", safe: func(a Args, _ []string) bool {
		return a.Has("-t") && a.only("-t -v -z -j -J -f") && len(a.Operands) == 0 && !strings.Contains(strings.Join(a.values(), ""), ":")
	}},
	{names: "pip pip3", verbs: "list show freeze", text: true, safe: func(a Args, _ []string) bool { return a.only("-f -v --files --format") }},
	{names: "npm", verbs: "ls list", text: true, safe: func(a Args, _ []string) bool { return a.only("--all --depth --json") }},
	{names: "md5sum sha1sum sha256sum sha512sum shasum", unsafe: "-c --check"},
	{names: "head tail", valued: "-n -c --lines --bytes"},
	{names: "cut", valued: "-d -f -b -c --delimiter --fields"},
	{names: "wc du", unsafe: "--files0-from -X"},
	{names: "hexdump", unsafe: "-f"},
	{names: "file", unsafe: "-C --compile -f --files-from -m --magic-file -z -Z --uncompress"},
	{names: "tree", unsafe: "-o -R --fromfile"},
	{names: "sort", valued: "-k -t --key --field-separator", unsafe: "-o --output -T --temporary-directory --compress-program --files0-from --random-source"},
	// A second operand is a file to write.
	{names: "uniq", valued: "-f -s -w", safe: func(a Args, _ []string) bool { return len(a.Operands) < 2 }},
	{names: "xxd", valued: "-l -s -c -g", safe: func(a Args, _ []string) bool {
		return len(a.Operands) < 2 && !slices.ContainsFunc(a.values(), func(v string) bool { return strings.Trim(v, "0123456789") != "" })
	}},
	{names: "diff", valued: "-U -x -I --exclude", files: "-X --exclude-from --from-file --to-file", unsafe: "-l --paginate", reach: diffReach},
	{
		names: "grep egrep fgrep", script: "-e --regexp -f --file", files: "-f --file --exclude-from --include",
		valued: "-e -A -B -C -m -d -D --regexp --after-context --before-context --context --max-count --directories --devices --label --exclude --exclude-dir --binary-files --group-separator",
		reach:  grepReach,
	},
	{
		names: "rg", script: "-e --regexp -f --file --files", files: "-f --file --ignore-file -g --glob --iglob",
		valued: "-e -A -B -C -m -M -t -T -r -j -d -E --regexp --after-context --before-context --context --max-count --max-columns --max-depth --max-filesize " +
			"--type --type-not --type-add --type-clear --replace --threads --encoding --engine --color --colors --sort --sortr --context-separator --path-separator",
		unsafe: "--pre --pre-glob --hostname-bin -z --search-zip", reach: ripgrepReach,
	},
	{
		names: "fd fdfind", script: always, valued: "-e -t -d -E --extension --type --max-depth --exclude", files: "--search-path",
		unsafe: "-x -X --exec --exec-batch -l --list-details -C --base-directory",
	},
	{names: "sed", script: "-e --expression", valued: "-e --expression", safe: func(a Args, scripts []string) bool {
		return a.only("-e -n -E -r -s -z --expression --quiet --silent --regexp-extended") && every(scripts, onlyPrints)
	}},
	{names: "awk gawk mawk", script: always, valued: "-F -v", safe: func(a Args, scripts []string) bool {
		return a.only("-F -v") && !slices.ContainsFunc(scripts, reachingAwk().MatchString)
	}},
	{names: "jq", script: always, valued: "--indent", unsafe: "-f --from-file -L --library-path --run-tests", safe: func(a Args, _ []string) bool {
		return !slices.ContainsFunc(a.Operands, reachingJq().MatchString)
	}},
	{names: "gofmt", safe: func(a Args, _ []string) bool { return a.only("-l -d -s -e") }},
	{names: "go", verbs: "version", safe: func(a Args, _ []string) bool { return a.only("-m -v") }},
	{names: "go", verbs: "env", text: true, safe: func(a Args, _ []string) bool { return a.only("-j -s -o -n") }},
}

var (
	// printingSed accepts addresses with p, d, q, l, n, =, blocks or a plain substitution; never w, r or e.
	printingSed = sync.OnceValue(func() *regexp.Regexp {
		const pattern = `(?:[^/\\\n\[]|\\.|\[[^/\]\[\n^][^/\]\[\n]*\]|\[\^[^/\]\[\n]+\])*`
		const address = `(?:\+?\d+|\$|/` + pattern + `/)`
		const lines = `\s*(?:` + address + `(?:,` + address + `)?)?\s*!?`
		const slashed = `s/` + pattern + `/(?:[^/\\\n]|\\.)*/`
		substitution := `(?:` + slashed + `|` + strings.ReplaceAll(slashed, "/", "#") + `|` + strings.ReplaceAll(slashed, "/", `\|`) + `)[gpI\d]*`
		command := `(?:` + lines + `\{)*` + lines + `(?:[pdqlnN=]|` + substitution + `)(?:\s*;?\s*\})*\s*`
		return regexp.MustCompile(`^` + command + `(?:;` + command + `)*;?$`)
	})
	reachingAwk = text.Pattern(`(?s)system|getline|ENVIRON|ARG[VC]|SYMTAB|[|@]|\\\n|print.*>`)
	reachingJq  = text.Pattern(`(?:^|[^.\w/])(?:env|ENV|import|include|modulemeta)\b`)
)

// onlyPrints spares the commonest sed script, a range of lines, the cost of compiling printingSed.
func onlyPrints(script string) bool {
	return strings.TrimLeft(script, "0123456789,") == "p" || printingSed().MatchString(script)
}

func every(words []string, ok func(string) bool) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !ok(word) })
}

func readerOf(name string, args []string) (*reader, []string) {
	for i := range readers {
		switch r := &readers[i]; {
		case !text.Among(r.names, name):
		case r.verbs == "":
			return r, args
		case len(args) > 0 && text.Among(r.verbs, args[0]):
			return r, args[1:]
		}
	}
	return nil, nil
}

func (r *reader) describe(u *Use, args []string) {
	valued := r.valued + " " + r.files
	a := Split(args, valued)
	operands, scripts := a.Operands, []string(nil)
	if r.script != "" && !a.Has(r.script) && len(operands) > 0 {
		scripts, operands = operands[:1:1], operands[1:]
	}
	u.ReadOnly = !a.Has(r.unsafe)
	for _, option := range a.Options {
		switch {
		case abbreviates(valued, option.Name):
			u.ReadOnly = false // it may or may not have taken the next word
		case text.Among(r.files, option.Name) || option.Value != "" && !text.Among(valued, option.Name):
			u.Mentions = append(u.Mentions, option.Value)
		case text.Among(r.script, option.Name):
			scripts = append(scripts, option.Value)
		}
	}
	// strings reads its options from an @file.
	u.ReadOnly = u.ReadOnly && (r.safe == nil || r.safe(a, scripts)) &&
		(r.text || every(operands, func(word string) bool { return !strings.HasPrefix(word, "@") }))
	switch {
	case r.text:
	case u.ReadOnly:
		u.Reads = operands
	default:
		u.Guesses = slices.Concat(operands, guesses(slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return slices.Contains(scripts, arg) })))
	}
	if r.reach == nil {
		return
	}
	if reach, recursive := r.reach(a); recursive {
		u.Trees, u.Reach = operands, reach
		if len(operands) == 0 {
			u.Trees = []string{"."}
		}
	}
}
