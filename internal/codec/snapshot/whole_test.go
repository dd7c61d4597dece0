package snapshot

import (
	"slices"
	"testing"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/state"
)

func TestAWholeSnapshotIsTheWorldOfItsTick(t *testing.T) {
	for seed, link := range []path{
		{loss: 0.1, duplicates: 0.1, delay: 4, jitter: 3},
		{loss: 0.1},
		{jitter: 6},
		{loss: 0.02, delay: 1, jitter: 12},
	} {
		s := newSession(t, testSchema, uint64(seed))
		s.down = link
		s.limit = 100
		s.packets = 16
		var whole Confirmed
		var wholeTick ident.Tick
		overtaken := 0
		s.decoded = func(packet Packet) {
			if packet.Whole {
				wholeTick = packet.Tick
			}
			if !s.decoder.ExportWhole(&whole) {
				return
			}
			if whole.Tick < s.decoder.tick {
				overtaken++
			}
			if diff := state.Difference(testSchema, whole.Frame, s.published[wholeTick], &s.scope); diff != "" || whole.Tick != wholeTick {
				t.Fatalf("seed %d: the whole snapshot is of tick %d, want %d; %s", seed, whole.Tick, wholeTick, diff)
			}
			if ticks := slices.Concat(whole.KnownAt...); slices.Min(ticks) != wholeTick || slices.Max(ticks) != wholeTick {
				t.Fatalf("seed %d: the snapshot of tick %d has rows of %v", seed, wholeTick, ticks)
			}
		}
		s.run(200, newChurn(uint64(seed), 10).step)
		if overtaken < 20 {
			t.Errorf("seed %d: only %d exports had later packets to leave out", seed, overtaken)
		}
	}
}

// split returns the packets of a new snapshot of about that many bytes, unsent.
func (s *session) split(budget int) (packets []datagram) {
	s.tick++
	s.publish()
	s.encoder.Begin(&s.scope)
	s.encoder.Limit(budget, &s.scope)
	for s.encoder.Pending() {
		data := s.next()
		packets = append(packets, datagram{seq: s.seq, data: data})
	}
	return packets
}

func newCrowdedSession(t *testing.T) *session {
	s := newSession(t, testSchema, 1)
	s.limit = 100
	for i := range 40 {
		put(s.world, entityID(ships, 0, i), 1, s.random.Int32())
	}
	return s
}

func TestASnapshotIsWholeWithWhicheverPacketComesLast(t *testing.T) {
	for late := range 3 {
		s := newCrowdedSession(t)
		packets := s.split(1 << 20)
		at := late * (len(packets) - 1) / 2
		order := slices.Concat(packets[:at], packets[at+1:], packets[at:at+1])
		for i, d := range order {
			packet, err := s.decoder.Decode(d.seq, d.data)
			if err != nil || len(order) < 3 || packet.OverBudget || packet.Whole != (i == len(order)-1) {
				t.Fatalf("with packet %d of %d late, arrival %d is %+v: %v", at, len(order), i, packet, err)
			}
		}
	}
}

func TestASnapshotOverBudgetIsNeverWhole(t *testing.T) {
	s := newCrowdedSession(t)
	for _, d := range s.split(150) {
		packet, err := s.decoder.Decode(d.seq, d.data)
		if err != nil || packet.Whole || !packet.OverBudget {
			t.Fatalf("packet %d is %+v: %v", d.seq, packet, err)
		}
	}
	if s.decoder.ExportWhole(new(Confirmed)) {
		t.Error("it exports a whole snapshot")
	}
}
