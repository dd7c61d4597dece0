package main

import (
	"strings"
	"testing"

	"github.com/tickahead/tickahead/examples/platformer/rules"
	"github.com/tickahead/tickahead/server"
)

func mustConnect(t *testing.T, opts options) *match {
	t.Helper()
	m, err := connect(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.close)
	return m
}

func TestPlayingAloneOpensNoPort(t *testing.T) {
	if m := mustConnect(t, options{Level: 2}); m.server.Addr().IsValid() {
		t.Errorf("it listens on %v", m.server.Addr())
	}
}

func TestWhatCannotConnectSaysWhatToDo(t *testing.T) {
	full := mustConnect(t, options{Level: 1, Listen: "127.0.0.1:0"}).server.Addr().String()
	for range rules.MaxHeroes - 1 {
		mustConnect(t, options{Level: 1, Address: full})
	}
	newer := rules.Game
	newer.Version += "+"
	other, err := server.Listen(newer, server.Config{Addr: "127.0.0.1:0"})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = other.Run(t.Context()) }()
	t.Cleanup(func() { _ = other.Close() })

	for want, opts := range map[string]options{
		"wait for someone to leave": {Level: 1, Address: full},
		"the same version":          {Level: 1, Address: other.Addr().String()},
		"a port that is free":       {Level: 1, Listen: full},
		"choose one from 1 to":      {Level: 99},
		"are for hosting":           {Level: 2, Address: full},
		"choose one of at most":     {Level: 1, Name: strings.Repeat("a", rules.MaxName+1)},
	} {
		if _, err := connect(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", opts, err, want)
		}
	}
}

func TestANameIsOnePrintableLine(t *testing.T) {
	for name, want := range map[string]string{"Zoë": "Zoë", "a\nb\u202e\x1b": "ab", " \t": "Blue"} {
		if got := nameOf(&rules.Hero{Name: name, Seat: 1}); got != want {
			t.Errorf("%q is shown as %q, want %q", name, got, want)
		}
	}
}
