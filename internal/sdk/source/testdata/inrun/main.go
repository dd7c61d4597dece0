// This has its rules beside its server, and gives them in a function that returns an error.
package main

import (
	"errors"
	"fmt"
	"log"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
)

const (
	Width   = 4
	Area    = Width * Width
	Damage  = 2
	Reach   = 3
	Host    = "db.internal"
	Address = Host + ":5432"
	Token   = "for the server alone"
)

type (
	World  struct{ X int32 }
	world  = World
	input  struct{}
	tick   = tickahead.Tick[World, input]
	weapon interface{ hit() int32 }
	sword  struct{}
)

var (
	walls []int32
	calls int // only for a profile //tickahead:local
)

func (w *world) move() { w.X += Area + walls[0] + weapon(sword{}).hit() } // has

func (w *World) save() { log.Print(Token, w.X) }

func (sword) hit() int32 { return Damage }

//tickahead:export
func reach() int { return Reach }

func step(w *World, _ *tick) {
	calls++
	w.move()
}

func load(at int32) error {
	walls = append(walls, at)
	return nil
}

func main() {
	calls = 0
	new(World).save()
	log.Print(Address, errors.Join(run()))
}

func run() (_ error, err error) {
	if err := load(1); err != nil { // has
		return nil, fmt.Errorf("the level: %w", err)
	}
	err = load(2)                  // has
	if err = load(3); err != nil { // has
		return
	}
	answer := "the secret" // lacks
	game := tickahead.Game[World, input]{Step: step}
	game.Init = func(w *World, _ *tick) { w.X = int32(len(answer)) } // lacks
	cli.Main(game)
	return nil, nil
}
