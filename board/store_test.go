package board

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func add(t testing.TB, s *Store, title string, edit Edit) *Card {
	t.Helper()
	edit.Title = &title
	card, err := s.Add(func(c *Card) error { return edit.Apply(c, "a test") })
	if err != nil {
		t.Fatal(err)
	}
	return card
}

func load(t testing.TB, s *Store) *Board {
	t.Helper()
	b, err := s.Load()
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func change(s *Store, id string, edit Edit) error {
	_, err := s.Update(id, func(c *Card) error { return edit.Apply(c, "a test") })
	return err
}

func start(c *Card) error {
	c.Status = InProgress
	return nil
}

func wantReady(t *testing.T, s *Store, want ...string) {
	t.Helper()
	var got []string
	b := load(t, s)
	for _, card := range b.Column(Todo) {
		if b.IsReady(card) {
			got = append(got, card.Title)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("ready: %q, want %q", got, want)
	}
}

func TestReadinessFollowsPriorityAgeAndDependencies(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, "low", Edit{Priority: new("low")})
	first := add(t, s, "first", Edit{})
	add(t, s, "second", Edit{})
	add(t, s, "later", Edit{Status: new("backlog")})
	add(t, s, "urgent", Edit{Priority: new("HIGH"), DependsOn: &[]string{"First"}})
	wantReady(t, s, "first", "second", "low")
	for _, step := range [][]string{{"cancelled"}, {"review"}, {"done", "urgent"}} {
		if err := change(s, first.ID, Edit{Status: &step[0]}); err != nil {
			t.Fatal(err)
		}
		wantReady(t, s, append(step[1:], "second", "low")...)
	}
}

func TestBadDependenciesAreRefused(t *testing.T) {
	s := Open(t.TempDir())
	a := add(t, s, "a", Edit{})
	b := add(t, s, "b", Edit{DependsOn: &[]string{a.ID[2:6]}})
	for name, want := range map[string]string{
		b.ID:       fmt.Sprintf("cycle: %s → %s → %[1]s", a.ID, b.ID),
		a.ID:       "cycle",
		"t-nobody": "no card is called",
	} {
		if err := change(s, a.ID, Edit{DependsOn: &[]string{name}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("depending on %s: got %v, want %s", name, err, want)
		}
	}
	if err := s.Remove(a.ID); err == nil {
		t.Error("removed a card that another depends on")
	}
	wantReady(t, s, "a")
}

func TestAnUnreadableCardIsShownAndLeftAlone(t *testing.T) {
	s := Open(t.TempDir())
	card := add(t, s, "a", Edit{})
	wantReady(t, s, "a")
	const broken = "---\ntitle: a\nstatus: doing\n---\n"
	if err := os.WriteFile(s.Path(card.ID), []byte(broken), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := load(t, s).Cards[0]; got.Status != Blocked || !strings.Contains(got.Error, s.Path(card.ID)+": line 3") {
		t.Errorf("got %+v", got)
	}
	err := change(s, card.ID, Edit{Note: "hello"})
	if data, _ := os.ReadFile(s.Path(card.ID)); err == nil || string(data) != broken {
		t.Errorf("error %v, file %q", err, data)
	}
}

func TestOneOfManyGetsTheLeaseAndNoEditIsLost(t *testing.T) {
	dir := t.TempDir()
	card := add(t, Open(dir), "a", Edit{})
	var (
		group  sync.WaitGroup
		leases [16]*Lease
		won    atomic.Int32
	)
	for i := range leases {
		group.Go(func() {
			s := Open(dir)
			var err error
			if leases[i], err = s.Claim(card.ID, start); err == nil {
				won.Add(1)
			} else if !errors.Is(err, ErrLeased) {
				t.Error(err)
			}
			if err := change(s, card.ID, Edit{Note: "x"}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	got := load(t, Open(dir)).Cards[0]
	if won.Load() != 1 || !got.Leased || got.Status != InProgress || strings.Count(got.Notes, "x") != len(leases) {
		t.Errorf("%d leases, card %+v", won.Load(), got)
	}
	for _, lease := range leases {
		lease.lock.Close()
	}
}

func TestACrashFreesItsCardButNotOneMovedByHand(t *testing.T) {
	s := Open(t.TempDir())
	add(t, s, "by hand", Edit{Status: new("in-progress")})
	lease, err := s.Claim(add(t, s, "crashed", Edit{}).ID, start)
	if err != nil {
		t.Fatal(err)
	}
	wantReady(t, s)
	lease.lock.Close() // what the system does for a killed process
	wantReady(t, s, "crashed")
}

func TestWatchHearsAnotherStore(t *testing.T) {
	dir := t.TempDir()
	changed, err := Open(dir).Watch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	add(t, Open(dir), "a", Edit{})
	if _, open := <-changed; !open {
		t.Error("the watch ended")
	}
}

func BenchmarkLoad2000Cards(b *testing.B) {
	dir := b.TempDir()
	s := Open(dir)
	for i := range 2000 {
		add(b, s, fmt.Sprint("Card: number ", i), Edit{
			Instruction: new(strings.Repeat("Some words about the work.\n", 10)),
			Acceptance:  &[]string{"one", "two"}, Labels: &[]string{"a", "b"}, Check: new("go test ./..."),
		})
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			load(b, Open(dir))
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			load(b, s)
		}
	})
}
