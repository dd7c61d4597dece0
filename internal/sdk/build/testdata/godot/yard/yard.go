// Package yard is a game with each way to tag a pose, and with names that Godot has too.
package yard

import (
	"math"

	"github.com/tickahead/tickahead"
)

// These are names of Godot's.
const PI, OS, OK = 3, "plan9", 200

// Client is turned by a quarter, in degrees.
type Client struct {
	X, Y                               float32 `net:"pos"`
	Heading                            int16   `net:"angle=360"`
	Script, Free, Get, Signal, ID, Sin uint8
}

// Entity has a quaternion that starts with W.
type Entity struct {
	At   [3]float32                   `net:"pos"`
	Turn struct{ W, X, Y, Z float32 } `net:"rotation"`
}

// Walker has Y up, and a heading that turns Z towards X.
type Walker struct {
	Z, X, Y float32 `net:"pos"`
	Facing  float32 `net:"angle,rotation"`
}

// Mirror has its axes in a left-handed order, and a heading that turns X towards Z.
type Mirror struct {
	PosX, PosZ, PosY float32 `net:"pos"`
	Facing           float32 `net:"angle=1/2,rotation"`
}

// Node has an angle in no stated plane.
type Node struct {
	X, Y, Z float32 `net:"pos"`
	Yaw     float32 `net:"angle"`
}

// Crate has tags that are only for the numbers inside.
type Crate struct {
	At struct {
		X, Y    float32
		Resting bool
		On      tickahead.ID
		Pusher  tickahead.PlayerID
	} `net:"pos"`
}

// CrateID is an ID with a type of its own.
type CrateID tickahead.ID

// Ant is one of a crowd.
type Ant struct {
	X, Y    float32 `net:"pos"`
	Heading float32 `net:"angle"`
	A, B, C int32
}

// World has one entity in each table, and 1,000 ants after Crowd.
type World struct {
	Flat    tickahead.Table[Client]  `net:"len=1"`
	Bodies  tickahead.Table[Entity]  `net:"len=1"`
	Walkers tickahead.Table[Walker]  `net:"len=1"`
	Mirrors tickahead.Table[Mirror]  `net:"len=1"`
	Nodes   tickahead.Table[Node]    `net:"len=1"`
	Ants    tickahead.Table[Ant]     `net:"len=1000,predict=none"`
	Crates  tickahead.Table[Crate]   `net:"len=1"`
	Stack   tickahead.Table[CrateID] `net:"len=1"`
	Turned  int32
}

// Input has a change that must count once.
type Input struct {
	Wheel int16 `net:"sum"`
	Mouse struct {
		X    int16
		Down bool
	} `net:"sum"`
}

// The kinds.
var (
	Crowd  = tickahead.NewCommand[struct{}]("new")
	Reload = tickahead.NewCommand[uint8]("reload")
	Ready  = tickahead.NewEvent[struct{}]("ready")
	Joined = tickahead.NewEvent[bool]("joined")
	Tick   = tickahead.NewEvent[uint8]("tick")
)

// Game is the rules.
var Game = tickahead.Game[World, Input]{Name: "yard", Init: setUp, Step: step, Uses: tickahead.Uses{Crowd, Reload, Ready, Joined, Tick}}

// Double is a function of the rules.
//
//tickahead:export
func Double(n int32) int32 { return 2 * n }

func setUp(w *World, _ *tickahead.Tick[World, Input]) {
	w.Flat.Add(Client{X: 1, Y: 2, Heading: 90, Script: 1, Free: 2, Get: 3, Signal: 4, ID: 5, Sin: 6})
	body := Entity{At: [3]float32{1, 2, 3}}
	body.Turn.W = math.Sqrt2 / 2
	body.Turn.Z = math.Sqrt2 / 2
	w.Bodies.Add(body)
	w.Walkers.Add(Walker{X: 1, Y: 2, Z: 3, Facing: math.Pi / 2})
	w.Mirrors.Add(Mirror{PosX: 1, PosY: 2, PosZ: 3, Facing: 0.125})
	w.Nodes.Add(Node{X: 1, Y: 2, Z: 3, Yaw: math.Pi / 2})
	var crate Crate
	crate.At.X = 1
	crate.At.Y = 2
	crate.At.Pusher = 7
	id, _ := w.Crates.Add(crate)
	w.Stack.Add(CrateID(id))
}

func step(w *World, t *tickahead.Tick[World, Input]) {
	for p := range t.Players() {
		w.Turned += int32(t.Input(p).Wheel)
	}
	for _, rounds := range Reload.In(t) {
		w.Turned += int32(rounds)
	}
	for range Crowd.In(t) {
		Ready.Emit(t, struct{}{})
		for i := range 1000 {
			w.Ants.Add(Ant{X: float32(i)})
		}
	}
}
