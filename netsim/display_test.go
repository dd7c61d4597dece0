package netsim

import (
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/demo/arena"
)

// displayed returns a stage at 200 ms and 10 snapshots a second, whose player has played for 2 s with that display.
func displayed(t *testing.T, script func(*stageWorld, *stageTick), display client.Display) (*stageSim, *stagePlayer) {
	sim := start(t, stage(script, actor{Speed: 1}), Match{Players: 1, FrameRate: 60, Link: Link{RTT: 200 * ms}, Client: client.Config{SnapshotRate: 10}})
	sim.Run(time.Second)
	mustSend(t, sim.Player(0).SetDisplay(display))
	sim.Run(2 * time.Second)
	return sim, sim.Player(0)
}

func TestWithoutPredictionAllIsShownEvenlyInThePast(t *testing.T) {
	sim, p := displayed(t, nil, client.Display{NoPrediction: true})
	places := film(sim, p, 2*time.Second)
	for i, x := range places[0] {
		between(t, "how far a predict=all actor leads a predict=none one", x-places[2][i], -0.01, 0.01)
	}
	least, most := stepRange(places[0])
	between(t, "the least step", least, 0.85, most)
	between(t, "the most", most, 1, 1.15)

	mustSend(t, p.SetDisplay(client.Display{}))
	places = film(sim, p, 100*ms)
	between(t, "the lead with prediction on again", places[0][0]-places[2][0], 12, 40)
}

func TestWithoutInterpolationEntitiesJumpWithEachSnapshot(t *testing.T) {
	sim, p := displayed(t, nil, client.Display{NoInterpolation: true})
	places := film(sim, p, 2*time.Second)
	if least, most := stepRange(places[2]); least != 0 || most != 6 {
		t.Errorf("frames moved from %v to %v; want rests, and jumps of a snapshot's 6 ticks", least, most)
	}
	least, _ := stepRange(places[0])
	between(t, "the least step of a predicted actor", least, 0.85, 1.15)
}

func TestWithoutSmoothingACorrectionShowsAtOnce(t *testing.T) {
	shove := atTick(200, func(_ *stageTick, _ tickahead.ID, a *actor) { a.X += 100 })
	for display, want := range map[client.Display][2]float64{{}: {5, 25}, {NoSmoothing: true}: {100, 102}} {
		sim, p := displayed(t, shove, display)
		_, most := stepRange(film(sim, p, 2*time.Second)[0])
		between(t, "the largest step", most, want[0], want[1])
	}
}

func TestTheConfirmedWorldIsTheLastThatTheServerSent(t *testing.T) {
	sim, p := displayed(t, nil, client.Display{})
	for range 20 {
		sim.Run(35 * ms)
		server, _ := sim.World()
		view, _ := p.View()
		confirmed := firstRow(&p.Confirmed().All).X
		between(t, "the ticks by which it trails the server", firstRow(&server.All).X-confirmed, 5, 13)
		if confirmed != float64(int(confirmed)) || firstRow(&view.All).X < confirmed+10 {
			t.Fatalf("confirmed at %v, and shown at %v", confirmed, firstRow(&view.All).X)
		}
	}
}

func TestOnFrameCanBeEnded(t *testing.T) {
	sim, err := New(arena.Rules, Match{Players: 1})
	if err != nil {
		t.Fatal(err)
	}
	sim.Player(0).OnFrame(func(client.Frame) { t.Fatal("the watcher is still called") })
	sim.Player(0).OnFrame(nil)
	sim.Run(time.Second)
}
