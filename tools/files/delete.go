package files

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"minder/tools"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

type deleteArgs struct {
	Path string `json:"path"`
}

func (f *Files) deleteTool() tools.Tool {
	return tools.New(tools.Tool{
		Name:        "delete_file",
		Description: "Delete one file or link.",
		Effect:      tools.Edits,
		Paths:       tools.PathOf(f.deletePath),
		Preview:     previewOf(f, f.planDelete),
	}, func(_ context.Context, _ tools.Call, args deleteArgs) tools.Result {
		f.desk.mu.Lock()
		defer f.desk.mu.Unlock()
		c, err := f.planDelete(args)
		if err == nil {
			err = os.Remove(c.path)
		}
		if err != nil {
			return f.place.Failure(err)
		}
		delete(f.desk.writers, c.path)
		f.see(c.path, "")
		return tools.Result{Content: "Deleted " + f.place.Show(c.path) + ".", Summary: "deleted"}
	})
}

// deletePath leaves the last name unresolved: deleting a link spares its target.
func (f *Files) deletePath(args deleteArgs) string {
	dir, name := filepath.Split(text.UnquotePath(args.Path))
	return filepath.Join(safefile.Resolve(f.place.Dir, dir), name)
}

func (f *Files) planDelete(args deleteArgs) (change, error) {
	path := f.deletePath(args)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return change{}, f.explain(path, err)
	case info.IsDir():
		return change{}, fmt.Errorf("%s is a directory; remove it with bash", f.place.Show(path))
	case !info.Mode().IsRegular() || info.Size() > maxFile:
		return change{path: path}, nil
	}
	old, err := safefile.Read(path, maxFile)
	if err != nil {
		return change{}, err
	}
	return change{path: path, before: string(text.Decode(old))}, f.unseen(path, old)
}
