// Server runs the platformer without a window: serve, bots and sim.
package main

import (
	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/examples/platformer/rules"
)

func main() {
	var flags struct {
		Level int `default:"1" help:"The level to start at."`
	}
	cli.Program[rules.World, rules.Input]{
		Game:  rules.Game,
		Flags: &flags,
		Prepare: func(int) (tickahead.Game[rules.World, rules.Input], error) {
			return rules.StartingAt(flags.Level)
		},
	}.Main()
}
