package netsim

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/server"
)

// In the battery, player 1 fires rockets that burst after a set time.
type batteryWorld struct {
	Gunners tickahead.Table[batteryGunner] `net:"len=8"`
	Rockets tickahead.Table[batteryRocket] `net:"len=400"`
	Cheers  tickahead.Table[batteryCheer]  `net:"len=8"`
}

type batteryGunner struct {
	Owner   tickahead.PlayerID `net:"owner"`
	X       int32              `net:"pos"`
	Cloaked bool
	// Escort is hidden for as long as it flies, if the gunner is cloaked.
	Escort tickahead.ID
}

type batteryRocket struct {
	Owner  tickahead.PlayerID `net:"owner"`
	Team   tickahead.Group    `net:"group"`
	X      int32              `net:"pos"`
	Fuse   int32
	Silent bool
}

type batteryCheer struct {
	Owner tickahead.PlayerID `net:"owner"`
}

type batteryInput struct {
	Fire  bool `net:"press"`
	Dodge bool `net:"press"`
}

type (
	batteryTick   = tickahead.Tick[batteryWorld, batteryInput]
	batteryPlayer = Player[batteryWorld, batteryInput]
)

var burst = tickahead.NewEvent[int32]("burst")

// The players, by what they see.
const (
	gunner = iota + 1
	bystander
	farAway
	onlooker // sees all
	teammate // is far away, and in the rockets' group
	farCamera
)

type battery struct {
	rocket  batteryRocket
	cloaked bool
	// tardy has the gunner's inputs come several ticks late.
	tardy bool
	// onBurst, if set, runs as a rocket bursts.
	onBurst func(w *batteryWorld, t *batteryTick)
	// look, if set, runs first in Sight.
	look func(w *batteryWorld)
	log  bytes.Buffer
}

func (q *battery) step(w *batteryWorld, t *batteryTick) {
	for p := range t.Joined() {
		switch p {
		case gunner, bystander:
			w.Gunners.Add(batteryGunner{Owner: p, X: 20 * int32(p), Cloaked: q.cloaked && p == gunner})
		case farAway, teammate:
			w.Gunners.Add(batteryGunner{Owner: p, X: 5000})
		}
	}
	for _, g := range w.Gunners.OwnedBy(gunner) {
		if in := t.Input(gunner); in.Fire {
			rocket := q.rocket
			rocket.Owner = gunner
			rocket.Team = 1
			g.Escort, _ = w.Rockets.Add(rocket)
		} else if rocket := w.Rockets.Get(g.Escort); in.Dodge && rocket != nil {
			rocket.Fuse += 3
		}
		if rocket := w.Rockets.Get(g.Escort); rocket != nil && rocket.Fuse > 0 {
			rocket.Fuse--
		} else if rocket != nil {
			id := g.Escort
			g.Escort = tickahead.ID{}
			w.Rockets.Remove(id)
			burst.Emit(t, rocket.Fuse, id)
			if q.onBurst != nil {
				q.onBurst(w, t)
			}
		}
	}
}

func (q *battery) sight(w *batteryWorld, p tickahead.PlayerID, s *tickahead.Sight) {
	if q.look != nil {
		q.look(w)
	}
	for id := range w.Gunners.OwnedBy(p) {
		s.Around(id, 100)
	}
	switch p {
	case onlooker:
		s.All()
	case teammate:
		s.Group(1)
	case farCamera:
		s.AroundPoint(100, 900)
	}
	for id, g := range w.Gunners.All() {
		if g.Cloaked {
			s.Hide(id)
			s.Hide(g.Escort)
		}
	}
	for id, rocket := range w.Rockets.All() {
		if rocket.Silent {
			s.Hide(id)
		}
	}
}

func (q *battery) start(t *testing.T) (*Sim[batteryWorld, batteryInput], []*batteryPlayer) {
	game := tickahead.Game[batteryWorld, batteryInput]{Uses: tickahead.Uses{burst}, Step: q.step, Sight: q.sight}
	sim := start(t, game, Match{Server: server.Config{Logger: slog.New(slog.NewTextHandler(&q.log, nil))}})
	players := []*batteryPlayer{nil}
	for p := gunner; p <= farCamera; p++ {
		seat := Seat{Link: Link{RTT: 40 * ms}}
		if p == gunner && q.tardy {
			seat.Client = client.Config{FixedOffset: new(-120 * ms)}
		}
		players = append(players, join(t, sim, seat))
		sim.Run(200 * ms)
	}
	sim.Run(200 * ms) // so that even a tardy shot is after the last join
	return sim, players
}

// hearers returns who hears a burst, once for each time, after the gunner has acted.
func (q *battery) hearers(t *testing.T, act func(sim *Sim[batteryWorld, batteryInput], gunner *batteryPlayer)) (heard []int) {
	sim, players := q.start(t)
	for p := gunner; p <= farCamera; p++ {
		players[p].OnFrame(func(f client.Frame) {
			for range burst.In(f.Events) {
				heard = append(heard, p)
			}
			for range burst.Cancelled(f.Events) {
				heard = slices.Delete(heard, slices.Index(heard, p), slices.Index(heard, p)+1)
			}
		})
	}
	act(sim, players[gunner])
	sim.Run(second)
	mustConverge(t, sim.Finish())
	slices.Sort(heard)
	return heard
}

func fireRocket(sim *Sim[batteryWorld, batteryInput], p *batteryPlayer) {
	p.Hold(batteryInput{Fire: true})
	sim.Run(second / 60)
	p.Hold(batteryInput{})
}

func TestABurstHasTheSameAudienceHoweverShortItsRocketsLife(t *testing.T) {
	killBystander := func(w *batteryWorld, _ *batteryTick) {
		for id := range w.Gunners.OwnedBy(bystander) {
			w.Gunners.Remove(id)
		}
	}
	for name, test := range map[string]struct {
		battery
		want []int
	}{
		"nearby":                    {battery{}, []int{gunner, bystander, onlooker, teammate}},
		"far from its gunner":       {battery{rocket: batteryRocket{X: 900}}, []int{gunner, onlooker, teammate, farCamera}},
		"it kills the bystander":    {battery{onBurst: killBystander}, []int{gunner, bystander, onlooker, teammate}},
		"hidden by its own field":   {battery{rocket: batteryRocket{Silent: true}}, []int{gunner}},
		"hidden through its gunner": {battery{cloaked: true}, []int{gunner}},
	} {
		for life, c := range map[string]struct {
			fuse  int32
			tardy bool
		}{"long": {20, false}, "one tick": {0, false}, "one rewind": {2, true}, "one tick of a rewind": {0, true}} {
			t.Run(name+", "+life, func(t *testing.T) {
				q := test.battery
				q.rocket.Fuse = c.fuse
				q.tardy = c.tardy
				if heard := q.hearers(t, fireRocket); !slices.Equal(heard, test.want) {
					t.Errorf("the players %v heard it, want %v", heard, test.want)
				}
			})
		}
	}
}

// The rocket has burst on the server before the input comes that makes it fly a little further.
func TestABurstThatARewindPutsOffIsHeard(t *testing.T) {
	q := battery{rocket: batteryRocket{Fuse: 20}, tardy: true}
	heard := q.hearers(t, func(sim *Sim[batteryWorld, batteryInput], p *batteryPlayer) {
		fireRocket(sim, p)
		sim.Run(18 * second / 60)
		p.Hold(batteryInput{Dodge: true})
		sim.Run(second / 60)
		p.Hold(batteryInput{})
	})
	if want := []int{gunner, bystander, onlooker, teammate}; !slices.Equal(heard, want) {
		t.Errorf("the players %v heard it, want %v", heard, want)
	}
}

func TestEveryoneHearsOfABriefEntityWithNoPosition(t *testing.T) {
	q := battery{rocket: batteryRocket{Silent: true}, onBurst: func(w *batteryWorld, t *batteryTick) {
		id, _ := w.Cheers.Add(batteryCheer{Owner: gunner})
		burst.Emit(t, 1, id)
		w.Cheers.Clear()
	}}
	want := []int{gunner, gunner, bystander, farAway, onlooker, teammate, farCamera}
	if heard := q.hearers(t, fireRocket); !slices.Equal(heard, want) {
		t.Errorf("the players %v heard it, want %v", heard, want)
	}
}

// So many are spawned, for two owners in turn, that the table sets some aside.
func TestEachOfManyBriefEntitiesHasItsOwnAudience(t *testing.T) {
	const count = 300
	q := battery{rocket: batteryRocket{Silent: true}, onBurst: func(w *batteryWorld, t *batteryTick) {
		for i := range count {
			id, _ := w.Rockets.Add(batteryRocket{Owner: tickahead.PlayerID(8 + i%2), X: 900 * int32(i%3/2)})
			burst.Emit(t, int32(i), id)
		}
		w.Rockets.Clear()
	}}
	counts := map[int]int{}
	for _, p := range q.hearers(t, fireRocket) {
		counts[p]++
	}
	if counts[bystander] != 2*count/3 || counts[farCamera] != count/3 || counts[onlooker] != count || counts[farAway] != 0 {
		t.Errorf("by player, the bursts heard are %v", counts)
	}
}

func TestABriefEntityThatIsHiddenChangesNoByte(t *testing.T) {
	decrypted := func(q battery, fires bool) (plain []byte) {
		sim, players := q.start(t)
		sim.network.opened = func(n *node, payload []byte) {
			if n == players[bystander].node || n == players[farAway].node {
				plain = appendBody(plain, payload)
			}
		}
		players[gunner].Hold(batteryInput{Fire: fires})
		sim.Run(second / 2)
		return plain
	}
	for name, test := range map[string]struct {
		battery
		shows bool
	}{
		"hidden":           {battery{rocket: batteryRocket{Silent: true}}, false},
		"out of range":     {battery{rocket: batteryRocket{X: 900}}, false},
		"a cloaked gunner": {battery{cloaked: true}, false},
		"in the open":      {battery{}, true},
	} {
		if shows := !bytes.Equal(decrypted(test.battery, true), decrypted(test.battery, false)); shows != test.shows {
			t.Errorf("%s: that it shows in the packets is %t", name, shows)
		}
	}
}

// No tick ends with a rocket that is not an escort, so the game may rely on that.
func TestASightThatPanicsAtABriefEntityCostsOnlyItsEvent(t *testing.T) {
	q := battery{look: func(w *batteryWorld) {
		for _, g := range w.Gunners.OwnedBy(gunner) {
			if w.Rockets.Len() > 0 && g.Escort.IsZero() {
				panic("a stray rocket")
			}
		}
	}}
	if heard := q.hearers(t, fireRocket); !slices.Equal(heard, []int{gunner}) {
		t.Errorf("the players %v heard it", heard)
	}
	if !strings.Contains(q.log.String(), "a stray rocket") {
		t.Errorf("the log has %q", q.log.String())
	}
}

func TestSightRunsOnceATickWhereItMeetsEveryEntity(t *testing.T) {
	var calls int
	q := battery{rocket: batteryRocket{Fuse: 1}, look: func(*batteryWorld) { calls++ }}
	sim, players := q.start(t)
	calls = 0
	fireRocket(sim, players[gunner])
	sim.Run(second - second/60)
	if calls != 60*farCamera {
		t.Errorf("Sight ran %d times in 60 ticks, for %d players", calls, farCamera)
	}
}
