package timeline

import (
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// history is the worlds of the recent ticks, and the results of those that are not
// final. It steps the game, and can go back to any tick that it still holds.
type history struct {
	// world is the game's own form of the newest frame.
	world *bind.World
	// frames goes as far back as lag compensation can look from a tick that is not final.
	frames *state.Ring
	// results is a ring, indexed by tick.
	results []result
	// stepping is set while the newest frame is being written, and stays set if the step panics.
	stepping bool
}

// result is what a tick's latest step gave besides its world. A rewind can still change it.
type result struct {
	events step.Events
	counts bind.Faults
	faults []bind.Fault
}

// newHistory returns a history with no tick, which can keep the results of window ticks and a new one.
func newHistory(game *bind.Game, match step.Match, window ident.Tick) history {
	return history{world: game.NewWorld(match), frames: state.NewRing(game.Schema), results: make([]result, window+1)}
}

func (h *history) now() ident.Tick      { return h.frames.Newest() }
func (h *history) newest() *state.Frame { return h.frames.At(h.now()) }

func (h *history) resultOf(tick ident.Tick) *result {
	return &h.results[tick%ident.Tick(len(h.results))]
}

// step adds a tick by running the game's step, and keeps its result.
func (h *history) step(call *step.Call) {
	frame := h.frames.Push()
	r := h.resultOf(call.Tick)
	h.stepping = true
	r.counts = h.world.Step(*call, frame)
	h.stepping = false
	r.events, *h.world.Events() = *h.world.Events(), r.events
	r.faults = append(r.faults[:0], h.world.Faults()...)
}

// repeatFrame adds a tick in which the world does not change.
func (h *history) repeatFrame() {
	previous := h.newest()
	h.frames.Push().CopyFrom(previous)
}

// rewindTo forgets the ticks after tick, so that they can be stepped again.
func (h *history) rewindTo(tick ident.Tick) {
	h.frames.DropAfter(tick)
	h.world.Load(h.newest())
}

// growResults makes room for a wider window, and keeps the results of the ticks after final.
func (h *history) growResults(window, final ident.Tick) {
	size := window + 1
	if int(size) <= len(h.results) {
		return
	}
	ring := make([]result, size)
	for tick := final + 1; tick <= h.now(); tick++ {
		ring[tick%size] = *h.resultOf(tick)
	}
	h.results = ring
}
