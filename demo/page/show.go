package page

import (
	"strconv"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/demo/arena"
	"github.com/tickahead/tickahead/demo/scene"
)

// Show gives replay.js a world of a recording. It follows the player that the page
// asks for, or else the first, and adds the level unless the page has that layout.
func Show(w *arena.World, at cli.Shown) []byte {
	s := scene.Scene{View: w, Confirmed: new(arena.World), Frame: client.Frame{Tick: at.Tick, Complete: true, Events: at.Events}, TickLength: at.TickLength}
	wanted, _ := strconv.ParseUint(at.Query.Get("follow"), 10, 32)
	for _, ship := range w.Ships.All() {
		if s.Me == 0 || ship.Owner == tickahead.PlayerID(wanted) {
			s.Me = ship.Owner
		}
	}
	b := s.AppendJSON([]byte(`{"now":`))
	if at.Query.Get("layout") != strconv.FormatUint(uint64(w.Level.Layout), 10) {
		b = scene.AppendLevel(append(b, `,"level":`...), w.Level)
	}
	return append(b, '}')
}
