package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"minder/engine"
	"minder/engine/event"
	"minder/providers"
	"minder/tools/kit/text"
	"minder/ui/cells"
)

func init() { register(groupSetup, newDoctor) }

type checkup struct {
	Settings []shownSetting   `json:"settings"`
	Findings []engine.Finding `json:"findings"`
}

type shownSetting struct {
	Key    string          `json:"key"`
	Value  json.RawMessage `json:"value"`
	Source string          `json:"source"`
}

func newDoctor() *cobra.Command {
	cmd := &cobra.Command{Use: "doctor", Short: "Show each setting, where it came from, and what is wrong", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print the settings and the findings as JSON")
	addRunFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		result, failed := runCheckup(cmd)
		show := result.print
		if *asJSON {
			show = func() error { return printJSON(result) }
		}
		return cmp.Or(show(), failed)
	}
	return cmd
}

// runCheckup reports settings that cannot be read as findings, since that is when people run it.
func runCheckup(cmd *cobra.Command) (result checkup, failed error) {
	result.Settings = []shownSetting{}
	e, err := engine.Open(engineOptions(cmd))
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			result.Findings = append(result.Findings, engine.Finding{Area: "settings", Level: event.Error, Text: line})
		}
		return result, exitUsage
	}
	defer e.Close()
	for _, setting := range e.Config.Settings {
		value := providers.Mask(settingJSON(setting.Value), e.Catalog().Secrets())
		result.Settings = append(result.Settings, shownSetting{setting.Key, value, setting.Source})
	}
	result.Findings = e.Doctor(cmd.Context())
	if slices.ContainsFunc(result.Findings, func(f engine.Finding) bool { return f.Level == event.Error }) {
		return result, exitFailed
	}
	return result, nil
}

// settingJSON writes a value as it is written in config.toml, but for a URL's password.
func settingJSON(value any) []byte {
	if duration, ok := value.(fmt.Stringer); ok {
		value = duration.String()
	}
	if address, err := url.Parse(fmt.Sprint(value)); err == nil && address.User != nil {
		value = address.Redacted()
	}
	return text.JSON(value)
}

func (c checkup) print() error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	if len(c.Settings) > 0 {
		fmt.Fprintln(table, "SETTING\tFROM\tVALUE")
		for _, s := range c.Settings {
			fmt.Fprintf(table, "%s\t%s\t%s\n", text.Printable(s.Key), text.Printable(cells.Tilde(s.Source)), text.Printable(string(s.Value)))
		}
		fmt.Fprintln(table)
	}
	signs := map[event.Level]string{event.Info: "✓", event.Warn: "!", event.Error: "✕"}
	counts := map[event.Level]int{}
	for _, f := range c.Findings {
		counts[f.Level]++
		lead := signs[f.Level] + " " + f.Area
		for line := range strings.SplitSeq(strings.TrimSpace(f.Text+"\n"+f.Fix), "\n") {
			fmt.Fprintf(table, "%s\t%s\n", lead, text.Printable(line))
			lead = ""
		}
	}
	fmt.Fprintf(table, "\n%s, %s.\n", text.Count(counts[event.Error], "problem"), text.Count(counts[event.Warn], "warning"))
	return table.Flush()
}
