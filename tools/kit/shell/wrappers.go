package shell

import (
	"slices"
	"strings"

	"minder/tools/kit/text"
)

// wrapper describes a program whose arguments end in another command.
type wrapper struct {
	// names and verbs are lists of words; a verb is the subcommand that makes it a wrapper.
	names, verbs string
	// valued are the options that take a value, and operands how many other words precede the command.
	valued   string
	operands int
	// plain lists the only options with which it adds no power; empty when it always does.
	plain string
	// chdir and script are the options that name a directory, and that give a line for a shell.
	chdir, script string
}

var wrappers = []wrapper{
	{names: "env", valued: "-u --unset -C --chdir -S --split-string -a --argv0 -P", plain: "-- -u --unset", chdir: "-C --chdir", script: "-S --split-string"},
	{names: "command builtin", plain: "-- -p"},
	{names: "exec", valued: "-a", plain: "--"},
	{names: "time", valued: "-o --output -f --format", plain: "-- -p -v -f --format"},
	{names: "timeout gtimeout", valued: "-s --signal -k --kill-after", operands: 1, plain: "-- -s --signal -k --kill-after -v --foreground --preserve-status"},
	{names: "nice", valued: "-n --adjustment", plain: "-- -n --adjustment"},
	{names: "stdbuf", valued: "-i -o -e --input --output --error", plain: "-- -i -o -e --input --output --error"},
	{names: "xargs", valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars", plain: "-- -0 -r -n -P -L -I -d -t"},
	{names: "nohup setsid busybox toybox unbuffer caffeinate chronic fakeroot nocache proxychains torsocks xvfb-run"},
	{names: "ionice", valued: "-c -n --class --classdata"},
	{names: "chrt taskset chroot", operands: 1},
	{names: "flock", valued: "-w -E -c --timeout --command", operands: 1, script: "-c --command"},
	{names: "strace ltrace", valued: "-o -e -p -s -E -u -P"},
	{names: "unshare nsenter bwrap firejail systemd-run valgrind"},
	{names: "sudo doas pkexec run0", valued: "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir", chdir: "-D --chdir"},
	{names: "su runuser", valued: "-c --command -s --shell -u -g", operands: 1, script: "-c --command"},
	{names: "script", valued: "-c --command", operands: 1, script: "-c --command"},
	{names: "watch", valued: "-n --interval"},
	{names: "parallel", valued: "-j --jobs -n -I"},
	{names: "npx bunx pnpx uvx", valued: "-p --package -c --call --from --with", script: "-c --call"},
	{names: "npm pnpm yarn", verbs: "exec dlx", valued: "-p --package -c --call", script: "-c --call"},
	{names: "uv poetry pipenv pdm hatch rye conda pixi", verbs: "run", valued: "-p -n --python --with --project --group --extra --package --name"},
	{names: "bundle rbenv pyenv asdf mise", verbs: "exec"},
}

// unwrap lists the commands that c itself starts.
func (r *reader) unwrap(c *Command, f flow) {
	switch name := strings.ToLower(c.Name()); name {
	case "sh", "bash", "dash", "zsh", "ksh", "ash", "mksh", "fish", "csh", "tcsh", "source", ".":
		r.nestedShell(c, f)
	case "eval":
		c.Wraps, c.Plain = true, c.Installed() && c.Certain() && len(c.Env) == len(r.env)
		r.script(strings.Join(c.Argv[1:], " "), f)
	case "trap", "alias":
		r.doubt("it keeps code for later")
		for _, word := range c.Argv[1:min(2, len(c.Argv))] {
			if name == "alias" {
				_, word, _ = strings.Cut(word, "=")
			}
			r.scriptOf(c, word, flow{masked: true})
		}
	case "find":
		r.actions(c, "-exec -execdir -ok -okdir")
	case "fd", "fdfind":
		r.actions(c, "-x -X --exec --exec-batch")
	case "git":
		r.gitScripts(c)
	default:
		for i := range wrappers {
			if w := &wrappers[i]; text.Among(w.names, name) && (w.verbs == "" || len(c.Argv) > 1 && text.Among(w.verbs, c.Argv[1])) {
				r.wrapped(c, w, f)
			}
		}
	}
}

// scriptOf reads a line that c hands to a shell of its own.
func (r *reader) scriptOf(c *Command, script string, f flow) {
	r.subshell(func() {
		r.dir, r.env = c.Dir, slices.Clip(c.Env)
		r.script(script, f)
	})
}

func (r *reader) nestedShell(c *Command, f flow) {
	inline, fromInput, plain := false, false, text.Among("sh bash dash", c.Name())
	rest := c.Argv[1:]
	for ; len(rest) > 0 && strings.IndexAny(rest[0], "-+") == 0; rest = rest[1:] {
		option := rest[0]
		if !strings.HasPrefix(option, "--") {
			inline = inline || strings.Contains(option, "c")
			fromInput = fromInput || strings.Contains(option, "s")
		}
		plain = plain && strings.Trim(option, "-ceuxlo") == ""
		if len(rest) > 1 && (text.Among("--rcfile --init-file", option) || option[len(option)-1]|0x20 == 'o') {
			rest = rest[1:]
			plain = plain && text.Among("pipefail errexit nounset xtrace", rest[0])
		}
	}
	switch {
	case inline && len(rest) > 0:
		c.Wraps, c.Plain = true, plain && c.Installed() && c.Certain()
		inner := *c
		for i, value := range rest[1:min(len(rest), 11)] {
			inner.Env = append(slices.Clip(inner.Env), string(rune('0'+i))+"="+value)
		}
		r.scriptOf(&inner, rest[0], f)
	case f.input != "" && (fromInput || len(rest) == 0 || rest[0] == "/dev/stdin" || rest[0] == substituted):
		c.Wraps = true
		r.scriptOf(c, f.input, flow{masked: f.masked})
	}
}

// wrapped lists the command that follows a wrapper's own arguments.
func (r *reader) wrapped(c *Command, w *wrapper, f flow) {
	inner := &Command{Env: c.Env, Dir: c.Dir, Prefix: c}
	rest, operands, plain := c.Argv[1+min(1, len(w.verbs)):], w.operands, w.plain != ""
	for ; len(rest) > 0; rest = rest[1:] {
		word := rest[0]
		if strings.HasPrefix(word, "-") {
			var options []string
			var value string
			options, value, rest = w.option(rest)
			last := options[len(options)-1]
			if c.Name() == "command" && slices.ContainsFunc(options, func(o string) bool { return text.Among("-v -V", o) }) {
				return // a look-up
			}
			plain = plain && !slices.ContainsFunc(options, func(o string) bool { return !text.Among(w.plain, o) })
			if text.Among(w.script, last) {
				c.Wraps = true
				r.scriptOf(c, value+" "+Join(rest[1:]), f)
				return
			}
			if text.Among(w.chdir, last) {
				inner.Dir = under(inner.Dir, value)
			}
		} else if strings.Contains(word, "=") && text.Among("env sudo", c.Name()) {
			inner.Env = append(slices.Clip(inner.Env), word)
		} else if operands--; operands < 0 {
			break
		}
	}
	if len(rest) > 0 {
		start := len(c.Argv) - len(rest)
		c.Wraps, c.Plain = true, plain && c.Installed() && c.Known >= start
		inner.Argv, inner.Known = rest, max(0, c.Known-start)
		r.runWrapped(inner, f)
	}
}

func (r *reader) runWrapped(c *Command, f flow) {
	switch c.Prefix.Name() {
	case "command", "builtin":
		r.run(c, f) // in this shell, so a cd counts
		return
	case "watch":
		r.scriptOf(c, strings.Join(c.Argv, " "), f)
		return
	case "xargs", "parallel":
		// Words from the input join these, or take the place of any of them.
		c.Known = min(c.Known, 1)
		c.Argv = append(slices.Clip(c.Argv), strings.Fields(f.input)...)
		if f.input == "" {
			c.Argv = append(c.Argv, Unknown)
		}
		r.doubt("its arguments come from its input")
	}
	r.subshell(func() { r.run(c, f) })
}

// option splits words[0] into the options that it holds and the last one's
// value. The rest that it returns starts at the last word that it used.
func (w *wrapper) option(words []string) (options []string, value string, rest []string) {
	word, attached := words[0], false
	if strings.HasPrefix(word, "--") || word == "-" {
		word, value, attached = strings.Cut(word, "=")
		options = []string{word}
	} else {
		for i := 1; i < len(word) && !attached; i++ {
			options = append(options, "-"+word[i:i+1])
			value = word[i+1:]
			attached = value != "" && text.Among(w.valued, options[i-1])
		}
	}
	if !attached && len(words) > 1 && text.Among(w.valued, options[len(options)-1]) {
		return options, words[1], words[1:]
	}
	return options, value, words
}

// actions lists the commands that a file finder runs on what it finds.
func (r *reader) actions(c *Command, options string) {
	for i := 1; i < len(c.Argv)-1; i++ {
		if !text.Among(options, c.Argv[i]) {
			continue
		}
		argv := c.Argv[i+1:]
		if end := slices.IndexFunc(argv, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			argv = argv[:end]
		}
		if i += len(argv); len(argv) > 0 {
			r.doubt("its arguments come from a search")
			r.subshell(func() {
				r.run(&Command{Argv: argv, Known: min(1, c.Known), Env: c.Env, Dir: c.Dir}, flow{masked: true})
			})
		}
	}
}

// gitScripts lists the commands that git is told to run.
func (r *reader) gitScripts(c *Command) {
	for i := 2; i < len(c.Argv); i++ {
		before, word := c.Argv[i-1], c.Argv[i]
		switch {
		case before == "-c" && strings.HasPrefix(word, "alias."):
			_, body, _ := strings.Cut(word, "=")
			script, isShell := strings.CutPrefix(body, "!")
			if !isShell {
				script = "git " + body
			}
			r.scriptOf(c, script+" "+Join(c.Argv[min(i+2, len(c.Argv)):]), flow{masked: true})
		case c.Argv[1] == "rebase" && text.Among("-x --exec", before):
			r.scriptOf(c, word, flow{masked: true})
		case c.Argv[1] == "submodule" && before == "foreach", c.Argv[1] == "bisect" && before == "run":
			r.scriptOf(c, strings.TrimPrefix(strings.Join(c.Argv[i:], " "), "--recursive"), flow{masked: true})
		}
	}
}
