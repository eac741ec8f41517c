package event

import "io/fs"

func init() { store(Changed{}, Forked{}) }

// ChangeOp is what happened to a path.
type ChangeOp string

// The operations.
const (
	Created  ChangeOp = "created"
	Modified ChangeOp = "modified"
	Deleted  ChangeOp = "deleted"
)

// Unsaved stands for a content that has no copy, such as a huge file's.
const Unsaved = "unsaved"

// Change is the difference in one file or link between two moments.
type Change struct {
	// Path is relative to the workspace, with forward slashes.
	Path string   `json:"path"`
	Op   ChangeOp `json:"op"`
	// Before and After name the contents in the journal's store; empty when absent.
	Before     string      `json:"before,omitempty"`
	After      string      `json:"after,omitempty"`
	BeforeMode fs.FileMode `json:"before_mode,omitempty"`
	AfterMode  fs.FileMode `json:"after_mode,omitempty"`
	Added      int         `json:"added,omitempty"`
	Removed    int         `json:"removed,omitempty"`
	// Binary marks contents that have no lines to count, or too many.
	Binary bool `json:"binary,omitempty"`
}

// Cause is why files changed.
type Cause string

// The causes.
const (
	// ByCall is a tool call. Its changes come with its CallFinished.
	ByCall Cause = "call"
	// BySubagent is a call of a subagent, whose result is in another ledger.
	BySubagent Cause = "subagent"
	// ByCheck is one of minder's own checks. It is only in the journal.
	ByCheck Cause = "check"
	// ByCrash is a call that was cut off, whose changes were found afterwards.
	ByCrash Cause = "recovered"
	ByUndo  Cause = "undo"
	ByRedo  Cause = "redo"
	// ByRevert is a hunk or a file that the user took back in a review.
	ByRevert Cause = "revert"
	// ByApply is work brought in from elsewhere, such as a merged card.
	ByApply Cause = "apply"
)

// Changed reports files that changed other than in a finished call.
type Changed struct {
	Cause Cause `json:"cause"`
	// Summary is one line for the user, such as "Undid “fix the parser”: 2 files".
	// A subagent's change has none.
	Summary string `json:"summary,omitempty"`
	// Entry is the change's number in the workspace's journal.
	Entry int `json:"entry,omitempty"`
	// Turns are this session's turns that were undone or redone.
	Turns []int `json:"turns,omitempty"`
	// Changes are what happened on disk: an undone creation is a deletion.
	Changes []Change `json:"changes,omitempty"`
	// Kept are the paths that an undo or a redo left as they were.
	Kept []string `json:"kept,omitempty"`
}

// Forked says that the records before it were copied from another session.
type Forked struct {
	From string `json:"from"`
}

func (Changed) Kind() string { return "changed" }
func (Forked) Kind() string  { return "forked" }

// Lines sums the lines that changes added and removed.
func Lines(changes []Change) (added, removed int) {
	for _, change := range changes {
		added, removed = added+change.Added, removed+change.Removed
	}
	return added, removed
}
