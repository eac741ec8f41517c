// Package spread runs a loop on all cores.
package spread

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// batch is how many items a core takes at once. A loop of no more starts no goroutine.
const batch = 32

// Each calls work for every number from 0 up to n, in no order, and returns when all are done.
func Each(n int, work func(i int)) {
	var taken atomic.Int64
	run := func() {
		for {
			from := int(taken.Add(batch)) - batch
			if from >= n {
				return
			}
			for i := from; i < min(from+batch, n); i++ {
				work(i)
			}
		}
	}
	var helpers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, (n-1)/batch) {
		helpers.Go(run)
	}
	run()
	helpers.Wait()
}

// Map returns what convert makes of each item, in their order.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	Each(len(items), func(i int) { converted[i] = convert(items[i]) })
	return converted
}
