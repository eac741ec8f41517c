package search

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"minder/tools/kit/text"
)

const (
	maxPattern = 10_000
	// maxLiterals is where a filter would let too much by to be of use.
	maxLiterals = 64
)

// pattern is a regular expression, with literals of which every match has one.
// Go's regexp reads tens of megabytes a second, the automaton hundreds and a
// literal search thousands, so each sees only the lines that the faster let by.
type pattern struct {
	regexp   *regexp.Regexp
	program  *syntax.Prog
	required []literal // nil when none is known that is rare enough to help
}

// literal is text to find. With fold, it is in lower case and matches either case.
type literal struct {
	text string
	fold bool
}

func compile(expression string, ignoreCase bool) (*pattern, error) {
	if len(expression) > maxPattern {
		return nil, errors.New("the pattern is too long")
	}
	if ignoreCase {
		expression = "(?i)" + expression
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	literals := required(tree)
	if commonness(literals) > 1 {
		literals = nil
	}
	program, err := syntax.Compile(tree.Simplify())
	return &pattern{compiled, program, literals}, err
}

// required returns literals of which every match of re has at least one.
func required(re *syntax.Regexp) []literal {
	switch re.Op {
	case syntax.OpLiteral:
		return literalsOf(re.Rune, re.Flags&syntax.FoldCase != 0)
	case syntax.OpCharClass:
		return membersOf(re.Rune)
	case syntax.OpCapture, syntax.OpPlus:
		return required(re.Sub[0])
	case syntax.OpRepeat:
		if re.Min > 0 {
			return required(re.Sub[0])
		}
	case syntax.OpConcat:
		var best []literal
		for _, part := range re.Sub {
			if set := required(part); commonness(set) < commonness(best) {
				best = set
			}
		}
		return best
	case syntax.OpAlternate:
		var all []literal
		for _, branch := range re.Sub {
			set := required(branch)
			if all = append(all, set...); set == nil || len(all) > maxLiterals {
				return nil
			}
		}
		return all
	}
	return nil
}

// literalsOf takes the longest part of a literal that can be found byte by byte.
func literalsOf(runes []rune, fold bool) []literal {
	var longest string
	for part := range strings.FieldsFuncSeq(string(runes), func(r rune) bool {
		// U+FFFD also matches any byte that is not UTF-8.
		return r == utf8.RuneError || fold && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
	}) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	switch {
	case longest == "" && fold:
		return casesOf(runes[0])
	case longest == "":
		return nil
	case !fold:
		return []literal{{text: longest}}
	}
	set := []literal{{strings.ToLower(longest), true}}
	// Two ASCII letters have a third case: the Kelvin sign and the long s.
	for letter, third := range map[string]string{"k": "\u212A", "s": "\u017F"} {
		if strings.Contains(set[0].text, letter) {
			set = append(set, literal{text: third})
		}
	}
	return set
}

func casesOf(r rune) []literal {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	return membersOf(ranges)
}

// membersOf lists a small character class, given as pairs of first and last.
func membersOf(ranges []rune) []literal {
	const largest = 10
	var set []literal
	for i := 0; i < len(ranges); i += 2 {
		for r := ranges[i]; r <= ranges[i+1]; r++ {
			if len(set) == largest || r == utf8.RuneError || !utf8.ValidRune(r) {
				return nil
			}
			set = append(set, literal{text: string(r)})
		}
	}
	return set
}

// commonness guesses at how many places of a text one of the literals starts.
func commonness(set []literal) float64 {
	if set == nil {
		return maxLiterals + 1
	}
	sum := 0.0
	for _, l := range set {
		chance := 1.0
		for i := range len(l.text) {
			// Letters come in words, so each tells less than it would alone.
			chance *= 0.05 + 0.4*float64(text.Frequency(l.text[i]))/float64(text.MostFrequent)
		}
		sum += chance
	}
	return sum
}
