package providers

import (
	"slices"
	"strings"
)

// Draft is a reply that is still arriving. A dialect fills it in.
type Draft struct {
	// Stop need only be set to StopMaxTokens or StopRefusal.
	Stop  Stop
	Usage Usage
	// Cost is set when the server says what it charged.
	Cost *float64

	parts    []*Part
	listener Listener
	secrets  []string
}

// Part is a block of a draft.
type Part struct {
	Kind            BlockKind
	Signature, Form string
	// CallID and Name belong to a call, whose text is its arguments.
	CallID, Name string
	// Cut marks a call that is known to be unfinished.
	Cut bool

	text  strings.Builder
	heard MaskedStream
}

// Add starts a new part.
func (d *Draft) Add(kind BlockKind) *Part {
	d.flush()
	part := &Part{Kind: kind, heard: MaskedStream{Secrets: d.secrets}}
	switch kind {
	case BlockText:
		part.heard.Send = d.listener.Text
	case BlockThinking:
		part.heard.Send = d.listener.Thinking
	}
	d.parts = append(d.parts, part)
	return part
}

// flush lets the listener hear the end of the last part.
func (d *Draft) flush() {
	if n := len(d.parts); n > 0 {
		d.parts[n-1].heard.Flush()
	}
}

// Append adds text to the last part if that is of the same kind and not yet
// sealed, and else to a new one. It returns that part.
func (d *Draft) Append(kind BlockKind, delta string) *Part {
	var part *Part
	if n := len(d.parts); n > 0 && d.parts[n-1].Kind == kind && d.parts[n-1].Signature == "" {
		part = d.parts[n-1]
	} else {
		part = d.Add(kind)
	}
	part.Write(delta)
	return part
}

// Write adds to the part's text, and passes it on to the listener.
func (p *Part) Write(delta string) {
	p.text.WriteString(delta)
	p.heard.Write(delta)
}

// Settle gives the part its whole text, where an API sends that after the pieces.
func (p *Part) Settle(whole string) {
	if rest, ok := strings.CutPrefix(whole, p.Text()); ok {
		p.Write(rest)
	} else if whole != "" {
		p.text.Reset()
		p.text.WriteString(whole)
	}
}

// Text returns what has been written so far.
func (p *Part) Text() string { return p.text.String() }

func (p *Part) masked() string { return Mask(p.Text(), p.heard.Secrets) }

func (p *Part) begun() bool { return p.Kind == BlockCall || p.text.Len() > 0 }

// message returns the finished parts.
func (d *Draft) message(origin Origin) *Message {
	message := &Message{Role: RoleAssistant, Origin: origin, Blocks: []Block{}}
	var ids []string
	for i, part := range d.parts {
		part.heard.Flush()
		block := Block{Kind: part.Kind, Signature: part.Signature, Form: part.Form}
		if part.Kind == BlockCall {
			if part.CallID == "" || slices.Contains(ids, part.CallID) {
				part.CallID = newCallID()
			}
			ids = append(ids, part.CallID)
			block.Call = part.call(d.Stop != "" && !slices.ContainsFunc(d.parts[i+1:], (*Part).begun))
		} else if block.Text = part.masked(); block.Text == "" && block.Signature == "" {
			continue
		}
		message.Blocks = append(message.Blocks, block)
	}
	return message
}

// cost returns the dollars that the draft has cost, or nil if they are unknown.
func (d *Draft) cost(price *Price) *float64 {
	if d.Cost == nil && price != nil && (d.Usage != Usage{} || price.Free()) {
		return new(price.Of(d.Usage))
	}
	return d.Cost
}

// stop returns the first reason that applies to the finished message.
func (d *Draft) stop(message *Message) Stop {
	switch {
	case d.Stop != "":
		return d.Stop
	case len(message.Calls()) > 0:
		return StopToolUse
	default:
		return StopEnd
	}
}
