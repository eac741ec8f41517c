package history

import (
	"strings"
	"testing"

	"minder/engine/event"
)

func TestImagesStayWithinARequest(t *testing.T) {
	third := make([]byte, event.MaxImagesBytes/3)
	h := New(func(string) ([]byte, error) { return third, nil }, nil)
	shows := func(id string) event.Event { return event.CallFinished{ID: id, Images: []event.Image{{}}} }
	for i, step := range []struct {
		event  event.Event
		images int
	}{
		{event.Prompt{Text: "look", Attachments: []event.Attachment{{Image: &event.Image{}}}}, 1},
		{calls("a"), 1},
		{shows("a"), 2},
		{calls("b", "c", "d", "e"), 2},
		{shows("b"), 2},
		{shows("c"), 0},
		{shows("d"), 0},
		{shows("e"), 3},
	} {
		h.Fold(event.Record{Seq: i + 1, Event: step.event})
		if got := imageBytes(h.Entries()) / len(third); got != step.images {
			t.Fatalf("after event %d the context has %d images, want %d", i+1, got, step.images)
		}
	}
	m := h.Messages()
	if m[0].Blocks[1].Text != imageDropped || !strings.HasSuffix(m[2].Blocks[0].Result.Content, imageDropped) || !strings.HasSuffix(m[4].Blocks[3].Result.Content, imageTooMany) {
		t.Error("the model is not told of each image that it lacks")
	}
}
