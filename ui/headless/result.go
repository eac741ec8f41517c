package headless

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"minder/engine"
	"minder/engine/event"
	"minder/engine/ledger"
	"minder/gauges"
	"minder/providers"
	"minder/tools/kit/text"
)

// Result is what `--output json` prints. One of Answer and Error is null.
type Result struct {
	Provider     string        `json:"provider"`
	Model        string        `json:"model"`
	Answer       *string       `json:"answer"`
	Error        *string       `json:"error"`
	SessionID    *string       `json:"session_id"`
	Verdict      event.Verdict `json:"verdict"`
	FilesChanged []string      `json:"files_changed"`
	Denied       []Denied      `json:"denied"`
	Usage        Usage         `json:"usage"`
	Gauges       gauges.Scores `json:"gauges"`

	// Doubts and Remarks are the receipt's: why it is not verified, and what the checks left open.
	Doubts  []event.Doubt `json:"doubts,omitempty"`
	Remarks []string      `json:"remarks,omitempty"`

	Ending event.Ending `json:"-"`
	// Unmet says that planned checks failed or could not run.
	Unmet bool `json:"-"`
}

// Denied is a call that was refused.
type Denied struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Reason names the flag or rule that would allow it, where one would.
	Reason string `json:"reason"`
}

// Usage is what a run used, its subagents included.
type Usage struct {
	providers.Usage
	// Cost is null when a price is unknown.
	Cost *float64 `json:"cost_usd"`
}

// Kind names the last line of stream-json.
func (Result) Kind() string { return "result" }

func blankResult() Result {
	return Result{Verdict: event.VerdictNoChanges, FilesChanged: []string{}, Denied: []Denied{}}
}

func resultOf(ctx context.Context, s *engine.Session, ended event.TurnEnded) Result {
	status, answer := s.Status(), s.Tally().Answer
	r := blankResult()
	r.Provider, r.Model, r.SessionID = status.Provider, status.Model, &s.ID
	r.Usage = Usage{status.Usage, status.Cost}
	r.Ending, r.Gauges = ended.Ending, s.Meter().Scores()
	standing := s.Standing(ctx)
	r.Verdict, r.Unmet, r.Doubts, r.Remarks = standing.Verdict, standing.Unmet, standing.Doubts, standing.Remarks
	for _, change := range s.SessionChanges() {
		r.FilesChanged = append(r.FilesChanged, change.Path)
	}
	switch ended.Ending {
	case event.Finished:
		r.Answer = &answer
	case event.Interrupted:
		r.Error = new("interrupted")
	case event.Failed:
		r.Error = &ended.Error
	}
	return r
}

// settle fails a run that was kept from giving any answer.
func (r *Result) settle(denied []Denied, stop providers.Stop) {
	r.Denied = append(r.Denied, denied...)
	switch {
	case r.Answer == nil || strings.TrimSpace(*r.Answer) != "":
	case stop == providers.StopRefusal:
		r.fail("the run ended with no answer, since the model declined")
	case stop == providers.StopMaxTokens:
		r.fail("the run ended with no answer, at the model's output limit")
	case len(denied) > 0:
		r.fail("the run ended with no answer after a call was refused: " + denied[len(denied)-1].Reason)
	}
}

func (r *Result) fail(reason string) { r.Ending, r.Answer, r.Error = event.Failed, nil, &reason }

// print writes the result to stdout, unless that has shown the answer as it came.
func (r Result) print(format Format, streamed bool) (err error) {
	switch {
	case format == JSON:
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(r)
	case format == StreamJSON:
		_, err = os.Stdout.Write(ledger.Encode(nil, event.Now(r)))
	case !streamed && r.Answer != nil && *r.Answer != "":
		_, err = fmt.Println(strings.TrimRight(text.Printable(*r.Answer), "\n"))
	}
	return err
}

// Refuse prints the result of a run that could not start, and returns err.
func Refuse(format Format, err error) error {
	r := blankResult()
	r.fail(err.Error())
	_ = r.print(format, false) // the caller reports err on stderr
	return err
}
