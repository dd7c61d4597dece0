package protocol

import (
	"math"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/wire"
	"github.com/tickahead/tickahead/stats"
)

// ReportGap is how often each end tells the other what only it knows. Reports
// carry totals, so a lost one needs no repeat.
const ReportGap = time.Second / 3

const (
	// timeUnit is the precision of times in reports and receipts.
	timeUnit   = 100 * time.Microsecond
	maxTimeMag = time.Hour
	shareScale = 10_000
	maxHeld    = 1 << 16
)

// ClientReport is what only a client knows.
type ClientReport struct {
	Dsync, DsyncAvg, Margin, Delay time.Duration
	Local, Remote                  Correction
	LossDown, Extrapolated         float64
}

// Correction sums up the corrections so far.
type Correction struct{ Mean, Max float64 }

// ServerReport is what only the server knows of a client.
type ServerReport struct {
	LateInputs, BaseResets, Held int
	// ByteLimit is the bytes a second that the server holds itself to.
	ByteLimit, Backlog int
	LossUp             float64
}

// Write writes the report.
func (c *ClientReport) Write(w *wire.Writer) {
	for _, d := range [...]time.Duration{c.Dsync, c.DsyncAvg, c.Margin, c.Delay} {
		writeTime(w, d, 10)
	}
	for _, correction := range [...]Correction{c.Local, c.Remote} {
		if w.Bool(correction.Max != 0) {
			w.Bits(uint64(math.Float32bits(float32(correction.Mean))), 32)
			w.Bits(uint64(math.Float32bits(float32(correction.Max))), 32)
		}
	}
	writeShare(w, c.LossDown)
	writeShare(w, c.Extrapolated)
}

// ReadClientReport reads what Write wrote. Check r for failure afterwards.
func ReadClientReport(r *wire.Reader) ClientReport {
	return ClientReport{readTime(r, 10), readTime(r, 10), readTime(r, 10), readTime(r, 10), readCorrection(r), readCorrection(r), readShare(r), readShare(r)}
}

func readCorrection(r *wire.Reader) Correction {
	if !r.Bool() {
		return Correction{}
	}
	return Correction{readDistance(r), readDistance(r)}
}

// readDistance always gives a finite number, which JSON needs.
func readDistance(r *wire.Reader) float64 {
	const largestFinite = 0x7f7fffff
	return float64(math.Float32frombits(uint32(min(r.Bits(32), largestFinite))))
}

// Fill copies the report into s.
func (c *ClientReport) Fill(s *stats.Client) {
	s.DsyncMs, s.DsyncAvgMs, s.MarginMs = clock.Milliseconds(c.Dsync), clock.Milliseconds(c.DsyncAvg), clock.Milliseconds(c.Margin)
	s.LocalCorrectionAvg, s.LocalCorrectionMax = c.Local.Mean, c.Local.Max
	s.RemoteCorrectionAvg, s.RemoteCorrectionMax = c.Remote.Mean, c.Remote.Max
	s.LossDown, s.ExtrapolatedFrames, s.InterpolationDelayMs = c.LossDown, c.Extrapolated, clock.Milliseconds(c.Delay)
}

// Write writes the report.
func (s *ServerReport) Write(w *wire.Writer) {
	for _, count := range [...]int{s.LateInputs, s.BaseResets, s.Held} {
		w.Uint(uint64(min(count, math.MaxInt32)), 0)
	}
	w.Uint(uint64(s.ByteLimit), 15)
	w.Uint(uint64(s.Backlog), 4)
	writeShare(w, s.LossUp)
}

// ReadServerReport reads what Write wrote. Check r for failure afterwards.
func ReadServerReport(r *wire.Reader) ServerReport {
	count := func(order uint) int { return int(r.Uint(order, math.MaxInt32)) }
	return ServerReport{count(0), count(0), count(0), count(15), count(4), readShare(r)}
}

// Fill copies the report into c.
func (s *ServerReport) Fill(c *stats.Client) {
	c.LateInputs, c.BaseResets, c.LossUp = s.LateInputs, s.BaseResets, s.LossUp
	c.HeldSnapshots, c.DownByteLimit, c.BacklogBytes = s.Held, float64(s.ByteLimit), s.Backlog
}

// Receipt goes with each snapshot packet, and says how the client's inputs and
// commands are arriving, and what the client has all of.
type Receipt struct {
	// Behind is the snapshot's tick less the last for which the server has the
	// client's inputs. It is negative while they are on time.
	Behind ident.Tick
	// Early is how long before its tick the tardiest input since the last
	// snapshot came, if any came.
	Early    time.Duration
	HasEarly bool
	// Commands is the low byte of how many of the client's the snapshot includes.
	Commands uint8
	// Unsettled is the ticks before the snapshot's whose events may be yet to
	// come, if that is known.
	Unsettled    ident.Tick
	HasUnsettled bool
	// Complete says that the client has all of the world since its join and the last cut.
	Complete bool
	// Held is how many snapshots the byte rate has held back since the last that was sent.
	Held int
}

// Write writes the receipt.
func (c Receipt) Write(w *wire.Writer) {
	w.Int(int64(c.Behind), 2)
	if w.Bool(c.HasEarly) {
		writeTime(w, c.Early, 8)
	}
	if w.Bool(c.Commands != 0) {
		w.Bits(uint64(c.Commands), 8)
	}
	if w.Bool(c.HasUnsettled) {
		w.Uint(uint64(c.Unsettled), 0)
	}
	w.Bool(c.Complete)
	w.Uint(uint64(min(c.Held, maxHeld)), 0)
}

// ReadReceipt reads what Write wrote. Check r for failure afterwards.
func ReadReceipt(r *wire.Reader) Receipt {
	c := Receipt{Behind: ident.Tick(r.Int(2, 1<<47)), HasEarly: r.Bool()}
	if c.HasEarly {
		c.Early = readTime(r, 8)
	}
	if r.Bool() {
		c.Commands = uint8(r.Bits(8))
	}
	if c.HasUnsettled = r.Bool(); c.HasUnsettled {
		c.Unsettled = ident.Tick(r.Uint(0, 1<<16))
	}
	c.Complete, c.Held = r.Bool(), int(r.Uint(0, maxHeld))
	return c
}

func writeTime(w *wire.Writer, d time.Duration, order uint) {
	w.Int(int64(min(max(d, -maxTimeMag), maxTimeMag).Round(timeUnit)/timeUnit), order)
}

func readTime(r *wire.Reader, order uint) time.Duration {
	return time.Duration(r.Int(order, int64(maxTimeMag/timeUnit))) * timeUnit
}

func writeShare(w *wire.Writer, share float64) { w.Uint(uint64(math.Round(share*shareScale)), 6) }

func readShare(r *wire.Reader) float64 { return float64(r.Uint(6, shareScale)) / shareScale }
