package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/correct"
	"minder/engine/event"
	"minder/engine/verify"
	"minder/gauges"
	"minder/ui/cells"
	"minder/ui/headless"
	"minder/ui/receipt"
)

func init() { register(groupGauges, newVerify) }

type verifyFlags struct {
	*correctionFlags
	full, known, forget bool
}

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use: "verify", Short: "Run the checks for what a session changed, and give the verdict", Args: cobra.NoArgs,
		Example: "  minder verify\n  minder verify --apply\n  minder verify --apply --full\n  minder verify --known",
	}
	f := &verifyFlags{correctionFlags: addCorrectionFlags(cmd)}
	cmd.Flags().BoolVar(&f.full, "full", false, "plan every test, not only those that the change reaches")
	cmd.Flags().BoolVar(&f.known, "known", false, "record the last run's failures as known for this project, and run again")
	cmd.Flags().BoolVar(&f.forget, "forget", false, "forget this project's known failures and approved checks")
	cmd.MarkFlagsMutuallyExclusive("last", "known", "forget")
	cmd.MarkFlagsMutuallyExclusive("demo", "known", "forget")
	addRightsFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case cmd.Flags().Changed("demo"):
			return f.demo(cmd)
		case f.forget:
			return withEngine(forgetChecks)(cmd, args)
		}
		err := withSession(f.run)(cmd, args)
		if errors.Is(err, engine.ErrNoSession) && f.full && !f.last {
			return withEngine(f.runAlone)(cmd, args)
		}
		return err
	}
	return cmd
}

func forgetChecks(_ *cobra.Command, _ []string, e *engine.Engine) error {
	if err := e.CheckMemory().Forget(); err != nil {
		return err
	}
	_, err := fmt.Println("Every failure counts again, and the next checks will ask.")
	return err
}

// runAlone checks a project that has no session yet, as one does to learn its old failures.
func (f *verifyFlags) runAlone(cmd *cobra.Command, args []string, e *engine.Engine) error {
	s, err := e.Start(engine.Start{Origin: event.OriginHeadless})
	if err != nil {
		return err
	}
	defer s.Close()
	return f.run(cmd, args, s)
}

func (f *verifyFlags) run(cmd *cobra.Command, _ []string, s *engine.Session) error {
	g, ctx := gauged{meter: s.Meter(), title: "Session " + s.ID}, cmd.Context()
	if f.last {
		run, ok := s.LastChecks()
		if !ok {
			return errors.New("no Verify Gate has run in this session")
		}
		if now := s.Standing(ctx); now.Verdict != run.Verdict {
			run.Verdict, run.Doubts = now.Verdict, now.Doubts // it must not vouch for a tree that it has not seen
		}
		return f.printRun(g, run)
	}
	if !f.apply && !f.known {
		plan, err := s.PlanChecks(ctx, f.full)
		if err != nil {
			return err
		}
		return f.printPlan(g, plan)
	}
	follower := headless.Follow(s, headless.Text)
	run, err := f.check(ctx, s)
	follower.Close()
	if err == nil {
		err = f.printRun(g, run)
	}
	if err == nil && run.Unmet {
		return exitUnverified
	}
	return err
}

func (f *verifyFlags) check(ctx context.Context, s *engine.Session) (event.Checked, error) {
	if f.known {
		if _, err := s.RecordKnown(); err != nil {
			return event.Checked{}, err
		}
	}
	return s.Verify(ctx, f.full)
}

func (f *verifyFlags) demo(cmd *cobra.Command) error {
	demo, g, err := demoOf(cmd)
	if err != nil {
		return err
	}
	if f.last {
		return printLast(g.meter, event.VerifyGate, f.json)
	}
	work := verify.Work{Changes: demo.Changes(), Content: demo.Content, Full: f.full}
	return verify.Rehearse(work, func(gate verify.Gate) error {
		if !f.apply {
			plan, err := gate.Preview(cmd.Context(), work)
			return errors.Join(err, f.printPlan(g, plan))
		}
		before, run := g.meter.Snapshot().Readings[gauges.Verify].Score, gate.Run(cmd.Context(), work)
		demo.Add(run)
		demo.Add(g.meter.GateRecord(before, run))
		return f.printRun(g, run)
	})
}

func (f *verifyFlags) printPlan(g gauged, plan verify.Preview) error {
	before := g.meter.Snapshot().Readings[gauges.Verify].Score
	if f.json {
		return printJSON(struct {
			event.Corrected
			verify.Preview
		}{event.Corrected{
			Type: event.VerifyGate, Before: before, Status: correct.Previewed, Demo: g.demo,
			GateRecord: &event.GateRecord{After: before, Coverage: string(event.CoverageNone), DiffHash: plan.DiffHash},
		}, plan})
	}
	return g.print(append(receipt.Plan(printCanvas(), plan), "", fmt.Sprintf("A preview: nothing was run. VERIFY is %d; --apply runs the checks.", before))...)
}

func (f *verifyFlags) printRun(g gauged, run event.Checked) error {
	record, _ := g.meter.Last(event.VerifyGate)
	record.Demo = g.demo
	if f.json {
		return printJSON(struct {
			event.Corrected
			event.Standing
			Covered   []string `json:"covered,omitempty"`
			Uncovered []string `json:"uncovered,omitempty"`
		}{record, run.Standing, run.Covered, run.Uncovered})
	}
	c, hint := printCanvas(), ""
	if failures, _ := verify.Recordable(run.Standing); len(failures) > 0 {
		hint = c.KeyHint("minder verify --known", "records failures as known for this project")
	}
	return g.print(append(receipt.Run(c, run, hint), "", cells.Line(correct.Describe(record)))...)
}
