package arena

import (
	"time"

	"github.com/tickahead/tickahead"
)

// Round is a spell of play among one set of walls.
type Round struct {
	Number int32
	// Ends is a tick.
	Ends int64
}

// Result is how a round ended. With no points scored, nobody has won.
type Result struct {
	Round  int32
	Winner tickahead.PlayerID
	Score  int32
}

// Results tells the players, and RoundOver the server's own code, that a round has ended.
var (
	Results   = tickahead.NewEvent[Result]("result")
	RoundOver = tickahead.NewServerEvent[Result]("round-over")
)

// EndRound ends the round at once.
var EndRound = tickahead.NewServerCommand[struct{}]("end-round")

const roundLength = 45 * time.Second

func stepRound(w *World, t *tick) {
	for range EndRound.In(t) {
		w.Round.Ends = t.Number()
	}
	if t.Number() < w.Round.Ends {
		return
	}
	t.OnServer(func() { announce(w, t) }) // a client sees only the ships near it
	startRound(w, t)
}

func announce(w *World, t *tick) {
	result := Result{Round: w.Round.Number}
	for _, ship := range w.Ships.All() {
		if ship.Score > result.Score {
			result.Winner, result.Score = ship.Owner, ship.Score
		}
	}
	Results.Emit(t, result)
	RoundOver.Emit(t, result)
}

// startRound draws everything from keyed randomness, so clients predict it.
func startRound(w *World, t *tick) {
	w.Round = Round{w.Round.Number + 1, t.Number() + int64(t.Ticks(roundLength))}
	w.Level.Layout = t.Rand().Uint32()
	w.Shots.Clear()
	w.Missiles.Clear()
	for id, ship := range w.Ships.All() {
		*ship = Ship{Owner: ship.Owner, Hue: ship.Hue, Point: w.Level.openPoint(t.Rand(id)), Health: fullHealth}
	}
	for id, drone := range w.Drones.All() {
		drone.Point = w.Level.openPoint(t.Rand(id))
	}
	t.Cut()
}
