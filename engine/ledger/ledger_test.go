package ledger

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"minder/engine/event"
	"minder/providers"
)

func begin(t testing.TB, store Store, id string) *Ledger {
	t.Helper()
	l := store.Open(id)
	t.Cleanup(func() { l.Close() })
	add(t, l, event.Started{Format: Format, ID: id}, event.Prompt{Text: "task of " + id})
	return l
}

func add(t testing.TB, l *Ledger, events ...event.Event) (records []event.Record) {
	t.Helper()
	for _, e := range events {
		more, err := l.Append(e)
		if err != nil {
			t.Error(err)
		}
		records = append(records, more...)
	}
	return records
}

func appendRaw(t *testing.T, path, data string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		_, err = file.WriteString(data)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		t.Fatal(err)
	}
}

func TestASessionInWhichNothingHappensLeavesNothing(t *testing.T) {
	store := Store(t.TempDir())
	l := store.Open("a")
	if err := l.Drive(); err != nil {
		t.Fatal(err)
	}
	add(t, l, event.Started{ID: "a"}, event.Notice{Text: "hello"})
	l.Close()
	if locks, _ := os.ReadDir(string(store) + "/locks"); len(store.ids()) > 0 || len(locks) > 0 {
		t.Errorf("left %v and %v", store.ids(), locks)
	}
}

func TestALedgerIsReadWholeHoweverItsLinesFall(t *testing.T) {
	store := Store(t.TempDir())
	l := begin(t, store, "a")
	sizes := append(slices.Repeat([]int{9000}, 200), 3<<20, 1, 9000)
	for _, size := range sizes {
		add(t, l, event.Note{Text: strings.Repeat("x", size)})
	}
	appendRaw(t, store.Path("a"), `{"kind":"no`)
	read, err := store.Read("a")
	for _, records := range [][]event.Record{read, l.All()} {
		if err != nil || len(records) != 2+len(sizes) {
			t.Fatalf("%d records, %v", len(records), err)
		}
		for i, r := range records[2:] {
			if note, _ := r.Event.(event.Note); r.Seq != i+3 || len(note.Text) != sizes[i] {
				t.Fatalf("line %d came as number %d, with %d bytes", i+3, r.Seq, len(note.Text))
			}
		}
	}
}

func TestOnlyOneDrives(t *testing.T) {
	store := Store(t.TempDir())
	first := begin(t, store, "a")
	if err := first.Drive(); err != nil {
		t.Fatal(err)
	}
	if err := store.Open("a").Drive(); !errors.Is(err, ErrDriven) {
		t.Errorf("a second driver got %v", err)
	}
	first.Close()
	next := store.Open("a")
	defer next.Close()
	if err := next.Drive(); err != nil {
		t.Errorf("after Close: %v", err)
	}
}

func TestWritersAgreeOnEveryLine(t *testing.T) {
	store := Store(t.TempDir())
	begin(t, store, "a")
	var writers sync.WaitGroup
	seen := make([][]event.Record, 4)
	for w := range seen {
		writers.Go(func() {
			l := store.Open("a")
			defer l.Close()
			seen[w], _ = l.Next()
			for i := range 100 {
				seen[w] = append(seen[w], add(t, l, event.Note{Text: fmt.Sprint(w, i)})...)
			}
		})
	}
	writers.Wait()
	all, _ := store.Read("a")
	if len(all) != 402 {
		t.Fatalf("%d lines", len(all))
	}
	for _, records := range seen {
		for i, r := range records {
			if r.Seq != i+1 || r.Event.Kind() == "note" && r.Event != all[i].Event {
				t.Fatalf("a writer saw %+v where the file has %+v", r, all[i])
			}
		}
	}
}

func TestDamageCostsOnlyItsOwnLine(t *testing.T) {
	store := Store(t.TempDir())
	begin(t, store, "a").Close()
	appendRaw(t, store.Path("a"), "\x00\x00garbage\n"+`{"kind":"reply","at":"x"}`+"\n"+`{"kind":"note","at":"2027-01-01T00:00:00.000Z","text":"to`)
	l := store.Open("a")
	defer l.Close()
	if records, _ := l.Next(); len(records) != 4 {
		t.Fatalf("read %d records; a line without its end may still be being written", len(records))
	}
	add(t, l, event.Note{Text: "after"})
	var got []string
	for _, r := range l.All() {
		got = append(got, fmt.Sprint(r.Event.Kind(), " ", Skipped(r)))
	}
	if want := "session false,prompt false,notice true,notice true,notice true,note false"; strings.Join(got, ",") != want {
		t.Errorf("got %v", got)
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	store := Store(t.TempDir())
	l := store.Open("a")
	add(t, l, event.Started{Format: Format + 1}, event.Prompt{})
	l.Close()
	if _, err := store.Read("a"); err == nil || !strings.Contains(err.Error(), "upgrade minder") {
		t.Errorf("got %v", err)
	}
}

func TestWhatTheDiskRefusedIsWrittenLater(t *testing.T) {
	store := Store(t.TempDir())
	l := begin(t, store, "a")
	good := l.file
	l.file, _ = os.Open(store.Path("a")) // refuses writes, as a full disk does
	if _, err := l.Append(event.Note{Text: "first"}); err == nil {
		t.Fatal("no error")
	}
	l.file.Close()
	l.file = good
	add(t, l, event.Note{Text: "second"})
	if all, _ := store.Read("a"); len(all) != 4 || all[2].Event != (event.Note{Text: "first"}) {
		t.Errorf("got %+v", all)
	}
}

func TestResolve(t *testing.T) {
	store := Store(t.TempDir())
	for _, id := range []string{"ab", "abc", "abd"} {
		begin(t, store, id)
	}
	for prefix, want := range map[string]string{"ab": "ab", "ABC": "abc", "a": "begins 3 session ids", "../x": "no session"} {
		if id, err := store.Resolve(prefix); id != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %q, %v", prefix, id, err)
		}
	}
}

func FuzzLineSurvivesARoundTrip(f *testing.F) {
	f.Add(`{"kind":"reply","at":"2027-01-01T00:00:00.000Z","message":{"blocks":[{"kind":"call"}]}}`)
	f.Add(`{"kind":"tool_call","at":"2027-01-01T00:00:00.000Z","id":"1","arguments":{"a":"\ud800"}}`)
	f.Fuzz(func(t *testing.T, line string) {
		first := decode([]byte(line), 1)
		encoded := Encode(nil, first)
		if strings.Count(string(encoded), "\n") != 1 {
			t.Fatalf("not one line: %q", encoded)
		}
		if again := decode(encoded, 1); again.Event.Kind() != first.Event.Kind() && again.Event.Kind() != "notice" {
			t.Fatalf("%q came back as %+v", encoded, again)
		}
	})
}

func BenchmarkRead5000Steps(b *testing.B) {
	store := Store(b.TempDir())
	l := begin(b, store, "a")
	for i := range 5000 {
		call := &providers.Call{ID: fmt.Sprint(i), Name: "read_file", Arguments: []byte(`{"path":"a.go"}`)}
		add(b, l,
			event.Reply{Message: &providers.Message{Blocks: []providers.Block{{Kind: providers.BlockCall, Call: call}}}},
			event.CallStarted{ID: call.ID, Name: call.Name, Arguments: call.Arguments},
			event.CallFinished{ID: call.ID, Content: strings.Repeat("\tline of \"code\"\n", 150)})
	}
	for b.Loop() {
		if _, err := store.Read("a"); err != nil {
			b.Fatal(err)
		}
	}
}
