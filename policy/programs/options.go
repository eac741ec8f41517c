package programs

import (
	"slices"
	"strings"

	"minder/tools/kit/text"
)

// Args is an argument list, taken apart in the way of getopt.
type Args struct {
	Options  []Option
	Operands []string
}

// Option is one option, such as "-r" out of "-rf", or "--file".
type Option struct {
	Name, Value string
}

// Split takes args apart. valued lists the options that take a value.
func Split(args []string, valued string) Args {
	var a Args
	for i := 0; i < len(args); i++ {
		arg, attached := args[i], false
		switch {
		case arg == "--":
			a.Operands = append(a.Operands, args[i+1:]...)
			return a
		case len(arg) < 2 || arg[0] != '-':
			a.Operands = append(a.Operands, arg)
			continue
		case arg[1] == '-':
			var option Option
			option.Name, option.Value, attached = strings.Cut(arg, "=")
			a.Options = append(a.Options, option)
		default:
			for j := 1; j < len(arg) && !attached; j++ {
				option := Option{Name: "-" + arg[j:j+1]}
				if attached = j+1 < len(arg) && text.Among(valued, option.Name); attached {
					option.Value = arg[j+1:]
				}
				a.Options = append(a.Options, option)
			}
		}
		if last := &a.Options[len(a.Options)-1]; !attached && i+1 < len(args) && text.Among(valued, last.Name) {
			i++
			last.Value = args[i]
		}
	}
	return a
}

// Has reports whether any of a list of options is given, if only by its first letters.
func (a Args) Has(list string) bool {
	return slices.ContainsFunc(a.Options, func(o Option) bool { return text.Among(list, o.Name) || abbreviates(list, o.Name) })
}

// only reports whether every option given is in a list.
func (a Args) only(list string) bool {
	return !slices.ContainsFunc(a.Options, func(o Option) bool { return !text.Among(list, o.Name) })
}

func (a Args) values() []string {
	var values []string
	for _, option := range a.Options {
		if option.Value != "" {
			values = append(values, option.Value)
		}
	}
	return values
}

// valuesOf returns the values given to a list of options, in order.
func (a Args) valuesOf(list string) []string {
	return Args{Options: slices.DeleteFunc(slices.Clone(a.Options), func(o Option) bool { return !text.Among(list, o.Name) })}.values()
}

// abbreviates reports whether name is the start, but not the whole, of a long option in list.
func abbreviates(list, name string) bool {
	return len(name) > 2 && !text.Among(list, name) && strings.Contains(" "+list, " "+name)
}

// synonyms are the other spellings of the options that rules name most.
var synonyms = map[string]string{
	"rm -r": "-R --recursive", "rm -f": "--force", "git -f": "--force", "git -d": "--delete",
	"cp -r": "-R --recursive", "chmod -R": "--recursive", "chown -R": "--recursive",
}

// Spellings lists the options of a program that mean the same as one of them.
func Spellings(program, option string) string {
	for key, others := range synonyms {
		if name, first, _ := strings.Cut(key, " "); name == program && (first == option || text.Among(others, option)) {
			return first + " " + others
		}
	}
	return option
}
