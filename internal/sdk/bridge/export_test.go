package bridge

import (
	"context"
	"unsafe"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
)

// still is a connection whose view is one world. Only what a frame needs can be called.
type still struct {
	connection
	world unsafe.Pointer
}

func (still) update(unsafe.Pointer) (client.Frame, error) { return client.Frame{}, nil }
func (s still) view() unsafe.Pointer                      { return s.world }
func (still) Player() tickahead.PlayerID                  { return 1 }
func (still) Close() error                                { return nil }

// ShowOnly has each client of g see the world, with no server. So a benchmark times the crossing and not the netcode.
func (g *Game) ShowOnly(world unsafe.Pointer) {
	g.dial = func(context.Context, string, client.Config) (connection, error) { return still{world: world}, nil }
}

// slow is a connection whose Close waits for its channel.
type slow struct {
	still
	closed <-chan struct{}
}

func (s slow) Close() error {
	<-s.closed
	return nil
}

// CloseSlowly has each client of g join with no server, and leave only once that channel is closed.
func (g *Game) CloseSlowly(closed <-chan struct{}) {
	g.dial = func(context.Context, string, client.Config) (connection, error) { return slow{closed: closed}, nil }
}

// watched is a connection that shows each input to a function.
type watched struct {
	still
	see func(input unsafe.Pointer)
}

func (w watched) update(input unsafe.Pointer) (client.Frame, error) {
	w.see(input)
	return client.Frame{}, nil
}

// WatchInputs is like ShowOnly, and calls see in each update.
func (g *Game) WatchInputs(world unsafe.Pointer, see func(input unsafe.Pointer)) {
	g.dial = func(context.Context, string, client.Config) (connection, error) {
		return watched{still{world: world}, see}, nil
	}
}

// KeepOnlyHeld is what an idle update does to the input.
var KeepOnlyHeld = keepOnlyHeld
