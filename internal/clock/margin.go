package clock

import "time"

const (
	// marginSamples is 8.5 s at 60 Hz: enough to find the worst 1 in 200.
	marginSamples = 512
	tardyOneIn    = 200
	// maxMargin ignores outages, which no margin could have covered.
	maxMargin = 250 * time.Millisecond
	// marginSafety is for timers that wake late.
	marginSafety = 2 * time.Millisecond
	// firstMargin is the least that is used until there are settledSamples.
	firstMargin, settledSamples = 30 * time.Millisecond, 60
)

// margin finds how much more than its ping a client must lead by, for 99.5% of
// its inputs to be on time. A sample is the margin that an input would have
// needed, whatever the margin then was, so steering does not disturb it.
type margin struct {
	needs [marginSamples]time.Duration
	count int
	found time.Duration
}

func (m *margin) add(need time.Duration) {
	if need > maxMargin {
		return
	}
	m.needs[m.count%marginSamples] = need
	m.count++
	var worst [marginSamples/tardyOneIn + 1]time.Duration // descending, and at least zero
	needs := m.needs[:min(m.count, marginSamples)]
	for _, need := range needs {
		for i := len(worst) - 1; i >= 0 && need > worst[i]; i-- {
			if i+1 < len(worst) {
				worst[i+1] = worst[i]
			}
			worst[i] = need
		}
	}
	// The very worst is never used: a single stall would hold the margin up for seconds.
	m.found = worst[max(1, len(needs)/tardyOneIn)] + marginSafety
}

func (m *margin) value() time.Duration {
	if m.count < settledSamples {
		return max(m.found, firstMargin)
	}
	return m.found
}
