package timeline

import (
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/state"
)

// RecentFrame returns the world of a tick from Final on. It is valid until the next call of any
// method, so that looking at several takes the memory of one.
func (t *Timeline) RecentFrame(tick ident.Tick) *state.Frame {
	t.history.frames.CloseViews()
	return t.history.frames.At(tick)
}

// InputsAt returns the inputs that a tick after Final was stepped with, a row for each
// of its players. They are valid until the next call of any method.
func (t *Timeline) InputsAt(tick ident.Tick) []int32 { return t.roster.callOf(tick).Inputs }

// Repeated returns how many steps all rewinds so far have repeated.
func (t *Timeline) Repeated() int64 { return t.stats.RewoundTicks }

// Window returns how many ticks a rewind can go back.
func (t *Timeline) Window() ident.Tick { return t.limits.window }
