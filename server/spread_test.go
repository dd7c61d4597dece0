package server

import (
	"sync"
	"testing"
)

func TestASpreaderRunsEveryWorkerAtOnce(t *testing.T) {
	var s spreader
	defer s.stop()
	for _, count := range []int{2, 5, 1, 3} {
		var started sync.WaitGroup
		started.Add(count)
		ran := make([]int, count)
		s.spread(count, func(worker int) {
			started.Done()
			started.Wait()
			ran[worker]++
		})
		for worker, times := range ran {
			if times != 1 {
				t.Errorf("worker %d of %d ran %d times", worker, count, times)
			}
		}
	}
}
