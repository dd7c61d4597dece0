package step

import (
	"cmp"
	"slices"

	"github.com/tickahead/tickahead/internal/base/ident"
)

// MaxEvents bounds the events of one tick that are for players. Further ones are
// dropped and counted. Server events carry saves, so they have no bound. Nor do they
// count towards this one: a client emits none, and must drop the same events as the server.
const MaxEvents = 16384

// Events is what one step emitted, in order. The zero value is empty.
type Events struct {
	List    []Emitted
	values  []int32
	targets []Target
	players []uint64 // memory for EndAddress
	// forPlayers counts those of List that are not server events.
	forPlayers int
}

// Emitted is one event.
type Emitted struct {
	Kind int
	// Source tells it from other events of its kind. It is a hash of its targets.
	Source uint32
	// About is the first entity among its targets, or zero.
	About ident.ID
	// Predicted says that every view predicts About, but for that of a player who follows another.
	Predicted bool

	everyone bool
	sorted   bool // its targets are in order of Player, so those that are no player come first
	// row and to are ranges of the list's values and targets.
	row, to [2]int
}

// Reset empties the list and keeps its memory.
func (e *Events) Reset() {
	*e = Events{List: e.List[:0], values: e.values[:0], targets: e.targets[:0], players: e.players}
}

// Full reports whether the list has no place for another event for players.
func (e *Events) Full() bool { return e.forPlayers == MaxEvents }

// Row returns the value of one of the events.
func (e *Events) Row(event *Emitted) []int32 { return e.values[event.row[0]:event.row[1]] }

// Targets returns those of one of the events.
func (e *Events) Targets(event *Emitted) []Target { return e.targets[event.to[0]:event.to[1]] }

// Target is one part of an event's audience. At most one of its fields is set.
type Target struct {
	Player ident.Player
	Group  uint32
	Entity ident.ID // for whoever sees it
}

// Listener says which groups a player is in, which entities it saw, and whom it follows. Only the server knows that.
type Listener interface {
	InGroup(group uint32) bool
	Saw(entity ident.ID) bool
	// Followed is in order.
	Followed() []ident.Player
}

// Reaches reports whether p is in the audience of one of the events, if p sees
// everything and is in no group. That is all that a client can tell.
func (e *Events) Reaches(event *Emitted, p ident.Player) bool { return e.ReachesAs(event, p, nil) }

// ReachesAs is Reaches for a player whose sight is known, unless l is nil.
func (e *Events) ReachesAs(event *Emitted, p ident.Player, l Listener) bool {
	targets := e.Targets(event)
	if event.everyone || l != nil && reachesAny(targets, l.Followed(), event.sorted) {
		return true
	}
	if event.sorted {
		if _, found := slices.BinarySearchFunc(targets, Target{Player: p}, byPlayer); found {
			return true
		}
		others, _ := slices.BinarySearchFunc(targets, Target{Player: 1}, byPlayer)
		targets = targets[:others]
	}
	for _, target := range targets {
		if target.Player == p || target.Group != 0 && l != nil && l.InGroup(target.Group) ||
			target.Entity != (ident.ID{}) && (l == nil || l.Saw(target.Entity)) {
			return true
		}
	}
	return false
}

// reachesAny reports whether any of the players, who are in order, is a target. It goes through the shorter list.
func reachesAny(targets []Target, players []ident.Player, sorted bool) bool {
	if len(players) == 0 || sorted && len(players) < len(targets) {
		return slices.ContainsFunc(players, func(p ident.Player) bool {
			_, found := slices.BinarySearchFunc(targets, Target{Player: p}, byPlayer)
			return found
		})
	}
	return slices.ContainsFunc(targets, func(target Target) bool {
		_, found := slices.BinarySearch(players, target.Player)
		return found
	})
}

// Emit adds an event, and reports whether there was a place for it. The event reaches
// nobody until Address or AddressAll is called.
func Emit[E any](c *Context, d Declaration, value E, source uint32) bool {
	index := c.Codec.Index(d.kind)
	events := &c.Events
	if index < 0 || d.kind.Role != ServerEvent && events.Full() {
		c.drop(d.kind)
		return false
	}
	if d.kind.Role != ServerEvent {
		events.forPlayers++
	}
	*(*E)(c.Codec.Scratch(index)) = value
	start := len(events.values)
	to := len(events.targets)
	events.values = c.Codec.AppendRow(events.values, index)
	events.List = append(events.List, Emitted{Kind: index, Source: source, row: [2]int{start, len(events.values)}, to: [2]int{to, to}})
	return true
}

// undeclared stands for the kind of an event that is a zero value.
var undeclared = &Kind{Name: "(not made with NewEvent or NewServerEvent)"}

func (c *Context) drop(kind *Kind) {
	c.DroppedEvents++
	if kind == nil {
		kind = undeclared
	}
	if !slices.Contains(c.DroppedKinds, kind) {
		c.DroppedKinds = append(c.DroppedKinds, kind)
	}
}

// AddressAll makes the last event everyone's.
func (e *Events) AddressAll() { e.List[len(e.List)-1].everyone = true }

// Address adds to the audience of the last event.
func (e *Events) Address(target Target) {
	e.targets = append(e.targets, target)
	e.List[len(e.List)-1].to[1]++
}

// NoteEntity sets About and Predicted for the last event. It goes between the last call of Address and EndAddress.
func (c *Context) NoteEntity() {
	event := &c.Events.List[len(c.Events.List)-1]
	for _, target := range c.Events.Targets(event) {
		if target.Entity == (ident.ID{}) {
			continue
		}
		event.About = target.Entity
		event.Predicted = !c.Interpolated[target.Entity.Table()]
		return
	}
}

// maxScanned is the most targets of an event that are searched one by one.
const maxScanned = 16

// EndAddress follows the last call of Address for an event. It sorts a long
// audience, since the server looks for each player of the room in it.
func (e *Events) EndAddress() {
	event := &e.List[len(e.List)-1]
	targets := e.Targets(event)
	if len(targets) <= maxScanned {
		return
	}
	event.sorted = true
	// The players are sorted as plain numbers, since a sort for another type would add to a browser's download.
	e.players = e.players[:0]
	others := 0
	for _, target := range targets {
		if target.Player != 0 {
			e.players = append(e.players, uint64(target.Player))
		} else {
			targets[others] = target
			others++
		}
	}
	slices.Sort(e.players)
	for i, player := range e.players {
		targets[others+i] = Target{Player: ident.Player(player)}
	}
}

func byPlayer(a, b Target) int { return cmp.Compare(a.Player, b.Player) }

// Command is a player's or the server's command, as it enters a step.
type Command struct {
	Kind   int
	Player ident.Player
	Row    []int32
}

// Heard is the events that one update of a client has for the game.
type Heard struct {
	Codec Codec
	List  []HeardEvent
	// Shown is the events, heard in this update or an earlier one, whose tick the view of
	// their entity has just reached. It has no cancellations.
	Shown []HeardEvent
}

// HeardEvent is an event, or the news that one heard earlier did not happen.
type HeardEvent struct {
	Kind      int
	ID        uint64
	Cancelled bool
	Row       []int32
}

// Mail is the messages that one update of a client has for the game.
type Mail struct{ List []Parcel }

// Box lets a public type carry a *T that only the internals can reach.
type Box[T any] struct{ content *T }

func (b *Box[T]) slot() **T { return &b.content }

// Boxed is a pointer to any type that embeds a [Box].
type Boxed[T any] interface{ slot() **T }

// Put fills a box.
func Put[T any](b Boxed[T], content *T) { *b.slot() = content }

// Get returns what is in a box, or nil.
func Get[T any](b Box[T]) *T { return b.content }
