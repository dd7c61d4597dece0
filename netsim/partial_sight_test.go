package netsim

import (
	"cmp"
	"context"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/server"
)

// A causeway is a long row of slabs, of which a runner sees only those nearby.
type causewayWorld struct {
	Runners tickahead.Table[causewayPart] `net:"len=4"`
	Gulls   tickahead.Table[causewayPart] `net:"len=200,predict=none,priority=16"`
	Slabs   tickahead.Table[causewayPart] `net:"len=2000,predict=none"`
}

type causewayPart struct {
	Owner tickahead.PlayerID `net:"owner"`
	X     int32              `net:"pos"`
	Grain uint32
}

type causewayTick = tickahead.Tick[causewayWorld, struct{}]

var splash = tickahead.NewEvent[int64]("splash")

// causeway is a game in which the runner is never near a gap on the server.
type causeway struct {
	// radius is that of sight, and speed how many slabs the runner passes in a tick.
	radius, speed int32
	gulls         int
	// cutAt is the tick of a cut that takes the runner far along, and foreseen says that clients predict it.
	cutAt    int64
	foreseen bool
	// spawnsAtCut has the cut spawn the runner, so the client sees no slab before.
	spawnsAtCut bool

	// The clients' steps, and those of them that lacked a slab near the runner:
	predicted, partial int
}

func (c *causeway) game() tickahead.Game[causewayWorld, struct{}] {
	return tickahead.Game[causewayWorld, struct{}]{
		TickRate: 30, Uses: tickahead.Uses{splash}, Step: c.step,
		Init: func(w *causewayWorld, t *causewayTick) {
			for x := range int32(2000) {
				w.Slabs.Add(causewayPart{X: x, Grain: t.Rand().Uint32()})
			}
			for range c.gulls {
				w.Gulls.Add(causewayPart{X: 300})
			}
		},
		Sight: func(w *causewayWorld, p tickahead.PlayerID, s *tickahead.Sight) {
			for id := range w.Runners.OwnedBy(p) {
				s.Around(id, float64(c.radius))
			}
		},
	}
}

func (c *causeway) step(w *causewayWorld, t *causewayTick) {
	c.predicted++
	t.OnServer(func() { c.predicted-- })
	for p := range t.Joined() {
		if !c.spawnsAtCut {
			w.Runners.Add(causewayPart{Owner: p, X: 300})
		}
	}
	for id, runner := range w.Runners.All() {
		runner.X += c.speed
		if !w.isPavedAround(runner.X, c.radius/2) {
			c.partial++
			splash.Emit(t, t.Number(), id)
		}
		for _, gull := range w.Gulls.All() {
			gull.X = runner.X + t.Rand().Int32N(20)
		}
	}
	cut := func() {
		w.Runners.Clear()
		w.Runners.Add(causewayPart{Owner: 1, X: 1300})
		t.Cut()
	}
	switch {
	case t.Number() != c.cutAt:
	case c.foreseen:
		cut()
	default:
		t.OnServer(cut)
	}
}

func (w *causewayWorld) isPavedAround(x, reach int32) bool {
	var count int32
	for _, slab := range w.Slabs.All() {
		if slab.X >= x-reach && slab.X <= x+reach {
			count++
		}
	}
	return count == 2*reach+1
}

// watch runs a client until a time, and requires that it has predicted, with a complete view, since another.
func (c *causeway) watch(t *testing.T, sim *Sim[causewayWorld, struct{}], p *Player[causewayWorld, struct{}], since, until time.Duration) {
	t.Helper()
	var splashes, lastPredicted int
	var incompleteAt, idleAt time.Duration
	var lastTick int64
	p.OnFrame(func(f client.Frame) {
		for range splash.In(f.Events) {
			splashes++
		}
		if !f.Complete {
			incompleteAt = sim.Now()
		}
		if f.Tick > lastTick && c.predicted == lastPredicted {
			idleAt = sim.Now()
		}
		lastTick, lastPredicted = f.Tick, c.predicted
	})
	sim.Run(until - sim.Now())
	t.Logf("%d partial steps, %d splashes, last idle at %v, last incomplete at %v", c.partial, splashes, idleAt, incompleteAt)
	if c.partial > 0 || splashes > 0 {
		t.Errorf("%d steps lacked the slabs near the runner, and %d splashes were heard", c.partial, splashes)
	}
	if idleAt > since || incompleteAt > since {
		t.Errorf("the client did not predict at %v, and its view was incomplete at %v; want both over by %v", idleAt, incompleteAt, since)
	}
}

func TestAClientNeverStepsPartOfTheLevelInItsSight(t *testing.T) {
	good := Link{RTT: 100 * ms}
	lossy := Link{RTT: 100 * ms, Jitter: 20 * ms, Loss: 0.2}
	for name, test := range map[string]struct {
		causeway
		link     Link
		byteRate float64
		readyBy  time.Duration
	}{
		"a join":                        {causeway{radius: 300}, good, 0, second},
		"a join with loss":              {causeway{radius: 300}, lossy, 0, 2 * second},
		"a join on a thin link":         {causeway{radius: 300}, good, 4000, 3 * second},
		"a runner":                      {causeway{radius: 300, speed: 2}, good, 0, second},
		"a runner on a thin link":       {causeway{radius: 300, speed: 1}, lossy, 4000, 4 * second},
		"gulls on a thin link":          {causeway{radius: 300, gulls: 200}, good, 4000, 4 * second},
		"a cut":                         {causeway{radius: 300, speed: 2, cutAt: 60}, good, 0, 3 * second},
		"a cut that is foreseen":        {causeway{radius: 300, speed: 2, cutAt: 60, foreseen: true}, good, 0, 3 * second},
		"a foreseen cut, with loss":     {causeway{radius: 300, cutAt: 90, foreseen: true}, lossy, 0, 4 * second},
		"a foreseen cut, to few slabs":  {causeway{radius: 20, cutAt: 60, foreseen: true}, good, 0, 2500 * ms},
		"a foreseen cut, from no slabs": {causeway{radius: 300, cutAt: 60, foreseen: true, spawnsAtCut: true}, good, 0, 3 * second},
	} {
		t.Run(name, func(t *testing.T) {
			sim := start(t, test.game(), Match{Players: 1, Link: test.link, Client: client.Config{ByteRate: test.byteRate}})
			test.watch(t, sim, sim.Player(0), test.readyBy, test.readyBy+8*second)
		})
	}
}

func TestAResumedClientNeverStepsPartOfTheLevelInItsSight(t *testing.T) {
	admit := func(context.Context, server.Request) (server.Admission, error) {
		return server.Admission{Account: "ada"}, nil
	}
	c := causeway{radius: 300, speed: 1}
	sim := start(t, c.game(), Match{Players: 1, Link: Link{RTT: 60 * ms}, Server: server.Config{Admit: admit}})
	sim.Run(second)
	setLink(t, sim.Player(0), Link{Loss: 1})
	sim.Run(second)
	c.partial = 0
	again := join(t, sim, Seat{Link: Link{RTT: 60 * ms}})
	c.watch(t, sim, again, 3*second, 3500*ms)
	if again.ID() != sim.Player(0).ID() {
		t.Error("the player was not taken back")
	}
}

// Its level is outside the tables, as the demo's is, so there is nothing to wait for.
func TestMotionGoesOnThroughAForeseenCutThatLeavesNothingInPlace(t *testing.T) {
	game := stage(func(_ *stageWorld, t *stageTick) {
		if t.Number() == 120 {
			t.Cut()
		}
	}, actor{Speed: 1})
	game.Sight = func(_ *stageWorld, _ tickahead.PlayerID, s *tickahead.Sight) { s.AroundPoint(1000, 0, 0) }
	mustKeepMoving(t, game, second)
}

// A server can have server fields that its clients lack.
type ledgeredWorld struct {
	Runners tickahead.Table[causewayPart] `net:"len=4"`
	Gulls   tickahead.Table[causewayPart] `net:"len=200,predict=none,priority=16"`
	Slabs   tickahead.Table[causewayPart] `net:"len=2000,predict=none"`
	Ledger  int32                         `net:"server"`
}

// firstStepAfter returns how long after its first frame a client first steps an empty world of type W, where the server has an S.
func firstStepAfter[W, S any](t *testing.T, sight bool) time.Duration {
	steps := 0
	game := tickahead.Game[W, struct{}]{Step: func(*W, *tickahead.Tick[W, struct{}]) { steps++ }}
	served := tickahead.Game[S, struct{}]{Step: func(*S, *tickahead.Tick[S, struct{}]) {}}
	if sight {
		game.Sight = func(*W, tickahead.PlayerID, *tickahead.Sight) {}
		served.Sight = func(*S, tickahead.PlayerID, *tickahead.Sight) {}
	}
	sim := start(t, game, Match{})
	clients := sim.network.game
	sim.network.game = start(t, served, Match{}).network.game
	if err := sim.network.startServer(Match{}); err != nil {
		t.Fatal(err)
	}
	sim.network.game = clients
	var shownAt, steppedAt time.Duration
	join(t, sim, Seat{Link: Link{RTT: 300 * ms}}).OnFrame(func(client.Frame) {
		shownAt = cmp.Or(shownAt, sim.Now())
		if steps > 0 {
			steppedAt = cmp.Or(steppedAt, sim.Now())
		}
	})
	sim.Run(2 * second)
	return steppedAt - shownAt
}

func TestASmallLevelIsPredictedAtOnceWhicheverEndHasServerFields(t *testing.T) {
	for _, sight := range []bool{false, true} {
		for name, wait := range map[string]time.Duration{
			"neither":    firstStepAfter[causewayWorld, causewayWorld](t, sight),
			"both":       firstStepAfter[ledgeredWorld, ledgeredWorld](t, sight),
			"the server": firstStepAfter[causewayWorld, ledgeredWorld](t, sight),
			"the client": firstStepAfter[ledgeredWorld, causewayWorld](t, sight),
		} {
			if wait != 0 {
				t.Errorf("%s, with Sight %t: the first step was %v after the first frame", name, sight, wait)
			}
		}
	}
}
