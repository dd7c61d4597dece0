package gate

import (
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/conn"
	"github.com/tickahead/tickahead/internal/measure"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/stats"
)

// Event is a client's join, with the end Connected, or its refusal or leave.
type Event struct {
	Client stats.Client
	Path   conn.Path
	Text   string
}

// desk is what a door and a hall each have: packets to send, and a tally of drops and ends.
type desk struct {
	out       conn.Outbox
	tell      func(Event) // or nil
	nextSweep clock.Instant

	drops     protocol.Drops
	quarters  measure.Quarters
	dropRates [len(protocol.Drops{})]measure.Count
	ends      map[stats.End]int64
}

func newDesk(now clock.Instant, notify func(Event)) desk {
	return desk{tell: notify, nextSweep: now, quarters: measure.NewQuarters(now), ends: map[stats.End]int64{}}
}

// Outgoing returns the packets to send. They are valid until the next call of any method.
func (d *desk) Outgoing() []conn.Packet { return d.out.Drain() }

// Count counts packets that the driver has dropped.
func (d *desk) Count(drop protocol.Drop, count int) { d.drops[drop] += count }

func (d *desk) swept(now clock.Instant) {
	if d.nextSweep = now.Add(sweepGap); d.quarters.Ended(now) {
		for drop, total := range d.drops {
			d.dropRates[drop].Roll(int64(total))
		}
	}
}

func (d *desk) notify(p *peer, client stats.Client, text string) {
	if client.End != stats.Connected {
		d.ends[client.End]++
	}
	if d.tell != nil {
		d.tell(Event{client, p.conn.Path(), text})
	}
}

// AddTally adds the drops and ends to s.
func (d *desk) AddTally(s *stats.Server) {
	own := stats.Server{DroppedPackets: d.drops.ByName(), Ends: d.ends}
	own.Measures.DroppedPackets = map[string]stats.Count{}
	for drop, total := range d.drops {
		if drop := protocol.Drop(drop); drop != protocol.Taken && total > 0 {
			own.Measures.DroppedPackets[drop.Name()] = d.dropRates[drop].Read(&d.quarters, int64(total))
		}
	}
	measure.AddTallies(s, &own)
}
