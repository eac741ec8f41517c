package files

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"minder/tools"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

const (
	maxLines = 2000
	maxLine  = 8 << 10
)

type readArgs struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line,omitempty" doc:"from 1"`
	EndLine   int    `json:"end_line,omitempty" doc:"inclusive"`
}

func (f *Files) readTool() tools.Tool {
	return tools.New(tools.Tool{
		Name:        "read_file",
		Description: "Read a text file (up to 2000 lines a call) or look at an image.",
		Effect:      tools.Reads,
		Core:        true,
		Paths:       tools.PathOf(func(args readArgs) string { return f.place.Resolve(args.Path) }),
	}, func(ctx context.Context, _ tools.Call, args readArgs) tools.Result {
		path := f.place.Resolve(args.Path)
		result, err := f.read(ctx, path, args)
		if err != nil {
			return f.place.Failure(f.explain(path, err))
		}
		return result
	})
}

func (f *Files) read(ctx context.Context, path string, args readArgs) (tools.Result, error) {
	file, info, err := safefile.Open(path)
	if err != nil {
		return tools.Result{}, err
	}
	defer file.Close()
	hash := sha256.New()
	source := io.Reader(file)
	whole := info.Size() <= maxFile // a larger file is read only as far as the window
	if whole {
		source = io.TeeReader(file, hash)
	}
	r := bufio.NewReaderSize(text.Decoding(bufio.NewReaderSize(source, 4*maxLine)), maxLine)
	start, _ := r.Peek(maxLine) // a short file is no error, and a real one comes again below
	var result tools.Result
	if text.IsBinary(start) {
		result, err = f.readImage(r, path, info.Size())
	} else {
		w := window{first: max(args.StartLine, 1), last: args.EndLine}
		err = w.fill(ctx, r, whole)
		result = w.result()
	}
	if err == nil && whole {
		f.see(path, shortHash(hash.Sum(nil)))
	}
	return result, err
}

func (f *Files) readImage(r io.Reader, path string, size int64) (tools.Result, error) {
	data, err := io.ReadAll(io.LimitReader(r, tools.MaxImageBytes+1))
	if err != nil {
		return tools.Result{}, err
	}
	picture, err := tools.NewImage(data)
	switch {
	case errors.Is(err, tools.ErrNotImage):
		return tools.Failed("%s is a binary file of %s; inspect or convert it with bash", f.place.Show(path), text.Size(size)), nil
	case err != nil:
		return tools.Failed("%s: %v", f.place.Show(path), err), nil
	}
	about := picture.MediaType + ", " + text.Size(size)
	return tools.Result{Content: f.place.Show(path) + " (" + about + ")", Summary: about, Images: []tools.Image{picture}}, nil
}

// window collects the lines first to last of a file, as far as they fit.
type window struct {
	first, last int // last is 0 for the end of the file

	content strings.Builder
	shown   int
	total   int  // lines passed so far
	counted bool // total is all of them
	full    bool // a line that was asked for did not fit
}

// fill reads to the end of the window, or with countAll to the end of the file.
func (w *window) fill(ctx context.Context, r *bufio.Reader, countAll bool) error {
	for lineStart := true; ctx.Err() == nil; {
		piece, err := r.ReadSlice('\n')
		cut := errors.Is(err, bufio.ErrBufferFull)
		if lineStart && len(piece) > 0 {
			w.total++
			if more := w.add(piece, cut); !more && !countAll {
				return nil
			}
			// The rest of a line may be gigabytes, as in a log that was truncated in place.
			if cut && !countAll && w.shown > 0 {
				w.full = true
				return nil
			}
		}
		lineStart = !cut
		if errors.Is(err, io.EOF) {
			w.counted = true
			return nil
		} else if err != nil && !cut {
			return err
		}
	}
	return ctx.Err()
}

// add takes the current line if it belongs, and reports whether a later one may.
func (w *window) add(line []byte, cut bool) (more bool) {
	switch {
	case w.total < w.first:
		return true
	case w.full || w.last > 0 && w.total > w.last:
		return false
	case w.shown == maxLines || w.content.Len()+len(line) > tools.MaxContent:
		w.full = true
		return false
	}
	w.shown++
	if body, crlf := bytes.CutSuffix(line, []byte("\r\n")); crlf {
		w.content.Write(body)
		w.content.WriteByte('\n')
		return true
	}
	w.content.Write(line)
	if cut {
		fmt.Fprintf(&w.content, "[… line %d is cut here; see the rest with grep or bash]\n", w.total)
	}
	return true
}

func (w *window) result() tools.Result {
	switch {
	case w.total == 0:
		return tools.Result{Content: "(empty)", Summary: "empty"}
	case w.shown == 0 && w.counted:
		return tools.Result{Content: "(no lines in that range; the file has " + text.Count(w.total, "line") + ")", Summary: "0 lines"}
	case w.shown == 0:
		return tools.Result{Content: "(no lines in that range)", Summary: "0 lines"}
	}
	result := tools.Result{Content: decode(w.content.String()), Summary: text.Count(w.shown, "line")}
	if w.shown < w.total {
		result.Summary = fmt.Sprintf("lines %d-%d", w.first, w.first+w.shown-1)
		if w.counted {
			result.Summary += fmt.Sprintf(" of %d", w.total)
		}
	}
	if w.full {
		result.Content += fmt.Sprintf("[%s; continue with start_line=%d]", result.Summary, w.first+w.shown)
	}
	return result
}
