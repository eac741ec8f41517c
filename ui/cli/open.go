package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"minder/engine"
	"minder/engine/event"
)

// settingKey annotates a flag with the config key that it sets.
const settingKey = "setting"

// addRunFlags gives a command that calls a model the flags that say how.
func addRunFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("provider", "", "the provider's `NAME`: anthropic, openai, gemini, ollama, openai-compatible, or one named in config")
	flags.String("model", "", "the model's `NAME` (default: the provider's own)")
	flags.Int("max-steps", 500, "stop a turn after `N` steps")
	flags.Float64("max-cost", 0, "stop once this run has spent `USD` dollars")
	flags.Bool("no-verify", false, "do not run the project's checks at the end of a turn")
	for flag, key := range map[string]string{"provider": "provider", "model": "model", "max-steps": "max_steps", "max-cost": "max_cost"} {
		flags.Lookup(flag).Annotations = map[string][]string{settingKey: {key}}
	}
	addRightsFlags(cmd)
}

// addRightsFlags gives a command that runs things the flags that say what may run.
func addRightsFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.String("approve", "edits", "what runs without asking: `ask|edits|all`")
	flags.StringArray("allow", nil, "run commands that match `PATTERN`, such as 'go test *', without asking")
	flags.Bool("trust", false, "load the project's hooks, servers, plugins and settings for this run")
	flags.Bool("no-sandbox", false, "let commands write outside the workspace")
	for _, flag := range []string{"approve", "allow"} {
		flags.Lookup(flag).Annotations = map[string][]string{settingKey: {flag}}
	}
}

// engineOptions reads whichever of the run flags cmd has.
func engineOptions(cmd *cobra.Command) engine.Options {
	options := engine.Options{Settings: map[string]any{}}
	switches := map[string]*bool{"trust": &options.Trust, "no-sandbox": &options.NoSandbox, "no-verify": &options.NoVerify}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if on := switches[flag.Name]; on != nil {
			*on = flag.Value.String() == "true"
		}
		for _, key := range flag.Annotations[settingKey] {
			options.Settings[key] = flag.Value.String()
			if list, ok := flag.Value.(pflag.SliceValue); ok {
				options.Settings[key] = list.GetSlice()
			}
		}
	})
	return options
}

// withEngine makes a RunE that has the project open.
func withEngine(run func(cmd *cobra.Command, args []string, e *engine.Engine) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		e, err := engine.Open(engineOptions(cmd))
		if err != nil {
			return err
		}
		defer e.Close()
		return run(cmd, args, e)
	}
}

// addSessionFlag gives a command --session, which withSession reads.
func addSessionFlag(cmd *cobra.Command) {
	cmd.Flags().String("session", "", "the session's `ID`, or the start of it (default: this workspace's latest)")
}

// withSession makes a RunE that is a guest in the session that --session names.
func withSession(run func(cmd *cobra.Command, args []string, s *engine.Session) error) func(*cobra.Command, []string) error {
	return withEngine(func(cmd *cobra.Command, args []string, e *engine.Engine) error {
		prefix, _ := cmd.Flags().GetString("session")
		s, err := openGuest(e, prefix)
		if err != nil {
			return err
		}
		defer s.Close()
		return run(cmd, args, s)
	})
}

// openGuest opens the session that prefix names, or the latest, without driving it.
func openGuest(e *engine.Engine, prefix string) (*engine.Session, error) {
	id, err := e.Find(prefix)
	if err != nil {
		return nil, err
	}
	return e.Start(engine.Start{Origin: event.OriginHeadless, Resume: id, Guest: true})
}
