// Package rules is the platformer without its window: eight heroes, a map of
// tiles, enemies and lifts, all predicted. It imports no engine, so a server
// needs no display, and it has only integers, so every CPU steps alike.
//
// It is an example to read and copy. Any release may change it.
package rules

import (
	"fmt"

	"github.com/tickahead/tickahead"
)

const (
	// Second is the ticks in a second. Speeds and timers are counted in ticks.
	Second = 40
	// MaxHeroes is how many can play. Further players watch until one leaves.
	MaxHeroes = 8
	// MaxName is the length of the longest name, in bytes.
	MaxName = 24
)

// World is the whole state of a match. No table has a predict tag, so all are
// predicted: things that touch each other must be shown at the same time.
type World struct {
	Level      uint8
	Tiles      Tiles
	Checkpoint Point
	// Leaving counts down to the next level, once a hero has reached the exit.
	Leaving int16

	Heroes  tickahead.Table[Hero]  `net:"len=8"`
	Enemies tickahead.Table[Enemy] `net:"len=128"`
	Lifts   tickahead.Table[Lift]  `net:"len=32"`
}

// Input is a player's controls. One button sets both Jump and JumpHeld: the
// press cannot be missed, however short, and holding makes the jump higher.
type Input struct {
	Move     int8 `net:"min=-1,max=1"`
	Jump     bool `net:"press"`
	JumpHeld bool
	Pound    bool `net:"press"`
}

// Effect is an event that says where something happened. A client hears it
// once, however often its tick is replayed.
type Effect = tickahead.Event[Point]

// The effects. Each is a kind of its own, so that a corrected prediction cannot
// take one for another.
var (
	Jumped    = tickahead.NewEvent[Point]("jumped")
	Landed    = tickahead.NewEvent[Point]("landed")
	Sprang    = tickahead.NewEvent[Point]("sprang")
	Broke     = tickahead.NewEvent[Point]("broke")
	Collected = tickahead.NewEvent[Point]("collected")
	Flagged   = tickahead.NewEvent[Point]("flagged")
	Stomped   = tickahead.NewEvent[Point]("stomped")
	Died      = tickahead.NewEvent[Point]("died")
	Revived   = tickahead.NewEvent[Point]("revived")
	Escaped   = tickahead.NewEvent[Point]("escaped")
)

// Profile is what a player says about itself.
type Profile struct {
	Name string `net:"len=24"`
}

var (
	// Introduce names the sender's hero. Send it with the join.
	Introduce = tickahead.NewCommand[Profile]("introduce")
	// Load takes everyone to the start of Levels[n]. Only the server can send it.
	Load = tickahead.NewServerCommand[uint8]("load")
)

type tick = tickahead.Tick[World, Input]

// Game starts at the first level. Change its Version with the rules or the maps.
var Game = tickahead.Game[World, Input]{
	Name: "platformer", Version: "1", TickRate: Second,
	Init: func(w *World, t *tick) { w.load(t, 0) },
	Step: step,
	Bot:  bot,
	Uses: tickahead.Uses{
		Jumped, Landed, Sprang, Broke, Collected, Flagged, Stomped, Died, Revived, Escaped,
		Introduce, Load,
	},
}

// StartingAt returns the game with another first level, counted from 1.
// Clients join it with [Game], since the level is part of the world.
func StartingAt(level int) (tickahead.Game[World, Input], error) {
	game := Game
	if level < 1 || level > len(Levels) {
		return game, fmt.Errorf("there is no level %d: choose one from 1 to %d", level, len(Levels))
	}
	game.Init = func(w *World, t *tick) { w.load(t, level-1) }
	return game, nil
}

func step(w *World, t *tick) {
	t.OnServer(func() { w.seatPlayers(t) })
	for p, profile := range Introduce.In(t) {
		if hero := w.HeroOf(p); hero != nil {
			hero.Name = profile.Name
		}
	}
	for _, level := range Load.In(t) {
		if int(level) < len(Levels) {
			t.OnServer(func() { w.load(t, int(level)) })
		}
	}

	for _, lift := range w.Lifts.All() {
		lift.move()
	}
	for _, enemy := range w.Enemies.All() {
		enemy.move(&w.Tiles)
	}
	lifts := w.copyLifts()
	for id, hero := range w.Heroes.All() {
		hero.step(w, t, id, lifts)
	}
	w.leave(t)
}

// HeroOf returns p's hero, or nil if p is only watching.
func (w *World) HeroOf(p tickahead.PlayerID) *Hero {
	for _, hero := range w.Heroes.OwnedBy(p) {
		return hero
	}
	return nil
}

// seatPlayers gives each player a hero while there is room.
func (w *World) seatPlayers(t *tick) {
	for p := range t.Left() {
		for id := range w.Heroes.OwnedBy(p) {
			w.Heroes.Remove(id)
		}
	}
	for p := range t.Players() {
		if w.Heroes.Len() < MaxHeroes && w.HeroOf(p) == nil {
			hero := Hero{Owner: p, Seat: w.freeSeat()}
			hero.appear(w.Checkpoint)
			w.Heroes.Add(hero)
		}
	}
}

func (w *World) freeSeat() (seat uint8) {
	var taken [MaxHeroes]bool
	for _, hero := range w.Heroes.All() {
		taken[hero.Seat] = true
	}
	for taken[seat] {
		seat++
	}
	return seat
}
