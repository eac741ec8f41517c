package demo

import (
	"strings"

	"minder/providers"
)

// step is one reply of the scripted model.
type step struct {
	thinks, says string
	calls        []call
	// runsCards delegates the cards that the last step made ready.
	runsCards bool
}

type call struct {
	name      string
	arguments args
}

type args = map[string]any

func (s step) callsFor(request *providers.Request) []call {
	if !s.runsCards {
		return s.calls
	}
	var calls []call
	for _, block := range request.Messages[len(request.Messages)-1].Blocks {
		if block.Result != nil && strings.Contains(block.Result.Content, "[todo]") { // "created t-4k9x2m [todo] …"
			calls = append(calls, call{"agent", args{"task_id": strings.Fields(block.Result.Content)[1]}})
		}
	}
	return calls
}

const (
	docsCard  = "Add a usage example to README.md."
	totalCard = "Add total, which sums amounts, with a test."
)

// scripts returns each conversation's steps, by words of its first message.
func scripts() map[string][]step {
	return map[string][]step{Task: append(mend(), delegate()...), docsCard: writeDocs(), totalCard: addTotal()}
}

func edit(path, before, after string) call {
	return call{"edit_file", args{"path": path, "old_string": before, "new_string": after}}
}

func runTests() call { return call{"bash", args{"command": testCommand}} }

// todos returns the list with so many items done, and the next under way.
func todos(done int) call {
	var list []args
	for i, content := range []string{"Find out why the tests fail", "Fix dollars", "Hand the follow-ups to the board"} {
		status := "pending"
		if i < done {
			status = "completed"
		} else if i == done {
			status = "in_progress"
		}
		list = append(list, args{"content": content, "status": status})
	}
	return call{"todo_write", args{"todos": list}}
}

// mend makes half a fix and calls it done, which minder's own checks catch.
func mend() []step {
	const split = "  whole=$((cents / 100))\n  part=$((cents % 100))\n"
	return []step{
		{thinks: "First see what fails, and where the formatting lives.", calls: []call{todos(0), runTests(), {"grep", args{"pattern": "dollars"}}}},
		{calls: []call{{"read_file", args{"path": "price.sh"}}}},
		{
			says:  "The cents are not padded, so 1205 prints as `$12.5`.",
			calls: []call{todos(1), edit("price.sh", "%d.%d", "%d.%02d")},
		},
		{says: "Fixed. All tests pass."},
		{
			says: "I had not run them. Refunds still fail: the sign lands on both halves.",
			calls: []call{
				edit("price.sh", "  cents=$1\n"+split+"  printf '$%d.%02d\\n' ", "  cents=${1#-}\n  sign=${1%\"$cents\"}\n"+split+"  printf '%s$%d.%02d\\n' \"$sign\" "),
				runTests(),
			},
		},
	}
}

func delegate() []step {
	card := func(title, instruction, status string) call {
		return call{"task", args{"action": "create", "title": title, "instruction": instruction, "status": status, "check": testCommand}}
	}
	return []step{
		{says: "All three pass now. Two follow-ups can run side by side, in worktrees.", calls: []call{
			todos(2),
			card("Document dollars", docsCard, "todo"),
			card("Add a total", totalCard, "todo"),
			card("Group thousands", "Print 123456 as $1,234.56.", "backlog"),
		}},
		{runsCards: true},
		{calls: []call{todos(3)}},
		{says: "`dollars` in **price.sh** now pads the cents and puts the sign first:\n\n" +
			"```sh\ndollars 1205   # $12.05\ndollars -250   # -$2.50\n```\n\n" +
			"Two cards passed their checks, and wait on the board for your review."},
	}
}

func writeDocs() []step {
	return []step{
		{calls: []call{{"read_file", args{"path": "README.md"}}, {"read_file", args{"path": "price.sh"}}}},
		{thinks: "One example of a price and one of a refund will cover it.", calls: []call{
			edit("README.md", "`sh test.sh`.\n", "`sh test.sh`.\n\n    . ./price.sh\n    dollars 1205   # $12.05\n    dollars -250   # -$2.50\n"),
		}},
		{says: "README.md now shows a price and a refund."},
	}
}

func addTotal() []step {
	const total = "# total CENTS... prints their sum.\ntotal() {\n  sum=0\n  for each in \"$@\"; do sum=$((sum + each)); done\n  dollars $sum\n}\n\n"
	return []step{
		{calls: []call{{"read_file", args{"path": "price.sh"}}, {"read_file", args{"path": "test.sh"}}}},
		{calls: []call{edit("price.sh", "# dollars CENTS", total+"# dollars CENTS")}},
		{calls: []call{
			{"write_file", args{"path": "total_test.sh", "content": ". ./price.sh\n[ \"$(total 1250 -250)\" = '$10.00' ]\n"}},
			{"bash", args{"command": "sh total_test.sh"}},
		}},
		{says: "`total` sums its arguments, and total_test.sh passes."},
	}
}
