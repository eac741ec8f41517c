package history

import (
	"slices"

	"minder/engine/event"
	"minder/providers"
)

// What the model reads in place of an image.
const (
	imageLost    = "(an image that is no longer stored)"
	imageTooMany = "(an image that did not fit beside the others; read it in a later step)"
	imageDropped = "(an image that made way for later ones; read it again if you need it)"
)

// load returns an image for the context, or the words that stand in for it.
// An image weighs little in tokens, so compaction alone would let their bytes
// outgrow a request.
func (h *History) load(stored event.Image) (image providers.Image, instead string) {
	data, err := h.image(stored.Blob)
	switch size := h.unseenImages + len(data); {
	case err != nil:
		return image, imageLost
	case size > event.MaxImagesBytes:
		return image, imageTooMany
	case size+imageBytes(h.answered()) > event.MaxImagesBytes:
		dropImages(h.answered()) // all at once, since each time costs the cache
	}
	h.unseenImages += len(data)
	return providers.Image{MediaType: stored.MediaType, Data: data}, ""
}

// answered returns the entries that the model has replied to.
func (h *History) answered() []Entry {
	for i, entry := range slices.Backward(h.entries) {
		if entry.Message.Role == providers.RoleAssistant {
			return h.entries[:i]
		}
	}
	return nil
}

func imageBytes(entries []Entry) (n int) {
	for _, entry := range entries {
		for _, block := range entry.Message.Blocks {
			if block.Image != nil {
				n += len(block.Image.Data)
			} else if block.Result != nil {
				for _, image := range block.Result.Images {
					n += len(image.Data)
				}
			}
		}
	}
	return n
}

// dropImages makes new messages, since others hold the old ones by address.
func dropImages(entries []Entry) {
	for i, entry := range entries {
		if imageBytes(entries[i:i+1]) == 0 {
			continue
		}
		message := &providers.Message{Role: entry.Message.Role}
		for _, block := range entry.Message.Blocks {
			if block.Image != nil {
				block = providers.Block{Kind: providers.BlockText, Text: imageDropped}
			} else if block.Result != nil && len(block.Result.Images) > 0 {
				block.Result = new(*block.Result)
				block.Result.Content, block.Result.Images = block.Result.Content+"\n"+imageDropped, nil
			}
			message.Blocks = append(message.Blocks, block)
		}
		entries[i].Message = message
	}
}
