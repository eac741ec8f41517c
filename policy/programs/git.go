package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"minder/tools/kit/text"
)

// gitViews only show, unless one of gitUnsafe is given.
const (
	gitViews = "status diff log show blame annotate shortlog whatchanged grep ls-files ls-tree cat-file rev-parse rev-list " +
		"describe name-rev merge-base show-ref show-branch for-each-ref diff-tree diff-files diff-index range-diff cherry " +
		"count-objects check-ignore check-attr version"
	gitUnsafe = "--output --ext-diff --textconv --filters --open-files-in-pager -O --no-index --untracked --no-exclude-standard " +
		"--show-signature --help --batch --batch-command --stdin"
	// gitText are options whose value is never a path.
	gitText = "-m --message --grep --author --format --pretty -S -G -e"
)

// gitListings are the subcommands that only list when given nothing but these options.
var gitListings = map[string]string{
	"branch": "-a -r -v -l -i --all --remotes --verbose --list --show-current --contains --no-contains --merged --no-merged --points-at --sort --format --color --no-color",
	"tag":    "-l -n -i --list --contains --no-contains --merged --no-merged --points-at --sort --format",
	"remote": "-v --verbose",
	"config": "-l --list --get --get-all --get-regexp --local --global --show-origin --show-scope",
}

func (u *Use) git() {
	args, plain := u.Argv[1:], true
	for ; len(args) > 0 && strings.HasPrefix(args[0], "-") && args[0] != "--version"; args = args[1:] {
		option := args[0]
		plain = plain && text.Among("-C -P --no-pager --no-optional-locks --literal-pathspecs", option)
		if len(args) > 1 && text.Among("-C -c --git-dir --work-tree --namespace --config-env", option) {
			args = args[1:]
			if option == "-C" && (u.Chdir == "" || filepath.IsAbs(args[0])) {
				u.Chdir = args[0]
			} else if option == "-C" {
				u.Chdir += "/" + args[0]
			}
		}
	}
	u.Argv = append([]string{"git"}, args...)
	if len(args) == 0 {
		return
	}
	verb, a := args[0], Split(args[1:], "")
	u.ReadOnly = plain && gitReads(verb, a)

	var words []string
	for i, arg := range args[1:] {
		name, _, _ := strings.Cut(arg, "=")
		isText := text.Among(gitText, name) || !u.ReadOnly && text.Among("-m -am --message", args[i]) || text.Among("--grep --author", args[i])
		if !isText {
			words = append(words, arg)
		}
	}
	if u.ReadOnly || text.Among("add commit push fetch", verb) {
		u.Mentions = guesses(words)
	} else {
		u.Guesses = guesses(words)
	}
	if verb == "grep" {
		u.Trees = []string{"."}
	}
}

func gitReads(verb string, a Args) bool {
	first := ""
	if len(a.Operands) > 0 {
		first = a.Operands[0]
	}
	// --text is an option of its own, not the start of --textconv.
	a.Options = slices.DeleteFunc(slices.Clone(a.Options), func(o Option) bool { return text.Among("--text --filter", o.Name) })
	if a.Has(gitUnsafe) {
		return false
	}
	switch verb {
	case "--version":
		return true
	case "branch", "tag":
		return a.only(gitListings[verb]) && (first == "" || a.Has("-l --list --contains --no-contains --merged --no-merged --points-at") && !a.Has("--sort --format"))
	case "remote":
		return a.only(gitListings[verb]) && (first == "" || first == "get-url")
	case "config":
		return a.only(gitListings[verb]) && (a.Has("-l --list --get --get-all --get-regexp") && len(a.Operands) < 2 || len(a.Operands) == 1 && strings.Contains(first, "."))
	case "stash":
		return text.Among("list show", first) && a.only("-p -u --patch --stat --name-only --name-status --oneline")
	case "worktree", "submodule":
		return text.Among("list status", first) && a.only("-v --porcelain --recursive")
	case "clean":
		return a.Has("-n --dry-run") && a.only("-n -d -x -X -f --dry-run")
	case "reflog":
		return !slices.ContainsFunc(a.Operands, func(word string) bool { return text.Among("expire delete drop write", word) })
	}
	return text.Among(gitViews, verb)
}
