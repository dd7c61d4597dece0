// Command frames plays a match on simulated time, and prints as JSON what a frame
// costs one client. It is apart from the suite so that it can be built as wasm.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"
)

const (
	players     = 8
	roundTrip   = 150 * time.Millisecond
	frameLength = time.Second / 60
	// joinTime covers the handshake's round trips and the first snapshot.
	joinTime = time.Second
)

type result struct {
	Players                int
	RTT, Mean, P99         time.Duration
	Receive, Predict, View time.Duration
	StepsPerFrame          float64
}

func main() {
	duration := flag.Duration("duration", 15*time.Second, "the simulated time to measure")
	warmUp := flag.Duration("warm-up", 5*time.Second, "the simulated time to play first")
	flag.Parse()
	r, err := measure(*warmUp, *duration)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(r)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "frames:", err)
		os.Exit(1)
	}
}

// measure takes the frames of all the players, each timed by itself.
func measure(warmUp, duration time.Duration) (result, error) {
	m, err := newMatch()
	if err != nil {
		return result{}, err
	}
	m.run(joinTime + warmUp)
	for _, p := range m.players {
		p.frames = nil
	}
	m.run(duration)
	var frames []frame
	for _, p := range m.players {
		if len(p.frames) == 0 || p.session.Ending() != nil {
			return result{}, errors.New("a player did not play to the end")
		}
		frames = append(frames, p.frames...)
	}
	return summarize(frames), nil
}

func summarize(frames []frame) result {
	var sum frame
	var totals []time.Duration
	for _, f := range frames {
		sum = frame{sum.receive + f.receive, sum.predict + f.predict, sum.view + f.view, sum.steps + f.steps}
		totals = append(totals, f.total())
	}
	slices.Sort(totals)
	n := time.Duration(len(frames))
	return result{
		Players: players, RTT: roundTrip, Mean: sum.total() / n, P99: totals[len(totals)*99/100],
		Receive: sum.receive / n, Predict: sum.predict / n, View: sum.view / n, StepsPerFrame: float64(sum.steps) / float64(n),
	}
}
