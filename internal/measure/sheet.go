package measure

import (
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/stats"
)

// Sheet keeps a stats.Measures, at either end of a connection.
type Sheet struct {
	Quarters
	Ping, InputEarly, SnapshotBytes                  Level
	Jitter, LossUp, LossDown, Dsync, Margin, Delay   Level
	Speed, Replay, LocalCorrection, RemoteCorrection Level

	// CountsFrom is the end of the warm-up, which the levels' totals leave out.
	CountsFrom clock.Instant
	counts     bool // for the open quarter
	traffic    Traffic
}

const levelKinds = 13

func (s *Sheet) levels() [levelKinds]*Level {
	return [...]*Level{
		&s.Ping, &s.Jitter, &s.LossUp, &s.LossDown, &s.Dsync, &s.Margin, &s.InputEarly, &s.Speed, &s.Replay,
		&s.LocalCorrection, &s.RemoteCorrection, &s.Delay, &s.SnapshotBytes,
	}
}

// Roll is for when Ended is true.
func (s *Sheet) Roll(totals Totals) {
	for _, level := range s.levels() {
		level.Roll(s.counts)
	}
	s.counts = s.ends[0] >= s.CountsFrom
	s.traffic.Roll(totals)
}

// Read sets m.
func (s *Sheet) Read(m *stats.Measures, totals Totals) {
	levels := s.levels()
	for i, level := range [levelKinds]*stats.Level{
		&m.PingMs, &m.JitterMs, &m.LossUp, &m.LossDown, &m.DsyncMs, &m.MarginMs, &m.InputEarlyMs, &m.Speed, &m.ReplayDepth,
		&m.LocalCorrection, &m.RemoteCorrection, &m.InterpolationDelayMs, &m.SnapshotBytes,
	} {
		*level = levels[i].Read(s.counts)
	}
	m.Traffic = s.traffic.Read(&s.Quarters, totals)
}
