package snapshot

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/tickahead/tickahead/internal/base/wire"
)

// midMatch returns a session with bases, a model, and packets in flight. It is the same every time.
func midMatch(t testing.TB) *session {
	s := newSession(t, testSchema, 1)
	s.learner = NewLearner(s.format)
	s.published = nil
	s.down, s.up = path{loss: 0.2, delay: 1, jitter: 3}, path{delay: 1}
	s.run(firstTraining+10, newChurn(1, 3).step)
	return s
}

// addMutations seeds a target with data, and with copies that are cut short or have a bit flipped.
func addMutations(data []byte, add func([]byte)) {
	add(data)
	add(nil)
	add(bytes.Repeat([]byte{0xff}, 64))
	random := rand.New(rand.NewPCG(1, 3))
	for range 12 {
		altered := bytes.Clone(data)
		at := random.IntN(len(data))
		altered[at] ^= 1 << random.IntN(8)
		add(altered)
		add(data[:at])
	}
}

// visible is all that a decoder's user can see of it.
func (s *session) visible() []any {
	var world Confirmed
	s.decoder.Export(&world, 0)
	return []any{world, s.ack(), s.storedVersions(), s.decoder.Ready()}
}

func FuzzDecode(f *testing.F) {
	valid := midMatch(f).snapshot()
	addMutations(valid.data, func(data []byte) { f.Add(valid.seq, data) })
	f.Add(uint64(1<<64-1), valid.data)
	f.Fuzz(func(t *testing.T, seq uint64, data []byte) {
		s := midMatch(t)
		before := s.visible()
		if _, err := s.decoder.Decode(seq, data); err == nil {
			s.heard = max(s.heard, seq)
			s.visible()
			_, _ = s.decoder.Decode(seq+1, data)
			s.decoder.ExportWhole(new(Confirmed))
			return
		}
		if !reflect.DeepEqual(before, s.visible()) {
			t.Fatal("a refused packet changed the decoder")
		}
		s.run(10, nil)
		s.heal()
	})
}

func FuzzInstall(f *testing.F) {
	addMutations(midMatch(f).learner.Model().Bytes(), func(data []byte) { f.Add(data) })
	f.Fuzz(func(t *testing.T, data []byte) {
		s := midMatch(t)
		m, err := s.format.readModel(data)
		s.learner = nil
		if err != nil {
			before := s.visible()
			if s.decoder.Install(data) == nil || !reflect.DeepEqual(before, s.visible()) {
				t.Fatal("a malformed model changed the decoder")
			}
			return
		}
		// However poor a model is, it must code without loss.
		s.down.loss = 0
		for !s.encoder.Offer(m) {
			s.run(1, nil)
		}
		s.models.send(s.random, s.tick, datagram{data: data})
		s.run(15, newChurn(2, 3).step)
		s.heal()
		if s.encoder.model != m {
			t.Fatal("the encoder did not switch")
		}
	})
}

func FuzzAcknowledge(f *testing.F) {
	seed := midMatch(f)
	addMutations(seed.ack(), func(data []byte) { f.Add(seed.heard, data) })
	f.Add(uint64(0), []byte{0x7f})
	f.Add(uint64(1<<64-1), seed.ack())
	f.Fuzz(func(t *testing.T, heard uint64, data []byte) {
		var ack Ack
		r := wire.NewReader(data)
		ack.Read(&r, heard)
		if r.Failed() {
			return
		}
		for i, run := range ack.runs {
			if run.oldest == 0 || run.oldest > run.newest || run.newest > heard || i > 0 && run.newest >= ack.runs[i-1].oldest {
				t.Fatalf("the runs %v are out of order", ack.runs)
			}
		}
		// A client that lies may spoil its own snapshots, but the server must go on.
		s := midMatch(t)
		world := newChurn(2, 3)
		for range 10 {
			s.encoder.Acknowledge(&ack)
			world.step(s.world, s.tick)
			s.snapshot()
		}
	})
}
