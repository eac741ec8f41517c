package search

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"minder/tools"
	"minder/tools/internal/tooltest"
	"minder/tools/kit/text"
)

type args = tooltest.Args

func boxAt(t testing.TB, dir string) tooltest.Box {
	return tooltest.Box{T: t, Tools: Tools(tools.Place{Dir: dir, Workspace: dir})}
}

func project(t *testing.T) string {
	return tooltest.Tree(t, map[string]string{
		".gitignore": "dist/\n", ".env": "needle=secret\n", "dist/out.js": "needle", "blob": "needle\x00",
		"main.go": "\uFEFFneedle one\r\ntwo\r\nthree\r\nfour\r\nNeedle five\r\n", "src/a.ts": "a needle", "src/deep/b.ts": "", "src/odd\nname": "needle",
	})
}

func TestGrep(t *testing.T) {
	box := boxAt(t, project(t))
	box.Terms.Secret = func(path string) bool { return filepath.Base(path) == ".env" }
	box.Gives("grep", args{"pattern": "needle"}, "main.go:1: needle one\nsrc/a.ts:1: a needle\n\"src/odd\\nname\":1: needle")
	box.Gives("grep", args{"pattern": "^needle.*e$", "case_insensitive": true, "context": 1, "path": "main.go"},
		"main.go:1: needle one\nmain.go-2- two\n--\nmain.go-4- four\nmain.go:5: Needle five")
	box.Gives("grep", args{"pattern": "needle", "glob": "*.{ts,go}", "files_only": true}, "main.go\nsrc/a.ts")
	box.Gives("grep", args{"pattern": "needle", "path": "dist"}, "dist/out.js:1: needle")
	box.Gives("grep", args{"pattern": "absent"}, "no matches")
	tooltest.Has(t, box.OK("grep", args{"pattern": "needle", "path": "blob"}), "blob: a binary file")
	tooltest.Has(t, box.OK("grep", args{"pattern": "needle", "glob": "*.go,*.ts"}), "the glob fits no file")
	tooltest.Has(t, box.OK("grep", args{"pattern": `one\ntwo`}), "cannot span lines")
	tooltest.Has(t, box.OK("grep", args{"pattern": `one\|two`}), `"or" is |`)
	box.Fails("grep", args{"pattern": "f("}, "missing closing )", "RE2")
	box.Fails("grep", args{"pattern": "x", "path": "nowhere"}, "nowhere: no such file")
}

func TestGrepReadsUTF16(t *testing.T) {
	long := strings.Repeat("filler\r\n", chunk/4) + "a café\r\n"
	box := boxAt(t, tooltest.Tree(t, map[string]string{
		"big.ps1": string(text.EncodeLike([]byte("\xFE\xFF"), "café\n")), "little.ps1": string(text.EncodeLike([]byte("\xFF\xFE"), long)),
	}))
	box.Gives("grep", args{"pattern": "café$"}, fmt.Sprintf("big.ps1:1: café\nlittle.ps1:%d: a café", chunk/4+1))
}

func TestResultsAreBounded(t *testing.T) {
	files := map[string]string{"min.js": strings.Repeat("x", 3*chunk) + "rare" + strings.Repeat("y", chunk)}
	for i := range 600 {
		files[fmt.Sprintf("d/f%03d", i)] = "hit\n"
	}
	box := boxAt(t, tooltest.Tree(t, files))
	tooltest.Has(t, box.OK("grep", args{"pattern": "hit"}), "d/f000:1: hit\n", "d/f199:1: hit\n[… stopped at 200 matches")
	box.Gives("grep", args{"pattern": "rare"}, "min.js:1: …"+strings.Repeat("x", 100)+"rare"+strings.Repeat("y", 196)+"…")
	tooltest.Has(t, box.OK("glob", args{"pattern": "**/f*"}), "d/f499\n[… 100 more")
	tooltest.Has(t, box.OK("ls", args{"recursive": true}), "  f497\nmin.js\n[… 102 more")
}

func TestGlobAndLs(t *testing.T) {
	dir := project(t)
	box := boxAt(t, dir)
	box.Gives("glob", args{"pattern": "**/*.{ts,js}"}, "src/a.ts\nsrc/deep/b.ts")
	box.Gives("glob", args{"pattern": dir + "/src/*/"}, "src/deep/")
	box.Gives("glob", args{"pattern": "../*.go", "path": "src"}, "main.go")
	box.Gives("glob", args{"pattern": "gone/**"}, "no matches")
	tooltest.Has(t, box.OK("glob", args{"pattern": "*.ts"}), "put **/ before *.ts")
	box.Fails("glob", args{"pattern": "*", "path": "gone"}, "gone: no such file")
	boxAt(t, tooltest.Tree(t, map[string]string{"app/[id]/page": "", "app/d/page": "", "app/x/page": ""})).
		Gives("glob", args{"pattern": "app/[id]/*"}, "app/[id]/page\napp/d/page")
	box.Fails("glob", args{"pattern": "[a"}, "not a valid glob")
	box.Gives("ls", args{"recursive": true, "max_depth": 2}, "src/\n  deep/\n  a.ts\n  \"odd\\nname\"\nblob\nmain.go")
	box.Gives("ls", args{"show_hidden": true}, "src/\n.env\n.gitignore\nblob\nmain.go")
}

// The filter and the chunks must never change what a plain loop over the lines would find.
func FuzzScanner(f *testing.F) {
	const sample = "alpha beta\nGamma \u212Aelvin\r\n\nÉcole 2024-01\n\xff x\nalpha\nlast"
	for _, pattern := range []string{
		"alpha", "(?i)KELVIN", "(?i)éc", "(?i)é", `\d{4}-`, "a(lp|mm)", "x?$", "^$", "\uFFFD", "(beta)*last", "be|", "[a-c]e", `\b\w{4}\b`, `^[a-z]+$`, `\Ba.\w`, `[a-z]\s*\z`,
		"(?i)ONE|tea|beta|rest|last|nine|stone|lane|seat|école|kelvin", "alpha beta|tee|ere|one|nee|ste",
	} {
		f.Add(pattern, sample, uint8(1))
		f.Add(pattern, "one two\r\nalpha\r\n\r\nx\ry\n2024-01 beta\nlast\r", uint8(0))
	}
	f.Fuzz(func(t *testing.T, expression, content string, around uint8) {
		p, err := compile(expression, false)
		if err != nil || strings.Contains(content, "\x00") || string(text.Decode([]byte(content))) != content || len(content) > shownBytes {
			return
		}
		s := newScanner(query{pattern: p, limit: len(content) + 1, around: int(around % 3)})
		s.buffer, s.line = make([]byte, 8), 1
		tooltest.Check(t, s.stream(t.Context(), strings.NewReader(content)))
		if want := plainSearch(p.regexp, content, s.around); !slices.Equal(s.hits, want) {
			t.Errorf("got %+v\nwant %+v", s.hits, want)
		}
	})
}

func TestAPatternWithTooManyStatesStillMatches(t *testing.T) {
	var lines strings.Builder
	for i := range 2 * maxStates {
		fmt.Fprintf(&lines, "%014b\n", i)
	}
	box := boxAt(t, tooltest.Tree(t, map[string]string{"f": lines.String() + "11011011011011a"}))
	box.Gives("grep", args{"pattern": `[1-9A-Z]\d{13}[a-z]`}, fmt.Sprintf("f:%d: 11011011011011a", 2*maxStates+1))
}

func plainSearch(re *regexp.Regexp, content string, around int) (shown []hit) {
	var all []hit
	for line := range strings.Lines(content) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		all = append(all, hit{len(all) + 1, line, re.MatchString(line)})
	}
	for i, h := range all {
		if slices.ContainsFunc(all[max(i-around, 0):min(i+around+1, len(all))], func(near hit) bool { return near.matches }) {
			shown = append(shown, h)
		}
	}
	return shown
}

func TestComplete(t *testing.T) {
	c := Completer{Dir: project(t)}
	for query, want := range map[string]string{
		"": "blob dist/ main.go", "src/": "src/a.ts src/deep/ src/odd\nname", "B.ts": "src/deep/b.ts", "sdb": "src/deep/b.ts",
		"b": "blob src/deep/b.ts", "dist/o": "dist/out.js", "./m": "./main.go", "zzz": "",
	} {
		if got := strings.Join(c.Complete(t.Context(), query, 3), " "); got != want {
			t.Errorf("%q gave %q, want %q", query, got, want)
		}
	}
}

func BenchmarkComplete100000Paths(b *testing.B) {
	var c Completer
	for i := range 100_000 {
		path := fmt.Sprintf("services/area%d/internal/handler%d/request_%d.go", i%50, i%700, i)
		c.index = append(c.index, indexed{path, path})
	}
	for b.Loop() {
		c.Complete(b.Context(), "handreq", 20)
	}
}

func BenchmarkGrepGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	tooltest.Check(b, err)
	box := boxAt(b, filepath.Join(strings.TrimSpace(string(root)), "src"))
	box.OK("grep", args{"pattern": "xyzzy"}) // brings the files into memory
	for _, pattern := range []string{`func \w+Quux\(`, `(?i)deadlock detected`, `frobnicate|xyzzy|plugh_`, `\d{4}-\d\d-\d\dQ`, `\d{42}`, `[a-z]{25}[A-Z]{3}`, `[A-Z]{70}`, `^\s{90}\w`} {
		b.Run(pattern, func(b *testing.B) {
			for b.Loop() {
				box.OK("grep", args{"pattern": pattern})
			}
		})
	}
}
