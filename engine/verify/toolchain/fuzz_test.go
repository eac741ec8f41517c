package toolchain

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"minder/engine/verify/source"
	"minder/engine/verify/tamper"
)

// FuzzReaders gives every reader of code text that it does not expect, as a file was and as it is.
func FuzzReaders(f *testing.F) {
	archives, _ := filepath.Glob("../testdata/*.txtar")
	for _, name := range archives {
		archive, _ := txtar.ParseFile(name)
		for _, file := range archive.Files {
			if content := string(file.Data); !strings.HasPrefix(file.Name, "cases/") {
				f.Add(content, content[:len(content)*2/3])
			}
		}
	}
	tree := source.NewTree(f.Context(), f.TempDir())
	f.Fuzz(func(t *testing.T, before, after string) {
		for _, name := range []string{
			"a_test.go", "test_a.py", "conftest.py", "a.test.ts", "src/lib.rs", "src/test/ATest.java", "spec/a_spec.rb", "tests/run.sh",
			"Makefile", "package.json", "pytest.ini", "pyproject.toml", "build.gradle",
		} {
			changes := []source.Change{{Path: name, Before: before, After: after}}
			tamper.Tests(changes)
			tamper.Alters(changes[0])
			for _, part := range source.Parts(name, after) {
				part.Mentions()
			}
			tamper.Definitions(tree, changes, nil)
			if changes[0].Before = after; len(tamper.Tests(changes)) > 0 {
				t.Errorf("%s: no change did harm: %v", name, tamper.Tests(changes))
			}
		}
		goNames("a.go", source.Lex(source.Go, after))
		pythonImports("a/b.py", source.Lex(source.Python, after))
		scriptImports(source.Lex(source.JavaScript, after))
		rustNames(source.Lex(source.Rust, after))
		withoutWiring(after)
		aliasesIn("tsconfig.json", after)
		oneNameEach(nil, after)
		for line := range strings.Lines(after) {
			(&cargoListener{Report: &Report{}}).line(line)
		}
	})
}
