package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/event"
	"minder/engine/permit"
	"minder/policy"
	"minder/tools/kit/shell"
	"minder/tools/kit/text"
)

func init() { register(groupSetup, newPolicy) }

// maxPolicyInput bounds the calls that are read from stdin.
const maxPolicyInput = 16 << 20

func newPolicy() *cobra.Command {
	cmd := &cobra.Command{Use: "policy", Short: "Try the rules and hooks without running anything"}
	cmd.AddCommand(newPolicyTest())
	return cmd
}

type policyTest struct {
	session, expect string
	asJSON, plan    bool
}

func newPolicyTest() *cobra.Command {
	var t policyTest
	cmd := &cobra.Command{
		Use:   "test [LINE | CALL | SESSION | -]",
		Short: "Judge a shell line, a call or a session's calls",
		Long: "Prints each decision (allow, ask or block) with the rule or hook that made it.\n" +
			"Nothing is run. With - or no argument it reads stdin: calls as JSON, or one\nshell line a line.",
		Example: "  minder policy test 'git status && rm -fr build'\n" +
			`  minder policy test '{"name": "read_file", "arguments": {"path": ".env"}}'` + "\n" +
			"  minder policy test --session 1a2b\n  minder policy test --expect block - < forbidden.txt",
	}
	flags := cmd.Flags()
	flags.StringVar(&t.session, "session", "", "judge the calls of the session with this `ID`, or the start of it")
	flags.StringVar(&t.expect, "expect", "", "exit 1 unless every decision is this: `allow|ask|block`")
	flags.BoolVar(&t.asJSON, "json", false, "print the decisions as a JSON array")
	flags.BoolVar(&t.plan, "plan", false, "judge as in plan mode")
	addRightsFlags(cmd)
	// The options in `minder policy test rm -rf x` are rm's, but ours may follow a quoted line.
	flags.SetInterspersed(false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 1 {
			if name, _, _ := strings.Cut(args[1], "="); strings.HasPrefix(name, "--") && flags.Lookup(name[2:]) != nil {
				if err := flags.Parse(args[1:]); err != nil {
					return engine.Usagef("%w", err)
				}
				args = append(args[:1:1], flags.Args()...)
			}
		}
		return withEngine(t.run)(cmd, args)
	}
	return cmd
}

// decision is one call's line of the report.
type decision struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Decision  string          `json:"decision"`
	// Grounds holds the one that decided first.
	Grounds   []ground `json:"grounds"`
	Remedy    string   `json:"remedy,omitempty"`
	Rewritten string   `json:"rewritten,omitempty"`
}

type ground struct {
	By     string `json:"by"`
	Reason string `json:"reason,omitempty"`
}

func (t *policyTest) run(cmd *cobra.Command, args []string, e *engine.Engine) error {
	if !slices.Contains([]string{"", "allow", "ask", "block"}, t.expect) {
		return engine.Usagef("--expect takes allow, ask or block, not %q", t.expect)
	}
	calls, err := t.calls(e, args)
	if err = cmp.Or(err, e.PolicyReady()); err != nil {
		return err
	}
	if !e.Trusted() {
		fmt.Fprintln(os.Stderr, text.Printable("Left out, as untrusted: "+e.Review().Summary()+". See `minder trust`, or pass --trust."))
	}
	s, err := e.Start(engine.Start{Origin: event.OriginHeadless, Guest: true, Plan: t.plan})
	if err != nil {
		return err
	}
	defer s.Close()
	decisions, unexpected := []decision{}, 0
	for _, call := range calls {
		d := decide(call, s.Judge(cmd.Context(), call))
		if decisions = append(decisions, d); t.expect != "" && d.Decision != t.expect {
			unexpected++
		}
	}
	if err := t.print(decisions); err != nil || unexpected == 0 {
		return err
	}
	return fmt.Errorf("expected %s, but %d of %s differed", t.expect, unexpected, text.Count(len(decisions), "decision"))
}

func (t *policyTest) calls(e *engine.Engine, args []string) ([]policy.Call, error) {
	switch {
	case t.session != "" && len(args) > 0:
		return nil, engine.Usagef("give --session or a call, not both")
	case t.session != "":
		return storedCalls(e, t.session)
	case len(args) > 1:
		return []policy.Call{policy.ShellCall(shell.Join(args))}, nil
	case len(args) == 1 && args[0] != "-":
		// A command as short as ls could be the start of an id by chance.
		if id := strings.TrimSuffix(args[0], ".jsonl"); len(id) >= 4 && !strings.Contains(id, " ") {
			if calls, err := storedCalls(e, filepath.Base(id)); err == nil {
				return calls, nil
			}
		}
		return parseCalls(args[0], false)
	case len(args) == 0 && onTerminal():
		return nil, engine.Usagef("give a shell line, a call as JSON, or --session ID")
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, maxPolicyInput+1))
	if err != nil || len(input) > maxPolicyInput {
		return nil, cmp.Or(err, engine.Usagef("the input is over the limit of %s", text.Size(maxPolicyInput)))
	}
	return parseCalls(text.Normalize(input), true)
}

func storedCalls(e *engine.Engine, prefix string) (calls []policy.Call, err error) {
	id, err := e.Find(prefix)
	if err != nil {
		return nil, err
	}
	records, err := e.Ledgers.Read(id)
	for _, record := range records {
		if started, ok := record.Event.(event.CallStarted); ok && started.Arguments != nil {
			calls = append(calls, policy.Call{ID: started.ID, Name: started.Name, Arguments: started.Arguments})
		}
	}
	return calls, err
}

// parseCalls reads JSON calls, or else shell: as one line, or byLine as many.
func parseCalls(input string, byLine bool) (calls []policy.Call, err error) {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(input), "{"); ok && strings.HasPrefix(strings.TrimSpace(rest), `"`) {
		for decoder := json.NewDecoder(strings.NewReader(input)); decoder.More(); {
			call := policy.Call{Arguments: json.RawMessage("{}")}
			if err := decoder.Decode(&call); err != nil || call.Name == "" || call.Arguments[0] != '{' {
				return nil, engine.Usagef(`call %d is not JSON of the form {"name": "bash", "arguments": {"command": "ls"}}`, len(calls)+1)
			}
			calls = append(calls, call)
		}
		return calls, nil
	}
	lines := []string{input}
	if byLine {
		lines = strings.Split(input, "\n")
	}
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && (!byLine || line[0] != '#') {
			calls = append(calls, policy.ShellCall(line))
		}
	}
	if len(calls) == 0 {
		return nil, engine.Usagef("there is nothing to judge: give a shell line, a call as JSON, or --session ID")
	}
	return calls, nil
}

func decide(call policy.Call, r permit.Ruling) decision {
	v := r.Verdict()
	d := decision{Tool: call.Name, Arguments: call.Arguments, Decision: r.Action.String(), Remedy: r.Remedy}
	for _, o := range v.Objections {
		if o.Action == r.Action {
			d.Grounds = append(d.Grounds, ground{o.By, o.Reason})
		}
	}
	if len(d.Grounds) == 0 {
		d.Grounds = []ground{{r.By, r.Reason}}
	}
	if v.RewrittenBy != "" {
		d.Rewritten = "hook " + v.RewrittenBy + " rewrote it: " + spell(v.Name, v.Arguments)
	}
	return d
}

func spell(tool string, arguments json.RawMessage) string {
	var args struct{ Command string }
	if json.Unmarshal(arguments, &args) == nil && tool == "bash" {
		return text.FirstLine(strings.ReplaceAll(args.Command, "\n", " ⏎ "), 200)
	}
	return text.FirstLine(tool+" "+strings.Join(strings.Fields(string(arguments)), " "), 200)
}

func (t *policyTest) print(decisions []decision) error {
	if t.asJSON {
		return printJSON(decisions)
	}
	var out strings.Builder
	if len(decisions) == 0 {
		out.WriteString("That session made no calls.\n")
	}
	for _, d := range decisions {
		fmt.Fprintf(&out, "%-6s %s\n", d.Decision, spell(d.Tool, d.Arguments))
		if d.Rewritten != "" {
			fmt.Fprintf(&out, "       %s\n", d.Rewritten)
		}
		for _, g := range d.Grounds {
			fmt.Fprintf(&out, "       %s\n", permit.Cite(g.By, g.Reason))
		}
	}
	_, err := fmt.Print(text.Printable(out.String()))
	return err
}
