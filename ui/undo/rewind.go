package undo

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"minder/engine/changes"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/diff"
	"minder/ui/pane"
	"minder/ui/widget"
)

// rewind lists the turns, the latest first.
func (m *Model) rewind(string) tea.Cmd {
	return pane.Go(func() ([]changes.Point, error) { return m.env.Session.Points(), nil }, func(points []changes.Point) tea.Cmd {
		if len(points) == 0 {
			m.env.Screen.Warn("there is no turn to go back to")
			return nil
		}
		picker := &widget.Picker[changes.Point]{Title: "Rewind to before…", Verb: "choose", Choose: m.chooseWhat, Preview: drawPoint}
		var items []widget.Item[changes.Point]
		for _, point := range slices.Backward(points) {
			picker.PreviewRows = min(max(picker.PreviewRows, len(point.Changes), 1), 6)
			items = append(items, widget.Item[changes.Point]{Label: label(point), Note: facts(point), Value: point})
		}
		m.env.Screen.Open(picker.Set(items))
		return nil
	})
}

func label(point changes.Point) string {
	return cmp.Or(text.FirstLine(point.Prompt, 200), "(a context repair)")
}

func facts(point changes.Point) string {
	when := cells.Ago(point.At, time.Now())
	if len(point.Changes) == 0 {
		return when
	}
	var added, removed int
	for _, change := range point.Changes {
		added, removed = added+change.Added, removed+change.Removed
	}
	return fmt.Sprintf("%s +%d -%d%s%s", text.Count(len(point.Changes), "file"), added, removed, pane.Dot, when)
}

func drawPoint(c pane.Canvas, point changes.Point) (lines []string) {
	if len(point.Changes) == 0 {
		return c.Empty("It changed no files.")
	}
	for i, change := range point.Changes {
		if rest := len(point.Changes) - i; i == c.Height-1 && rest > 1 {
			return append(lines, c.Empty("and "+text.Count(rest, "more file"))...)
		}
		lines = append(lines, "  "+diff.Entry(c, change, c.Width-3))
	}
	return lines
}

// chooseWhat asks whether the files go back, the conversation, or both.
func (m *Model) chooseWhat(point changes.Point) tea.Cmd {
	plan := func() (*changes.Plan, error) { return m.env.Session.PlanRewind(point.Seq) }
	return pane.Go(m.prepare(plan), func(files *preview) tea.Cmd {
		answer := func(label string, do func() tea.Cmd, keys ...string) pane.Action {
			return pane.Action{Keys: keys, Label: label, Hint: true, Closes: true, Do: func(string) tea.Cmd { return do() }}
		}
		talk := func() tea.Cmd { return pane.Try("", m.rewindTalk(point, nil)) }
		sheet := &widget.Sheet{Title: "Rewind to before “" + cells.Truncate(cells.Line(label(point)), 40) + "”?"}
		if files == nil {
			sheet.Body = widget.Text("The model forgets everything from there on. No file has changed since.")
			sheet.Answers = []pane.Action{answer("rewind", talk, "enter", "c", "b")}
		} else {
			sheet.Body = widget.Text("Rewinding the conversation makes the model forget everything from there on. " +
				"Rewinding the files takes back the changes to " + text.Count(len(files.plan.Files), "file") + ", which you will see first.")
			sheet.Answers = []pane.Action{
				answer("both", func() tea.Cmd {
					files.verb, files.accept = "rewind", func() tea.Cmd { return files.report(m.rewindTalk(point, files.plan)) }
					return m.open(files)
				}, "enter", "b"),
				answer("files", func() tea.Cmd { return m.open(files) }, "f"),
				answer("conversation", talk, "c"),
			}
		}
		sheet.Answers = append(sheet.Answers, pane.Action{Keys: []string{"esc"}, Label: "cancel", Hint: true, Closes: true})
		return m.open(sheet)
	})
}

// rewindTalk puts the turn's message back in the prompt, to be said otherwise,
// and returns the slow work of rewinding.
func (m *Model) rewindTalk(point changes.Point, files *changes.Plan) func() error {
	if point.Prompt != "" {
		m.env.Screen.Draft(point.Prompt)
	}
	done := m.env.Session.Rewind(point.Seq, files)
	return func() error { return <-done }
}

func (m *Model) open(d pane.Dialog) tea.Cmd {
	m.env.Screen.Open(d)
	return nil
}
