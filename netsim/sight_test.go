package netsim

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
)

// fog is a game of teams and fog, whose scouts go where a test's script puts them.
type fogWorld struct {
	Scouts tickahead.Table[scout] `net:"len=2000"`
	Notes  tickahead.Table[note]  `net:"len=8"`
	Plot   int32                  `net:"server"`
}

type scout struct {
	Owner   tickahead.PlayerID `net:"owner"`
	Team    tickahead.Group    `net:"group"`
	X, Y    int32              `net:"pos"`
	Label   int32
	Orders  int32 `net:"team"`
	Ammo    int32 `net:"private"`
	Cloaked bool  `net:"server"`
}

type note struct {
	Text   int32
	Sealed bool
}

type (
	fogTick   = tickahead.Tick[fogWorld, walkInput]
	fogPlayer = Player[fogWorld, walkInput]
)

const fogRange = 100

var shout = tickahead.NewEvent[int32]("shout")

// fog gives player p a scout of team p at x = 1000p, unless p is above 2. Those only watch.
func fog(script func(w *fogWorld, t *fogTick)) tickahead.Game[fogWorld, walkInput] {
	return tickahead.Game[fogWorld, walkInput]{
		Uses: tickahead.Uses{shout},
		Step: func(w *fogWorld, t *fogTick) {
			for p := range t.Joined() {
				if p <= 2 {
					w.Scouts.Add(scout{Owner: p, Team: tickahead.Group(p), X: 1000 * int32(p), Label: -int32(p)})
				}
			}
			for _, s := range w.Scouts.All() {
				s.Y += int32(t.Input(s.Owner).Move)
			}
			t.OnServer(func() { script(w, t) })
		},
		Sight: func(w *fogWorld, p tickahead.PlayerID, s *tickahead.Sight) {
			for id, mine := range w.Scouts.OwnedBy(p) {
				s.Around(id, fogRange)
				s.Group(mine.Team)
			}
			switch p {
			case 3:
				s.All()
			case 4:
				s.AroundPoint(fogRange, 2000, 0)
			}
			for id, other := range w.Scouts.All() {
				if other.Cloaked {
					s.Hide(id)
				}
			}
			for id, n := range w.Notes.All() {
				if n.Sealed {
					s.Hide(id)
				}
			}
		},
	}
}

// joinInTurn makes player i the i-th.
func joinInTurn(t *testing.T, game tickahead.Game[fogWorld, walkInput], count int, link Link) (*Sim[fogWorld, walkInput], []*fogPlayer) {
	sim := start(t, game, Match{})
	players := []*fogPlayer{nil}
	for range count {
		p := join(t, sim, Seat{})
		sim.Run(250 * ms)
		setLink(t, p, link)
		players = append(players, p)
	}
	return sim, players
}

func labelled(w *fogWorld, label int32) (tickahead.ID, *scout) {
	for id, s := range w.Scouts.All() {
		if s.Label == label {
			return id, s
		}
	}
	return tickahead.ID{}, nil
}

func labels(p *fogPlayer) (seen []int32) {
	view, _ := p.View()
	for _, s := range view.Scouts.All() {
		seen = append(seen, s.Label)
	}
	slices.Sort(seen)
	return seen
}

func TestEachPlayerIsSentWhatItsSightSays(t *testing.T) {
	sim, players := joinInTurn(t, fog(func(w *fogWorld, t *fogTick) {
		if t.Number() == 70 {
			w.Scouts.Add(scout{Label: 1, X: 1100})
			w.Scouts.Add(scout{Label: 2, X: 1101})
			w.Scouts.Add(scout{Label: 3, X: 5000, Team: 1})
			w.Scouts.Add(scout{Label: 4, X: 1000, Cloaked: true})
			w.Scouts.Add(scout{Label: 5, X: 9000, Owner: 2, Cloaked: true})
			w.Notes.Add(note{Text: 1})
			w.Notes.Add(note{Text: 2, Sealed: true})
		}
	}), 5, Link{RTT: 60 * ms})
	sim.Run(second)
	for p, want := range map[int][]int32{1: {-1, 1, 3}, 2: {-2, 5}, 3: {-2, -1, 1, 2, 3}, 4: {-2}, 5: nil} {
		if view, _ := players[p].View(); !slices.Equal(labels(players[p]), want) || view.Notes.Len() != 1 || firstRow(&view.Notes).Text != 1 {
			t.Errorf("player %d has the scouts %v and %d notes, want %v and 1", p, labels(players[p]), view.Notes.Len(), want)
		}
	}
	mustConverge(t, sim.Finish())
}

func TestAnEntityOnTheEdgeOfSightDoesNotFlicker(t *testing.T) {
	var x int32 = 1105
	sim, players := joinInTurn(t, fog(func(w *fogWorld, _ *fogTick) {
		if _, s := labelled(w, 1); s != nil {
			s.X = x
		} else {
			w.Scouts.Add(scout{Label: 1, X: x})
		}
	}), 1, Link{})
	for _, step := range []struct {
		x    int32
		seen bool
	}{{1105, false}, {1100, true}, {1105, true}, {1112, true}, {1113, false}, {1105, false}} {
		x = step.x
		sim.Run(100 * ms)
		if slices.Contains(labels(players[1]), 1) != step.seen {
			t.Errorf("at %d: seen is %t", x, !step.seen)
		}
	}
}

func TestAThousandEntitiesCrossTheEdgeOfSightFasterThanTheRoundTrip(t *testing.T) {
	heavy(t)
	const count, until = 1000, 200
	sim, players := joinInTurn(t, fog(func(w *fogWorld, t *fogTick) {
		for w.Scouts.Len() < count {
			w.Scouts.Add(scout{Label: int32(w.Scouts.Len() + 1)})
		}
		for id, s := range w.Scouts.All() {
			near := t.Rand(id).IntN(2) == 0
			if s.Owner == 0 && t.Number() == until {
				s.X = 1000 + 500*(s.Label%2)
			} else if s.Owner == 0 && t.Number() < until && t.Number()%3 == 0 && near != (s.X == 1000) {
				s.X = map[bool]int32{true: 1000, false: 1500}[near]
			}
		}
	}), 1, Link{RTT: 200 * ms, Jitter: 30 * ms, Loss: 0.1, Duplicate: 0.1})
	packets := record(sim)
	sim.Run(8 * second)
	seen := labels(players[1])
	if len(seen) != count/2+1 || slices.ContainsFunc(seen[1:], func(label int32) bool { return label%2 != 0 }) {
		t.Errorf("the client has %d scouts: %v", len(seen), seen[:min(len(seen), 20)])
	}
	between(t, "the largest snapshot once all is still", float64(packets.largestPlay(7*second, 8*second)), 20, 48)
	mustConverge(t, sim.Finish())
}

func TestPrivateAndTeamFieldsFollowAChangeOfOwnerOrTeam(t *testing.T) {
	var owner tickahead.PlayerID
	var team tickahead.Group
	sim, players := joinInTurn(t, fog(func(w *fogWorld, t *fogTick) {
		for _, s := range w.Scouts.All() {
			s.X = 1000
		}
		if _, s := labelled(w, 1); s == nil {
			w.Scouts.Add(scout{Label: 1})
		} else {
			// The values say whom they are for.
			s.Owner = owner
			s.Team = team
			s.Ammo = int32(owner) + 10
			s.Orders = int32(team) + 10*int32(owner) + 100
		}
	}), 3, Link{RTT: 100 * ms, Jitter: 40 * ms, Loss: 0.2, Duplicate: 0.1})
	for i, p := range players[1:] {
		me := int32(i + 1)
		onView(p, func(w *fogWorld) {
			if _, s := labelled(w, 1); s != nil && (s.Ammo != 0 && s.Ammo != me+10 || s.Orders != 0 && s.Orders%10 != me && s.Orders/10%10 != me) {
				t.Fatalf("player %d was sent %+v", me, *s)
			}
		})
	}
	for _, step := range []struct {
		owner        tickahead.PlayerID
		team         tickahead.Group
		ammo, orders []int
	}{{1, 0, []int{1}, []int{1}}, {0, 2, nil, []int{2}}, {0, 1, nil, []int{1}}, {2, 1, []int{2}, []int{1, 2}}, {0, 0, nil, nil}} {
		owner, team = step.owner, step.team
		sim.Run(second)
		for p := 1; p <= 3; p++ {
			view, _ := players[p].View()
			if _, s := labelled(view, 1); s.Ammo != 0 != slices.Contains(step.ammo, p) || s.Orders != 0 != slices.Contains(step.orders, p) {
				t.Errorf("%+v: player %d has %+v", step, p, *s)
			}
		}
	}
	mustConverge(t, sim.Finish())
}

func TestAPlayerWhoChangesTeamGainsAndLosesItsFields(t *testing.T) {
	team := tickahead.Group(1)
	sim, players := joinInTurn(t, fog(func(w *fogWorld, t *fogTick) {
		if t.Number() == 1 {
			w.Scouts.Add(scout{Label: 1, X: 1000, Team: 1, Orders: 11})
			w.Scouts.Add(scout{Label: 2, X: 1000, Team: 2, Orders: 22})
		} else if _, me := labelled(w, -1); me != nil {
			me.Team = team
		}
	}), 1, Link{RTT: 50 * ms})
	for _, team = range []tickahead.Group{1, 2, 3} {
		sim.Run(3 * second) // longer than history lasts
		view, _ := players[1].View()
		for label := int32(1); label <= 2; label++ {
			if _, s := labelled(view, label); s.Orders != 0 != (s.Team == team) {
				t.Errorf("in team %d the player has %+v", team, *s)
			}
		}
	}
}

func TestEventsFollowSightAndGroups(t *testing.T) {
	sim, players := joinInTurn(t, fog(func(w *fogWorld, t *fogTick) {
		near, s := labelled(w, 1)
		cloaked, _ := labelled(w, 2)
		switch t.Number() {
		case 100:
			near, _ = w.Scouts.Add(scout{Label: 1, X: 1010})
			w.Scouts.Add(scout{Label: 2, X: 1010, Cloaked: true})
			shout.Emit(t, 1, near) // as it is born
		case 110:
			shout.Emit(t, 2, tickahead.Group(2))
			shout.Emit(t, 3, cloaked)
			shout.Emit(t, 4, tickahead.Group(1), tickahead.PlayerID(4))
		case 120:
			s.X = 2000
		case 150:
			shout.Emit(t, 5, near) // as they go
			shout.Emit(t, 6, cloaked)
			w.Scouts.Remove(near)
			w.Scouts.Remove(cloaked)
		case 160:
			brief, _ := w.Scouts.Add(scout{Owner: 1})
			shout.Emit(t, 7, brief)
			w.Scouts.Remove(brief)
			shout.Emit(t, 8)
		}
	}), 4, Link{RTT: 80 * ms, Loss: 0.2})
	heard := map[int][]int32{}
	for i, p := range players[1:] {
		mustSend(t, p.SetSnapshotRate(5))
		p.OnFrame(func(f client.Frame) {
			for value := range shout.In(f.Events) {
				heard[i+1] = append(heard[i+1], value)
			}
		})
	}
	sim.Run(6 * second)
	for p, want := range map[int][]int32{1: {1, 4, 7, 8}, 2: {2, 5, 8}, 3: {1, 5, 8}, 4: {4, 5, 8}} {
		if !slices.Equal(heard[p], want) {
			t.Errorf("player %d heard %v, want %v", p, heard[p], want)
		}
	}
}

// The model is the same in each run, since it is learned before they part.
func TestWhatIsHiddenChangesNothingInTheDecryptedSnapshots(t *testing.T) {
	t.Run("a player", func(t *testing.T) { testHiddenChanges(t, false, 0) })
	t.Run("a follower", func(t *testing.T) { testHiddenChanges(t, true, 0) })
	t.Run("a follower on a thin link", func(t *testing.T) { testHiddenChanges(t, true, 3000) })
}

// A follower goes over from player 9, whose secrets are then changed, to player 8. A thin link has a crowd to take turns.
func testHiddenChanges(t *testing.T, follows bool, byteRate float64) {
	const from, until = 330, 480
	decrypted := func(meddle func(w *fogWorld, t *fogTick), otherMoves int8) (plain []byte) {
		var now int64
		game := fog(func(w *fogWorld, t *fogTick) {
			now = t.Number()
			for id, s := range w.Scouts.All() {
				if s.Label == 6 {
					s.Y = t.Rand(id).Int32N(90)
				}
			}
			if t.Number() == 40 {
				for i := 0; byteRate > 0 && i < 80; i++ {
					w.Scouts.Add(scout{Label: 6, X: 1000})
				}
				w.Scouts.Add(scout{Label: 5, X: 3000, Owner: 8, Team: 3, Orders: 5, Ammo: 5})
				w.Scouts.Add(scout{Label: 7, X: 3000, Owner: 8, Cloaked: true})
				w.Scouts.Add(scout{Label: 8, X: 3001, Owner: 9, Team: 3})
				w.Scouts.Add(scout{Label: 1, X: 1010, Owner: 9, Team: 2, Orders: 5, Ammo: 5})
				w.Scouts.Add(scout{Label: 2, X: 1020, Cloaked: true})
				w.Scouts.Add(scout{Label: 3, X: 1500})
				w.Scouts.Add(scout{Label: 4, X: 1030})
				w.Notes.Add(note{Sealed: true})
			} else if _, s := labelled(w, 1); s != nil && t.Number()%40 < 20 {
				s.Y = int32(t.Rand().IntN(20))
			}
			if t.Number() > from && meddle != nil {
				meddle(w, t)
			}
		})
		sight := game.Sight
		game.Sight = func(w *fogWorld, p tickahead.PlayerID, s *tickahead.Sight) {
			sight(w, p, s)
			switch {
			case follows && p == 1 && now <= from:
				s.As(9)
			case follows && p == 1:
				s.As(8)
			}
		}
		sim, players := joinInTurn(t, game, 2, Link{RTT: 60 * ms})
		mustSend(t, players[1].SetByteRate(byteRate))
		sim.Run(from*second/60 - sim.Now())
		players[2].Hold(walkInput{Move: otherMoves})
		sim.network.opened = func(n *node, payload []byte) {
			header, tag := 3, 16
			if n == players[1].node {
				plain = append(plain, payload[header:len(payload)-tag]...)
			}
		}
		sim.Run((until - from) * second / 60)
		return plain
	}
	change := func(label int32, f func(s *scout, dice int32)) func(*fogWorld, *fogTick) {
		return func(w *fogWorld, t *fogTick) {
			_, s := labelled(w, label)
			f(s, t.SecretRand().Int32N(50))
		}
	}
	untouched := decrypted(nil, 0)
	for name, meddle := range map[string]func(*fogWorld, *fogTick){
		"a private field":             change(1, func(s *scout, dice int32) { s.Ammo = dice }),
		"another team's field":        change(1, func(s *scout, dice int32) { s.Orders = dice }),
		"a hidden entity":             change(2, func(s *scout, dice int32) { s.X, s.Team = 1000+dice, 1 }),
		"an entity out of range":      change(3, func(s *scout, dice int32) { s.X = 1200 + dice }),
		"a hidden entity of player 8": change(7, func(s *scout, dice int32) { s.Ammo = dice }),
		"its teammate, beside it":     change(8, func(s *scout, dice int32) { s.Y, s.Orders = dice, dice }),
		"a server field":              func(w *fogWorld, _ *fogTick) { w.Plot++ },
		"an entity with no pos":       func(w *fogWorld, _ *fogTick) { w.Notes.Clear(); w.Notes.Add(note{Text: 7, Sealed: true}) },
		"far spawns and events": func(w *fogWorld, t *fogTick) {
			old, _ := labelled(w, 3)
			shout.Emit(t, 1, old, tickahead.Group(2))
			w.Scouts.Remove(old)
			w.Scouts.Add(scout{Label: 3, X: 1500})
		},
	} {
		if !bytes.Equal(decrypted(meddle, 0), untouched) {
			t.Errorf("%s shows in the snapshots", name)
		}
	}
	if !bytes.Equal(decrypted(nil, 1), untouched) {
		t.Error("the input of a player out of sight shows in the snapshots")
	}
	if len(untouched) < until-from || bytes.Equal(decrypted(change(4, func(s *scout, _ int32) { s.X = 1031 }), 0), untouched) {
		t.Error("not even a visible change shows")
	}
	if bytes.Equal(decrypted(change(5, func(s *scout, dice int32) { s.Ammo = dice }), 0), untouched) == follows {
		t.Error("a private field of player 8 must show just if it is followed")
	}
}

func TestInputsStayOnTheServerWhereNobodyPredictsOthers(t *testing.T) {
	type world struct {
		Pawns  tickahead.Table[pawn] `net:"len=2,predict=own"`
		Scores tickahead.Table[struct {
			Owner tickahead.PlayerID `net:"owner"`
		}] `net:"len=2"`
	}
	game := tickahead.Game[world, walkInput]{Step: func(w *world, t *tickahead.Tick[world, walkInput]) {
		count := 0
		for p := range t.Players() {
			count++
			if p == 2 && w.Pawns.Len() == 0 {
				w.Pawns.Add(pawn{Owner: 1})
			}
		}
		for _, me := range w.Pawns.All() {
			me.X += int32(t.Input(me.Owner).Move)
			me.Fired = int32(count)
		}
	}}
	sim := start(t, game, Match{Players: 2, Link: Link{RTT: 100 * ms}})
	sim.Player(0).Hold(walkInput{Move: 1, Aim: 3})
	sim.Player(1).Hold(walkInput{Move: 1, Aim: 3})
	sim.Run(3 * second)
	for i := range 2 {
		p := sim.Player(i)
		view, _ := p.View()
		if rows := p.node.predictor.Confirmed().Frame.Tables[0]; slices.Max(rows.Values) != 0 || firstRow(&view.Pawns).Fired != 2 || p.Stats().LocalCorrectionMax != 0 {
			t.Errorf("the client has the inputs %v, the pawn %+v and a correction of %v", rows.Values, firstRow(&view.Pawns), p.Stats().LocalCorrectionMax)
		}
	}
}

func TestGroupsNeedASight(t *testing.T) {
	game := fog(nil)
	game.Sight = nil
	if _, err := Run(game, Match{}); err == nil || !strings.Contains(err.Error(), "World.Scouts has a group field, and Game.Sight is nil") {
		t.Errorf("the error is %v", err)
	}
}

func TestAGroupsEventGoesToThoseWhoWereInItAtThatTick(t *testing.T) {
	const swap = 100
	sim, players := joinInTurn(t, fog(func(w *fogWorld, t *fogTick) {
		_, me := labelled(w, -1)
		if t.Number() == swap {
			me.Team = 7
		}
		if now := int32(t.Number()); now > swap-5 && now < swap+5 {
			shout.Emit(t, now, tickahead.Group(1))
			shout.Emit(t, -now, tickahead.Group(7))
		}
	}), 2, Link{})
	setLink(t, players[2], Link{Loss: 1}) // so that ticks are final only when they leave the window
	var heard []int32
	players[1].OnFrame(func(f client.Frame) {
		for value := range shout.In(f.Events) {
			heard = append(heard, value)
		}
	})
	sim.Run(3 * second)
	if want := []int32{96, 97, 98, 99, -100, -101, -102, -103, -104}; !slices.Equal(heard, want) {
		t.Errorf("heard %v, want %v", heard, want)
	}
}
