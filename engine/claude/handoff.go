package claude

import (
	"cmp"
	"context"
	"os"
	"time"

	"minder/engine/correct"
	"minder/engine/event"
	"minder/gauges"
	"minder/tools/kit/safefile"
	"minder/tools/kit/text"
)

// maxContext stays under the 10,000 characters that Claude Code takes from a hook.
const maxContext = 9500

// forkPending makes the session that follows a /clear a copy of the one that
// was cleared, if that has a repair pending. So it keeps the user's
// instructions and the unchecked changes. Claude Code does not say which
// session was cleared: it is taken to be the last active one that has a prompt.
func (h *Host) forkPending(id string) error {
	if h.hasLedger(id) {
		return nil // it has a past of its own
	}
	for last := range h.Ledgers.Sessions() {
		if last.Origin != event.OriginClaude || last.Worktree != h.Project.Worktree() {
			continue
		}
		cleared, err := h.open(last.ID)
		if err != nil {
			return err
		}
		if last.Title == "" && cleared.meter.LastPrompt().Seq == 0 {
			_ = cleared.close() // it was only read
			continue
		}
		if cleared.meter.RepairPending() {
			started := h.started(id)
			started.ForkOf = last.ID
			if err = h.Ledgers.Fork(started); err == nil {
				cleared.emit(event.Cleared{})
			}
		}
		return cmp.Or(err, cleared.close())
	}
	return nil
}

func (k hook) sessionStart(context.Context) Output {
	k.emit(event.Hooked{Source: k.in.Source})
	// File times are coarse, and this must be the session that was active last.
	defer func() { _ = os.Chtimes(k.Ledgers.Path(k.id), time.Time{}, time.Now()) }()
	if k.in.Source == "compact" && !k.meter.RepairPending() {
		return Output{Notice: "minder: " + repairAdvice} // Claude Code shows nothing that PreCompact says
	}
	if k.in.Source != "clear" {
		return Output{}
	}
	if !k.meter.RepairPending() {
		k.emit(event.Cleared{})
		return Output{}
	}
	if from := k.meter.Started().ForkOf; from != "" {
		k.emit(event.Forked{From: from})
	}
	repair := k.meter.PlanRepair()
	pending, _ := k.meter.Last(event.ContextRepair)
	pending.Status = correct.Repaired
	pack := k.fitted(repair.Pack.String())
	k.emit(event.Compacted{Lead: pack, Repair: true, Before: repair.Replacement.Before, After: len(pack) / gauges.BytesPerToken})
	k.emit(pending)
	return Output{Notice: "minder: this session starts from the repair pack.", Specific: &Specific{Context: pack}}
}

// fitted returns a pack that a hook can pass on. One that is too long goes to
// a file, and a shorter one points to it.
func (k hook) fitted(pack string) string {
	if len(pack) <= maxContext {
		return pack
	}
	file, pointer := k.Project.Path("reports", k.id, "pack.md"), ""
	if safefile.Write(file, []byte(pack), 0o600) == nil {
		pointer = "This pack is abridged. Read the whole of it first: " + file + "\n\n"
	}
	return text.Cut(pointer+k.meter.Pack(maxContext*3/4).String(), maxContext)
}
