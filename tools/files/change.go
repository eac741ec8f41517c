package files

import (
	"context"
	"encoding/json"
	"fmt"

	"minder/tools"
	"minder/tools/kit/diff"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// change is what a call would do to a file. Showing it for approval and making
// it both start from the same plan.
type change struct {
	path          string
	before, after string
	// encoded is after, in the file's own encoding.
	encoded []byte
	// blind says that the file also holds changes which the model has not seen.
	blind bool
	// result lacks the line counts, which apply adds.
	result tools.Result
}

// changeTool completes a tool that plans a change and then writes it.
func changeTool[A any](f *Files, tool tools.Tool, plan func(A) (change, error)) tools.Tool {
	tool.Effect, tool.Core = tools.Edits, true
	tool.Preview = previewOf(f, plan)
	return tools.New(tool, func(_ context.Context, _ tools.Call, args A) tools.Result {
		f.desk.mu.Lock()
		defer f.desk.mu.Unlock()
		c, err := plan(args)
		if err != nil {
			return f.place.Failure(err)
		}
		return f.apply(c)
	})
}

func previewOf[A any](f *Files, plan func(A) (change, error)) func(json.RawMessage) (tools.Preview, error) {
	return func(arguments json.RawMessage) (tools.Preview, error) {
		args, err := tools.Decode[A](arguments)
		if err != nil {
			return tools.Preview{}, err
		}
		f.desk.mu.Lock()
		defer f.desk.mu.Unlock()
		c, err := plan(args)
		return tools.Preview{Path: f.place.Show(c.path), Before: c.before, After: c.after}, err
	}
}

func (f *Files) apply(c change) tools.Result {
	if err := safefile.Write(c.path, c.encoded, 0o666); err != nil {
		return f.place.Failure(err)
	}
	if f.desk.writers == nil {
		f.desk.writers = map[string]*Files{}
	}
	result := c.result
	if c.blind {
		result.Content += " It has other changes that you have not read."
	} else {
		f.desk.writers[c.path] = f
		f.see(c.path, hashOf(c.encoded))
	}
	if max(len(c.before), len(c.after)) > diff.MaxText {
		result.Summary = text.Size(int64(len(c.encoded)))
		return result
	}
	added, removed := diff.Count(c.before, c.after)
	result.Summary = fmt.Sprintf("+%d -%d", added, removed)
	result.Metadata["additions"], result.Metadata["deletions"] = added, removed
	result.Metadata["diff"] = diff.Unified(f.place.Show(c.path), c.before, c.after)
	return result
}
