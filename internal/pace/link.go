package pace

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
)

const (
	// The rates are in bytes a second. The least carries one full packet.
	MinRate, firstRate, maxRate = 1250, 24_000, 1 << 26

	// A round is the samples that one decision rests on. Its shortest round trip
	// stands for it, which leaves out most of the jitter.
	minRound, maxRound, roundSamples = 100 * time.Millisecond, 500 * time.Millisecond, 3
	// What the link delivers is measured over this many rounds.
	spanRounds = 4
	// Wander fades to a third in this many.
	wanderRounds = 200

	// queueLimit is the delay, beyond jitter and a snapshot's own sending, that means a queue.
	// Where the rate has not grown, it takes longQueue, since many links wander by less.
	queueLimit, longQueue = 25 * time.Millisecond, 80 * time.Millisecond
	// baseLife is how long the shortest round trip is believed.
	baseLife = 30 * time.Second
	// A delay that a lower rate has not reduced in this long is not of our making.
	drainTime = 400 * time.Millisecond
	// Packets that arrive this much further apart than they left have met a bottleneck.
	stretch = 1.07
	// This much more loss than is usual, beside a long delay, is a queue that overflows.
	overflowLoss = 0.1
	// maxStep keeps one stall from passing for jitter.
	maxStep = 250 * time.Millisecond

	// The growth in a round: near the last capacity found, and at most.
	slowGrowth, fastGrowth = 0.01, 0.25
	// Beyond this much of the last capacity the link has widened, and growth speeds up.
	widened = 1.15
)

// Link finds how many bytes a second a link carries. It backs off when the round
// trip grows, to below what is then being delivered, and otherwise grows for as
// long as it is what holds the sender back. Loss alone changes nothing.
type Link struct {
	rate, growth float64
	capacity     float64 // as last found, or 0

	base   [2]time.Duration // the shortest round trip in this half of baseLife, and in the last
	baseAt clock.Instant
	jitter time.Duration // the mean step from one round trip to the next
	// wander is how far the round trip has lately fallen by itself, as on a radio link.
	wander, fall time.Duration
	last         Sample
	// usualLoss is the share of packets lost while there is no queue.
	usualLoss float64
	samples   int64
	// burstBytes is the size of the latest snapshot.
	burstBytes int

	round  round
	marks  [spanRounds + 1]Sample // the latest rounds' shortest
	rounds int

	// The rounds in a row that were over the limit, and that were longer than the one before.
	queued, rises int
	episode       episode
}

// Sample is one acknowledged packet.
type Sample struct {
	SentAt    clock.Instant
	RoundTrip time.Duration
	// Bytes is all that had been sent with it, and wraps.
	Bytes uint32
	// Sent and Arrived count the packets whose fate is known by now.
	Sent, Arrived int64
}

type round struct {
	began    clock.Instant
	samples  int
	shortest Sample
	limited  bool
}

// episode is a time of backing off.
type episode struct {
	active     bool
	began      clock.Instant
	rateBefore float64
	// reference is a sample sent under the lower rate, from which the delay should fall.
	reference    Sample
	hasReference bool
}

// NewLink returns a link of which nothing is known.
func NewLink() Link {
	return Link{rate: firstRate, growth: fastGrowth, base: [2]time.Duration{time.Hour, time.Hour}}
}

// Rate returns the bytes a second to send at most.
func (l *Link) Rate() float64 { return l.rate }

// Limited notes that the sender has had more to send than the rate let it.
func (l *Link) Limited() { l.round.limited = true }

// Burst notes how many bytes a snapshot has sent at once.
func (l *Link) Burst(bytes int) { l.burstBytes = bytes }

// Add takes a sample.
func (l *Link) Add(now clock.Instant, s Sample) {
	if now.Sub(l.baseAt) > baseLife/2 {
		l.base, l.baseAt = [2]time.Duration{s.RoundTrip, l.base[0]}, now
	}
	l.base[0] = min(l.base[0], s.RoundTrip)
	r := &l.round
	if r.samples == 0 {
		r.began, r.shortest, r.samples = now, s, 1
	} else if s.SentAt != l.last.SentAt {
		r.samples++
	}
	if s.RoundTrip <= r.shortest.RoundTrip {
		r.shortest = s
	}
	// The same packet may be acknowledged many times, which shows only the way up.
	if l.samples > 0 && s.SentAt != l.last.SentAt {
		l.jitter += (min((s.RoundTrip-l.last.RoundTrip).Abs(), maxStep) - l.jitter) / time.Duration(min(l.samples, 32))
		l.samples++
	}
	l.last, l.samples = s, max(1, l.samples)
	length := now.Sub(r.began)
	if length >= maxRound || r.samples >= roundSamples && length >= max(minRound, l.shortest()/2) {
		l.rounds++
		l.marks[l.rounds%len(l.marks)] = r.shortest
		l.decide(now, r.shortest)
		l.rate, *r = min(max(l.rate, MinRate), maxRate), round{}
	}
}

func (l *Link) shortest() time.Duration { return min(l.base[0], l.base[1]) }

func (l *Link) decide(now clock.Instant, s Sample) {
	sending := time.Duration(float64(l.burstBytes) / l.rate * float64(time.Second))
	delay := s.RoundTrip - l.shortest() - max(l.jitter*3/2, l.wander) - min(sending, maxRound)
	rise := s.RoundTrip - l.mark(1).RoundTrip
	if l.rises++; rise <= 0 {
		l.rises = 0
	}
	if l.queued++; delay <= queueLimit {
		l.queued = 0
		l.usualLoss += (l.loss(s) - l.usualLoss) / float64(min(l.rounds, 16))
	}
	e := &l.episode
	byItself := -rise > l.couldDrain(s)
	if l.wander -= l.wander / wanderRounds; byItself {
		l.fall -= rise
		l.wander = max(l.wander, min(l.fall, maxStep))
	} else {
		l.fall = 0
	}
	switch {
	case e.active && delay > queueLimit/2, l.isQueue(s, delay):
		l.backOff(now, s, delay)
	case e.active && byItself:
		l.retract()
	case e.active:
		l.rate, l.growth, *e = l.capacity*0.9, slowGrowth, episode{}
	case l.round.limited && delay > queueLimit/3 && l.rate >= l.capacity:
		l.rate *= 1 + slowGrowth/4
	case l.round.limited:
		if l.rate > l.capacity*widened {
			l.growth = min(l.growth*1.5, fastGrowth)
		}
		l.rate *= 1 + l.growth
	case delay <= queueLimit && l.rate > l.capacity:
		l.capacity = 0 // the sender has all that it wants
	}
}

// isQueue reports whether a long delay is one that the sender is building.
func (l *Link) isQueue(s Sample, delay time.Duration) bool {
	// A few long rounds may be chance, the more so with jitter.
	chance := int(l.jitter / queueLimit)
	if l.round.limited && l.rate >= l.capacity {
		// The sender is trying for more than the link is known to carry.
		return l.queued > chance && (l.capacity > 0 || l.queued > 1)
	}
	// A queue goes on growing until it overflows, whereas a new route or a stall is one step.
	return l.queued > chance+1 && (delay > longQueue && l.rises > 2 || l.overflows(s))
}

// overflows reports whether each of the last two rounds has lost much more than is usual.
func (l *Link) overflows(s Sample) bool {
	limit := l.usualLoss + 2*overflowLoss
	return lossBetween(l.mark(1), &s) > limit && lossBetween(l.mark(2), l.mark(1)) > limit
}

// couldDrain returns the most that the lower rate could have taken off the delay in the last round.
func (l *Link) couldDrain(s Sample) time.Duration {
	if l.capacity == 0 {
		return 0
	}
	const doubt = 0.25 // of the capacity
	last := l.mark(1)
	elapsed, sending := s.SentAt.Sub(last.SentAt).Seconds(), float64(s.Bytes-last.Bytes)/l.capacity
	return time.Duration((max(0, elapsed-sending)+float64(elapsed*doubt))*float64(time.Second)) + 2*l.jitter + queueLimit/2
}

// retract ends an episode that was not of the sender's making.
func (l *Link) retract() {
	l.rate, l.capacity, l.growth, l.queued, l.episode = l.episode.rateBefore, 0, slowGrowth, 0, episode{}
}

func (l *Link) backOff(now clock.Instant, s Sample, delay time.Duration) {
	e := &l.episode
	delivered, saturated := l.delivery(s)
	if !e.active {
		*e, l.capacity = episode{active: true, began: now, rateBefore: l.rate}, delivered
	} else if saturated || delivered > l.capacity {
		l.capacity = delivered
	}
	// The longer the queue, the faster it is drained.
	l.rate = l.capacity * min(max(1-delay.Seconds(), 0.25), 0.85)

	switch since := s.SentAt.Sub(e.reference.SentAt); {
	case s.SentAt < e.began:
	case !e.hasReference, saturated, e.reference.RoundTrip-s.RoundTrip > max(since, drainTime)/16:
		e.reference, e.hasReference = s, true
	case since >= drainTime:
		// A longer route, or someone else's queue.
		l.base, l.baseAt = [2]time.Duration{s.RoundTrip, s.RoundTrip}, now
		l.retract()
	}
}

// delivery returns the bytes a second that the link has lately delivered, and
// whether it was given more than that.
func (l *Link) delivery(newest Sample) (rate float64, saturated bool) {
	oldest := l.mark(spanRounds)
	sending := newest.SentAt.Sub(oldest.SentAt)
	arriving := sending + newest.RoundTrip - oldest.RoundTrip
	if sending <= 0 || arriving <= 0 {
		return min(l.rate, max(l.capacity, MinRate)), false
	}
	rate, saturated = float64(newest.Bytes-oldest.Bytes)/arriving.Seconds(), arriving.Seconds() > sending.Seconds()*stretch
	overflow := max(0, l.loss(newest)-l.usualLoss)
	return rate * (1 - overflow/(1-l.usualLoss)), saturated || overflow > overflowLoss
}

// mark returns the sample that stands for an earlier round.
func (l *Link) mark(back int) *Sample { return &l.marks[max(1, l.rounds-back)%len(l.marks)] }

// loss returns the share of packets lost in the last few rounds.
func (l *Link) loss(newest Sample) float64 { return lossBetween(l.mark(spanRounds), &newest) }

func lossBetween(older, newer *Sample) float64 {
	sent, arrived := newer.Sent-older.Sent, newer.Arrived-older.Arrived
	return float64(max(0, sent-arrived)) / float64(max(1, sent))
}
