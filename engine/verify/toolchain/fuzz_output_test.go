package toolchain

import (
	"slices"
	"strings"
	"testing"

	"minder/engine/verify/source"
)

func FuzzRunnersAndScripts(f *testing.F) {
	f.Add(`{"Action":"run","Package":"p","Test":"TestA"}` + "\n" + `{"Action":"fail","Package":"p","Test":"TestA"}`)
	f.Add("test a ... FAILED\ntest result: FAILED. 0 passed; 1 failed\n")
	f.Add("T = go test\ntest: lint \\\n vet\n\t$(T) $(MAKE) test\n")
	f.Add(`{"main": "a.js", "exports": {"./*": {"import": "./*.js"}}, "scripts": {"pretest": "npm run test", "test": "run-s test:*"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		goTest := &goListener{Report: &Report{}, awaited: map[string]int{}, output: map[string]string{}, named: map[string]bool{}}
		cargo := &cargoListener{Report: &Report{}}
		for line := range strings.Lines(text) {
			goTest.line(line)
			cargo.line(line)
		}
		makefile, manifest := source.ParseMakefile(text), source.ParsePackage(text)
		manifest.Entries("./a")
		if target, ok := makefile.TestTarget(); ok && !slices.Equal(makefile.Target(target), source.ParseMakefile(text).Target(target)) {
			t.Error("an unchanged target would count as redefined")
		}
		if !slices.Equal(manifest.Script("test"), source.ParsePackage(text).Script("test")) {
			t.Error("an unchanged script would count as redefined")
		}
	})
}
