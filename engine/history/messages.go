package history

import (
	"fmt"
	"strings"

	"minder/engine/event"
	"minder/providers"
)

const planReminder = "Plan mode is on. Investigate with read-only tools and commands; anything that writes will be refused. " +
	"Then answer with the plan alone: the goal, numbered steps that name their files, and how the result will be checked."

// fromMinder marks words that are not the user's. The system prompt explains the tag.
func fromMinder(text string) *providers.Message { return providers.UserText(tagged(text)) }

func tagged(text string) string { return "<minder>\n" + text + "\n</minder>" }

func (h *History) prompt(e event.Prompt) *providers.Message {
	var text strings.Builder
	var images []providers.Block
	text.WriteString(e.Text)
	for _, attachment := range e.Attachments {
		body := attachment.Text
		if attachment.Image != nil {
			var image providers.Image
			if image, body = h.load(*attachment.Image); body == "" {
				body = "(the image below)"
				images = append(images, providers.Block{Kind: providers.BlockImage, Image: &image})
			}
		}
		fmt.Fprintf(&text, "\n\n<attachment name=%q>\n%s\n</attachment>", attachment.Name, strings.TrimSuffix(body, "\n"))
	}
	if e.Plan {
		text.WriteString("\n\n" + tagged(planReminder))
	} else if h.planning {
		text.WriteString("\n\n" + tagged("Plan mode is off: you may now make changes."))
	}
	h.planning = e.Plan
	message := providers.UserText(strings.TrimLeft(text.String(), "\n"))
	message.Blocks = append(message.Blocks, images...)
	return message
}

func (h *History) result(e event.CallFinished) *providers.Result {
	result := &providers.Result{CallID: e.ID, Content: e.Content, IsError: e.Outcome != event.CallOK}
	for _, stored := range e.Images {
		if image, instead := h.load(stored); instead == "" {
			result.Images = append(result.Images, image)
		} else {
			result.Content += "\n" + instead
		}
	}
	return result
}
