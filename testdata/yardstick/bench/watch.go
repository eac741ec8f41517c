package bench

import "time"

// Watch measures this program's descendants, for a benchmark that starts its
// own. Stop returns the processor time that they have used since, and their
// peak memory in bytes.
func Watch() (stop func() (cpu time.Duration, peak int)) {
	t := newTree()
	before, stopPeak := t.cpu()+reapedCPU(), t.watchPeak()
	return func() (time.Duration, int) { return t.cpu() + reapedCPU() - before, stopPeak() }
}
