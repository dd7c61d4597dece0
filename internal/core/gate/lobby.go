package gate

import (
	"time"

	"github.com/tickahead/tickahead/internal/lobby/message"
	"github.com/tickahead/tickahead/internal/lobby/seat"
)

// A lobby's seat comes in front of the game's own token, as one text. It decides the room, and the
// account unless a signed token does. It replaces none of the server's own checks.

var (
	needsSeat     = Unauthorized("this room needs a seat; join it through the lobby")
	seatElsewhere = Unauthorized("the seat is for another room")
	seatUsed      = Unauthorized("the seat has been used; " + message.AskAgain)
)

// TakeSeats makes the server of a *server.Config take a lobby's seats. Package server sets it, for package lobby.
var TakeSeats func(config any, seats *seat.Checker)

// Access is who may join a server.
type Access struct {
	// Locked says that a player needs a password or a token, as lists show.
	Locked bool
	// Open says that anyone may join, so that nothing is given away by telling anyone its players and rooms.
	// A server that has an Admit, or takes only seats, is neither locked nor open.
	Open bool
}

// AccessOf returns that of a *server.Config. Package server sets it, for packages lobby and cli.
var AccessOf func(config any) Access

// SavedRoom is a room that a server keeps on its disk, open or asleep. Started is when it was first opened.
type SavedRoom struct {
	Name    string
	Started time.Time
	// Room is its *server.Room, or nil if it sleeps.
	Room any
}

// SavedRooms returns those of a *server.Server, the latest to have been open first, even once it
// has stopped. One may be there twice. Package server sets it, for package lobby.
var SavedRooms func(server any) []SavedRoom

// verifiedSeat is what a connection's seat has said. It is kept for the same reason as a [verifiedToken].
type verifiedSeat struct {
	text string
	seat seat.Seat
}

// cutSeat splits a join's token. A server that takes no seats leaves it whole, for its own Admit.
func (a *Acceptor) cutSeat(text string) (seatText, token string) {
	if a.config.Seats == nil {
		return "", text
	}
	return seat.Cut(text)
}

// checkSeat lets a seat, if there is one, decide the request's account and room.
func (a *Acceptor) checkSeat(j *PendingJoin) error {
	if j.seatText == "" {
		return nil
	}
	p := j.peer
	if p.seat == nil || p.seat.text != j.seatText {
		given, err := a.config.Seats.Verify(j.seatText)
		if err != nil {
			return Refused{Unauthorized(err.Error())}
		}
		p.seat = &verifiedSeat{j.seatText, given}
	}
	given := &p.seat.seat
	if j.request.Room != DefaultRoom && j.request.Room != given.Room {
		return Refused{seatElsewhere}
	}
	j.request.Seat = given
	j.request.Account = given.Account
	j.request.Room = given.Room
	return nil
}

// checkSeated refuses a join that lacks a seat which it needs, or whose seat has let another in.
func (a *Acceptor) checkSeated(j *PendingJoin) error {
	switch seats, given := a.config.Seats, j.request.Seat; {
	case seats == nil:
	case given == nil && (seats.Only || message.NeedsSeat(j.request.Room)):
		return Refused{needsSeat}
	case given != nil && seats.IsUsed(given.ID):
		return Refused{seatUsed}
	}
	return nil
}
