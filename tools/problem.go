package tools

import (
	"errors"
	"io/fs"

	"minder/tools/kit/safefile"
	"minder/tools/kit/tomlfile"
)

// Problem is an extension that could not be loaded. The others still are.
type Problem struct {
	File string
	Err  error
}

func (p Problem) Error() string {
	if failed, ok := errors.AsType[*fs.PathError](p.Err); ok && failed.Path == p.File {
		return p.File + ": " + failed.Err.Error()
	}
	return p.File + ": " + p.Err.Error()
}

// ReadTOML decodes an extension's file. Its error names the line, for a Problem.
func ReadTOML(file string, into any) error {
	source, err := safefile.ReadText(file)
	if err != nil {
		return err
	}
	return tomlfile.Decode(source, into)
}
