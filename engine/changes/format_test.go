package changes

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"minder/engine/changes/tree"
	"minder/engine/event"
)

// Gob goes by the names of fields, so renaming one would lose what a crash left behind. Never change the fixture.
func TestAFlightRecordOfFormatOneIsStillRead(t *testing.T) {
	old := tree.State{Mode: 0o644, Hash: "old"}
	mark := tree.Mark{State: old, Object: "object", Unsettled: true, Hidden: true}
	mark.Seen.Size, mark.Seen.Modified, mark.Seen.Changed, mark.Seen.Inode, mark.Seen.Shared = 1, 2, 3, 4, true
	want := flightRecord{
		Format: 1, Seen: 7, Marks: []tree.NamedMark{{Path: "a.txt", Mark: mark}},
		Edit: &call{
			Cause: event.ByCall, Author: Author{Session: "session", Turn: 2, Agent: "agent", Step: "step", Label: "label"},
			Before: []tree.Delta{{Path: "b.txt", From: old, To: old, Shared: true, Foreign: true, MovedFrom: "c.txt"}},
		},
		Command: &call{Reflog: 9},
	}
	got, _ := readFlight("testdata/format1.gob")
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(call{})); diff != "" {
		t.Error(diff)
	}
}
