package netsim

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/stats"
)

// conspiracy is what player 1 and the server do while player 2 watches.
type conspiracy struct {
	// secret moves player 1's private fields, and the server's own by SecretRand.
	secret int32
	sight  bool
	seed   uint64
	// early has it begin while player 1 is still sent deltas.
	early bool
	input func(n int) armyInput
	// send, if set, gives a command for each n.
	send func(p *armyPlayer, n int) error
}

// overheard returns the bodies of the packets that player 2 gets, from before its keyframe on.
func (c conspiracy) overheard(t *testing.T) (plain []byte) {
	sim := start(t, army{tickRate: 30, units: 60, secret: c.secret, sight: c.sight}.game(), Match{Seed: c.seed})
	// Its inputs are tardy, so each change of one is a rewind.
	plotter := join(t, sim, Seat{Link: Link{RTT: 60 * ms}, Client: client.Config{FixedOffset: new(-80 * ms)}})
	plotter.Hold(armyInput{X: 100})
	if c.early {
		// The model learns from its deltas, and the promise is for a given model. So none is trained.
		sim.network.runJob = func(func()) {}
		sim.Run(500 * ms)
	} else {
		sim.Run(2 * second)
		wantServed(t, plotter, stats.StepAgrees)
	}
	spy := join(t, sim, Seat{Link: Link{RTT: 60 * ms}})
	spy.Hold(armyInput{Y: 100})
	sim.network.opened = func(n *node, payload []byte) {
		if n == spy.node {
			plain = appendBody(plain, payload)
		}
	}
	for n := range 30 {
		if c.input != nil {
			plotter.Hold(c.input(n))
		}
		if c.send != nil {
			if err := c.send(plotter, n); err != nil {
				t.Fatal(err)
			}
		}
		sim.Run(100 * ms)
	}
	wantServed(t, spy, stats.StepAgrees)
	return plain
}

func TestWhatIsHiddenChangesNoByteOfTheShadowsRecords(t *testing.T) {
	t.Run("once the deltas are over", func(t *testing.T) { testConspiracies(t, 0, false) })
	for _, seed := range []uint64{0, 2, 4} {
		t.Run(fmt.Sprint("under one model, seed ", seed), func(t *testing.T) { testConspiracies(t, seed, true) })
	}
}

func testConspiracies(t *testing.T, seed uint64, early bool) {
	overheard := func(c conspiracy) []byte {
		c.seed = seed
		c.early = early
		return c.overheard(t)
	}
	// The moment at which a command goes out moves the ticks that are final, so both runs send one.
	bribe := func(amount uint8) func(*armyPlayer, int) error {
		return func(p *armyPlayer, n int) error { return p.Send(armyBribe.With(amount * uint8(n))) }
	}
	quiet := conspiracy{secret: 1, send: bribe(0)}
	plain := overheard(quiet)
	for name, c := range map[string]conspiracy{
		"private fields, server fields and SecretRand": {secret: 77, send: bribe(0)},
		"a command with a private effect":              {secret: 1, send: bribe(3)},
		"a private input, and the rewinds for it": {secret: 1, send: bribe(0), input: func(n int) armyInput {
			return armyInput{X: 100, Whisper: uint8(n)}
		}},
	} {
		if !bytes.Equal(plain, overheard(c)) {
			t.Errorf("%s: the change shows in another client's packets", name)
		}
	}
	quiet.input = func(n int) armyInput { return armyInput{X: 100, Scatter: n == 25} }
	if bytes.Equal(plain, overheard(quiet)) {
		t.Error("not even a press that moves the units shows")
	}
}

func TestWithSightARewindForASecretChangesNoByteOfTheRecords(t *testing.T) {
	for _, early := range []bool{false, true} {
		quiet := conspiracy{sight: true, early: early}
		whispers := quiet
		whispers.input = func(n int) armyInput { return armyInput{X: 100, Whisper: uint8(n)} }
		if !bytes.Equal(quiet.overheard(t), whispers.overheard(t)) {
			t.Errorf("the rewinds show in another client's packets, with early %t", early)
		}
	}
}

// A game that is too small for the shadow must not tell its clients when its Sight starts to hide something.
func TestAClientThatWasNeverOfferedTheShadowIsNotToldOfHiding(t *testing.T) {
	overheard := func(ambush bool) (plain []byte) {
		game := army{tickRate: 30, units: 1}.game()
		game.Sight = func(w *armyWorld, _ tickahead.PlayerID, s *tickahead.Sight) {
			s.All()
			for id := range w.Birds.All() {
				s.Hide(id)
			}
		}
		sim := start(t, game, Match{Players: 1, Link: Link{RTT: 60 * ms}})
		sim.network.opened = func(_ *node, payload []byte) { plain = appendBody(plain, payload) }
		sim.Run(second)
		err := sim.Edit(func(w *armyWorld) {
			if ambush {
				w.Birds.Add(armyBird{})
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		sim.Run(2 * second)
		return plain
	}
	if quiet := overheard(false); len(quiet) == 0 || !bytes.Equal(quiet, overheard(true)) {
		t.Error("a hidden entity shows in the client's packets")
	}
}

func appendBody(dst, payload []byte) []byte {
	const header, tag = 3, 16
	return append(dst, payload[header:len(payload)-tag]...)
}
