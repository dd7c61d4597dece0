// A simulation runs on one goroutine, so the race detector would only slow it down.
//go:build !race

package rules

import (
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/netsim"
	"github.com/tickahead/tickahead/portable"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stepcheck"
)

func TestTheStepIsSound(t *testing.T) { stepcheck.Test(t, Game) }

func TestASoldierMovesBeforeTheServerKnows(t *testing.T) {
	sim, err := netsim.New(Game, netsim.Match{Players: 1, Link: netsim.Link{RTT: 300 * time.Millisecond}})
	if err != nil {
		t.Fatal(err)
	}
	p := sim.Player(0)
	p.Hold(Input{})
	sim.Run(3 * time.Second) // long enough to join
	p.Hold(Input{X: 1})
	sim.Run(100 * time.Millisecond)

	view, _ := p.View()
	world, _ := sim.World()
	if seen, served := soldier(view, p.ID()).X, soldier(world, p.ID()).X; seen <= served {
		t.Errorf("the player sees itself at %v, and the server has it at %v", seen, served)
	}
}

func soldier(w *World, p tickahead.PlayerID) *Soldier {
	for _, s := range w.Soldiers.OwnedBy(p) {
		return s
	}
	return nil
}

type player = netsim.Player[World, Input]

// duel has two enemies at their bases, 200 ms from the server.
func duel(t *testing.T, config server.Config) (sim *netsim.Sim[World, Input], red, blue *player) {
	sim, err := netsim.New(Game, netsim.Match{Players: 2, Server: config, Link: netsim.Link{RTT: 200 * time.Millisecond}})
	if err != nil {
		t.Fatal(err)
	}
	red, blue = sim.Player(0), sim.Player(1)
	red.Hold(Input{})
	blue.Hold(Input{})
	sim.Run(2 * time.Second)
	for i, p := range []*player{red, blue} {
		if err := p.Send(Enlist.With(Side{Team: uint8(1 + i)})); err != nil {
			t.Fatal(err)
		}
	}
	sim.Run(time.Second)
	return sim, red, blue
}

// walk moves a player to within 3 units of a place.
func walk(p *player, x, y float32) {
	p.Script(func(w *World, b tickahead.Bot) Input {
		me := soldier(w, b.Player)
		return Input{X: toward(30 * (x - me.X)), Y: toward(30 * (y - me.Y))}
	})
}

func TestAnEnemyIsSentOnlyInRangeAndWithoutItsHealth(t *testing.T) {
	sim, red, blue := duel(t, server.Config{})
	if enemy := soldier(red.Confirmed(), blue.ID()); enemy != nil {
		t.Errorf("red was sent %+v", enemy)
	}
	walk(red, 400, 300)
	walk(blue, 600, 300)
	sim.Run(4 * time.Second)
	if enemy := soldier(red.Confirmed(), blue.ID()); enemy == nil || enemy.Health != 0 {
		t.Errorf("red was sent %+v", enemy)
	}
}

func TestAShotAtARunningEnemyHitsOnlyWithLagCompensation(t *testing.T) {
	for limit, want := range map[time.Duration]int8{0: fullHealth - 1, server.NoLagCompensation: fullHealth} {
		sim, red, blue := duel(t, server.Config{LagCompensation: limit})
		walk(red, 400, 300)
		walk(blue, 600, 150)
		sim.Run(4 * time.Second)
		blue.Hold(Input{Y: 1})
		sim.Run(time.Second)

		heard := 0
		blue.OnFrame(func(frame client.Frame) {
			for range Fired.In(frame.Events) {
				heard++
			}
		})
		red.Script(func(w *World, b tickahead.Bot) Input {
			me, enemy := soldier(w, b.Player), soldier(w, blue.ID())
			if me.Hero.Kills != 0 {
				t.Error("red has predicted a kill")
			}
			return Input{Aim: portable.Atan2(enemy.Y-me.Y, enemy.X-me.X), Fire: true}
		})
		sim.Run(500 * time.Millisecond)
		if world, _ := sim.World(); soldier(world, blue.ID()).Health != want || heard != 1 {
			t.Errorf("with a limit of %v, blue heard %d shots and is %+v", limit, heard, soldier(world, blue.ID()))
		}
	}
}
