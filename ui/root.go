package ui

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"minder/engine"
	"minder/engine/event"
	"minder/tools/kit/text"
	"minder/ui/cells"
	"minder/ui/conversation"
	"minder/ui/keys"
	"minder/ui/look"
	"minder/ui/pane"
)

// longTurn is how long a turn must run for its end to call an unfocused terminal.
const longTurn = 5 * time.Second

// root is the Bubble Tea model.
type root struct {
	*scene
	engine  *engine.Engine
	options Options
	look    *look.Look
	remap   keys.Remap
	// problems are those of the settings, which are told once the screen is up.
	problems error

	width, height int
	input
	toast toast
	// unfocused is what the terminal last said of its window, and calling what
	// has happened since that the user should come back for.
	unfocused bool
	calling   string
	// failure is why the turn that is ending failed.
	failure string
	ticking bool

	// table and drawn are kept until something other than typing or streaming happens.
	table keys.Table
	drawn map[pane.ID]drawnPane
	frame frame

	// later holds the commands of calls that return none.
	later []tea.Cmd
	// leaving counts the sessions that are still closing.
	leaving sync.WaitGroup
}

func newRoot(e *engine.Engine, options Options) *root {
	r := &root{engine: e, options: options, input: input{mouse: e.Config.Mouse}}
	var lookErr, remapErr error
	r.look, lookErr = look.Open(e.Project.Home, e.Config.Theme)
	r.remap, remapErr = keys.ParseRemap(e.Config.Keys)
	r.problems = errors.Join(lookErr, remapErr)
	return r
}

// owned is a message that a scene's command returned. It is dropped if that
// scene has left the screen.
type owned struct {
	scene *scene
	msg   tea.Msg
}

type tick struct{}

// Init begins the first session.
func (r *root) Init() tea.Cmd {
	r.later = append(r.later, r.begin(), r.look.Ask(), r.rest())
	if len(r.remap) > 0 {
		r.problems = errors.Join(r.problems, r.bindings().Check(r.remap))
	}
	if r.problems != nil {
		r.Say(conversation.Notice(event.Warn, r.problems.Error()))
	}
	if r.options.OnBoard {
		r.Focus(pane.Board)
		r.peek = true
	}
	if task := r.options.Task; task.Text != "" && r.session.ModelReady() != nil {
		r.Draft(task.Text)
	} else if task.Text != "" {
		r.session.Submit(task)
	}
	return r.settle(nil)
}

func (r *root) begin() tea.Cmd {
	begun := r.Tell(pane.Begin{})
	if r.session == nil {
		return tea.Batch(begun, r.feed.next)
	}
	return tea.Batch(begun, r.route(r.feed.next())) // the past is there already, and belongs in the first frame
}

// Update routes a message.
func (r *root) Update(msg tea.Msg) (model tea.Model, cmd tea.Cmd) {
	defer func() { model, cmd = r, r.settle(cmd) }()
	defer onFault(r.Fail)
	if o, ok := msg.(owned); ok {
		if o.scene != r.scene {
			return r, nil
		}
		msg = o.msg
	}
	return r, r.route(msg)
}

func (r *root) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyPressMsg:
		return r.press(msg)
	case tea.PasteMsg:
		return r.paste(msg)
	case tea.MouseMsg:
		return r.point(msg)
	case pane.Records:
		return r.hear(msg)
	case pane.Then:
		defer r.changed()
		return msg(r)
	case tick:
		r.ticking = false
		r.changed()
		return nil
	case tea.WindowSizeMsg:
		r.width, r.height, r.selection = msg.Width, msg.Height, nil
	case tea.BackgroundColorMsg:
		r.look.SetBackground(msg)
	case tea.ModeReportMsg:
		if msg.Mode == ansi.ModeUnicodeCore {
			cells.JoinEmoji(!msg.Value.IsNotRecognized() && !msg.Value.IsPermanentlyReset())
		}
	case tea.FocusMsg:
		r.unfocused, r.calling = false, ""
	case tea.BlurMsg:
		r.unfocused = true
	}
	return r.Tell(msg)
}

// hear passes on the session's records, and listens for more.
func (r *root) hear(records pane.Records) tea.Cmd {
	r.later = append(r.later, r.feed.next)
	wasBusy, table, drawn := r.status.Busy(), r.table, r.drawn
	cmd := r.Tell(records)
	if !slices.ContainsFunc(records.Batch, func(r event.Record) bool { _, ok := r.Event.(event.Delta); return !ok }) {
		r.table, r.drawn = table, drawn
	}
	for _, record := range records.Batch {
		if ended, ok := record.Event.(event.TurnEnded); ok {
			r.failure = either(ended.Ending == event.Failed && !records.Replay, ended.Error, "")
		}
	}
	if !wasBusy || r.status.Busy() {
		return cmd
	}
	if time.Since(r.status.Since) >= longTurn {
		r.Call(either(r.failure == "", "done", "failed"), text.FirstLine(cmp.Or(r.failure, r.conversation.LastAnswer()), 120))
	}
	r.failure = ""
	return tea.Batch(cmd, r.rest())
}

// rest gives back the memory that start-up or a turn used, once things are
// quiet. An idle program allocates nothing, so the collector would not.
func (r *root) rest() tea.Cmd {
	return after(time.Second, func() {
		if !r.busy() {
			go debug.FreeOSMemory()
		}
	})
}

// changed drops what was kept of the last frame.
func (r *root) changed() { r.table, r.drawn = nil, nil }

// settle gathers an update's commands, and keeps the spinners turning for as
// long as anything is busy. An idle screen has no timer.
func (r *root) settle(cmd tea.Cmd) tea.Cmd {
	cmd, r.later = r.own(tea.Batch(append(r.later, cmd)...)), nil
	if r.ticking || !r.busy() || r.asking() {
		return cmd
	}
	r.ticking = true
	return tea.Batch(cmd, tea.Every(pane.SpinEvery, func(time.Time) tea.Msg { return tick{} }))
}

// own marks what a command returns for this scene's features.
func (s *scene) own(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() (result tea.Msg) {
		defer onFault(func(err error) {
			result = pane.Then(func(screen pane.Screen) tea.Cmd {
				screen.Fail(err)
				return nil
			})
		})
		switch msg := cmd().(type) {
		case tea.BatchMsg:
			for i := range msg {
				msg[i] = s.own(msg[i])
			}
			return msg
		case pane.Then, pane.Records:
			return owned{s, msg}
		default:
			return msg
		}
	}
}

func (r *root) busy() bool {
	animated := func(f pane.Feature) bool {
		a, ok := f.(pane.Animated)
		return ok && a.Busy()
	}
	return slices.ContainsFunc(r.features, func(f feature) bool { return animated(f.Feature) }) ||
		slices.ContainsFunc(r.dialogs, func(d *dialog) bool { return animated(d.Dialog) })
}

// asking reports whether the session itself is stopped at a question.
func (r *root) asking() bool { return r.questions != nil && r.questions.Stopped() }

// Call draws the user back to a terminal that they have left.
func (r *root) Call(state, detail string) {
	if !r.unfocused {
		return
	}
	r.calling = state
	if r.engine.Config.Notify {
		r.later = append(r.later, tea.Notify("minder: "+state, cells.Line(detail)), tea.Raw("\a"))
	}
}

// onFault is deferred around a feature's code, so that its panic does not cost
// the user their session.
func onFault(report func(error)) {
	if fault := recover(); fault != nil {
		report(fmt.Errorf("a part of the screen failed, and the session goes on: %v\n%s", fault, text.Cut(string(debug.Stack()), 2000)))
	}
}
