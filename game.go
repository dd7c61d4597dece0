package tickahead

import "math/rand/v2"

// Game is a set of rules over a world W and one player's input I. The
// constructors of server, client and netsim check it, and name whatever is wrong.
type Game[W, I any] struct {
	// Name and Version are compared at join, together with the layout of W and
	// I. Change Version when the rules or the level data change.
	Name    string
	Version string

	// TickRate is the steps a second, from 1 to 1,000. Zero means 60. Clients
	// follow the server's.
	TickRate float64

	// Init, if set, makes the first world. It runs once, on the server.
	Init func(w *W, t *Tick[W, I])

	// Step moves the world on by one tick. It runs on the server and on every
	// client, many times for the same tick, and on several worlds at once. So
	// it must depend on nothing but w, t and data that never changes, and must
	// change nothing but w.
	Step func(w *W, t *Tick[W, I])

	// Sight, if set, says what player p is sent. It runs on the server after
	// each tick, once for each player, and must not change w. While clients are
	// served by the shadow, it also runs on the ticks that a rewind repeats. It runs
	// again for an event whose entity has come and gone within a tick or a rewind.
	// Without it every entity is sent to everyone.
	Sight func(w *W, p PlayerID, s *Sight)

	// Uses lists the game's events, commands and messages.
	Uses Uses

	// Changes says what becomes of the fields that earlier builds had, when their saves and
	// recordings are opened. A field that is added or moved needs none.
	Changes []Change

	// Bot, if set, plays in the places that server.Config.Fill gives to bots, for
	// simulated players, and for the bots command. It is given that player's view,
	// and must not change it. It runs for several rooms or clients at once.
	Bot func(w *W, b Bot) I

	// NewEngine, if set, makes what keeps state outside the world and so cannot be
	// rewound, such as a physics engine or a pathfinder. It is called once for each
	// room. The function that it returns runs on the server, once after each new tick and
	// never on a rewind. It reads w, must not change or keep it, and acts by sending
	// server commands. So clients and recordings need no engine.
	NewEngine func() func(w *W, t EngineTick)
}

// EngineTick is what the function of [Game.NewEngine] knows besides the world.
type EngineTick struct {
	_ [0]func() // forbids ==, so that a field of any type can be added

	// Number is the tick that has just been stepped. It goes up by one with each call.
	Number int64
	// Seconds is the length of a tick.
	Seconds float64
	// Send gives a server command to the next tick, for nobody, or sends a message
	// to everyone. It is valid until the function returns.
	Send func(Parcel) error
}

// Bot tells [Game.Bot] whose turn it is.
type Bot struct {
	_ [0]func() // forbids ==, so that a field of any type can be added

	Player PlayerID
	// Tick is the tick of the world that the bot is looking at.
	Tick int64
	// Rand is this bot's own, and is seeded in a simulation.
	Rand *rand.Rand
	// Send sends a command or a message as this player, such as to get through a
	// lobby. It is valid until Game.Bot returns. On a client a bot is called for every
	// frame, and its view shows a command only from the next tick, so it may send one twice.
	Send func(Parcel) error
}
