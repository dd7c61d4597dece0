package server

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/clock"
	"github.com/tickahead/tickahead/internal/gate"
	"github.com/tickahead/tickahead/internal/protocol"
	"github.com/tickahead/tickahead/stats"
	"github.com/tickahead/tickahead/token"
)

const (
	// maxAdmitting bounds the calls of Admit and NewRoom in progress. A join beyond it is refused as server_full.
	maxAdmitting = 256
	// retryGap is how often a join looks again at what it waits for.
	retryGap = 10 * time.Millisecond
)

// Request is a client's wish to join.
type Request struct {
	_ [0]func() // forbids ==, so that a field of any type can be added

	Name, Room string
	// Token is the client's, of up to 4,096 bytes, as it sent it.
	Token string
	// Account is that of a token that [Config.TokenKey] has verified.
	Account string
	// Address is zero for a client in this process.
	Address netip.AddrPort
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

// ended refuses a join with any end.
type ended struct{ protocol.Ending }

func (e ended) Error() string { return e.Text }

var (
	errAgain    = errors.New("the join must be decided again")
	errBusy     = ended{protocol.Ending{End: stats.ServerFull, Text: "the server is busy with other joins; try again"}}
	errDraining = ended{protocol.Ending{End: stats.ServerClosed, Text: "the server is shutting down, and takes no new players"}}
)

// admit decides a join, on a goroutine of its own.
func (s *Server) admit(ctx context.Context, k *gate.Knock) {
	ctx, cancel := context.WithTimeout(ctx, k.Until.Sub(s.now()))
	defer cancel()
	request, err := s.authenticate(k)
	if err == nil {
		err = s.decide(ctx, k, request)
	}
	if err == nil {
		return
	}
	ending, told := gate.EndingOf[Refusal](err)
	if own, ok := errors.AsType[ended](err); ok {
		ending = own.Ending
	} else if errors.Is(err, ctx.Err()) {
		ending = gate.TooSlow
	} else if !told {
		s.logger.Error("cannot admit", "name", k.Join.Name, "room", k.Join.Room, "error", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.door.Refuse(s.now(), k, ending)
	s.flushDoor()
}

func (s *Server) authenticate(k *gate.Knock) (Request, error) {
	request := Request{Name: k.Join.Name, Room: k.Join.Room, Token: k.Join.Token, Address: k.Path.Address()}
	if s.config.TokenKey == nil {
		return request, nil
	}
	claims, err := token.Verify(s.config.TokenKey, request.Token, s.config.ID)
	if err != nil {
		return request, Refusal(err.Error())
	}
	if request.Room != gate.DefaultRoom && request.Room != claims.Room {
		return request, Refusal("the token is for another room")
	}
	request.Account, request.Room = claims.Account, claims.Room
	return request, nil
}

func (s *Server) decide(ctx context.Context, k *gate.Knock, request Request) error {
	s.mu.Lock()
	admission := Admission{Account: cmp.Or(request.Account, s.accounts.byToken[k.Token])}
	s.mu.Unlock()
	// Until Admit has spoken the room is not known, so the account is not moved.
	var target *string
	for {
		if err := s.makeWay(ctx, k, admission.Account, target); err != nil {
			return err
		}
		askedAt := s.now()
		var err error
		if admission, err = s.ask(ctx, request); err != nil {
			return err
		}
		target = &admission.Room
		if err = s.seat(ctx, k, admission, askedAt); !errors.Is(err, errAgain) {
			return err
		}
		if !pause(ctx, retryGap) {
			return ctx.Err()
		}
	}
}

// makeWay waits until an account is in no room, or can take its player back in the target room.
func (s *Server) makeWay(ctx context.Context, k *gate.Knock, account string, target *string) error {
	for room := s.RoomOf(account); room != nil; room = s.RoomOf(account) {
		if !room.lock.lockUnless(ctx.Done()) {
			return ctx.Err()
		}
		claim := room.hall.Claim(room.now(), k, account)
		resumable := claim == gate.Resume && !room.ended
		stays := resumable && (target == nil || *target == room.name)
		if resumable && !stays {
			room.hall.Evict(room.now(), account)
			room.flush()
		}
		room.lock.Unlock()
		switch {
		case claim == gate.InUse:
			return ended{gate.TokenInUse}
		case stays:
			return nil
		case !pause(ctx, retryGap):
			return ctx.Err()
		}
	}
	return nil
}

func (s *Server) ask(ctx context.Context, request Request) (a Admission, err error) {
	if s.config.Admit != nil {
		err = s.hook("Admit", func() (err error) {
			a, err = s.config.Admit(ctx, request)
			return err
		})
	}
	a.Account, a.Name, a.Room = cmp.Or(a.Account, request.Account), cmp.Or(a.Name, request.Name), cmp.Or(a.Room, request.Room)
	if room := s.RoomOf(a.Account); err == nil && s.isDraining() && (room == nil || room.name != a.Room) {
		return a, errDraining
	}
	return a, err
}

// hook calls the user's code, if there is room for that.
func (s *Server) hook(name string, call func() error) (err error) {
	select {
	case s.admitting <- struct{}{}:
	default:
		return errBusy
	}
	defer func() {
		if <-s.admitting; err == nil {
			if value := recover(); value != nil {
				err = panicked(name, value)
			}
		}
	}()
	return call()
}

// roomFor returns the room of that name, which it opens if need be.
func (s *Server) roomFor(ctx context.Context, name string) (*Room, error) {
	for {
		s.mu.Lock()
		room, taken := s.rooms[name]
		s.mu.Unlock()
		switch {
		case room != nil && room.ending.Load() == nil:
			return room, nil
		case s.config.NewRoom == nil:
			return nil, ended{gate.NoRoom(name)}
		case !taken:
			if room, err := s.openOnDemand(ctx, name); !errors.Is(err, errAgain) {
				return room, err
			}
		case !pause(ctx, retryGap):
			return nil, ctx.Err()
		}
	}
}

func (s *Server) openOnDemand(ctx context.Context, name string) (room *Room, err error) {
	reserved := false
	err = s.hook("NewRoom", func() (err error) {
		room, err = s.openRoom(name, func() (RoomConfig, error) {
			reserved = true
			config, err := s.config.NewRoom(ctx, name)
			config.CloseWhenEmpty, config.closesRecord = cmp.Or(config.CloseWhenEmpty, defaultCloseWhenEmpty), true
			return config, err
		})
		return err
	})
	switch {
	case !reserved && errors.Is(err, ErrRoomExists):
		return nil, errAgain
	case errors.Is(err, ErrTooManyRooms):
		return nil, ended{protocol.Ending{End: stats.ServerFull, Text: "the server has as many rooms as it can"}}
	}
	return room, err
}

// seat hands a join to its room, unless its account has been anywhere else since askedAt.
func (s *Server) seat(ctx context.Context, k *gate.Knock, a Admission, askedAt clock.Instant) error {
	room, err := s.roomFor(ctx, a.Room)
	if err != nil {
		return err
	}
	admission, err := gate.Admit(room.game, a.Account, a.Name, a.Commands)
	if err != nil {
		return err
	}
	if !room.lock.lockUnless(ctx.Done()) {
		return ctx.Err()
	}
	defer room.lock.Unlock()
	defer room.stir() // to log it
	defer room.flush()
	s.mu.Lock()
	defer s.mu.Unlock()

	now, holder := room.now(), s.accounts.held[a.Account].room
	claim := room.hall.Claim(now, k, a.Account)
	unsettled := s.accounts.releasedSince(a.Account, askedAt) || holder != nil && (holder != room.match || claim != gate.Resume)
	switch {
	case claim == gate.InUse:
		return ended{gate.TokenInUse}
	case s.draining && holder != room.match:
		return errDraining
	// A join that the room will refuse must not cost the account its place in another.
	case room.ending.Load() != nil, unsettled && room.hall.Room.Refusal(&k.Join, admission) == nil:
		return errAgain
	case !s.door.Hand(now, k, room.hall):
		return nil
	}
	if k.Join.Name = a.Name; room.hall.Seat(now, k, admission) && a.Account != "" {
		s.accounts.hold(a.Account, holding{room.match, k.Token})
	}
	room.players.Store(int32(room.hall.Room.Players()))
	return nil
}
