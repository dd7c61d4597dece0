package netsim

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/clock"
	recfile "github.com/tickahead/tickahead/internal/record"
	"github.com/tickahead/tickahead/replay"
	"github.com/tickahead/tickahead/server"
)

// BenchmarkRecordingShare plays one tape to a server with and without a recording,
// over ten seconds that hold a keyframe. A real server compresses and writes off
// the tick, so that is timed apart.
func BenchmarkRecordingShare(b *testing.B) {
	const length = warmTape + 10*time.Second
	for _, players := range []int{8, 100} {
		b.Run(fmt.Sprintf("players=%d", players), func(b *testing.B) {
			game := withDrones(b, players, 0)
			tape := recordTapeOf(b, game, players, length)
			var blocks []recfile.Block
			timed := func(to io.Writer) time.Duration {
				n := beginTape(b, game, server.Config{MaxPlayers: players, Record: to}).network
				n.recording.write = func(block recfile.Block) error { blocks = append(blocks, block); return nil }
				tape.play(n.gate, 0, warmTape)
				blocks = blocks[:0]
				began := time.Now()
				tape.play(n.gate, warmTape, length)
				spent := time.Since(began)
				if report := n.gate.Report(clock.Instant(length)); len(report.Clients) != players || (len(blocks) > 0) != (to != nil) {
					b.Fatalf("the server has not followed the tape: %d clients, and %d blocks", len(report.Clients), len(blocks))
				}
				return spent
			}
			var without, with, writing []time.Duration
			for b.Loop() {
				without, with = append(without, timed(nil)), append(with, timed(io.Discard))
				began := time.Now()
				for _, block := range blocks {
					_ = block.Write(io.Discard)
				}
				writing = append(writing, time.Since(began))
			}
			// The difference is small beside the noise, which only ever adds.
			perTick := func(runs []time.Duration) float64 {
				return float64(slices.Min(runs)) / (length - warmTape).Seconds() / 60
			}
			b.ReportMetric(perTick(without), "plain-ns/tick")
			b.ReportMetric(perTick(with), "recorded-ns/tick")
			b.ReportMetric(perTick(writing), "writing-ns/tick")
		})
	}
}

// BenchmarkRecordedMatch records eight arena players, verifies the file, and seeks to ticks at random.
func BenchmarkRecordedMatch(b *testing.B) {
	for _, length := range []time.Duration{time.Minute, time.Hour} {
		b.Run(fmt.Sprintf("minutes=%.0f", length.Minutes()), func(b *testing.B) {
			var file bytes.Buffer
			game, link := withDrones(b, 8, 0), Link{RTT: 100 * ms, Jitter: 10 * ms, Loss: 0.02}
			if _, err := Run(game, Match{Players: 8, Duration: length, Link: link, Record: &file}); err != nil {
				b.Fatal(err)
			}
			began := time.Now()
			r, err := replay.Open(game, bytes.NewReader(file.Bytes()))
			opening := time.Since(began)
			if err != nil {
				b.Fatal(err)
			}
			err = r.Verify(b.Context())
			ticks, dice := r.Tick(), rand.New(rand.NewPCG(1, 1))
			for b.Loop() {
				// Back to the start first, or the short match would often need only to step on.
				b.StopTimer()
				if err == nil {
					err = r.SeekTo(0)
				}
				if b.StartTimer(); err == nil {
					err = r.SeekTo(1 + dice.Int64N(ticks))
				}
			}
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(file.Len()), "file-bytes")
			b.ReportMetric(float64(opening), "open-ns")
		})
	}
}
