// Package bridge is a game's Go client as other languages call it.
//
// All that a client can do is a list of calls, each of which takes one flat buffer and gives one
// back. [New] makes that list for a game, and its [Description], from which each language's code
// is generated. A [Library] runs the calls, for a page (browser_js.go) or for C (native.go).
package bridge

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"strings"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/sdk/flat"
	"github.com/tickahead/tickahead/internal/world/bind"
	"github.com/tickahead/tickahead/internal/world/step"
	"github.com/tickahead/tickahead/stats"
)

// Description is all that a generator knows of a game. It can be sent as JSON.
type Description struct {
	Name string
	// Identity is equal for two games if a client of one can join a server of the other.
	Identity string
	// Step is the file and line of the step's function, which tells apart games of one identity.
	Step string
	// Layout is a hash of the calls and their types. Generated code gives it to the
	// library, which refuses code that was written with another build.
	Layout uint32

	World, Input, Options, Frame *flat.Type
	// These are choices. Parcel is of the commands and messages that a client can send.
	Event, Message, Parcel *flat.Type
	// Commands is how many of Parcel's cases, from the first, are commands.
	Commands int
	// A call is known by its index here.
	Calls []Call
	// Constants are filled in from the source.
	Constants []Constant
}

// Constant is an exported constant of the game's rules.
type Constant struct {
	Name string
	// Kind is Bool, Int64, Uint64, Int, Float64 or String.
	Kind flat.Kind
	// Value is a string's own text, and otherwise as strconv formats it.
	Value string
}

// Function is one of the rules' own, which other languages may call.
type Function struct {
	Name       string
	Parameters []string
	Value      any
}

// Game is a game with its types erased. It never changes, and may be shared.
type Game struct {
	Description

	// events, messages and parcels have the kind for each case of their choices.
	events, messages, parcels []*step.Kind
	// cases has the case in Event or Message for each index in Game.Uses.
	cases []int
	bound *bind.Game
	dial  func(ctx context.Context, address string, config client.Config) (connection, error)
	list  func(ctx context.Context, address string, config client.Config) ([]client.Server, error)
}

// New checks a game and its functions, and names whatever cannot cross.
func New[W, I any](rules tickahead.Game[W, I], functions ...Function) (*Game, error) {
	bound, err := bind.New(rules)
	if err != nil {
		return nil, err
	}
	g := &Game{bound: bound}
	g.Name = rules.Name
	g.Identity = fmt.Sprintf("%q %q %x", rules.Name, rules.Version, bound.Schema.Digest())
	g.Step = placeOf(rules.Step)
	g.dial = func(ctx context.Context, address string, config client.Config) (connection, error) {
		c, err := client.Dial(ctx, rules, address, config)
		return typedClient[W, I]{c}, err
	}
	g.list = func(ctx context.Context, address string, config client.Config) ([]client.Server, error) {
		return client.Servers(ctx, rules, address, config)
	}
	if err := g.describe(reflect.TypeFor[ClientFrame[W]](), reflect.TypeFor[W](), reflect.TypeFor[I](), functions); err != nil {
		return nil, fmt.Errorf("tickahead: %w", err)
	}
	return g, nil
}

func placeOf(function any) string {
	entry := reflect.ValueOf(function).Pointer()
	file, line := runtime.FuncForPC(entry).FileLine(entry)
	return fmt.Sprintf("%s:%d", path.Base(file), line)
}

func (g *Game) describe(frame, world, input reflect.Type, functions []Function) (err error) {
	d := &flat.Describer{Skip: onlyAServerKnows, Rename: ownName}
	g.World, err = d.Describe(world, "World")
	if err != nil {
		return err
	}
	g.Input, err = d.Describe(input, "Input")
	if err != nil {
		return err
	}
	if err := g.describeKinds(d); err != nil {
		return err
	}
	for _, call := range builtInCalls(frame, world, input) {
		if err := g.addCall(d, call); err != nil {
			return err
		}
	}
	for _, function := range functions {
		if err := g.addFunction(d, function); err != nil {
			return fmt.Errorf("the function %s: %w", function.Name, err)
		}
	}
	// The calls have described these, so none can fail.
	g.Frame, _ = d.Describe(frame, "")
	g.Options, _ = d.Describe(reflect.TypeFor[ClientOptions](), "")
	g.Event, _ = d.Describe(reflect.TypeFor[ClientEvent](), "")
	g.Message, _ = d.Describe(reflect.TypeFor[ClientMessage](), "")
	g.Parcel, _ = d.Describe(reflect.TypeFor[ClientParcel](), "")
	g.Layout = layoutOf(g.Calls)
	return nil
}

func (g *Game) describeKinds(d *flat.Describer) error {
	g.cases = make([]int, len(g.bound.Kinds))
	for i, kind := range g.bound.Kinds {
		switch kind.Role {
		case step.Event:
			g.cases[i] = len(g.events)
			g.events = append(g.events, kind.Kind)
		case step.Message:
			g.cases[i] = len(g.messages)
			g.messages = append(g.messages, kind.Kind)
		case step.PlayerCommand:
			g.parcels = append(g.parcels, kind.Kind)
		}
	}
	g.Commands = len(g.parcels)
	g.parcels = append(g.parcels, g.messages...)
	if err := d.DeclareChoice(reflect.TypeFor[ClientEvent](), casesOf(g.events)); err != nil {
		return err
	}
	if err := d.DeclareChoice(reflect.TypeFor[ClientMessage](), casesOf(g.messages)); err != nil {
		return err
	}
	return d.DeclareChoice(reflect.TypeFor[ClientParcel](), casesOf(g.parcels))
}

func casesOf(kinds []*step.Kind) (cases []flat.Named) {
	for _, kind := range kinds {
		cases = append(cases, flat.Named{Name: kind.Name, Type: kind.Type})
	}
	return cases
}

func (g *Game) parcel(chosen ClientParcel) (parcel tickahead.Parcel) {
	kind := g.parcels[chosen.Case]
	step.Wrap(&parcel, step.NewParcel(kind, reflect.NewAt(kind.Type, chosen.Value).Interface()))
	return parcel
}

var statsType = reflect.TypeFor[stats.Client]()

// onlyAServerKnows also leaves out the map of dropped packets, which has a call of its own.
func onlyAServerKnows(in reflect.Type, f reflect.StructField) bool {
	switch f.Name {
	case "Account", "Address", "SilentS", "ForcedOffsetMs", "DroppedPackets":
		return in == statsType
	}
	return false
}

// ownName names the library's own structs, so that names such as Level stay free for the game's.
func ownName(t reflect.Type) string {
	switch t.PkgPath() {
	case statsType.PkgPath():
		return "Stats" + t.Name()
	case reflect.TypeFor[client.Display]().PkgPath():
		return "Client" + t.Name()
	case reflect.TypeFor[frame]().PkgPath():
		name, _, _ := strings.Cut(t.Name(), "[") // a frame has one name, whatever its world
		return name
	}
	return ""
}

func layoutOf(calls []Call) uint32 {
	hash := sha256.New()
	seen := map[*flat.Type]int{}
	var add func(name string, t *flat.Type)
	add = func(name string, t *flat.Type) {
		_, _ = fmt.Fprintln(hash, name, seen[t]) // a hash does not fail
		if t == nil || seen[t] != 0 {
			return
		}
		seen[t] = len(seen) + 1
		_, _ = fmt.Fprintln(hash, t.Kind, t.Len, len(t.Fields))
		add("", t.Elem)
		for _, f := range t.Fields {
			add(f.Name, f.Type)
		}
	}
	for _, call := range calls {
		add(call.Name, call.Parameters)
		add("", call.Result)
	}
	return binary.LittleEndian.Uint32(hash.Sum(nil))
}
