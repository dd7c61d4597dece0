package conn

import (
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/stats"
)

// warmUp is the time after a join that rates, losses and corrections leave out.
const warmUp = 2 * time.Second

type meter struct {
	from           clock.Instant
	sent, received traffic
	// The play packets after number before are counted for loss.
	before, newest, arrived uint64
}

type traffic struct{ bytes, packets int64 }

func (m *meter) count(now clock.Instant, t *traffic, bytes int) {
	if now >= m.from {
		t.bytes += int64(bytes)
		t.packets++
	}
}

func (m *meter) countPlay(now clock.Instant, number uint64) {
	m.newest = max(m.newest, number)
	if now < m.from {
		m.before = m.newest
	} else if number > m.before {
		m.arrived++
	}
}

// Joined starts the warm-up.
func (c *Conn) Joined(now clock.Instant) { c.meter.from = now.Add(warmUp) }

// WarmedUp reports whether measures count yet.
func (c *Conn) WarmedUp(now clock.Instant) bool { return now >= c.meter.from }

// Loss returns the fraction of the peer's play packets that have not arrived.
func (c *Conn) Loss() float64 {
	expected := c.meter.newest - c.meter.before
	if expected == 0 {
		return 0
	}
	return float64(expected-c.meter.arrived) / float64(expected)
}

// Fill puts the ping and the rates in s.
func (c *Conn) Fill(now clock.Instant, s *stats.Client) {
	ping := c.Ping()
	s.PingMs, s.PingAvgMs, s.JitterMs = clock.Milliseconds(ping.Last()), clock.Milliseconds(ping.Mean()), clock.Milliseconds(ping.Spread())
	if now <= c.meter.from {
		return
	}
	up, down, elapsed := c.meter.received, c.meter.sent, float64(now.Sub(c.meter.from))/float64(time.Second)
	if c.isClient {
		up, down = down, up
	}
	s.UpBytesPerS, s.UpPacketsPerS = float64(up.bytes)/elapsed, float64(up.packets)/elapsed
	s.DownBytesPerS, s.DownPacketsPerS = float64(down.bytes)/elapsed, float64(down.packets)/elapsed
}
