package snapshot

import (
	"bytes"
	"math"
	"testing"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/codec/rowmodel"
	"github.com/tickahead/tickahead/internal/world/state"
)

// glide moves shots along curves that a model can learn, and allocates nothing.
func glide(f *state.Frame, tick ident.Tick) {
	rows := &f.Tables[shots]
	for i := range rows.IDs {
		row := rows.Row(i)
		t := int32(tick % 4096)
		row[0], row[2] = int32(math.Float32bits(float32(t*int32(i+1))/8)), t*t*int32(i)
	}
}

func newGlidingSession(t testing.TB) *session {
	s := newSession(t, testSchema, 1)
	for i := range 30 {
		put(s.world, entityID(shots, 0, i))
	}
	s.learner = NewLearner(s.format)
	return s
}

func TestLearningShrinksPackets(t *testing.T) {
	learned, blank := newGlidingSession(t), newGlidingSession(t)
	blank.learner = nil
	learned.run(300, glide)
	blank.run(300, glide)
	if got, before := len(learned.sent[0]), len(blank.sent[0]); got*5 > before {
		t.Errorf("%d bytes with a model, and %d without; want a fifth at most", got, before)
	}
}

func TestMalformedModelIsNeverUsed(t *testing.T) {
	s := newGlidingSession(t)
	s.models.delay = 1000
	s.run(firstTraining+5, glide)
	good := s.models.flying[0].data
	for _, bad := range [][]byte{nil, good[:len(good)-1], append(good[:len(good):len(good)], 0)} {
		if s.decoder.Install(bad) == nil {
			t.Fatalf("a model of %d bytes out of %d was installed", len(bad), len(good))
		}
	}
	s.run(100, glide)
	s.wantAgreement()
	if s.encoder.model != s.format.blank || len(s.models.flying) != 1 {
		t.Fatalf("the encoder switched, or offered %d models, before the first arrived", len(s.models.flying))
	}
	s.models.flying[0].due = 0
	s.models.delay = 0
	s.run(10, glide)
	s.wantAgreement()
	if s.encoder.model != s.learner.Model() {
		t.Error("the encoder did not catch up with the latest model")
	}
}

func TestLostModelLeavesTheLastInUse(t *testing.T) {
	s := newSession(t, testSchema, 1)
	world := newChurn(1, 4)
	s.learner = NewLearner(s.format)
	s.down = path{loss: 0.2, delay: 1, jitter: 3}
	s.up = path{loss: 0.2, delay: 1}
	s.run(2*firstTraining, world.step)
	first := s.learner.Model()
	s.models.loss = 1
	s.run(firstTraining*trainingGrowth*2, world.step)
	s.heal()
	if s.encoder.model != first || s.encoder.offered == nil {
		t.Error("the encoder left the model that the client has")
	}
}

func TestModelIsKeptForPacketsInFlight(t *testing.T) {
	s := newGlidingSession(t)
	s.models.delay = 1000
	s.run(firstTraining*trainingGrowth+5, glide)
	late := s.snapshot()
	s.models.flying[0].due = 0
	s.models.delay = 0
	s.run(10, glide)
	if s.installs != 1 {
		t.Fatalf("%d models were installed while a packet needed the blank one", s.installs)
	}
	s.mustDeliver(late)
	s.run(5, glide)
	if s.installs != 2 {
		t.Errorf("%d models were installed, want 2", s.installs)
	}
}

// The race detector checks this one.
func TestTrainingRunsBesideTheTick(t *testing.T) {
	s := newGlidingSession(t)
	var job func()
	for job == nil {
		glide(s.world, s.tick)
		s.mustDeliver(s.snapshot())
		job = s.learner.Tick()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		job()
	}()
	s.run(20, glide)
	<-done
	s.run(3, glide)
	s.wantAgreement()
	if s.installs != 1 {
		t.Errorf("%d models were installed, want 1", s.installs)
	}
}

func TestLearnerStartsAfreshOnceWhenThePlayChanges(t *testing.T) {
	playing := false
	l := newLawful(t, law{lanes: twoInts, step: func(b *body) {
		b.row[0]++
		if playing {
			b.row[1] += b.noise(100)
		}
	}})
	l.play(1100) // the next model is due at 4,096
	playing = true
	stale := l.lastLaneBits(100)
	l.play(2 * driftWindow)
	if got := l.lastLaneBits(100); got > 9 || got > stale-5 {
		t.Errorf("a row takes %.1f bits, and took %.1f under the old model", got, stale)
	}
	// A pause is no news, nor is play after it.
	l.play(1000)
	installs := l.installs
	for _, playing = range []bool{false, true} {
		l.play(2 * driftWindow)
	}
	if l.installs != installs {
		t.Errorf("%d more models after a pause", l.installs-installs)
	}
}

func TestTrainingKeepsItsPaceForYears(t *testing.T) {
	l := NewLearner(NewFormat(testSchema, testTickLength))
	l.snapshots = math.MaxInt32 - maxTrainingGap
	jobs := 0
	for range 3 * maxTrainingGap {
		if job := l.Tick(); job != nil {
			job()
			if jobs == 3 {
				t.Fatal("more than one job in a gap")
			}
			jobs++
		}
	}
	if jobs != 3 {
		t.Errorf("%d jobs in three gaps", jobs)
	}
}

func TestModelTellsNoValueFromAnotherOfItsSize(t *testing.T) {
	for _, kind := range []rowmodel.Kind{rowmodel.Update, rowmodel.Spawn} {
		learn := func(secret int32) []byte {
			l := newLawful(t, law{lanes: twoInts, kind: kind, step: func(b *body) {
				b.row[0], b.row[1] = 0, secret
				if b.tick%16 < 4 {
					b.row[0] = secret
				}
			}})
			l.play(firstTraining*trainingGrowth + 4)
			return l.learner.Model().Bytes()
		}
		if a, b := learn(0x5100), learn(0x6fbc); !bytes.Equal(a, b) {
			t.Errorf("kind %d: the models %x and %x differ", kind, a, b)
		}
	}
}

// The ships are the viewer's, so it is sent their private lanes. They always fit in one packet,
// and are enough for runs of unchanged ones. A shot gives the model something to learn.
func TestAModelDoesNotShowWhetherASecretChanges(t *testing.T) {
	type change func(ship, tick int32) int32
	learn := func(lane int, value change) []byte {
		s := newSession(t, testSchema, 1)
		s.down.delay = 3
		s.learner = NewLearner(s.format)
		s.run(firstTraining*trainingGrowth*trainingGrowth+8, func(f *state.Frame, tick ident.Tick) {
			put(f, entityID(shots, 0, 0), 0, 0, int32(tick))
			for ship := range int32(2 * minUnchangedRun) {
				row := [fuelLane + 1]int32{ownerLane: int32(viewer)}
				row[lane] = value(ship, max(0, int32(tick)-8))
				put(f, entityID(ships, 0, int(ship)), row[:]...)
			}
		})
		return s.learner.Model().Bytes()
	}
	still := learn(xLane, func(_, _ int32) int32 { return 0 })
	for name, value := range map[string]change{
		"a few ships in every tick": func(ship, tick int32) int32 { return ship / 120 * tick * 99991 },
		"each ship now and then":    func(ship, tick int32) int32 { return (tick + ship%50) / 50 },
		"each ship after long rest": func(ship, tick int32) int32 { return (tick + ship%50) / 200 },
	} {
		for lane, isPublic := range map[int]bool{xLane: true, fuelLane: false, brainLane: false} {
			if shows := !bytes.Equal(still, learn(lane, value)); shows != isPublic {
				t.Errorf("%s: that the model shows the change of lane %d is %t", name, lane, shows)
			}
		}
	}
}
