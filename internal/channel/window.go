package channel

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
)

const (
	minWindow, firstWindow, maxWindow = MaxPacket, 4 * MaxPacket, 1 << 20
	// On a short path the window is held to maxRate bytes a second, or to
	// smallWindow, which a socket's buffer takes with room for the snapshots.
	maxRate, smallWindow = 4 << 20, 48 * MaxPacket

	// queueTarget is the delay that messages may add to the path, beyond its jitter.
	queueTarget = 15 * time.Millisecond
	// baseLife is how long the shortest round trip is believed, since routes change.
	baseLife = 30 * time.Second
	// A round with minLost packets lost, and more than a third, has overrun a
	// queue too short to show delay. Less is taken for random loss.
	minLost = 8

	// firstWait is how long a packet waits for its ack before any round trip is known.
	firstWait = 250 * time.Millisecond
	// With no ack at all the wait doubles, up to this many times.
	maxBackoff = 3
)

// window is how many bytes may be in flight. Once a round trip it grows if it
// was filled, and shrinks if the round trip has grown, so that messages never
// build a queue for snapshots and inputs to wait in.
type window struct {
	size, inFlight int
	cautious       bool // it has had to shrink
	backoff        int

	latest time.Duration
	// base is the shortest round trip in this half of baseLife, and in the last.
	base   [2]time.Duration
	baseAt clock.Instant

	round round
}

type round struct {
	end           uint64 // the packet whose ack ends it
	shortest      time.Duration
	acked, lost   int
	filled, timed bool
}

func newWindow() window {
	return window{size: firstWindow, base: [2]time.Duration{time.Hour, time.Hour}}
}

// open reports whether a packet that is waiting may go.
func (w *window) open() bool {
	open := w.inFlight+MaxPacket/2 < w.size
	w.round.filled = w.round.filled || !open
	return open
}

func (w *window) sent(size int)  { w.inFlight += size }
func (w *window) acked(size int) { w.inFlight, w.round.acked = w.inFlight-size, w.round.acked+1 }

func (w *window) lost(size int, wasLast bool) {
	w.inFlight, w.round.lost = w.inFlight-size, w.round.lost+1
	if !wasLast {
		return
	}
	// A single silence is often chance. Several mean that the path has gone.
	if w.backoff = min(w.backoff+1, maxBackoff+1); w.backoff > maxBackoff {
		w.size = min(w.size, firstWindow)
	}
}

// wait returns how long a packet may go unacknowledged before it counts as lost.
func (w *window) wait(path Path) time.Duration {
	wait := max(path.Ping+4*path.Spread, w.latest*5/4) + 25*time.Millisecond
	if path.Ping == 0 && w.latest == 0 {
		wait = firstWait
	}
	return wait << max(0, w.backoff-1)
}

// measure takes the round trip of packet number. newest is the last packet sent.
func (w *window) measure(now clock.Instant, trip time.Duration, number, newest uint64, path Path) {
	if now.Sub(w.baseAt) > baseLife/2 {
		w.base, w.baseAt = [2]time.Duration{trip, w.base[0]}, now
	}
	w.latest, w.backoff, w.base[0] = trip, 0, min(w.base[0], trip)
	r := &w.round
	if !r.timed || trip < r.shortest {
		r.shortest, r.timed = trip, true
	}
	if number < r.end {
		return
	}
	base := min(w.base[0], w.base[1])
	switch {
	case r.shortest > base+queueTarget+2*path.Spread:
		w.size, w.cautious = max(w.size/2, int(int64(w.size)*int64(base)/int64(r.shortest))), true
	case r.lost >= minLost && 2*r.lost > r.acked:
		w.size, w.cautious = w.size*3/4, true
	case r.filled && w.cautious:
		w.size += w.size / 16
	case r.filled:
		w.size += w.size / 4
	}
	w.size = max(minWindow, min(w.size, max(smallWindow, int(min(maxWindow, maxRate*int64(base)/int64(time.Second))))))
	*r = round{end: newest + 1}
}
