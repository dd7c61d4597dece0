package snapshot

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/base/wire"
	"github.com/tickahead/tickahead/internal/world/schema"
	"github.com/tickahead/tickahead/internal/world/state"
)

const (
	testTickLength = time.Second / 60
	fullPacket     = 1150
)

// path is one direction of a link. Delays are in ticks.
type path struct {
	loss, duplicates float64
	delay, jitter    int
	flying           []datagram
}

type datagram struct {
	due   ident.Tick
	seq   uint64
	heard uint64 // of an ack
	data  []byte
	empty bool // it has no snapshot
}

func (p *path) send(random *rand.Rand, now ident.Tick, d datagram) {
	for again := true; again; again = random.Float64() < p.duplicates {
		d.due = now + ident.Tick(p.delay+random.IntN(p.jitter+1))
		if random.Float64() >= p.loss {
			p.flying = append(p.flying, d)
		}
	}
}

func (p *path) arrivals(now ident.Tick) (arrived []datagram) {
	p.flying = slices.DeleteFunc(p.flying, func(d datagram) bool {
		if d.due <= now {
			arrived = append(arrived, d)
		}
		return d.due <= now
	})
	return arrived
}

// session joins an encoder to a decoder as a connection does, and checks what
// the client holds after every packet.
type session struct {
	testing.TB
	random  *rand.Rand
	format  *Format
	history *History
	learner *Learner // nil for none
	encoder *Encoder
	decoder *Decoder

	world     *state.Frame
	scope     state.Scope
	tick      ident.Tick
	published map[ident.Tick]*state.Frame
	confirmed Confirmed
	knownAt   map[ident.ID]ident.Tick

	down, up       path
	models         path // reliable, so it must have no loss or jitter
	limit, packets int
	// deaf makes the client hear packets without decoding them.
	deaf bool
	// decoded, if set, is given each packet that comes by the link.
	decoded func(Packet)

	seq, heard       uint64
	ackSeq, ackHeard uint64
	sent             [][]byte // in the latest snapshot
	installs, stalls int
}

func newSession(t testing.TB, s *schema.Schema, seed uint64) *session {
	format := NewFormat(s, testTickLength)
	history := NewHistory(format)
	return &session{
		TB: t, random: rand.New(rand.NewPCG(seed, 2)), format: format, history: history,
		encoder: NewEncoder(history, viewer), decoder: NewDecoder(format, viewer),
		world: state.NewFrame(s), published: map[ident.Tick]*state.Frame{},
		scope: state.Scope{Player: viewer}, limit: fullPacket, packets: 4,
	}
}

// run passes that many ticks, calling change, if set, before each.
func (s *session) run(ticks int, change func(*state.Frame, ident.Tick)) {
	for range ticks {
		s.tick++
		if change != nil {
			change(s.world, s.tick)
		}
		s.serve()
		s.listen()
	}
}

func (s *session) serve() {
	for _, d := range s.up.arrivals(s.tick) {
		if d.seq > s.ackHeard {
			s.ackHeard = d.seq
			s.acknowledge(d.data, d.heard)
		}
	}
	s.publish()
	if s.learner != nil && s.encoder.Offer(s.learner.Model()) {
		s.models.send(s.random, s.tick, datagram{data: s.learner.Model().Bytes()})
	}
	s.sent = nil
	s.encoder.Begin(&s.scope)
	s.encoder.Limit(s.packets*s.limit*3/4, &s.scope)
	for len(s.sent) < 2*s.packets && s.encoder.Pending() {
		packet := s.next()
		s.sent = append(s.sent, packet)
		s.down.send(s.random, s.tick, datagram{seq: s.seq, data: packet})
	}
	if len(s.sent) == 0 {
		s.seq++
		s.stalls++
		s.down.send(s.random, s.tick, datagram{seq: s.seq, empty: true})
	}
	if s.learner != nil {
		if job := s.learner.Tick(); job != nil {
			job()
		}
	}
}

func (s *session) publish() {
	if s.published != nil {
		s.published[s.tick] = state.NewFrame(s.format.schema)
		s.published[s.tick].CopyFrom(s.world)
	}
	s.history.Publish(s.tick, s.world)
}

func (s *session) next() []byte {
	s.seq++
	packet := s.encoder.Next(nil, s.seq, s.limit, s.learner)
	if len(packet) > s.limit {
		s.Fatalf("tick %d: a packet of %d bytes, above the limit of %d", s.tick, len(packet), s.limit)
	}
	return packet
}

func (s *session) acknowledge(data []byte, heard uint64) {
	var ack Ack
	r := wire.NewReader(data)
	ack.Read(&r, heard)
	if r.Failed() || len(r.Rest()) > 0 {
		s.Fatalf("tick %d: the ack %x cannot be read", s.tick, data)
	}
	s.encoder.Acknowledge(&ack)
}

func (s *session) listen() {
	for _, d := range s.models.arrivals(s.tick) {
		if err := s.decoder.Install(d.data); err != nil {
			s.Fatalf("tick %d: %v", s.tick, err)
		}
		s.installs++
	}
	for _, d := range s.down.arrivals(s.tick) {
		s.heard = max(s.heard, d.seq)
		if d.empty || s.deaf {
			continue
		}
		packet, err := s.decoder.Decode(d.seq, d.data)
		if err != nil && !errors.Is(err, ErrStale) {
			s.Fatalf("tick %d, packet %d: %v", s.tick, d.seq, err)
		}
		if s.decoded != nil {
			s.decoded(packet)
		}
		if s.published != nil {
			s.check()
		}
	}
	s.ackSeq++
	s.up.send(s.random, s.tick, datagram{seq: s.ackSeq, heard: s.heard, data: s.ack()})
}

func (s *session) ack() []byte {
	w := wire.NewWriter(nil)
	s.decoder.WriteAck(&w, s.heard)
	return w.Bytes()
}

// check wants each entity to be what was published at its own tick, and that
// tick never to go back.
func (s *session) check() {
	s.decoder.Export(&s.confirmed, 0)
	if s.knownAt == nil {
		s.knownAt = map[ident.ID]ident.Tick{}
	}
	for t := range s.world.Tables {
		table := &s.format.schema.Tables[t]
		rows := &s.confirmed.Frame.Tables[t]
		for i, id := range rows.IDs {
			at := s.confirmed.KnownAt[t][i]
			want := find(s.published[at], id)
			audience := schema.Everyone
			if want == nil {
				s.Fatalf("tick %d: the client has %v of %s at tick %d, when there was none", s.tick, id, table.Name, at)
			}
			if table.Owner(want) == viewer {
				audience = schema.OwnerOnly
			}
			state.Mask(want, table.Lanes, audience)
			if !slices.Equal(rows.Row(i), want) {
				s.Fatalf("tick %d: %v of %s at tick %d is %v, want %v", s.tick, id, table.Name, at, rows.Row(i), want)
			}
			if at < s.knownAt[id] {
				s.Fatalf("tick %d: %v of %s went back from tick %d to %d", s.tick, id, table.Name, s.knownAt[id], at)
			}
			s.knownAt[id] = at
		}
	}
}

func (s *session) difference() string {
	s.decoder.Export(&s.confirmed, 0)
	return state.Difference(s.format.schema, s.confirmed.Frame, s.world, &s.scope)
}

func (s *session) wantAgreement() {
	s.Helper()
	if diff := s.difference(); diff != "" || !s.decoder.Ready() {
		s.Fatalf("tick %d: ready %t; %s", s.tick, s.decoder.Ready(), diff)
	}
}

// heal mends the link, and wants the client to catch up with a still world.
func (s *session) heal() {
	s.Helper()
	s.down, s.up = path{flying: s.down.flying}, path{flying: s.up.flying}
	s.run(2*reorderWindow, nil)
	s.wantAgreement()
}

// snapshot publishes the world as the next tick, and returns its one packet, unsent.
func (s *session) snapshot() datagram {
	s.tick++
	s.publish()
	s.encoder.Begin(&s.scope)
	data := s.next()
	return datagram{seq: s.seq, data: data}
}

func (s *session) deliver(d datagram) error {
	s.heard = max(s.heard, d.seq)
	_, err := s.decoder.Decode(d.seq, d.data)
	s.check()
	return err
}

func (s *session) mustDeliver(packets ...datagram) {
	s.Helper()
	for _, d := range packets {
		if err := s.deliver(d); err != nil {
			s.Fatalf("packet %d: %v", d.seq, err)
		}
	}
}

func (s *session) trackedCount() (count int) {
	for _, list := range s.encoder.tracker.tables {
		count += len(list.entries)
	}
	return count
}

func (s *session) storedVersions() (count int) {
	for t := range s.decoder.tables {
		count += len(s.decoder.tables[t].versions) - len(s.decoder.tables[t].free)
	}
	return count
}
