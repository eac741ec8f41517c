package headless

import (
	"fmt"

	"minder/engine/event"
	"minder/tools/kit/text"
)

func (t *trace) showChecklist(e event.Event) {
	switch e := e.(type) {
	case event.ItemBegan:
		t.line(accent, fmt.Sprintf("[loop %d/%d] %s remaining in %s: %s",
			e.Iteration, e.Max, text.Count(e.Open, "item"), e.File, text.FirstLine(e.Item, maxResultRunes)))
	case event.ItemEnded:
		switch item := text.FirstLine(e.Item, maxResultRunes); e.State {
		case event.ItemWithdrawn:
			t.line(warn, "! tick withdrawn, since the checks failed or could not run: "+item)
		case event.ItemSetAside:
			t.line(warn, "! set aside: "+item)
		}
	}
}
