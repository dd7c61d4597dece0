// Package timeline is the server's world as simulated: it steps, rewinds for
// tardy inputs, and knows which ticks are final.
package timeline

import (
	"math"
	"slices"
	"time"

	"github.com/tickahead/tickahead/internal/bind"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/input"
	"github.com/tickahead/tickahead/internal/state"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Config sets up a timeline.
type Config struct {
	Match step.Match
	// Window is how far back an input may change history. Zero turns rewinds off.
	Window time.Duration
	// Budget is the repeated steps that one player may cause, for each tick on average.
	Budget float64
}

const (
	// budgetWindows is how many rewinds of the whole window a player can save up.
	budgetWindows = 4
	never         = ident.Tick(math.MaxInt64)
)

// Timeline is not safe for concurrent use.
type Timeline struct {
	world  *bind.World
	frames *state.Ring // from the last final tick to the newest
	format *input.Format
	inputs *bind.Inputs

	window            ident.Tick
	budget, maxBudget float64
	frozenFrom        ident.Tick

	seats []*Seat // in order of joining
	call  step.Call
	stats stats.Server
}

// Seat is one player's place in the timeline.
type Seat struct {
	Player ident.Player
	Inputs *input.Buffer
	// The player is in the ticks from joined up to, but not including, left.
	joined, left ident.Tick
	budget       float64
}

// New makes the first world.
func New(game *bind.Game, config Config) (*Timeline, error) {
	t := &Timeline{
		world:      game.NewWorld(config.Match),
		frames:     state.NewRing(game.Schema),
		inputs:     game.NewInputs(),
		window:     ident.Tick(clock.Ticks(config.Window, config.Match.TickLength)),
		budget:     config.Budget,
		frozenFrom: never,
	}
	t.format = input.NewFormat(game.Schema.Input, t.inputs.Neutral(), config.Match.TickLength)
	t.maxBudget = float64(budgetWindows * t.window)
	faults, err := t.world.Init(t.frames.Push())
	t.count(faults)
	return t, err
}

// Now returns the last tick that was stepped.
func (t *Timeline) Now() ident.Tick { return t.frames.Newest() }

// Final returns the last tick that no rewind can change.
func (t *Timeline) Final() ident.Tick { return t.frames.Oldest() }

// Frame returns the world at Now. It is valid until the next Step.
func (t *Timeline) Frame() *state.Frame { return t.frames.At(t.Now()) }

// InputFormat returns the format of the spans that Receive takes.
func (t *Timeline) InputFormat() *input.Format { return t.format }

// Stats returns the timeline's share of the server's report.
func (t *Timeline) Stats() stats.Server { return t.stats }

// Join seats a player from the next tick on. Players must join in the order of their IDs.
func (t *Timeline) Join(player ident.Player) *Seat {
	seat := &Seat{Player: player, Inputs: input.NewBuffer(t.format, t.Now()), joined: t.Now() + 1, left: never, budget: t.maxBudget}
	t.seats = append(t.seats, seat)
	return seat
}

// Leave takes a player out at the next tick. One who has only just joined plays
// a tick first, so that no step sees a player both join and leave.
func (t *Timeline) Leave(seat *Seat) { seat.left = max(t.Now(), seat.joined) + 1 }

// Freeze stops the world: from the next tick on, ticks pass and nothing is stepped.
func (t *Timeline) Freeze() { t.frozenFrom = min(t.frozenFrom, t.Now()+1) }

// Receive takes a packet of a player's inputs, unless it runs too far ahead.
// Those that are older than the window, or than the player's budget reaches, are late.
func (t *Timeline) Receive(seat *Seat, span *input.Span) bool {
	if seat.Inputs.TooEarly(span) {
		return false
	}
	open := max(t.Final(), t.Now()-ident.Tick(seat.budget)) + 1
	before := seat.Inputs.Counts().Clamped
	seat.Inputs.Receive(span, open, t.inputs.Clamp)
	t.stats.ClampedInputs += int64(seat.Inputs.Counts().Clamped - before)
	return true
}

// Step goes back to the earliest tick whose inputs have changed, if there is
// one, and steps forward to a new tick.
func (t *Timeline) Step() {
	now, earliest := t.Now(), never
	for _, seat := range t.seats {
		if dirty := seat.Inputs.TakeDirty(); dirty != 0 {
			earliest = min(earliest, dirty)
			seat.budget -= float64(now - dirty + 1)
		}
		seat.budget = min(seat.budget+t.budget, t.maxBudget)
		seat.Inputs.Advance()
	}
	if earliest != never {
		t.frames.DropAfter(earliest - 1)
		t.world.Load(t.Frame())
		for t.Now() < now {
			t.stepNext()
		}
		t.stats.Rewinds++
		t.stats.RewoundTicks += int64(now - earliest + 1)
	}
	t.count(t.stepNext())
	t.stats.Ticks++
	t.finalize()
}

func (t *Timeline) stepNext() bind.Faults {
	previous, tick := t.Frame(), t.Now()+1
	if tick >= t.frozenFrom {
		t.frames.Push().CopyFrom(previous)
		return bind.Faults{}
	}
	c := &t.call
	*c = step.Call{Tick: tick, Players: c.Players[:0], Inputs: c.Inputs[:0], Joined: c.Joined[:0], Left: c.Left[:0]}
	for _, seat := range t.seats {
		if tick == seat.joined {
			c.Joined = append(c.Joined, seat.Player)
		}
		if tick == seat.left {
			c.Left = append(c.Left, seat.Player)
		}
		if seat.playsIn(tick) {
			c.Players, c.Inputs = append(c.Players, seat.Player), append(c.Inputs, seat.Inputs.At(tick)...)
		}
	}
	return t.world.Step(*c, t.frames.Push())
}

func (s *Seat) playsIn(tick ident.Tick) bool { return tick >= s.joined && tick < s.left }

// count is for a tick's first step only, so that a rewind counts nothing twice.
func (t *Timeline) count(faults bind.Faults) {
	t.stats.BadValues += int64(faults.Values)
	t.stats.FullTables += int64(faults.FullTables)
}

// finalize drops the ticks that have all their inputs or have left the window.
func (t *Timeline) finalize() {
	final := t.Now()
	for _, seat := range t.seats {
		if seat.left == never {
			final = min(final, seat.Inputs.Through())
		}
	}
	final = max(final, t.Now()-t.window, t.Final())
	for tick := t.Final() + 1; tick <= final && tick < t.frozenFrom; tick++ {
		for _, seat := range t.seats {
			if seat.playsIn(tick) {
				seat.Inputs.Finalize(tick)
			}
		}
	}
	t.frames.DropBefore(final)
	t.seats = slices.DeleteFunc(t.seats, func(s *Seat) bool { return s.left <= final })
}
