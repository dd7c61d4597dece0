package tickahead_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/netsim"
)

// Walker is each player's entity in these examples.
type Walker struct {
	Owner tickahead.PlayerID `net:"owner"`
	X     float32            `net:"pos,step=1/64"`
}

type World struct {
	Walkers tickahead.Table[Walker] `net:"len=16"`
	Gold    int32
}

type Input struct {
	Move int8 `net:"min=-1,max=1"`
	Jump bool `net:"press"`
}

type Tick = tickahead.Tick[World, Input]

// simulate returns a match whose players have joined.
func simulate(game tickahead.Game[World, Input], players int) *netsim.Sim[World, Input] {
	sim, err := netsim.New(game, netsim.Match{Players: players, Link: netsim.Link{RTT: 100 * time.Millisecond}})
	if err != nil {
		log.Fatal(err)
	}
	sim.Run(time.Second)
	return sim
}

func ExampleGame() {
	game := tickahead.Game[World, Input]{Name: "walk", Step: func(w *World, t *Tick) {
		for p := range t.Joined() {
			w.Walkers.Add(Walker{Owner: p})
		}
		for _, walker := range w.Walkers.All() {
			walker.X = min(walker.X+float32(t.Input(walker.Owner).Move), 10)
		}
	}}

	sim := simulate(game, 1)
	sim.Player(0).Hold(Input{Move: 1})
	sim.Run(time.Second)
	world, _ := sim.World()
	for _, walker := range world.Walkers.All() {
		fmt.Println("player", walker.Owner, "is at", walker.X)
	}
	// Output: player 1 is at 10
}

func ExampleTable() {
	simulate(tickahead.Game[World, Input]{Step: func(*World, *Tick) {}, Init: func(w *World, _ *Tick) {
		first, _ := w.Walkers.Add(Walker{X: 1})
		w.Walkers.Add(Walker{X: 2})
		w.Walkers.Add(Walker{X: 3})
		w.Walkers.Get(first).X = 10
		for id, walker := range w.Walkers.All() {
			if walker.X == 2 {
				w.Walkers.Remove(id) // safe while iterating
			} else {
				fmt.Println(walker.X)
			}
		}
		fmt.Println(w.Walkers.Len(), "of", w.Walkers.Cap())
	}}, 0)
	// Output:
	// 10
	// 3
	// 2 of 16
}

func ExampleTick() {
	sim := simulate(tickahead.Game[World, Input]{TickRate: 20, Step: func(w *World, t *Tick) {
		if t.Number()%int64(t.Ticks(300*time.Millisecond)) == 0 {
			w.Gold++
		}
	}}, 0)
	world, _ := sim.World()
	fmt.Println(world.Gold, "gold after", sim.Now())
	// Output: 3 gold after 1s
}

func ExampleSight() {
	sim := simulate(tickahead.Game[World, Input]{
		Init: func(w *World, _ *Tick) {
			w.Walkers.Add(Walker{X: 30})
			w.Walkers.Add(Walker{X: 500})
		},
		Step: func(w *World, t *Tick) {
			for p := range t.Joined() {
				w.Walkers.Add(Walker{Owner: p})
			}
		},
		Sight: func(w *World, p tickahead.PlayerID, s *tickahead.Sight) {
			for id := range w.Walkers.OwnedBy(p) {
				s.Around(id, 100)
			}
		},
	}, 1)
	for _, walker := range sim.Player(0).Confirmed().Walkers.All() {
		fmt.Println("the client knows of a walker at", walker.X)
	}
	// Output:
	// the client knows of a walker at 30
	// the client knows of a walker at 0
}

func ExampleEvent() {
	jumped := tickahead.NewEvent[tickahead.PlayerID]("jumped")
	sim := simulate(tickahead.Game[World, Input]{Uses: tickahead.Uses{jumped}, Step: func(_ *World, t *Tick) {
		for p := range t.Players() {
			if t.Input(p).Jump {
				jumped.Emit(t, p, p)
			}
		}
	}}, 1)

	// The client predicts the jump and the server confirms it, but it is heard once.
	sim.Player(0).OnFrame(func(frame client.Frame) {
		for p := range jumped.In(frame.Events) {
			fmt.Println("player", p, "has jumped")
		}
	})
	sim.Player(0).Hold(Input{Jump: true})
	sim.Run(time.Second)
	// Output: player 1 has jumped
}

func ExampleCommand() {
	type Gift struct {
		Gold int32 `net:"min=0,max=100"`
	}
	give := tickahead.NewCommand[Gift]("give")
	sim := simulate(tickahead.Game[World, Input]{Uses: tickahead.Uses{give}, Step: func(w *World, t *Tick) {
		for _, gift := range give.In(t) {
			w.Gold += gift.Gold
		}
	}}, 1)

	if err := sim.Player(0).Send(give.With(Gift{Gold: 25})); err != nil {
		log.Fatal(err)
	}
	sim.Run(time.Second)
	world, _ := sim.World()
	fmt.Println(world.Gold)
	// Output: 25
}

func ExampleMessage() {
	chat := tickahead.NewMessage[string]("chat", tickahead.MessageConfig{MaxBytes: 200})
	sim := simulate(tickahead.Game[World, Input]{Uses: tickahead.Uses{chat}, Step: func(*World, *Tick) {}}, 1)

	sim.Player(0).OnFrame(func(frame client.Frame) {
		for text := range chat.In(frame.Messages) {
			fmt.Println(text)
		}
	})
	if err := sim.Send(chat.With("welcome")); err != nil { // from the server, to everyone
		log.Fatal(err)
	}
	sim.Run(time.Second)
	// Output: welcome
}
