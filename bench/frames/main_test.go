package main

import (
	"testing"
	"time"
)

func TestClientsReplayWhileTimed(t *testing.T) {
	r, err := measure(time.Second, time.Second)
	if err != nil {
		t.Fatal(err)
	}
	if r.StepsPerFrame <= 1 {
		t.Errorf("%.1f steps a frame, so nothing was replayed", r.StepsPerFrame)
	}
}

func TestSummary(t *testing.T) {
	got := summarize([]frame{{10, 50, 4, 3}, {30, 10, 2, 2}})
	want := result{Players: players, RTT: roundTrip, Mean: 53, P99: 64, Receive: 20, Predict: 30, View: 3, StepsPerFrame: 2.5}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
