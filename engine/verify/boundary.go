package verify

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"minder/engine/agent"
	"minder/engine/event"
	"minder/gauges"
	"minder/tools"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

// Action returns "commit", "push", "publish" or "deploy" if a shell line would send work on its way, or else "".
func Action(line string) string {
	for _, argv := range shell.Commands(line) {
		if action := actionOf(path.Base(argv[0]), argv[1:]); action != "" && !slices.ContainsFunc(argv, isRehearsal) {
			return action
		}
	}
	return ""
}

func isRehearsal(arg string) bool { return strings.HasPrefix(arg, "--dry-run") || arg == "--help" }

func actionOf(program string, args []string) string {
	var words []string
	for i, arg := range args {
		takenByOption := i > 0 && slices.Contains([]string{"-C", "-c", "--git-dir", "--work-tree", "-w", "--filter", "--prefix", "-n", "--context"}, args[i-1])
		if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") && !takenByOption {
			words = append(words, arg)
		}
	}
	command := strings.Join(append([]string{program}, words[:min(len(words), 2)]...), " ") + " "
	starts := func(list string) bool {
		return slices.ContainsFunc(strings.Split(list, ","), func(prefix string) bool { return strings.HasPrefix(command, prefix+" ") })
	}
	switch {
	case starts("git commit,jj commit,hg commit"):
		return "commit"
	case starts("git push,jj git push,hg push,gh pr create,gh pr merge"):
		return "push"
	case starts("npm publish,pnpm publish,yarn publish,yarn npm publish,bun publish,cargo publish,poetry publish,uv publish,hatch publish," +
		"flit publish,twine upload,python twine upload,python3 twine upload,gem push,gradle publish,gradlew publish,goreleaser release," +
		"gh release create,docker push,podman push,npm run release,npm run publish,make release,make publish"):
		return "publish"
	case starts("kubectl apply,terraform apply,helm upgrade,vercel,netlify deploy,fly deploy,wrangler deploy,make deploy,npm run deploy,pnpm deploy,yarn deploy"),
		strings.HasPrefix(program, "mvn") && slices.Contains(words, "deploy"):
		return "deploy"
	}
	return ""
}

// Checkpoint stands between the agent and a commit, a push or a release while checks fail. It never waits for tests.
type Checkpoint struct {
	// Mode is shadow, ask or block.
	Mode string
	// Finding says what is failing, or "" if nothing is known to be.
	Finding func(context.Context) string
	Ask     event.Ask
	Emit    event.Emit
}

// Hooks plugs it into the loop.
func (c Checkpoint) Hooks() agent.Hooks { return agent.Hooks{AroundCall: c.around} }

func (c Checkpoint) around(ctx context.Context, call *agent.Call, next agent.Runner) agent.Outcome {
	if call.Tool.Effect != tools.Shell && call.Tool.Name != "git_commit" {
		return next(ctx, call)
	}
	finding := c.Finding(ctx)
	if finding == "" {
		return next(ctx, call)
	}
	arguments := struct{ Command string }{"git commit"}
	_ = json.Unmarshal(call.Arguments, &arguments) // the tool reports arguments that are broken
	record := event.Boundary{Action: Action(arguments.Command), Command: text.Cut(arguments.Command, 200), Finding: finding, Decision: "block"}
	if record.Action == "" {
		return next(ctx, call)
	}
	var answer event.Answer
	if c.Mode == "ask" {
		title := strings.ToUpper(record.Action[:1]) + record.Action[1:] + " with failing checks?"
		answer = c.Ask(ctx, event.Question{Title: title, Reason: finding + ".", Command: arguments.Command})
	}
	switch {
	case c.Mode == "shadow":
		record.Decision = "would_block"
	case answer.Key == event.Yes:
		record.Decision = "allow"
	}
	c.Emit(record)
	if record.Decision != "block" {
		return next(ctx, call)
	}
	reason := fmt.Sprintf("Not run: no %s while checks fail. %s. Fix that and run the tests again first, or tell the user. %s", record.Action, finding, answer.Reason)
	return agent.Deny(strings.TrimSpace(reason), fmt.Sprintf(`no %s while checks fail; gate = "off" would allow it`, record.Action))
}

// Failing says what is known to fail, given the last result of any check: the gate's or the agent's own.
func (k *Keeper) Failing(last gauges.Evidence) string {
	if last.Own && last.Status == gauges.Fail {
		memory, _ := k.Gate().Memory.load() // without it, every failure counts
		counted := slices.DeleteFunc(slices.Clone(last.Failing), func(test string) bool {
			return slices.ContainsFunc(memory.Known, func(known Known) bool { return known.Test == test })
		})
		if len(counted) > 0 || len(last.Failing) == 0 {
			return failed(last.Command, counted)
		}
	}
	if k.on("").failing == nil {
		return ""
	}
	// The agent's own pass counts for a change that the gate has not seen, and for nothing else.
	work := k.Work()
	v := k.on(work.Hash())
	if len(work.Changes) == 0 || v.failing == nil || v.run == nil && last.Own && last.Fresh || v.run != nil && v.run.Verdict != event.VerdictFailed {
		return ""
	}
	return failure(v.failing.Standing)
}

// failure names the first check that failed, and its tests that count.
func failure(standing event.Standing) string {
	for _, check := range standing.Checks {
		var tests []string
		for _, f := range check.Failures {
			if !f.Known {
				tests = append(tests, f.Test)
			}
		}
		if check.Status == event.CheckFailed {
			return failed(cmp.Or(check.Brief, check.Command), tests)
		}
	}
	return ""
}

func failed(command string, tests []string) string {
	return strings.TrimSuffix(fmt.Sprintf("`%s` failed: %s", text.FirstLine(command, 80), text.List(tests, 3)), ": ")
}
