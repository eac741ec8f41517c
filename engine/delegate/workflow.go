package delegate

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"minder/tools/kit/frontmatter"
)

// Workflow is a slash command that the engine runs as a fixed set of subagents.
type Workflow struct {
	Name, Description string
	// Args names what follows the command: "TASK" if needed, "[FOCUS]" if optional.
	Args string
	// ReadOnly holds every step, and the session's own model, to reading.
	ReadOnly bool

	mode  Mode
	steps []Step
	// then tells the session's model what to do with the result.
	then string
}

// LoadWorkflows reads the bundled workflows, then each directory in turn. A
// later workflow replaces an earlier one of its name.
func LoadWorkflows(dirs []string) ([]Workflow, []error) {
	return load(WorkflowsDir, dirs, parseWorkflow, func(w Workflow) string { return w.Name })
}

// parseWorkflow reads a file whose headings "## @agent" each open a step, and
// whose heading "## Then" opens the closing instruction.
func parseWorkflow(file definition) (w Workflow, err error) {
	doc, err := frontmatter.Parse(file.text)
	if err != nil {
		return w, err
	}
	w = Workflow{Name: strings.ToLower(file.name), Description: doc.Text("description"), Args: doc.Text("argument-hint"), mode: Chain}
	if w.ReadOnly, err = flag(doc, "read_only"); err != nil {
		return w, err
	}
	if field, _ := doc.Field("mode"); field.Text() != "" {
		if w.mode = Mode(strings.ToLower(field.Text())); w.mode != Chain && w.mode != Parallel {
			return w, field.Errorf("mode is chain or parallel, not %q", field.Text())
		}
	}

	var section strings.Builder
	finish := func(string) {}
	for line := range strings.Lines(doc.Body) {
		heading, isHeading := strings.CutPrefix(strings.TrimRightFunc(line, unicode.IsSpace), "## ")
		agent, isStep := strings.CutPrefix(strings.TrimSpace(heading), "@")
		if !isHeading || !isStep && !strings.EqualFold(agent, "then") {
			section.WriteString(line)
			continue
		}
		finish(strings.TrimSpace(section.String()))
		section.Reset()
		finish = func(text string) { w.then = text }
		if isStep {
			finish = func(text string) { w.steps = append(w.steps, Step{agent, text}) }
		}
	}
	finish(strings.TrimSpace(section.String()))
	if len(w.steps) == 0 {
		return w, errors.New(`line 1: a workflow needs a step: a heading such as "## @explore", then its task`)
	}
	return w, nil
}

// Invoked returns the workflow that a prompt such as "/review the parser" calls, and its arguments.
func Invoked(prompt string, load func() []Workflow) (w Workflow, args string, ok bool) {
	line, ok := strings.CutPrefix(strings.TrimSpace(prompt), "/")
	if !ok {
		return w, "", false
	}
	name := line
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		name, args = line[:end], strings.TrimSpace(line[end:])
	}
	for _, w := range load() {
		if strings.EqualFold(w.Name, name) {
			return w, args, true
		}
	}
	return w, "", false
}

// Order returns what to run for the given arguments.
func (w Workflow) Order(args string) (Order, error) {
	if args == "" && w.Args != "" && !strings.HasPrefix(w.Args, "[") {
		return Order{}, fmt.Errorf("say what to work on: /%s %s", w.Name, w.Args)
	}
	return Order{Mode: w.mode, Steps: w.steps, Arguments: &args, ReadOnly: w.ReadOnly}, nil
}

// Handover is what the session's model is told once the steps have run.
func (w Workflow) Handover(report Report) string {
	next := w.then
	if next == "" || report.Failed {
		next = "Tell the user how it went. Do not do the work again."
	}
	return fmt.Sprintf("minder has run the /%s workflow.\n\n%s\n\n%s", w.Name, report.Text, next)
}
