package programs

import (
	"path/filepath"
	"slices"
	"strings"

	"minder/tools/kit/text"
)

func (u *Use) find(args []string) {
	for len(args) > 0 && text.Among("-H -L -P -E -x -s", args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(a string) bool { return strings.HasPrefix(a, "-") || a == "(" || a == "!" })
	if end < 0 {
		end = len(args)
	}
	starts, tests := args[:end], args[end:]
	if len(starts) == 0 {
		starts = []string{"."}
	}
	has := func(list string) bool {
		return slices.ContainsFunc(tests, func(test string) bool { return text.Among(list, test) })
	}
	picks := func(list string) bool {
		return slices.ContainsFunc(picking(tests), func(test string) bool { return text.Among(list, test) })
	}
	narrowed := picks("-name -iname -path -ipath -wholename -regex -iregex -empty -size -newer -mtime -mmin -atime -ctime -user -perm -lname -xtype l") ||
		has("-maxdepth") && has("f")
	if !has("-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf -files0-from -f --") {
		if u.ReadOnly, u.Reads = true, starts; !narrowed {
			u.Lists = starts
		}
		return
	}
	u.Changes, u.Guesses = starts, guesses(tests)
	if !has("-delete rm /bin/rm /usr/bin/rm shred unlink") {
		return
	}
	// Tests that follow -delete narrow nothing.
	deletesFirst := len(tests) > 0 && tests[0] == "-delete"
	switch {
	case !narrowed, picks("*"), deletesFirst:
		u.Removes = starts
	case picks(".git") && !has("-not !") && (!has("-prune") || !has("-o")):
		u.Removes = []string{filepath.Join(starts[0], ".git")}
	}
}

// picking drops the tests that only spare a name, and so leave nearly everything to be found.
func picking(tests []string) (rest []string) {
	for i := 0; i < len(tests); i++ {
		ahead := tests[i:]
		if len(ahead) > 2 && text.Among("! -not", ahead[0]) && text.Among("-name -iname -path", ahead[1]) ||
			len(ahead) > 3 && text.Among("-name -path", ahead[0]) && ahead[2] == "-prune" && ahead[3] == "-o" {
			i += 2
		} else {
			rest = append(rest, tests[i])
		}
	}
	return rest
}
