// Package pace decides how much a connection sends, and in what size of packet:
// within a cap, and within what the link is found to carry.
package pace

import (
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/queue"
)

// Bucket is a token bucket that pays for one kind of traffic.
type Bucket int

// The buckets. The rate flows into each in this order until it is full, and the
// first three take no more than their shares. So snapshots always get the rest,
// and what they leave is spare, for any message.
const (
	Protocol Bucket = iota // events, models and settings
	Mail                   // the game's messages of high and normal priority
	LowMail
	Snapshots // or on a client, inputs
	Spare
	buckets
)

var (
	usualShares = [buckets]float64{1.0 / 2, 1.0 / 4, 1.0 / 32, 1, 1}
	// Events cannot be dropped or merged as snapshots can, so a backlog of them takes more.
	backlogShares = [buckets]float64{13.0 / 16, 1.0 / 16, 1.0 / 128, 1, 1}
)

const (
	// burst is how much of the rate a bucket can save up. The buckets that are spent along with
	// snapshots can save for the whole gap between two.
	burst = 50 * time.Millisecond
	// Under a cap, the buckets fill more slowly than the cap allows, so that a burst seldom reaches
	// it. The difference is a tenth of the cap, and at most maxHeadroom bytes a second.
	maxHeadroom = 2 * FullPacket
)

// Budget shares a byte rate out among token buckets, and holds every second to a cap. The zero
// value has no cap. Bytes include IP and UDP headers.
//
// Before it sends, a connection calls Fill with the rate that [Link] has found. It asks Open, Has
// or ForSnapshot what it may send, and reports what it did send with Spend. It is not safe for
// concurrent use.
type Budget struct {
	cap    int
	rate   float64
	at     clock.Instant
	levels [buckets]float64
	// gap is the time between snapshots, and need the least bytes that the next one takes. They set
	// how much the buckets can hold.
	gap  time.Duration
	need int

	second      queue.Of[spending] // kept only under a cap
	secondBytes int
}

type spending struct {
	at    clock.Instant
	bytes int
}

// SetCap sets the most bytes in any second, give or take a packet. Zero is no cap.
func (b *Budget) SetCap(bytes int) { b.cap = bytes }

// Fill brings the buckets up to now, for a link that carries that many bytes a second. backlog says
// that the protocol's messages are falling behind.
func (b *Budget) Fill(now clock.Instant, carries float64, backlog bool) {
	elapsed := max(0, now.Sub(b.at))
	if b.rate == 0 {
		elapsed = time.Second
		b.at = now
	}
	b.rate = carries
	b.at = max(b.at, now)
	if b.cap > 0 {
		b.rate = min(carries, float64(b.cap-min(b.cap/10, maxHeadroom)))
	}
	short := b.rate * burst.Seconds()
	// Here and elsewhere in the package, a conversion stops the compiler from fusing a product with
	// a sum, which some CPUs round differently.
	long := float64(b.rate * max(burst, b.gap).Seconds())
	depths := [buckets]float64{long, short, short, long + float64(b.need), short}
	inflow := b.rate * elapsed.Seconds()
	left := inflow
	shares := &usualShares
	if backlog {
		shares = &backlogShares
	}
	for a, share := range shares {
		added := min(left, inflow*share, float64(depths[a]*share)-b.levels[a])
		b.levels[a] += added
		left -= max(0, added)
	}
	for b.second.Len() > 0 && now.Sub(b.second.At(0).at) > time.Second {
		b.secondBytes -= b.second.Pop().bytes
	}
}

// Rate returns the bytes a second that are being shared out.
func (b *Budget) Rate() float64 { return b.rate }

// Open reports whether the cap leaves room for another packet of any kind.
func (b *Budget) Open() bool { return b.cap == 0 || b.secondBytes < b.cap }

// Has reports whether a bucket can pay for a packet. Any credit is enough, since a packet may
// overdraw it.
func (b *Budget) Has(a Bucket) bool { return b.levels[a] > 0 }

// ForSnapshot returns the bytes that a snapshot may take, or 0 if it must be
// held back for want of the least that it needs. gap is the time between snapshots.
func (b *Budget) ForSnapshot(need int, gap time.Duration) int {
	b.need = need
	b.gap = gap
	level := int(b.levels[Snapshots])
	// A snapshot may take several packets. Under a cap, only the last of them may go over it.
	if level < need || !b.Open() || b.cap > 0 && b.secondBytes+need > b.cap+SmallPacket/2 {
		return 0
	}
	if b.cap > 0 {
		return min(level, max(need, b.cap-b.secondBytes))
	}
	return level
}

// SaveUp lets the buckets save for twice the gap, until the next call of ForSnapshot.
func (b *Budget) SaveUp() { b.gap *= 2 }

// Trim takes from a bucket what it has saved beyond that many bytes.
func (b *Budget) Trim(a Bucket, bytes float64) { b.levels[a] = min(b.levels[a], bytes) }

// Forgive clears a bucket's debt.
func (b *Budget) Forgive(a Bucket) { b.levels[a] = max(0, b.levels[a]) }

// Spend charges a bucket for part or all of a packet.
func (b *Budget) Spend(a Bucket, bytes int) {
	// The debt is at most about a second of the rate, so that it is soon paid even if the rate has
	// fallen.
	b.levels[a] = max(b.levels[a]-float64(bytes), -max(b.rate, 2*FullPacket))
	if b.cap > 0 {
		b.second.Push(spending{b.at, bytes})
		b.secondBytes += bytes
	}
}
