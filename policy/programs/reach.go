package programs

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"minder/tools/kit/text"
)

// Reach says which files of a tree a recursive reader opens. Where its options
// leave any doubt it takes in more, and the zero value takes in all.
type Reach struct {
	// Follows means that it follows links, and SkipsIgnored that it passes over what git ignores.
	Follows, SkipsIgnored bool

	// These are globs for a bare name.
	only, skipsFiles, skipsDirs []string
}

// Opens reports whether a file of this name is read, or a directory entered.
func (r Reach) Opens(name string, isDir bool) bool {
	skipped := func(glob string) bool {
		fits, _ := path.Match(glob, name) // a malformed glob skips nothing
		return fits && !strings.ContainsAny(glob, `[\`)
	}
	wanted := func(glob string) bool {
		fits, err := doublestar.Match(strings.ToLower(glob), strings.ToLower(name))
		return fits || err != nil || strings.ContainsAny(glob, `/[\`)
	}
	if isDir {
		return !slices.ContainsFunc(r.skipsDirs, skipped)
	}
	return !slices.ContainsFunc(r.skipsFiles, skipped) && (r.only == nil || slices.ContainsFunc(r.only, wanted))
}

func diffReach(Args) (Reach, bool) { return Reach{Follows: true}, true }

func grepReach(a Args) (Reach, bool) {
	r := Reach{Follows: a.Has("-R -S --dereference-recursive"), skipsDirs: a.valuesOf("--exclude-dir")}
	// Given together, their order decides, and greps differ.
	if !a.Has("--include") {
		r.skipsFiles = a.valuesOf("--exclude")
	} else if !a.Has("--exclude --exclude-from") {
		r.only = a.valuesOf("--include")
	}
	return r, a.Has("-r -R -d --recursive --dereference-recursive --directories")
}

func ripgrepReach(a Args) (Reach, bool) {
	r := Reach{Follows: a.Has("-L --follow")}
	for _, glob := range a.valuesOf("-g --glob --iglob") {
		if name, negated := strings.CutPrefix(glob, "!"); negated {
			r.skipsFiles = append(r.skipsFiles, name)
		} else {
			// A later glob overrules an earlier one.
			r.only, r.skipsFiles = append(r.only, glob), nil
		}
	}
	if a.Has("--iglob") {
		r.skipsFiles = nil // it comes after every --glob, wherever it stands
	}
	r.skipsDirs = r.skipsFiles
	// Hidden files count as read, since a type, a glob or an ignore file can each bring one back.
	r.SkipsIgnored = r.only == nil && !slices.ContainsFunc(a.Options, func(o Option) bool {
		return text.Among("-u --unrestricted --ignore-file", o.Name) || strings.HasPrefix(o.Name, "--no-ignore")
	})
	return r, !slices.Contains(a.Options, Option{Name: "--files"})
}
