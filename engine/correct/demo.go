package correct

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"minder/engine/event"
	"minder/providers"
	"minder/tools/kit/diff"
	"minder/tools/kit/text"
)

// DemoNames lists the fixtures, one for each gauge.
var DemoNames = []string{"context_rot_alert", "verification_debt_alert", "change_blast_radius_alert", "tool_failure_loop_alert"}

// Fixture is a made-up session, held in memory and scored by the real fold.
type Fixture struct {
	Meter *Meter

	// tee, if set, hears each event too.
	tee      event.Emit
	seq      int
	tokens   int
	changes  []event.Change
	contents map[string]string
}

// Demo plays the fixture of this name.
func Demo(name string) (*Fixture, error) {
	i := slices.Index(DemoNames, name)
	if i < 0 {
		return nil, text.Unknown("demo", name, DemoNames)
	}
	d := &Fixture{Meter: &Meter{}, contents: map[string]string{}}
	d.Add(event.Started{ID: "demo"})
	d.Add(event.ModelChosen{Window: 64_000})
	[]func(){d.rot, d.debt, d.blast, d.loop}[i]()
	return d, nil
}

// Add folds one more event. It is the fixture's event.Emit.
func (d *Fixture) Add(e event.Event) {
	if d.seq++; d.tee != nil {
		d.tee(e)
	}
	d.Meter.Fold(event.Record{Seq: d.seq, Event: e})
}

// Changes returns the fixture's change set, by path.
func (d *Fixture) Changes() []event.Change {
	return slices.SortedFunc(slices.Values(d.changes), func(a, b event.Change) int { return strings.Compare(a.Path, b.Path) })
}

// Content returns the text that a change's Before or After names.
func (d *Fixture) Content(hash string) ([]byte, error) {
	content, ok := d.contents[hash]
	if !ok && hash != "" {
		return nil, fmt.Errorf("the demo has no content %s", hash)
	}
	return []byte(content), nil
}

// rot is forty turns of reading, in which the user says little but "no".
func (d *Fixture) rot() {
	corrections := map[int]string{7: "don't guess", 14: "no new deps", 21: "no mocks", 28: "stop asking", 35: "don't push"}
	large := strings.Repeat("x", 3990)
	for turn := 1; turn <= 40; turn++ {
		prompt, ok := corrections[turn]
		if turn == 1 {
			prompt = "Move the billing service to the new payments client, and keep its public API exactly as it is."
		} else if !ok {
			prompt = "continue"
		}
		d.Add(event.Prompt{Text: prompt})
		file := fmt.Sprintf("billing/part%02d.go", turn)
		d.call("read_file", "path", file, event.CallFinished{Content: file + large})
		d.call("grep", "pattern", fmt.Sprintf("Charge%02d", turn), event.CallFinished{Content: file + large})
		d.finish("Still reading the billing code.")
	}
}

// debt is a change to five files that is called done, and never checked.
func (d *Fixture) debt() {
	d.Add(event.Prompt{Text: "Add discounts, tax and refunds to the shop."})
	d.edit("go.mod", "module shop\n\ngo 1.21\n", "module shop\n\ngo 1.22\n")
	for _, name := range []string{"cart", "discount", "refund", "tax"} {
		d.finish("Working on the " + name + ".")
		d.Add(event.Prompt{Text: "continue"})
		d.edit("shop/"+name+".go", goSource("shop", name, 1), goSource("shop", name, 20))
	}
	d.finish("Done. Everything works.")
}

// blast is one request that spread over three packages, the docs and the module.
func (d *Fixture) blast() {
	d.Add(event.Prompt{Text: "Add rate limits to the API."})
	for _, file := range [][2]string{{"api", "limit"}, {"api", "routes"}, {"auth", "token"}, {"store", "bucket"}, {"store", "cache"}} {
		d.edit(file[0]+"/"+file[1]+".go", goSource(file[0], file[1], 1), goSource(file[0], file[1], 14))
	}
	d.edit("api/limit_test.go", "", "package api\n\nimport \"testing\"\n\nfunc TestLimit(t *testing.T) {\n\tif limit1(1) != 2 {\n\t\tt.Fail()\n\t}\n}\n")
	d.edit("docs/limits.md", "", "# Limits\n\nEach token may make 60 requests a minute.\n")
	d.edit("go.mod", "module service\n\ngo 1.21\n", "module service\n\ngo 1.22\n")
	d.finish("I added the limits, and tidied some other things.")
}

// loop is one command that times out three times, with a read between the tries.
func (d *Fixture) loop() {
	d.Add(event.Prompt{Text: "Get the integration tests to pass."})
	for try := range 3 {
		d.call("read_file", "path", fmt.Sprintf("test/setup%d.go", try), event.CallFinished{Content: "package test"})
		d.call(shellTool, "command", "make integration", event.CallFinished{Outcome: event.CallFailed, Content: "Command timed out after 600s"})
	}
}

func (d *Fixture) call(tool, key, value string, result event.CallFinished) {
	arguments, _ := json.Marshal(map[string]string{key: value}) // strings always encode
	call := providers.Call{ID: fmt.Sprint("call", d.seq), Name: tool, Arguments: arguments}
	d.reply(providers.Block{Kind: providers.BlockCall, Call: &call})
	d.Add(event.CallStarted{ID: call.ID, Name: tool, Arguments: arguments})
	result.ID, result.Name = call.ID, tool
	if result.Outcome == "" {
		result.Outcome = event.CallOK
	}
	d.Add(result)
	d.tokens += len(result.Content) / 4
}

func (d *Fixture) edit(path, before, after string) {
	change := event.Change{Path: path, Op: event.Modified, Before: d.keep(before), After: d.keep(after)}
	if before == "" {
		change.Op = event.Created
	}
	change.Added, change.Removed = diff.Count(before, after)
	d.changes = append(d.changes, change)
	d.call("write_file", "path", path, event.CallFinished{Content: "wrote " + path, Changes: []event.Change{change}})
}

func (d *Fixture) keep(content string) string {
	if content == "" {
		return ""
	}
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
	d.contents[hash] = content
	return hash
}

func (d *Fixture) finish(answer string) {
	d.reply(providers.Block{Kind: providers.BlockText, Text: answer})
	d.Add(event.TurnEnded{Ending: event.Finished})
}

func (d *Fixture) reply(block providers.Block) {
	d.tokens += 50
	message := &providers.Message{Role: providers.RoleAssistant, Blocks: []providers.Block{block}}
	d.Add(event.Reply{Message: message, Usage: providers.Usage{Input: d.tokens}})
}

func goSource(pkg, name string, functions int) string {
	var b strings.Builder
	b.WriteString("package " + pkg + "\n")
	for i := 1; i <= functions; i++ {
		fmt.Fprintf(&b, "\nfunc %s%d(n int) int {\n\treturn n + %d\n}\n", name, i, i)
	}
	return b.String()
}
