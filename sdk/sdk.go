// Package sdk is what the programs that the sdk command generates are linked with. A game
// does not import it: see docs/typescript.md, docs/c.md and docs/godot.md.
//
// It is public only because those programs are compiled in the game's module. Any release may change it.
package sdk

import (
	"fmt"
	"unsafe"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/sdk/bridge"
)

// Game is a game that is ready for other languages, or the reason why it is not.
type Game struct {
	game *bridge.Game
	err  error
}

// Function is a function of the rules that is marked //tickahead:export.
type Function struct {
	Name       string
	Parameters []string
	Value      any
}

// Of erases a game's types.
func Of[W, I any](rules tickahead.Game[W, I], functions ...Function) (g Game) {
	var list []bridge.Function
	for _, f := range functions {
		list = append(list, bridge.Function(f))
	}
	g.game, g.err = bridge.New(rules, list...)
	return g
}

// Stopped is the game of a program whose set-up has returned, with these results, before it gave the rules.
func Stopped(results ...any) Game {
	return Game{err: fmt.Errorf("the set-up of the rules has returned early, with %v", results)}
}

// Library holds a program's clients.
type Library struct {
	game    func() Game
	clients *bridge.Library
}

// NewLibrary calls game no sooner than it is needed.
func NewLibrary(game func() Game) *Library {
	return &Library{game, bridge.NewLibrary(func() (*bridge.Game, error) {
		g := game()
		return g.game, g.err
	})}
}

// Call is the one way in from C.
func (l *Library) Call(handle uint64, call int32, arguments, reply unsafe.Pointer) (status int32) {
	return int32(l.clients.FromC(handle, int(call), arguments, (*bridge.Reply)(reply)))
}

// Polled returns the one way in from Godot. Call it once, and do not use [Library.Call] beside it.
func (l *Library) Polled() func(handle uint64, call int, arguments []byte, room func(size int) []byte) {
	return bridge.NewPolled(l.clients).Exchange
}
