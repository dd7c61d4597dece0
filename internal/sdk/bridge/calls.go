package bridge

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"unsafe"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/base/ident"
	"github.com/tickahead/tickahead/internal/sdk/flat"
	"github.com/tickahead/tickahead/stats"
)

// Role says how a generator offers a call.
type Role uint8

// The roles.
const (
	// Core calls are wrapped by each language's own code, which finds them by name.
	Core Role = iota
	// Property calls take nothing, and change nothing.
	Property
	Method
	// Rule calls are the game's own functions.
	Rule
)

// Call is one thing that a client can do. A new Property or Method reaches every language
// with no change to a generator.
type Call struct {
	Name string
	Role Role
	// Doc is a sentence for the language's users.
	Doc string
	// Parameters is a struct. Result is nil if there is none.
	Parameters, Result *flat.Type

	// offline calls need no connection.
	offline bool
	run     runner
}

// runner is given a pointer to each argument, and returns one to the result.
// It may return a result beside an error.
type runner func(s *session, arguments []unsafe.Pointer) (unsafe.Pointer, error)

// callPlan is a call whose types are yet to be described.
type callPlan struct {
	Call
	parameters []flat.Named
	result     reflect.Type
}

func builtInCalls(frame, world, input reflect.Type) []callPlan {
	return []callPlan{
		{Call: Call{Name: "Dial", offline: true, run: (*session).dial}, parameters: []flat.Named{named[string]("Address"), named[ClientOptions]("Options")}},
		{Call: Call{Name: "Update", run: (*session).update}, parameters: []flat.Named{{Name: "Input", Type: input}}, result: frame},
		{Call: Call{Name: "Idle", run: (*session).idle}, result: frame},
		{Call: Call{Name: "Peek", run: (*session).peek}, result: frame},
		{Call: Call{Name: "Confirmed", run: (*session).confirmed}, result: world},
		{Call: Call{Name: "Overlay", run: (*session).drawOverlay}, parameters: []flat.Named{named[int32]("Width"), named[int32]("Height")}, result: reflect.TypeFor[[]byte]()},
		{Call: Call{Name: "Send", run: (*session).send}, parameters: []flat.Named{named[ClientParcel]("Parcel")}},
		{Call: Call{Name: "Servers", offline: true, run: (*session).listed}, result: reflect.TypeFor[[]ClientServer]()},

		property("Resumed", "Whether the client has taken back a player that was in the game. If so, its join commands were dropped.", connection.Resumed),
		property("Room", "The name of the room that the client asked for, or that a lobby has chosen.", connection.Room),
		property("Invite", "The code that leads others to this room. It is empty in a match of the queue, and without a lobby.", connection.Invite),
		property("PartyInvites", "An invite for each other member of the party that the client asked for. Each is good for one player, for 15 s.", connection.PartyInvites),
		property("Team", "The player's team in a match of the queue, counted from 1, and otherwise 0.", connection.Team),
		property("ServerName", "The server's name, which is safe to print.", connection.ServerName),
		property("TickMs", "The length of the server's ticks.", func(c connection) float64 { return milliseconds(c.TickLength()) }),
		property("Transport", `What carries the packets: "udp", "webtransport" or "websocket".`, connection.Transport),
		property("Stats", "The connection's measures.", connection.Stats),
		property("DroppedPackets", "The packets that the client has refused, by reason.", droppedPackets),
		property("Samples", "The latest frames and packets, as a lagometer draws them.", samples),
		property("Bits", "Where the bits of the snapshots go, the largest part first.", connection.Bits),
		property("Transfers", "The progress of the reliable messages that are on their way, in either direction.", connection.Transfers),

		setter("Lag", "Delays and loses packets from here on, to feel how the game plays on a bad link. Zeroes end that.", setLag),
		setter("Display", "Turns parts of the view off, to show what each is for.", setDisplay),
		setter("SnapshotRate", "Asks for this many snapshots a second, from 1 to 1,000, or with 0 for all.", connection.SetSnapshotRate),
		setter("ByteRate", "Limits the bytes a second that the server sends, from 1,250 up, or with 0 to what the link carries.", connection.SetByteRate),
		setter("CommandRate", "Limits the packets of inputs a second, from 1 to 1,000, or with 0 not at all.", connection.SetCommandRate),
		{
			Call:       Call{Name: "IDText", Role: Method, Doc: "Returns an ID as the server's logs and other clients write it.", run: idText},
			parameters: []flat.Named{named[tickahead.ID]("ID")}, result: reflect.TypeFor[string](),
		},
	}
}

func named[T any](name string) flat.Named { return flat.Named{Name: name, Type: reflect.TypeFor[T]()} }

func property[R any](name, doc string, get func(connection) R) callPlan {
	run := func(s *session, _ []unsafe.Pointer) (unsafe.Pointer, error) {
		return unsafe.Pointer(new(get(s.connection))), nil
	}
	return callPlan{Call: Call{Name: name, Role: Property, Doc: doc, run: run}, result: reflect.TypeFor[R]()}
}

func setter[A any](name, doc string, set func(connection, A) error) callPlan {
	run := func(s *session, arguments []unsafe.Pointer) (unsafe.Pointer, error) {
		return nil, set(s.connection, *(*A)(arguments[0]))
	}
	return callPlan{Call: Call{Name: "Set" + name, Role: Method, Doc: doc, run: run}, parameters: []flat.Named{named[A](name)}}
}

func droppedPackets(c connection) (list []ClientDropped) {
	counts := c.Stats().DroppedPackets
	for _, reason := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, ClientDropped{reason, counts[reason]})
	}
	return list
}

func samples(c connection) (latest stats.Samples) {
	c.Samples(&latest)
	return latest
}

func setLag(c connection, lag ClientLag) error {
	return c.SetLag(client.Lag{RTT: duration(lag.RttMs), Jitter: duration(lag.JitterMs), Loss: lag.Loss})
}

func setDisplay(c connection, display client.Display) error {
	c.SetDisplay(display)
	return nil
}

func idText(_ *session, arguments []unsafe.Pointer) (unsafe.Pointer, error) {
	return unsafe.Pointer(new((*ident.ID)(arguments[0]).String())), nil
}

func (g *Game) addCall(d *flat.Describer, plan callPlan) (err error) {
	plan.Parameters, err = d.Tuple(plan.parameters)
	if err == nil && plan.result != nil {
		plan.Result, err = d.Describe(plan.result, plan.Name+"_Result")
	}
	g.Calls = append(g.Calls, plan.Call)
	return err
}

func (g *Game) addFunction(d *flat.Describer, function Function) error {
	f := reflect.ValueOf(function.Value)
	if f.Kind() != reflect.Func || f.Type().NumIn() != len(function.Parameters) || f.Type().NumOut() != 1 || f.Type().IsVariadic() {
		return errors.New("it must have one result, and a fixed number of parameters")
	}
	plan := callPlan{Call: Call{Name: function.Name, Role: Rule, offline: true}, result: f.Type().Out(0)}
	for i, name := range function.Parameters {
		plan.parameters = append(plan.parameters, flat.Named{Name: name, Type: f.Type().In(i)})
	}
	plan.run = func(_ *session, arguments []unsafe.Pointer) (unsafe.Pointer, error) {
		values := make([]reflect.Value, len(arguments))
		for i, argument := range arguments {
			values[i] = reflect.NewAt(f.Type().In(i), argument).Elem()
		}
		result := reflect.New(f.Type().Out(0))
		result.Elem().Set(f.Call(values)[0])
		return result.UnsafePointer(), nil
	}
	if err := g.addCall(d, plan); err != nil {
		return err
	}
	if added := g.Calls[len(g.Calls)-1]; added.Parameters.HoldsTable() || added.Result.HoldsTable() {
		return fmt.Errorf("it cannot take or return a Table, or the %s that holds one", g.World.Name)
	}
	return nil
}
