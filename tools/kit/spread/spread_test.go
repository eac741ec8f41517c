package spread

import (
	"slices"
	"sync/atomic"
	"testing"
)

func TestEachItemOnceAndInOrder(t *testing.T) {
	for _, n := range []int{0, 1, batch, batch + 1, 100*batch - 1} {
		items := make([]int, n)
		for i := range items {
			items[i] = i + 1
		}
		var calls atomic.Int64
		got := Map(items, func(item int) int {
			calls.Add(1)
			return item
		})
		if !slices.Equal(got, items) || int(calls.Load()) != n {
			t.Errorf("%d items took %d calls and gave %v", n, calls.Load(), got)
		}
	}
}
