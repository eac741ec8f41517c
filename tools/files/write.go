package files

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"minder/tools"
	"minder/tools/kit/text"
)

type writeArgs struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (f *Files) writeTool() tools.Tool {
	return changeTool(f, tools.Tool{
		Name:        "write_file",
		Description: "Create a file, with its directories, or replace all of it. To change a part, use edit_file.",
		Paths:       tools.PathOf(func(args writeArgs) string { return f.place.Resolve(args.Path) }),
	}, f.planWrite)
}

func (f *Files) planWrite(args writeArgs) (change, error) {
	path, verb := f.place.Resolve(args.Path), "Replaced"
	old, err := load(path)
	before := string(text.Decode(old))
	switch {
	case strings.HasSuffix(args.Path, "/"):
		err = fmt.Errorf("%s names a directory; add a file name", args.Path)
	case errors.Is(err, fs.ErrNotExist):
		verb, err = "Created", nil
	case err == nil && !utf8.ValidString(before) && strings.Contains(args.Content, replacement):
		err = fmt.Errorf("%s is not UTF-8, and each %s would destroy a byte of it; use edit_file", f.place.Show(path), replacement)
	case err == nil:
		err = f.unseen(path, old)
	}
	if err != nil {
		return change{}, err
	}
	after := inFormOf(before, args.Content)
	if before != string(old) { // the file has a mark already
		after = strings.TrimPrefix(after, text.BOM)
	}
	encoded := text.EncodeLike(old, after)
	return change{path: path, before: before, after: after, encoded: encoded, result: tools.Result{
		Content:  fmt.Sprintf("%s %s (%s).", verb, f.place.Show(path), text.Size(int64(len(encoded)))),
		Metadata: map[string]any{"bytes_written": len(encoded)},
	}}, nil
}
