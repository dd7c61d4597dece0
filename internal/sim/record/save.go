package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/state"
	"github.com/tickahead/tickahead/internal/world/step"
)

// Save is a room between two ticks, in the running game's terms. It shares no memory with the room.
//
// Write makes a file of it: a header, one keyframe and a [SaveBlock]. [ReadSave] checks
// such a file without a game, and [SaveFile.Load] then fits it to one.
type Save struct {
	Game       *bind.Game
	Name       string // the room's
	Birth      Birth
	Match      step.Match
	MaxPlayers int
	Tick       ident.Tick
	// World is nil for a room that starts afresh, and takes over only Events.
	World *state.Frame
	Affairs
}

// Affairs is the content of a save block, as JSON. In a file each Kind is a place in
// the header's list, and each row has the header's layout.
type Affairs struct {
	// Closed says that the game has closed the room, and only its Events remain.
	Closed bool `json:"closed,omitempty"`
	// Suspended says that the room stopped in good order, and told its clients to come back.
	Suspended bool `json:"suspended,omitempty"`
	// LastPlayer is the latest ID that was given out.
	LastPlayer ident.Player `json:"last_player"`
	Players    []Player     `json:"players,omitempty"`
	// BotSeeds is the state of the generator that seeds new bots.
	BotSeeds []byte `json:"bot_seeds,omitempty"`
	// Commands wait for the next tick.
	Commands []Command `json:"commands,omitempty"`
	// Events wait for their handlers, which have had EventsBefore others since the room began.
	Events       []Event `json:"events,omitempty"`
	EventsBefore uint64  `json:"events_before,omitempty"`
}

// Player is one who is in the saved world, or is to join it in the next tick.
type Player struct {
	ID      ident.Player `json:"id"`
	Joining bool         `json:"joining,omitempty"`
	Leaving bool         `json:"leaving,omitempty"`
	Person
	Bot *Bot `json:"bot,omitempty"`
}

// Person is who plays as a player.
type Person struct {
	Name    string `json:"name,omitempty"`
	Account string `json:"account,omitempty"`
	// Subscriber is the address whose share of the places it takes.
	Subscriber netip.Prefix `json:"subscriber,omitzero"`
	// Ticket is what a client must match to take the player back.
	Ticket []byte `json:"ticket,omitempty"`
	// Login is the join that was given the ticket.
	Login Login `json:"login,omitzero"`
}

// Login is what Admit was asked about a join, so that it can be asked the same when the player reconnects.
type Login struct {
	Name    string `json:"name,omitempty"`
	Room    string `json:"room,omitempty"`
	Account string `json:"account,omitempty"`
	// Token is a hash of the token and the ticket together, so that a save is no help in guessing a token.
	Token []byte `json:"token,omitempty"`
	// Seated says that it had a lobby's seat, with that team and mode.
	Seated bool   `json:"seated,omitempty"`
	Team   int    `json:"team,omitempty"`
	Mode   string `json:"mode,omitempty"`
}

// Bot is the state of one of the room's own bots.
type Bot struct {
	Rand []byte `json:"rand"`
	// Controls is what it returned last, and Input what those made of the next tick's input.
	Controls []int32 `json:"controls"`
	Input    []int32 `json:"input"`
}

// Command is a step.Command.
type Command struct {
	Kind   int          `json:"kind"`
	Player ident.Player `json:"player,omitempty"`
	Row    []int32      `json:"row,omitempty"`
}

// Event is a server event or, if Leaver is set, the mark behind that account's last events.
type Event struct {
	Kind   int     `json:"kind,omitempty"`
	Row    []int32 `json:"row,omitempty"`
	Leaver string  `json:"leaver,omitempty"`
}

// SkipEvents removes the events that were handled after the save, given how many have been since the room began.
func (a *Affairs) SkipEvents(handled uint64) {
	for len(a.Events) > 0 && (a.Events[0].Leaver != "" || a.EventsBefore < handled) {
		if a.Events[0].Leaver == "" {
			a.EventsBefore++
		}
		a.Events = a.Events[1:]
	}
}

// Write codes, compresses and writes the save. That is slow for a large world, so call it off the tick.
func (s *Save) Write(w io.Writer) error { return new(SaveWriter).Write(w, s) }

// SaveWriter writes one save after another, and keeps its buffers in between. New ones each
// time would be garbage whose collection slows the room's ticks. The zero value works.
type SaveWriter struct{ world, block []byte }

// Write is [Save.Write].
func (sw *SaveWriter) Write(w io.Writer, s *Save) error {
	h, commands := describe(s.Game)
	var events []int
	h.Events, events = describeKinds(s.Game, step.ServerEvent)
	h.Room = s.Name
	h.Birth = s.Birth
	h.MaxPlayers = s.MaxPlayers
	h.FirstTick = s.Tick
	h.TickLength = s.Match.TickLength
	h.Seed = s.Match.Seed
	h.Secret = s.Match.Secret[:]
	header, headerErr := json.Marshal(h)
	affairs, affairsErr := json.Marshal(s.renumbered(commands, events))
	if err := errors.Join(headerErr, affairsErr, h.check()); err != nil {
		return fmt.Errorf("a save cannot hold this game, which has %w", err)
	}
	lanes := countLanes(h.Tables, s.World)
	if lanes > maxWorldLanes {
		return fmt.Errorf("the world has %d numbers, and a save can hold %d", lanes, maxWorldLanes)
	}
	// A buffer that grew by itself would leave five times its size in garbage.
	const usualLaneBytes = 3
	world := appendWorld(slices.Grow(sw.world[:0], lanes*usualLaneBytes), h.Tables, s.World, nil)
	sw.world = world
	if len(header) > maxHeaderBytes || max(len(world), len(affairs)) > maxBlockBytes {
		return fmt.Errorf("the fields, the world and the waiting events take %d, %d and %d bytes, which is too much for a save", len(header), len(world), len(affairs))
	}
	for _, block := range []Block{{HeaderBlock, s.Tick, header}, {KeyframeBlock, s.Tick, world}, {SaveBlock, s.Tick, affairs}} {
		sw.block = block.appendTo(sw.block[:0])
		if err := writeWhole(w, sw.block); err != nil {
			return err
		}
	}
	return nil
}

// renumbered returns a copy whose kinds are places in those lists.
func (a Affairs) renumbered(commands, events []int) Affairs {
	a.Commands = slices.Clone(a.Commands)
	for i := range a.Commands {
		a.Commands[i].Kind = slices.Index(commands, a.Commands[i].Kind)
	}
	a.Events = slices.Clone(a.Events)
	for i := range a.Events {
		if e := &a.Events[i]; e.Leaver == "" {
			e.Kind = slices.Index(events, e.Kind)
		}
	}
	return a
}
