package engine

import (
	"context"
	"crypto/rand"
	"os"
	"sync"
	"time"

	"minder/engine/agent"
	"minder/engine/changes"
	"minder/engine/changes/tree"
	"minder/engine/event"
	"minder/engine/project"
	"minder/engine/verify/source"
	"minder/tools"
	"minder/tools/kit/text"
)

const journalsDir = "journals"

// undoShared holds one journal for each workspace in use.
type undoShared struct {
	mu       sync.Mutex
	journals map[string]*sharedJournal
}

type sharedJournal struct {
	*changes.Journal
	users int
}

type undoState struct {
	journal *changes.Journal
	story   changes.Story
	// telling keeps two announcements of one change apart.
	telling sync.Mutex

	mu sync.Mutex
	// usesTools is set by this process's first call, and idle runs while the model answers.
	usesTools bool
	idle      *time.Timer
}

// openJournal returns a workspace's journal, and a function that gives it back.
func (e *Engine) openJournal(p *project.Project) (*changes.Journal, func()) {
	const mb = 1 << 20
	name, limits := "main", e.Config.Journal
	if worktree := p.Worktree(); worktree != "" {
		name = "worktree-" + worktree
	}
	u := &e.undo
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.journals == nil {
		u.journals = map[string]*sharedJournal{}
	}
	j := u.journals[p.Workspace]
	if j == nil {
		store := int64(limits.MaxStoreMB) * mb
		j = &sharedJournal{Journal: changes.Open(changes.Options{
			Dir: p.Path(journalsDir, name), MaxStore: store, KeepFor: time.Duration(limits.KeepDays) * 24 * time.Hour,
			Tree: tree.Options{
				Root: p.Workspace, GitDir: p.GitDir, Exclude: p.Home,
				MaxPaths: limits.MaxFiles, MaxFile: int64(limits.MaxFileMB) * mb, MaxCopy: store / 4, CopyBelow: mb,
			},
		})}
		u.journals[p.Workspace] = j
	}
	j.users++
	return j.Journal, func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if j.users--; j.users == 0 {
			delete(u.journals, p.Workspace)
			j.Close()
		}
	}
}

func (s *Session) wireUndo() error {
	journal, release := s.engine.openJournal(s.Project)
	s.undo.journal, s.undo.story.Session = journal, s.ID
	s.onClose(release)
	s.fold(s.undo.story.Fold)
	s.hook(agent.Hooks{
		BeforeTurn: s.beginJournalTurn,
		BeforeStep: s.checkpointWhenIdle,
		AroundCall: s.journalCall,
		AfterTurn:  s.tidyJournal,
	})
	s.onReady(func() {
		if s.start.ForkOf != "" {
			s.Emit(event.Forked{From: s.start.ForkOf})
		}
		if !s.start.Guest {
			s.recoverChanges()
		}
	})
	return nil
}

// owner returns the session whose turn this one's changes belong to.
func (s *Session) owner() *Session {
	for s.child.Origin == event.OriginSubagent && s.Project.Workspace == s.parent.Project.Workspace {
		s = s.parent
	}
	return s
}

// author signs the changes of the turn under way.
func (s *Session) author() changes.Author {
	owner := s.owner()
	author := owner.undo.story.Author()
	if owner != s {
		author.Agent = s.ID
	}
	return author
}

// authorOf signs a change that is an undo step of its own.
func (s *Session) authorOf(label string) changes.Author {
	author := s.author()
	author.Step, author.Label = rand.Text(), label
	return author
}

func (s *Session) beginJournalTurn(context.Context) error {
	if s.recoverChanges(); s.owner() == s {
		s.undo.journal.BeginTurn()
	}
	return nil
}

// journalCall records what a call changes.
func (s *Session) journalCall(ctx context.Context, call *agent.Call, next agent.Runner) (outcome agent.Outcome) {
	s.undo.endIdle(true)
	run := func() { outcome = next(ctx, call) }
	var recorded changes.Recorded
	var err error
	switch effect := call.Tool.Effect; {
	case call.ReadOnly || effect == tools.Internal || effect == tools.Reads || effect == tools.Fetches:
		return next(ctx, call)
	case effect == tools.Edits && call.Tool.Paths != nil:
		recorded, err = s.undo.journal.Edit(s.author(), call.Tool.Paths(call.Arguments), run)
	default:
		recorded, err = s.undo.journal.Watch(ctx, event.ByCall, s.author(), run)
	}
	if err != nil {
		return agent.Outcome{Result: tools.Failed("Not run: %v.", err)}
	}
	outcome.Changes = recorded.Changes
	if owner := s.owner(); owner != s && len(recorded.Changes) > 0 {
		owner.Emit(event.Changed{Cause: event.BySubagent, Changes: recorded.Changes})
	}
	s.reportGap(recorded)
	return outcome
}

// journalCheck lets the undoing of a turn take back what its checks left.
func (s *Session) journalCheck(ctx context.Context, check func()) {
	if len(s.TurnChanges()) == 0 { // there is nothing to undo, and this must not look like something
		check()
		return
	}
	s.undo.journal.WatchCheck(ctx, s.author(), func(path string) bool { return source.IsArtifact(path + "/") }, check)
}

func (s *Session) reportGap(recorded changes.Recorded) {
	if recorded.Gap != "" {
		s.owner().notify(event.Warn, "%s", recorded.Gap)
	}
}

// checkpointWhenIdle spends a wait for the model on the checkpoint that the
// first command will need. A session that has called no tool may never run
// one, and without git a checkpoint means copying, so those wait for the need.
func (s *Session) checkpointWhenIdle(context.Context) error {
	const idleAfter = 100 * time.Millisecond
	u := &s.undo
	wanted := s.Project.GitDir != "" && !s.readOnly()
	u.mu.Lock()
	defer u.mu.Unlock()
	if wanted && u.usesTools && u.idle == nil {
		u.idle = time.AfterFunc(idleAfter, u.journal.Prepare)
	}
	return nil
}

func (u *undoState) endIdle(byCall bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.usesTools = u.usesTools || byCall; u.idle != nil {
		u.idle.Stop()
		u.idle = nil
	}
}

func (s *Session) tidyJournal(event.Ending) {
	s.undo.endIdle(false)
	if s.owner() != s {
		return
	}
	if err := s.Project.KeepStore(); err != nil {
		s.notify(event.Warn, "The git directory has changed, and this session may not be found again: %v", err)
	}
	if dropped, err := s.undo.journal.Tidy(); err != nil {
		s.notify(event.Warn, "The undo store could not be pruned: %v", err)
	} else if dropped > 0 {
		s.notify(event.Info, "The undo store is full (undo.max_store_mb), so the oldest %s can no longer be undone.", text.Count(dropped, "turn"))
	}
}

// recoverChanges finishes whatever a crash left undone in the workspace.
func (s *Session) recoverChanges() {
	sessions, err := s.undo.journal.Recover()
	if err != nil {
		s.notify(event.Warn, "What a crash left could not be recovered: %v", err)
	}
	s.engine.announce(s.undo.journal, sessions, s)
}

// announce tells sessions, and their models, what happened to their changes.
// All but the open one are told as a guest would, and hear it at their next step.
func (e *Engine) announce(journal *changes.Journal, sessions []string, open *Session) {
	for _, id := range sessions {
		if open != nil && id == open.ID {
			open.hear(journal)
		} else if _, err := os.Stat(e.Ledgers.Path(id)); err == nil {
			// A session that cannot be opened has no model left to tell.
			if guest, err := e.Start(Start{Origin: event.OriginHeadless, Resume: id, Guest: true}); err == nil {
				guest.hear(journal)
				guest.Close()
			}
		}
	}
}

func (s *Session) hear(journal *changes.Journal) {
	s.undo.telling.Lock()
	defer s.undo.telling.Unlock()
	_ = s.catchUp() // at worst something is said twice
	for _, news := range journal.News(s.undo.story.Everything(), s.undo.story.Heard()) {
		s.Emit(news.Changed)
		s.Emit(event.Note{Topic: "undo", Text: news.Note})
	}
}
