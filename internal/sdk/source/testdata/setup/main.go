// This sets up its rules, and its server, in each way that a program might.
package main

import (
	"encoding/json"
	"log"
	"slices"
	"strings"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/internal/sdk/source/testdata/setup/engine" // lacks
	"github.com/tickahead/tickahead/internal/sdk/source/testdata/setup/rules"
	"github.com/tickahead/tickahead/internal/sdk/source/testdata/setup/tuning"
	"github.com/tickahead/tickahead/internal/sdk/source/testdata/setup/weapons"
)

type (
	game  = tickahead.Game[rules.World, rules.Input]
	tick  = tickahead.Tick[rules.World, rules.Input]
	walls []int
	board struct{ cells []int }
)

var (
	grid     = [][]int{{0}, {0}}
	level    walls
	prices   = map[string]int{}
	speed    int
	title    string
	floor    = board{make([]int, 2)}
	password string
	steps    int                 //tickahead:local
	sword    = price("sword", 3) // has
	_        = rules.Add("club") // has
	axe      = rules.Add("axe")  // has
)

func price(name string, cost int) string {
	prices[name] = cost
	return name
}

func (w *walls) add(at int) { *w = append(*w, at) }

func (b board) set(at int) { b.cells[at] = 1 }

func parse(text string) (int, error) { return len(text), nil }

func fill(row []int) { row[0] = 7 }

func load() { level = walls{3, 1, 2} }

func publish(level walls, key string) { log.Print(level, key) }

func init() {
	password = "a secret"
	rules.Gravity = 2 // has
	if len(grid) == 0 {
		return // has
	}
	for _, row := range grid {
		row[0] = 1 // has
	}
	first := grid[0]
	first[0]++ // has
}

func init() { log.SetPrefix("secret") }

func init() {
	var text strings.Builder
	text.WriteString("arena") // has
	title = text.String()
	rules.Add("sling") // has
	floor.set(1)       // has
}

func step(w *rules.World, _ *tick) {
	w.X += grid[0][0] + level[0] + prices["sword"] + speed + rules.Pull() + steps + len(title) + floor.cells[1]
}

func newGame() game {
	size := len(grid)
	g := game{Step: step, Init: func(w *rules.World, _ *tick) {
		w.X = size * len("the secret answer")
	}}
	switch skill := size / 2; size {
	case 2:
		g.Bot = func(*rules.World, tickahead.Bot) rules.Input { return rules.Input{Run: skill > len("secret")} }
	}
	g.NewEngine = engine.New // lacks
	return g
}

func main() {
	load()                                    // has
	level.add(4)                              // has
	slices.Sort(level)                        // has
	fill(grid[1])                             // has
	rules.Load()                              // has
	_ = json.Unmarshal([]byte(`{}`), &prices) // has
	_ = json.Unmarshal([]byte("3"), &speed)   // has
	rules.Find("bow").Damage = 3              // has
	weapons.Range = 9                         // has
	rules.Key = "secret"
	rules.Announce("secret")
	steps = len("secret")
	port, err := parse("secret")
	extra, err := parse("walls") // has
	level.add(extra)
	log.Print(port, err)
	publish(level, "secret")
	log.Print(grid, password, sword, axe)
	tuning.Drag = 2 // has
	skill := len("secret")
	g := newGame()
	g.Bot = func(*rules.World, tickahead.Bot) rules.Input { return rules.Input{Run: skill > 0} }
	cli.Program[rules.World, rules.Input]{
		Game: g,
		Prepare: func(players int) (game, error) {
			steps = players
			return rules.Tuned(g, players), nil
		},
	}.Main()
}
