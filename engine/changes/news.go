package changes

import (
	"fmt"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/tools/kit/text"
)

// News is a change that a session did not see as the result of a call.
type News struct {
	event.Changed
	// Note tells the model.
	Note string
}

// News returns what happened to a scope's changes after a given entry.
func (j *Journal) News(scope Scope, after int) (news []News) {
	_ = j.view(func() { // whoever wrote the entries has reported any trouble
		for _, e := range j.after(after) {
			if e.Cause != event.ByCall && e.Cause != event.ByApply && e.Cause != event.ByCheck && j.concerns(e, scope) {
				news = append(news, j.newsOf(e, scope))
			}
		}
	})
	return news
}

// authors returns who made an entry, and whose entries it took.
func (j *Journal) authors(e *entry) []Author {
	authors := []Author{e.Author}
	for _, taken := range j.numbered(e.Takes) {
		authors = append(authors, taken.Author)
	}
	return authors
}

func (j *Journal) concerns(e *entry, scope Scope) bool {
	return slices.ContainsFunc(j.authors(e), scope)
}

func (j *Journal) concerned(e *entry) []string {
	var sessions []string
	for _, author := range j.authors(e) {
		if author.Session != "" && !slices.Contains(sessions, author.Session) {
			sessions = append(sessions, author.Session)
		}
	}
	return sessions
}

func (j *Journal) newsOf(e *entry, scope Scope) News {
	n := News{Changed: event.Changed{Cause: e.Cause, Entry: e.N, Changes: j.describe(e.Deltas), Kept: e.Kept}}
	taken := j.numbered(e.Takes)
	for _, t := range taken {
		if scope(t.Author) && (t.Cause == event.ByCall || t.Cause == event.ByCrash) && !slices.Contains(n.Turns, t.Turn) {
			n.Turns = append(n.Turns, t.Turn)
		}
	}
	var p Plan
	j.describeSteps(&p, taken)
	files := text.Count(len(n.Changes), "file")
	switch e.Cause {
	case event.ByUndo:
		n.Summary, n.Note = "Undid "+p.Subject()+": "+files, "The user undid the file changes of "+p.Subject()+"."
	case event.ByRedo:
		n.Summary, n.Note = "Redid "+p.Subject()+": "+files, "The user put back the file changes of "+p.Subject()+", which had been undone."
	case event.ByRevert:
		n.Summary, n.Note = "Reverted "+strings.TrimPrefix(e.Label, "revert "), "In a review, the user chose to "+e.Label+"."
	default:
		n.Summary, n.Note = "A call that was cut off had changed "+files+", which undo covers", "The call that was cut off had already changed files."
	}
	if len(e.Kept) > 0 {
		n.Summary += "; kept " + text.List(e.Kept, 3)
	}
	n.Note += details(n.Changed, e.Git)
	n.Changes = withoutChecks(n.Changes, taken)
	return n
}

// details lists a change for the model.
func details(c event.Changed, git []string) string {
	const few = 30
	var out strings.Builder
	list := func(heading string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(&out, "\n%s: %s", heading, text.List(names, few))
		}
	}
	paths := map[event.ChangeOp][]string{}
	for _, change := range c.Changes {
		paths[change.Op] = append(paths[change.Op], change.Path)
	}
	list("Changed (read again before editing)", paths[event.Modified])
	list("Now present", paths[event.Created])
	list("Now gone", paths[event.Deleted])
	list("Left as they were", c.Kept)
	list("Still in git", git)
	return out.String()
}
