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
	// hushed makes rockets silent as the step ends, which is too late for one that has burst by then.
	hushed bool
	// namesGunner makes the gunner a second target of the burst.
	namesGunner bool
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
	for gunnerID, g := range w.Gunners.OwnedBy(gunner) {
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
			if q.namesGunner {
				burst.Emit(t, rocket.Fuse, id, gunnerID)
			} else {
				burst.Emit(t, rocket.Fuse, id)
			}
			if q.onBurst != nil {
				q.onBurst(w, t)
			}
		}
	}
	for _, rocket := range w.Rockets.All() {
		rocket.Silent = rocket.Silent || q.hushed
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

func TestABurstHasTheSameAudienceThoughItsRocketLivedWithinARewind(t *testing.T) {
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
		"hidden as the step ends":   {battery{hushed: true}, []int{gunner}},
		"hidden through its gunner": {battery{cloaked: true}, []int{gunner}},
	} {
		for life, c := range map[string]struct {
			fuse  int32
			tardy bool
		}{"long": {20, false}, "two ticks": {1, false}, "one rewind": {2, true}, "two ticks of a rewind": {1, true}} {
			t.Run(name+", "+life, func(t *testing.T) {
				q := test.battery
				q.rocket.Fuse = c.fuse
				q.tardy = c.tardy
				if heard := q.hearers(t, fireRocket); !slices.Equal(heard, test.want) {
					t.Errorf("the players %v heard it, want %v", heard, test.want)
				}
				if strings.Contains(q.log.String(), "unheard") {
					t.Errorf("the log has %q", q.log.String())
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

func TestOnlyItsOwnerHearsOfAnEntityThatLivedWithinATick(t *testing.T) {
	for _, tardy := range []bool{false, true} {
		q := battery{hushed: true, tardy: tardy}
		heard := q.hearers(t, func(sim *Sim[batteryWorld, batteryInput], p *batteryPlayer) {
			fireRocket(sim, p)
			sim.Run(second / 2)
			fireRocket(sim, p)
		})
		if !slices.Equal(heard, []int{gunner, gunner}) {
			t.Errorf("tardy %t: the players %v heard two bursts", tardy, heard)
		}
		if log := q.log.String(); strings.Count(log, `"unheard event" name=burst`) != 1 {
			t.Errorf("tardy %t: the log has %q", tardy, log)
		}
	}
}

func TestAPointBlankBurstReachesThoseWhoSeeItsOtherTarget(t *testing.T) {
	q := battery{namesGunner: true}
	if heard, want := q.hearers(t, fireRocket), []int{gunner, bystander, onlooker}; !slices.Equal(heard, want) {
		t.Errorf("the players %v heard it, want %v", heard, want)
	}
	if strings.Contains(q.log.String(), "unheard") {
		t.Errorf("the log has %q", q.log.String())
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
		"hidden":           {battery{rocket: batteryRocket{Fuse: 2, Silent: true}, tardy: true}, false},
		"out of range":     {battery{rocket: batteryRocket{Fuse: 2, X: 900}, tardy: true}, false},
		"a cloaked gunner": {battery{rocket: batteryRocket{Fuse: 2}, cloaked: true, tardy: true}, false},
		"within a tick":    {battery{hushed: true}, false},
		"in the open":      {battery{rocket: batteryRocket{Fuse: 2}, tardy: true}, true},
	} {
		if shows := !bytes.Equal(decrypted(test.battery, true), decrypted(test.battery, false)); shows != test.shows {
			t.Errorf("%s: that it shows in the packets is %t", name, shows)
		}
	}
}

func TestASightThatPanicsAtABriefEntityCostsOnlyItsAudience(t *testing.T) {
	q := battery{rocket: batteryRocket{Fuse: 2}, tardy: true, look: func(w *batteryWorld) {
		if w.Rockets.Len() > 0 {
			panic("a stray rocket")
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
