package netsim

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
)

// This file also compiles in release 1e5f98c, which has only deltas. Copy it there to measure that release's figures.

var largeFlock = flag.Bool("flock.large", false, "give TestAnUnfaithfulStepCostsLittleMoreThanInTheFirstRelease 2,000 units for 30 s")

type flockUnit struct {
	Owner        tickahead.PlayerID `net:"owner"`
	VX, VY, X, Y float32            `net:"step=1/64"`
}

type flockWorld struct {
	Units tickahead.Table[flockUnit] `net:"len=2000"`
}

type flockInput struct{ X, Y int8 }

// flock is a game whose step can be unfaithful.
type flock struct {
	units int
	// fuses has the watched client fuse its floats. counts has every step read a count of all steps.
	fuses, counts bool

	watchedIsStepping bool
	steps             int
}

func (f *flock) mulAdd(a, b, c float32) float32 {
	if f.fuses && f.watchedIsStepping {
		return float32(math.FMA(float64(a), float64(b), float64(c)))
	}
	return float32(a*b) + c
}

func (f *flock) step(w *flockWorld, t *tickahead.Tick[flockWorld, flockInput]) {
	var wind float32
	if f.counts {
		f.steps++
		wind = float32(f.steps%3-1) / 64
	}
	for _, u := range w.Units.All() {
		in := t.Input(u.Owner)
		dx, dy := float32(8*float32(in.X))-u.X, float32(8*float32(in.Y))-u.Y
		pull := 0.5 / float32(math.Sqrt(float64(f.mulAdd(dx, dx, f.mulAdd(dy, dy, 1)))))
		u.VX = f.mulAdd(dx, pull, f.mulAdd(u.VX, 0.99, wind))
		u.VY = f.mulAdd(dy, pull, float32(u.VY*0.99))
		u.X = f.mulAdd(u.VX, 0.7, u.X)
		u.Y = f.mulAdd(u.VY, 0.7, u.Y)
	}
}

// play returns the bytes a second that one of four players is sent, from its join on. fresh is the
// share of its confirmed units that the server had in the last 300 ms, after the first two seconds.
func (f *flock) play(t *testing.T, d time.Duration) (rate, fresh float64) {
	const tickLength, freshTicks = time.Second / 30, 9
	game := tickahead.Game[flockWorld, flockInput]{TickRate: 30, Step: f.step}
	game.Init = func(w *flockWorld, t *tickahead.Tick[flockWorld, flockInput]) {
		r := t.Rand()
		for i := range f.units {
			w.Units.Add(flockUnit{Owner: tickahead.PlayerID(1 + i%4), X: r.Float32() * 1000, Y: r.Float32() * 1000})
		}
	}
	sim := start(t, game, Match{Players: 4, Link: Link{RTT: 100 * ms, Loss: 0.02}})
	watched := sim.Player(0)
	var pointers [4]flockInput
	for i := range pointers {
		sim.Player(i).Script(func(*flockWorld, tickahead.Bot) flockInput {
			f.watchedIsStepping = i == 0 // until its frame ends
			return pointers[i]
		})
	}
	watched.OnFrame(func(client.Frame) { f.watchedIsStepping = false })
	recent := map[tickahead.ID][]flockUnit{}
	var looks float64
	for n := 0; sim.Now() < d; n++ {
		turn := n / 5
		pointers[turn%4] = flockInput{X: int8(turn * 67), Y: int8(turn * turn * 29)}
		sim.Run(tickLength)
		w, _ := sim.World()
		for id, u := range w.Units.All() {
			recent[id] = append(recent[id][max(0, len(recent[id])-freshTicks+1):], *u)
		}
		if sim.Now() < 2*time.Second {
			continue
		}
		looks += float64(f.units)
		for id, u := range watched.Confirmed().Units.All() {
			if slices.Contains(recent[id], *u) {
				fresh++
			}
		}
	}
	rate = float64(watched.Stats().Measures.DownBytes.Total) / d.Seconds()
	if c := sim.Finish().Clients[0]; !c.Converged {
		t.Error("the client has not ended with the server's world")
	}
	return rate, fresh / looks
}

func TestAnUnfaithfulStepCostsLittleMoreThanInTheFirstRelease(t *testing.T) {
	heavy(t)
	type figures struct{ rate, fresh float64 }
	for name, c := range map[string]struct {
		flock flock
		// small and large are the release's.
		small, large figures
	}{
		"fused floats": {flock{fuses: true}, figures{21727, 1}, figures{133055, 0.9783}},
		"hidden state": {flock{counts: true}, figures{23553, 1}, figures{141593, 0.9782}},
	} {
		c.flock.units = 300
		d, release := 8*time.Second, c.small
		if *largeFlock {
			c.flock.units = 2000
			d, release = 30*time.Second, c.large
		}
		rate, fresh := c.flock.play(t, d)
		t.Logf("%s: %.0f bytes a second, and %.4f of the units up to date", name, rate, fresh)
		if rate > 1.25*release.rate || fresh < release.fresh {
			t.Errorf("%s: the release has %+v", name, release)
		}
	}
}
