package message

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tickahead/tickahead/internal/transport/protocol"
)

const (
	// MaxHeartbeatBytes holds a server's most rooms, with the longest names.
	MaxHeartbeatBytes = 4 << 20
	// MaxRooms and MaxPlayers are the most that a server and a room can be set to have.
	MaxRooms, MaxPlayers = 16_384, 4096
	// MaxSavedBytes is as much of a heartbeat as a server gives to [Heartbeat.Saved].
	MaxSavedBytes = 640 << 10
	// MaxArrived bounds [Heartbeat.Arrived].
	MaxArrived = 16_384

	maxAddressBytes = 300
	maxHashes       = 4
)

// HeartbeatGap is the time between the heartbeats of a server on which nothing changes.
const HeartbeatGap = 5 * time.Second

// A heartbeat must rebuild all that a lobby knows of its server, so a room's name says what it was opened for.
// The last two restrict who may join, so they are unlike any name that a game would choose.
const (
	PublicPrefix  = "quick-"
	PrivatePrefix = "lobby-private-"
	MatchPrefix   = "lobby-match-"
)

// NeedsSeat reports whether the room of that name is unlisted, and only for those who bring a seat.
func NeedsSeat(room string) bool {
	return strings.HasPrefix(room, PrivatePrefix) || strings.HasPrefix(room, MatchPrefix)
}

// ForOneMatch reports whether a lobby made the name up for one match, of quick play or the queue.
func ForOneMatch(room string) bool {
	return strings.HasPrefix(room, PublicPrefix) || strings.HasPrefix(room, MatchPrefix)
}

// Heartbeat is all that a lobby knows of a server. If its Address or its Web has
// no host, the lobby fills in the one that the heartbeat came from.
type Heartbeat struct {
	Description
	// TimeMs is the server's clock, in milliseconds since 1970. It rises with each heartbeat.
	TimeMs int64 `json:"time_ms"`
	// Closed says that the server takes no joins: it is draining, stuck or stopping.
	Closed bool   `json:"closed,omitempty"`
	Rooms  []Room `json:"rooms,omitempty"`
	// Saved has the rooms that it keeps on its disk, each with when it was first opened, in
	// milliseconds since 1970. One that is not in Rooms is asleep, and a join would wake it.
	Saved map[string]int64 `json:"saved,omitempty"`
	// Persists says that its rooms outlive a restart.
	Persists bool `json:"persists,omitempty"`
	// MaxRooms is how many rooms it can have if joins open them, and otherwise zero.
	// RoomSize is the places of a room that a join opens.
	MaxRooms int `json:"max_rooms,omitempty"`
	RoomSize int `json:"room_size,omitempty"`
	// Arrived has the IDs of the seats that were used lately. Rooms already counts their players.
	Arrived []string `json:"arrived,omitempty"`
	Fleet   *Fleet   `json:"fleet,omitempty"`
}

// Fleet is a server's place in Agones.
type Fleet struct {
	Namespace string `json:"namespace"`
	// Set is its GameServerSet, all of whose servers are of one build.
	Set       string `json:"set"`
	Name      string `json:"name"`
	Allocated bool   `json:"allocated"`
}

// Check returns an [*Error] for a heartbeat that is malformed or past a limit.
func (h *Heartbeat) Check() error {
	switch {
	case h.ID == "":
		return BadRequest.Errorf("a heartbeat needs an id")
	case max(len(h.Rooms), len(h.Saved)) > MaxRooms || h.MaxRooms < 0 || h.MaxRooms > MaxRooms:
		return BadRequest.Errorf("a server can have up to %d rooms", MaxRooms)
	case h.RoomSize < 0 || h.RoomSize > MaxPlayers:
		return BadRequest.Errorf("room_size is %d; it can be up to %d", h.RoomSize, MaxPlayers)
	case len(h.Arrived) > MaxArrived:
		return BadRequest.Errorf("arrived has %d seats; it can have up to %d", len(h.Arrived), MaxArrived)
	}
	for name := range h.Saved {
		if err := protocol.CheckName("a saved room's name", name); err != nil {
			return badRequest(err)
		}
	}
	return badRequest(cmp.Or(protocol.CheckName("id", h.ID), protocol.CheckName("name", h.Name), protocol.CheckName("game", h.Game),
		protocol.CheckName("version", h.Version), protocol.CheckName("build", h.Build), protocol.CheckName("region", h.Region),
		CheckLabels(h.Labels), h.check(), checkRooms(h.Rooms)))
}

func checkRooms(rooms []Room) error {
	seen := make(map[string]bool, len(rooms))
	for _, room := range rooms {
		if err := cmp.Or(protocol.CheckName("a room's name", room.Name), CheckLabels(room.Labels)); err != nil {
			return err
		}
		if seen[room.Name] {
			return fmt.Errorf("the room %q is there twice", room.Name)
		}
		if min(room.Players, room.Bots, room.MaxPlayers) < 0 || max(room.Players, room.Bots, room.MaxPlayers) > MaxPlayers {
			return fmt.Errorf("the room %q has %d of %d players; each must be from 0 to %d", room.Name, room.Players, room.MaxPlayers, MaxPlayers)
		}
		seen[room.Name] = true
	}
	return nil
}

func (c *Contact) check() error {
	notDigest := func(text string) bool {
		raw, err := hex.DecodeString(text)
		return err != nil || len(raw) != 32
	}
	if notDigest(c.Key) || len(c.Hashes) > maxHashes || slices.ContainsFunc(c.Hashes, notDigest) {
		return fmt.Errorf("the key, and each of up to %d hashes, must be 64 hexadecimal digits", maxHashes)
	}
	return cmp.Or(CheckAddress(c.Address), CheckWeb(c.Web))
}

// CheckAddress refuses all but host:port and :port.
func CheckAddress(address string) error {
	u, ok := parseOrigin("udp://" + address)
	if !ok || u.Port() == "" {
		return fmt.Errorf("the address is %.100q; write it as host:port or :port, with a port from 1 to 65535", address)
	}
	return nil
}

// CheckWeb refuses all but the origin of an HTTP or HTTPS URL, and the empty text.
func CheckWeb(web string) error {
	u, ok := parseOrigin(web)
	if web != "" && (!ok || u.Scheme != "http" && u.Scheme != "https") {
		return errors.New("the address for browsers must be an http or https URL with no path, as in https://eu1.example.com:24786")
	}
	return nil
}

// parseOrigin takes a scheme, a host and a port. It allows only what names and IP addresses are
// made of, since pages and terminals show the result.
func parseOrigin(text string) (u *url.URL, ok bool) {
	u, err := url.Parse(text)
	if err != nil || len(text) > maxAddressBytes || text != u.Scheme+"://"+u.Host || u.Host == "" {
		return nil, false
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), "1"), 10, 16)
	plain := strings.Trim(strings.ToLower(u.Hostname()), "abcdefghijklmnopqrstuvwxyz0123456789-_.:") == ""
	bracketed := strings.HasPrefix(u.Host, "[")
	return u, err == nil && port > 0 && plain && bracketed == strings.Contains(u.Hostname(), ":")
}
