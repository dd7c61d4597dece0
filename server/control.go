package server

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/ident"
	"github.com/tickahead/tickahead/internal/step"
	"github.com/tickahead/tickahead/stats"
)

// Report describes the server, its clients, and the last 1,024 that have left.
func (s *Server) Report() stats.Report {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.gate.Report(s.now())
}

// Bits says where the bits of those players' snapshots go, or with none of
// everyone's, the largest part first.
func (s *Server) Bits(players ...tickahead.PlayerID) []stats.Bits {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.room.Bits(players)
}

// Send sends a message to the players, or with none to everyone. It gives a
// server command to the next tick, once for each player, or with none for nobody.
//
// A player who has gone, or whose queue is full, is an error that does not stop
// the sending to the others. The second matches [tickahead.ErrQueueFull].
func (s *Server) Send(parcel tickahead.Parcel, to ...tickahead.PlayerID) error {
	return s.send(parcel, to)
}

func (s *Server) send(parcel step.Wrapped, to []tickahead.PlayerID) error {
	opened, err := s.game.Open(parcel, step.ServerCommand)
	if err != nil {
		return failure(err)
	}
	return s.act(func() error { return s.room.Send(s.now(), opened, to) })
}

// Commands returns the game's server commands by name, each with a pointer to a
// new zero value. It and SendCommand are for tools that do not know the game.
func (s *Server) Commands() map[string]any {
	commands := map[string]any{}
	for _, kind := range s.game.Kinds {
		if kind.Role == step.ServerCommand {
			commands[kind.Name] = reflect.New(kind.Type).Interface()
		}
	}
	return commands
}

// SendCommand is Send for the server command of that name, with a pointer to its value.
func (s *Server) SendCommand(name string, value any, to ...tickahead.PlayerID) error {
	for _, kind := range s.game.Kinds {
		if kind.Role != step.ServerCommand || kind.Name != name {
			continue
		}
		if reflect.TypeOf(value) != reflect.PointerTo(kind.Type) || reflect.ValueOf(value).IsNil() {
			return failure(fmt.Errorf("the command %q takes a pointer to a %v, not %#v", name, kind.Type, value))
		}
		return s.send(step.NewParcel(kind.Kind, value), to)
	}
	return failure(fmt.Errorf("the game has no server command named %q", name))
}

// Transfers lists the reliable messages that are on their way to or from a player.
func (s *Server) Transfers(player tickahead.PlayerID) []stats.Transfer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.room.Transfers(ident.Player(player))
}

// act calls change under the lock, and sends the packets that it makes.
func (s *Server) act(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return failure(errors.New("it has been closed"))
	}
	defer s.flush()
	return failure(change())
}

func failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("server: %w", err)
}
