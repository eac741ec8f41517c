package source

import (
	"slices"
	"strings"
)

// Part is a statement at the top of a file, or a member of a class there.
type Part struct {
	Tokens
	// Name is set for a function or a method, unless it is decorated or is one that the language itself calls.
	Name string
	// Method marks what an interface or a base class may call without naming it in the tree.
	Method bool
}

// Parts divides a file. Only Go, Python and JavaScript have named parts.
func Parts(file, content string) (parts []Part) {
	language := LanguageOf(file)
	tokens := Lex(language, content)
	if language != Go && language != Python && language != JavaScript {
		return []Part{{Tokens: tokens}}
	}
	for _, ts := range statements(tokens, 0) {
		body := slices.IndexFunc(ts, func(t Token) bool { return t.Indent > 0 })
		if body < 0 || language == Go || !ts[:body].Has("class") {
			parts = append(parts, Part{ts, functionName(ts), ts.Match(0, "func", "(")})
			continue
		}
		parts = append(parts, Part{Tokens: ts[:body]})
		for _, member := range statements(ts[body:], ts[body].Indent) {
			name := functionName(member)
			if member.At(1).Is("(") && language == JavaScript && !member[0].Is("constructor") {
				name = member[0].Text
			}
			parts = append(parts, Part{member, name, true})
		}
	}
	return parts
}

// statements cuts before each line of that indentation. Decorators stay with what they decorate.
func statements(ts Tokens, indent int) (all []Tokens) {
	start, decorated := 0, false
	for i, t := range ts {
		if t.Indent != indent || t.Depth != ts[0].Depth || t.Is(")", "]", "}", "{") {
			continue
		}
		if i > start && !decorated {
			all, start = append(all, ts[start:i]), i
		}
		decorated = t.Is("@")
	}
	if start < len(ts) {
		all = append(all, ts[start:])
	}
	return all
}

func functionName(ts Tokens) string {
	i := 0
	for ts.At(i).Is("export", "async") {
		i++
	}
	name := ts.At(i + 1)
	switch {
	case ts.Match(i, "func", "("):
		name = ts.At(ts.Past(i + 1))
	case ts.At(i).Is("const") && ts.At(i+2).Is("=") && isFunctionValue(ts, i+3):
	case ts.Match(i, "exports", ".") && ts.At(i+3).Is("=") && isFunctionValue(ts, i+4):
		name = ts[i+2]
	case !ts.At(i).Is("func", "def", "function"):
		return ""
	}
	if name.Kind != Word || name.Is("main", "init", "_") || strings.HasSuffix(name.Text, "__") {
		return ""
	}
	return name.Text
}

func isFunctionValue(ts Tokens, i int) bool {
	if ts.At(i).Is("async") {
		i++
	}
	if ts.At(i).Is("function") {
		return ts.At(len(ts)-1).Is("}") || ts.Match(len(ts)-2, "}", ";") // and not called on the spot
	}
	if ts.At(i).Is("(") {
		i = ts.Past(i) - 1
	}
	return ts.Match(i+1, "=", ">") || ts.Match(i, ")", ":")
}

// wires reports whether the part only imports or exports.
func (p Part) wires() bool {
	if end := p.Next(0, ";"); end+1 < len(p.Tokens) { // more follows on its line
		return false
	}
	return p.At(0).Is("import", "from", "__all__") || p.Match(0, "export", "{") || p.Match(0, "module", ".", "exports", "=", "{") ||
		p.Name == "" && p.At(0).Is("const", "let", "var") && p.Match(p.Next(0, "="), "=", "require", "(")
}

// Mentions returns the words that the part may call, those in its strings too. To list a name
// in an import or an export is not to call it, but to give it another name may be.
func (p Part) Mentions() []string {
	var kept Tokens
	wires, own := p.wires(), p.Name
	for i, t := range p.Tokens {
		listed := wires && t.Depth <= 1 && p.At(i-1).Is(",", "{", "(", "[", "import") && (p.At(i+1).Is(",", "}", ")", "]") || i+1 == len(p.Tokens))
		if t.Is(own) {
			own = ""
		} else if !listed {
			kept = append(kept, t)
		}
	}
	return kept.Words()
}

// Code spells the part without what a formatter or a writer of docstrings changes.
func (p Part) Code() string {
	return slices.DeleteFunc(slices.Clone(p.Tokens), func(t Token) bool {
		return t.Is(",", ";") || t.Kind == String && t.Indent >= 0 && t.Depth == 0
	}).String()
}
