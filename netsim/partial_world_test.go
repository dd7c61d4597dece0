package netsim

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
)

// A tank is a hull and a turret that refers to it. Both are always on the server.
type tankWorld struct {
	Level   int32
	Turrets tickahead.Table[tankPart] `net:"len=1000"`
	Hulls   tickahead.Table[tankPart] `net:"len=1000"`
}

type tankPart struct {
	Hull  tickahead.ID
	Level int32
	X, Y  float64 `net:"pos,step=1/64"`
}

type tankTick = tickahead.Tick[tankWorld, struct{}]

func (w *tankWorld) newLevel(t *tankTick, tanks int) {
	w.Level++
	w.Turrets.Clear()
	w.Hulls.Clear()
	random := t.Rand()
	for range tanks {
		part := tankPart{Level: w.Level, X: 1000 * random.Float64(), Y: 1000 * random.Float64()}
		part.Hull, _ = w.Hulls.Add(part)
		w.Turrets.Add(part)
	}
	t.Cut()
}

// whole reports whether the world has all the tanks of its level, and no others.
func (w *tankWorld) whole(tanks int) bool {
	for _, turret := range w.Turrets.All() {
		if hull := w.Hulls.Get(turret.Hull); hull == nil || hull.Level != w.Level {
			return false
		}
	}
	return w.Turrets.Len() == tanks && w.Hulls.Len() == tanks
}

func TestAClientNeverStepsPartOfALevel(t *testing.T) {
	for _, foreseen := range []bool{false, true} {
		for seed, c := range []struct {
			tanks int
			link  Link
			rate  float64
		}{
			{5, Link{RTT: 100 * ms, Loss: 0.1}, 0},
			{120, Link{RTT: 60 * ms, Jitter: 20 * ms, Loss: 0.3}, 0},
			{400, Link{RTT: 60 * ms}, 0},
			{400, Link{RTT: 150 * ms, Loss: 0.05}, 6000},
		} {
			t.Run(fmt.Sprintf("%d tanks, foreseen %t, seed %d", c.tanks, foreseen, seed), func(t *testing.T) {
				var partial, predicted int
				game := tickahead.Game[tankWorld, struct{}]{
					TickRate: 30,
					Init:     func(w *tankWorld, t *tankTick) { w.newLevel(t, c.tanks) },
					Step: func(w *tankWorld, t *tankTick) {
						if !w.whole(c.tanks) {
							partial++
						}
						predicted++
						t.OnServer(func() { predicted-- })
						switch {
						case t.Number()%150 != 0:
						case foreseen:
							w.newLevel(t, c.tanks)
						default:
							t.OnServer(func() { w.newLevel(t, c.tanks) })
						}
					},
				}
				sim := start(t, game, Match{Players: 1, Seed: uint64(seed), Link: c.link, Client: client.Config{ByteRate: c.rate}})
				p := sim.Player(0)
				var last client.Frame
				p.OnFrame(func(f client.Frame) {
					if w, _ := p.View(); f.Tick < last.Tick || f.Complete && !w.whole(c.tanks) {
						t.Fatalf("at %v: tick %d after %d, complete %t", sim.Now(), f.Tick, last.Tick, f.Complete)
					}
					last = f
				})
				for level := 1; level <= 3; level++ {
					sim.Run(time.Duration(level)*5*second - second/2 - sim.Now())
					predicted = 0
					sim.Run(200 * ms)
					if partial > 0 || predicted == 0 || !last.Complete {
						t.Fatalf("level %d: %d steps saw part of it, %d were lately predicted, complete %t", level, partial, predicted, last.Complete)
					}
				}
			})
		}
	}
}

func TestAResumedClientNeverStepsPartOfTheWorld(t *testing.T) {
	const tanks = 400
	game := tickahead.Game[tankWorld, struct{}]{
		Init: func(w *tankWorld, t *tankTick) { w.newLevel(t, tanks) },
		Step: func(w *tankWorld, _ *tankTick) {
			if !w.whole(tanks) {
				panic("part of the world")
			}
		},
	}
	admit := func(context.Context, server.Request) (server.Admission, error) {
		return server.Admission{Account: "ada"}, nil
	}
	sim := start(t, game, Match{Players: 1, Link: Link{RTT: 60 * ms}, Server: server.Config{Admit: admit}})
	sim.Run(second)
	mustSend(t, sim.Player(0).SetLink(Link{Loss: 1}))
	again, err := sim.Join(Seat{Link: Link{RTT: 60 * ms}})
	mustSend(t, err)
	sim.Run(2 * second)
	if again.ID() != sim.Player(0).ID() {
		t.Fatal("the player was not taken back")
	}
	mustConverge(t, sim.Finish())
}

func TestSeenByNeverGivesAClientPartOfALevel(t *testing.T) {
	const size = 1000
	game := stage(func(w *stageWorld, t *stageTick) {
		if t.SeenBy(1).None.Len() != size {
			panic("part of the world")
		}
	})
	game.Init = func(w *stageWorld, t *stageTick) {
		for range size {
			w.None.Add(actor{X: 1000 * t.SecretRand().Float64()})
		}
	}
	mustConverge(t, play(t, game, Match{Players: 1, Duration: 2 * second, Link: Link{RTT: 20 * ms}, Client: client.Config{SnapshotRate: 10}}))
}

func TestMotionGoesOnThroughACutThatTheClientForesees(t *testing.T) {
	game := stage(func(_ *stageWorld, t *stageTick) {
		if t.Number()%120 == 0 {
			t.Cut()
		}
	}, actor{Speed: 1})
	mustKeepMoving(t, game, 4*second)
}

// mustKeepMoving watches an actor whose speed is 1 for that long, from 1.5 s into a match.
func mustKeepMoving(t *testing.T, game tickahead.Game[stageWorld, stageInput], length time.Duration) {
	sim := start(t, game, Match{Players: 1, Link: Link{RTT: 200 * ms}})
	sim.Run(second + 500*ms)
	p := sim.Player(0)
	p.OnFrame(func(f client.Frame) {
		if w, _ := p.View(); firstRow(&w.All).X < float64(f.Tick-1) {
			t.Fatalf("at tick %d the actor is at %v", f.Tick, firstRow(&w.All).X)
		}
	})
	sim.Run(length)
}

func TestAPanicInAClientsStepSkipsThatPrediction(t *testing.T) {
	beep := tickahead.NewEvent[int64]("beep")
	game := stage(func(w *stageWorld, t *stageTick) {
		onServer := false
		t.OnServer(func() { onServer = true })
		if onServer || t.Number() < 60 || t.Number() >= 120 {
			return
		}
		beep.Emit(t, t.Number())
		w.All.Add(actor{})
		*w = stageWorld{Level: -1}
		panic("no \x1b[2J hull")
	}, actor{Speed: 1})
	game.Uses = tickahead.Uses{beep}
	sim := start(t, game, Match{Players: 1, Link: Link{RTT: 100 * ms}})
	p := sim.Player(0)
	p.OnFrame(func(f client.Frame) {
		for tick := range beep.In(f.Events) {
			t.Errorf("the event of tick %d was heard", tick)
		}
		w, _ := p.View()
		if behind := float64(f.Tick) - firstRow(&w.All).X; w.Level != 0 || w.All.Len() != 1 || behind > 20 || f.Tick > 180 && behind > 2 {
			t.Fatalf("tick %d: level %d, %d actors, %v ticks behind", f.Tick, w.Level, w.All.Len(), behind)
		}
	})
	sim.Run(4 * second)
	report := sim.Finish()
	c := report.Clients[0]
	if c.End != stats.Connected || !c.Converged || c.StepPanics < 60 {
		t.Errorf("end %s, converged %t, %d panics", c.End, c.Converged, c.StepPanics)
	}
	for _, want := range []string{"player 1: its step panicked", `tick 60: "no \x1b[2J hull" in netsim.TestAPanic`, "(partial_world_test.go:"} {
		if !strings.Contains(report.Divergence(), want) {
			t.Errorf("the divergence lacks %q: %s", want, report.Divergence())
		}
	}
}

// A cut leaves an entity with no pos as it is, so the client has each of these until its turn to change.
func TestWhatChangesAfterACutDoesNotHoldUpItsLevel(t *testing.T) {
	type crop struct{ Ripeness int32 }
	type farm struct {
		Crops tickahead.Table[crop] `net:"len=200"`
	}
	game := tickahead.Game[farm, struct{}]{Step: func(w *farm, t *tickahead.Tick[farm, struct{}]) {
		for w.Crops.Len() < 200 {
			w.Crops.Add(crop{})
		}
		turn := t.Number() - 60
		if turn == 0 {
			t.Cut()
		}
		for _, c := range w.Crops.All() {
			if turn == 0 {
				c.Ripeness++
			}
			turn--
		}
	}}
	sim := start(t, game, Match{Players: 1, Link: Link{RTT: 100 * ms}})
	complete := false
	sim.Player(0).OnFrame(func(f client.Frame) { complete = f.Complete })
	sim.Run(second + 500*ms)
	if !complete {
		t.Error("the level is not complete half a second after its cut")
	}
}
