package servercore

import (
	"log/slog"
	"time"

	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/bind"
)

// warningGap is the game time after which a fault that goes on is told of again.
const warningGap = 5 * time.Minute

// maxFaults is more than a game can declare. Only a step that makes up new kinds of
// event gets there, and those beyond it are counted but not named.
const maxFaults = 1 << 16

// Warning is something that the game has lost, for the driver to log.
type Warning struct {
	// Problem says what kind of loss it is, Name which table, field or event had it, and Detail why.
	Problem, Name, Detail string
	// Ticks is how many have had the fault since the last warning of it.
	Ticks int
}

// warnings turns faults, which can come on every tick, into a few lines of log.
type warnings struct {
	gap     ident.Tick
	faults  map[bind.Fault]*faultTally
	pending []Warning
	// sightPanics is apart from the faults, since its detail may differ each time.
	sightPanics faultTally
	// unheard has the names that addUnheard has been given.
	unheard map[string]bool
}

type faultTally struct {
	ticks       int
	nextWarning ident.Tick
}

func newWarnings(tickLength time.Duration) *warnings {
	return &warnings{gap: ident.Tick(clock.Ticks(warningGap, tickLength)), faults: map[bind.Fault]*faultTally{}, unheard: map[string]bool{}}
}

// addFaults takes those of one tick.
func (w *warnings) addFaults(tick ident.Tick, faults []bind.Fault) {
	for _, fault := range faults {
		tally := w.faults[fault]
		if tally == nil && len(w.faults) == maxFaults {
			continue
		}
		if tally == nil {
			tally = new(faultTally)
			w.faults[fault] = tally
		}
		w.count(tick, tally, Warning{Problem: fault.Kind.String(), Name: fault.Name, Detail: fault.Detail})
	}
}

// addSightPanic takes a panic that a [missedSight] has caught.
func (w *warnings) addSightPanic(tick ident.Tick, value string) {
	detail := "it was shown a tick that a rewind had repeated, and an event has lost its audience: " + value
	w.count(tick, &w.sightPanics, Warning{Problem: "panic", Name: "Sight", Detail: detail})
}

// addUnheard takes an event whose only target lived within one tick. Each is named once.
func (w *warnings) addUnheard(name string) {
	if w.unheard[name] {
		return
	}
	w.unheard[name] = true
	const detail = "its entity was spawned and removed in one tick, so only the owner heard it; name one that lasts, such as what it hit"
	w.add(Warning{Problem: "unheard event", Name: name, Detail: detail, Ticks: 1})
}

func (w *warnings) count(tick ident.Tick, tally *faultTally, warning Warning) {
	tally.ticks++
	if tick >= tally.nextWarning {
		warning.Ticks = tally.ticks
		w.add(warning)
		*tally = faultTally{nextWarning: tick + w.gap}
	}
}

func (w *warnings) add(warning Warning) { w.pending = append(w.pending, warning) }

// Warnings returns those that have come since the last call.
func (r *Room) Warnings() []Warning {
	pending := r.warnings.pending
	r.warnings.pending = nil
	return pending
}

// Log writes the warning's line.
func (w Warning) Log(logger *slog.Logger) {
	logger.Warn(w.Problem, "name", w.Name, "detail", w.Detail, "ticks", w.Ticks)
}
