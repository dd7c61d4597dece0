package server

import (
	"testing"
	"time"
)

func TestOnlyABusyServerLetsPacketsGather(t *testing.T) {
	var g gatherer
	now := time.Unix(1, 0)
	for _, c := range []struct {
		perMillisecond      int
		untilTick, wantWait time.Duration
	}{
		{1, time.Second, 0},
		{8, time.Second, gatherTime},
		{8, gatherTime / 4, gatherTime / 4},
		{largeBatch, time.Second, 0},
		{1, time.Second, 0},
	} {
		var wait time.Duration
		for range 250 {
			now = now.Add(time.Millisecond)
			g.count(c.perMillisecond)
			wait = g.wait(now, now.Add(c.untilTick))
		}
		if wait != c.wantWait {
			t.Errorf("%+v: it waits %v", c, wait)
		}
	}
}
