// This sets up its rules in each way that a client cannot repeat.
package main

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/internal/sdk/source/testdata/setup/rules"
)

type (
	game = tickahead.Game[rules.World, rules.Input]
	tick = tickahead.Tick[rules.World, rules.Input]
)

var (
	boost   = flag.Int("boost", 0, "") // refused
	level   = read()                   // refused
	debug   = os.Getenv("DEBUG")       //tickahead:local
	order   = rand.Perm(4)             // refused
	noise   = rand.New(rand.NewPCG(1, 2)).Perm(4)
	options struct{ Speed int }
	prices  map[string]int
	walls   []int
	seed    int
	early   int
	late    int
	limits  struct{ Most int }
	start   = game{Init: setUp, Step: step}
)

func read() []byte {
	text, _ := os.ReadFile("level")
	return text
}

func setUp(w *rules.World, _ *tick) {
	seed = w.X // refused
}

func step(w *rules.World, _ *tick) {
	w.X += *boost + len(level) + len(debug) + options.Speed + prices["axe"] + walls[0] + order[0] + noise[0] + seed + rules.Pull()
	w.X += early + late + limits.Most
}

func tune(g *game) { g.TickRate = 30 }

func prepare(players int) (game, error) {
	row := walls[1:]
	row[0] = players // refused
	rules.Load()     // refused
	g := start
	g.Version = "2"
	tune(&g)
	return g, json.Unmarshal([]byte(os.Getenv("PRICES")), &prices) // refused
}

func main() { begin() }

func begin() {
	serve(&limits) // refused
}

func serve(l *struct{ Most int }) {
	l.Most = 3
	early = 1
	defer func() { late++ }() // refused
	cli.Program[rules.World, rules.Input]{
		Game:    start,
		Flags:   &options, // refused
		Prepare: prepare,
	}.Main()
}
