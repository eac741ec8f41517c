package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

func init() {
	commands["example"] = cmdExample
	commands["follow"] = cmdFollow
}

// Example is a code block of the manual.
type Example struct {
	// Language is empty for an indented block.
	Language, Text string
}

// Examples returns the code blocks of a page, whose path is from the module's top.
func Examples(page string) (examples []Example, err error) {
	source, err := os.ReadFile(filepath.Join(Root(), page))
	if err != nil {
		return nil, err
	}
	err = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if fenced, ok := node.(*ast.FencedCodeBlock); ok && entering {
			examples = append(examples, Example{string(fenced.Language(source)), string(node.Lines().Value(source))})
		} else if node.Kind() == ast.KindCodeBlock && entering {
			examples = append(examples, Example{Text: string(node.Lines().Value(source))})
		}
		return ast.WalkContinue, nil
	})
	return examples, err
}

// FindExample returns the one code block of a page that holds words.
func FindExample(page, words string) (found Example, err error) {
	examples, err := Examples(page)
	count := 0
	for _, example := range examples {
		if strings.Contains(example.Text, words) {
			found, count = example, count+1
		}
	}
	if err == nil && count != 1 {
		err = fmt.Errorf("%s has %d examples that hold %q, want one", page, count, words)
	}
	return found, err
}

// example PAGE WORDS FILE: save the page's code block that holds the words.
func cmdExample(ts *testscript.TestScript, _ bool, args []string) {
	example, err := FindExample(args[0], args[1])
	ts.Check(err)
	file := ts.MkAbs(args[2])
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o755))
	ts.Check(os.WriteFile(file, []byte(example.Text), 0o644))
}

// follow PAGE WORDS [PLACEHOLDER=VALUE...]: run that code block in bash, where every command must succeed.
func cmdFollow(ts *testscript.TestScript, neg bool, args []string) {
	cmdNeed(ts, false, []string{"bash"})
	example, err := FindExample(args[0], args[1])
	ts.Check(err)
	for _, filling := range args[2:] {
		placeholder, value, _ := strings.Cut(filling, "=")
		example.Text = strings.ReplaceAll(example.Text, placeholder, value)
	}
	if err := ts.Exec("bash", "-e", "-c", example.Text); (err != nil) != neg {
		ts.Fatalf("%v from:\n%s", err, example.Text)
	}
}
