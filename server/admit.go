package server

import (
	"cmp"
	"context"
	"errors"
	"net/netip"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/base/clock"
	"github.com/tickahead/tickahead/internal/core/gate"
	"github.com/tickahead/tickahead/internal/tool/pause"
	"github.com/tickahead/tickahead/internal/transport/protocol"
	"github.com/tickahead/tickahead/stats"
)

// maxAdmitting bounds the calls of Admit and NewRoom in progress. A join beyond it is refused as server_full.
const maxAdmitting = 256

// Request is a client's wish to join.
type Request struct {
	_ [0]func() // forbids ==, so that a field of any type can be added

	Name, Room string
	// Token is the client's, of up to 4,096 bytes, as it sent it, less any lobby's seat.
	Token string
	// Account is that of a token that [Config.TokenKey] has verified, or else of a lobby's seat.
	Account string
	// Address is zero for a client in this process.
	Address netip.AddrPort
	// Seat is nil unless the client has come through a lobby.
	Seat *Seat
	// Reconnect says that the client has a ticket for a player who is still in the game. The request
	// is then that player's first, from the new Address, so its Token may have expired or been used.
	// If that had no Account, it has the one that Admit gave. Admit must give the same again, or refuse.
	Reconnect bool
}

// Seat is what a lobby has decided of a player, beside its room and account.
type Seat struct {
	// Team counts from 1 in a match of the queue, whose mode is Mode. It is zero for any other seat.
	Team int
	Mode string
}

// Admission lets a client in. The zero value gives it what it asked for.
type Admission struct {
	// Account, Name and Room replace the request's if they are set. Each can be up
	// to 128 bytes. An account has one player on a server, which its newest connection takes over.
	Account, Name, Room string
	// Commands is up to 16 server commands for the player, which enter the step on its
	// first tick. They are dropped if it takes over a player that is in the game.
	Commands []tickahead.Parcel
}

// Refusal is an error whose text is for the client, which ends as unauthorized.
type Refusal string

func (r Refusal) Error() string { return string(r) }

var (
	errBusy         = gate.Refused{Ending: protocol.Ending{End: stats.ServerFull, Text: "the server is busy with other joins; try again"}}
	errNoMoreRooms  = gate.Refused{Ending: protocol.Ending{End: stats.ServerFull, Text: "the server has as many rooms as it can"}}
	errShareOfRooms = gate.Refused{Ending: protocol.Ending{End: stats.ServerFull, Text: "this address has opened as many rooms as one address may"}}
	errShareOfSaves = gate.Refused{Ending: protocol.Ending{End: stats.ServerFull, Text: "the server keeps as many saved rooms for this address as it may, and opens no new one"}}
	errNoMoreSaves  = gate.Refused{Ending: protocol.Ending{End: stats.ServerFull, Text: "the server keeps as many saved rooms as it can, and opens no new one"}}
)

// refusalOf turns a [Refusal] into the error whose text the acceptor tells the client.
func refusalOf(err error) error {
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return gate.Refused{Ending: gate.Unauthorized(string(refusal))}
	}
	return err
}

// decide does what a join needs until it is decided, on a goroutine of its own.
// If ctx ends first it stops, and leaves the answer to the acceptor.
func (s *Server) decide(ctx context.Context, j *gate.PendingJoin) {
	ctx, cancel := context.WithTimeout(ctx, j.Until.Sub(s.now()))
	defer cancel()
	a := s.acceptor
	resume := func(now clock.Instant) gate.Step { return a.Resume(now, j) }
	step := s.stepJoin(resume)
	for step.Need != gate.NeedNothing {
		switch step.Need {
		case gate.NeedPause:
			if !pause.For(ctx, gate.RetryGap) {
				return
			}
			step = s.stepJoin(resume)
		case gate.NeedAdmit:
			admission, err := s.callAdmit(ctx, step.Request)
			if err != nil && errors.Is(err, ctx.Err()) {
				return
			}
			step = s.stepJoin(func(now clock.Instant) gate.Step { return a.Admitted(now, j, admission, err) })
		case gate.NeedRoom:
			room, err := s.findRoom(ctx, step.RoomName, step.Subscriber)
			if err != nil && errors.Is(err, ctx.Err()) {
				return
			}
			step = s.stepJoin(func(now clock.Instant) gate.Step { return a.Found(now, j, room, err) })
		case gate.NeedVisit:
			step = driverOf(step.Room).visit(ctx, j)
		}
	}
}

// stepJoin makes one call of a join's state machine, under the server's lock.
func (s *Server) stepJoin(call func(now clock.Instant) gate.Step) gate.Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.flushAcceptor()
	return call(s.now())
}

// visit makes the call of a join that needs both the room's lock and the server's.
// It gives up if ctx ends while the room is busy.
func (d *roomDriver) visit(ctx context.Context, j *gate.PendingJoin) gate.Step {
	if !d.lock.lockUnless(ctx.Done()) {
		return gate.Step{}
	}
	defer d.lock.Unlock()
	step := d.server.stepJoin(func(clock.Instant) gate.Step { return d.server.acceptor.Visit(d.now(), j, d.connections) })
	d.players.Store(int32(d.connections.Room.Players()))
	d.flush()
	if len(d.events) > 0 {
		d.wakeUp()
	}
	return step
}

func (s *Server) callAdmit(ctx context.Context, request gate.Request) (admission gate.Admission, err error) {
	err = s.hook("Admit", func() (err error) {
		admission, err = s.config.admit(ctx, request)
		return err
	})
	return admission, err
}

// hook calls the user's code, if there is room for that, and turns its panic into an error.
func (s *Server) hook(name string, call func() error) (err error) {
	select {
	case s.admitting <- struct{}{}:
	default:
		return errBusy
	}
	defer func() {
		<-s.admitting
		if value := recover(); value != nil {
			err = panicked(name, value)
		}
	}()
	return call()
}

// findRoom returns the room of that name, which it opens if need be. It returns
// neither a room nor an error while one of that name is opening or closing.
func (s *Server) findRoom(ctx context.Context, name string, asker netip.Prefix) (*gate.Connections, error) {
	s.mu.Lock()
	room, taken := s.rooms.byName[name]
	s.mu.Unlock()
	switch {
	case room != nil && room.connections.Ending() == nil:
		return room.connections, nil
	case s.config.NewRoom == nil:
		return nil, gate.NoRoom(name)
	case taken:
		return nil, nil
	}
	return s.openOnDemand(ctx, name, asker)
}

func (s *Server) openOnDemand(ctx context.Context, name string, asker netip.Prefix) (*gate.Connections, error) {
	var room *Room
	reserved := false
	err := s.hook("NewRoom", func() (err error) {
		room, err = s.openRoom(name, s.openerOf(name, asker), func() (RoomConfig, error) {
			reserved = true
			if !s.chargeRoom(name, asker) {
				return RoomConfig{}, errShareOfRooms
			}
			return s.newRoomConfig(ctx, name)
		})
		return err
	})
	switch {
	case err == nil:
		return room.connections, nil
	case !reserved && errors.Is(err, ErrRoomExists):
		return nil, nil
	case errors.Is(err, tooManySleepers{}):
		return nil, errNoMoreSaves
	case errors.Is(err, ErrTooManyRooms):
		return nil, errNoMoreRooms
	}
	return nil, refusalOf(err)
}

func (s *Server) newRoomConfig(ctx context.Context, name string) (RoomConfig, error) {
	config, err := s.config.NewRoom(ctx, name)
	config.CloseWhenEmpty = cmp.Or(config.CloseWhenEmpty, defaultCloseWhenEmpty)
	config.closesRecord = true
	return config, err
}
