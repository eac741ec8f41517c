package changes

import (
	"fmt"

	"minder/engine/event"
	"minder/tools/kit/text"
)

// Subject names the steps: by its label if there is one, or else by their number.
func (p *Plan) Subject() string {
	if len(p.Steps) == 1 {
		return "“" + p.Steps[0].Label + "”"
	}
	return text.Count(len(p.Steps), "turn")
}

// Caveats are what a user should know about an undo besides its files.
func (p *Plan) Caveats() []string {
	var caveats []string
	if p.Resumed {
		caveats = append(caveats, fmt.Sprintf("This finished the %s that was cut off, and went no further.", p.Cause))
	}
	if len(p.Git) > 0 {
		verb := "remain"
		if len(p.Git) == 1 {
			verb = "remains"
		}
		caveats = append(caveats, fmt.Sprintf("Git is left alone: %s %s.", text.List(p.Git, 3), verb))
	}
	switch {
	case p.Cause != event.ByUndo:
	case p.Coverage == Scanned:
		caveats = append(caveats, "What commands did to ignored files is not covered.")
	case p.Coverage == Unscanned:
		caveats = append(caveats, "What commands did is not covered: the workspace could not be scanned.")
	}
	return caveats
}

// Fate says in a word what an undo or a redo does to a file.
func (f File) Fate(cause event.Cause) string {
	switch {
	case f.Kept != "":
		return "kept"
	case f.Merged:
		return "merged"
	case f.MovedFrom != "":
		return "moved"
	case f.Op == event.Deleted:
		return "removed"
	case cause == event.ByRedo:
		return "redone"
	}
	return "restored"
}

// Detail explains a Fate that needs it.
func (f File) Detail() string {
	if f.Merged {
		return "with the edits made since"
	}
	if f.MovedFrom != "" {
		return "from " + f.MovedFrom
	}
	return f.Kept
}

// Failure returns an error if Apply could not write some of the files.
func (p *Plan) Failure() error {
	if p.failed == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be written; once that is mended, %s", text.Count(p.failed, "file"),
		map[bool]string{true: "undo and redo again", false: "redo and undo again"}[p.Cause == event.ByRedo])
}
