package generate

import (
	"fmt"
	"slices"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

var kindNames = [...]string{
	flat.Bool: "bool", flat.Int8: "int8", flat.Uint8: "uint8", flat.Int16: "int16", flat.Uint16: "uint16", flat.Int32: "int32", flat.Uint32: "uint32",
	flat.Int64: "int64", flat.Uint64: "uint64", flat.Int: "int", flat.Uint: "uint", flat.Float32: "float32", flat.Float64: "float64",
	flat.ID: "id", flat.String: "string", flat.Slice: "list", flat.Array: "array", flat.Struct: "struct", flat.Table: "table", flat.Choice: "choice",
}

// keyOf tells types apart. A description has been through JSON, so one type may be several values.
func keyOf(t *flat.Type) string {
	switch {
	case t.Serial != 0:
		return fmt.Sprint("#", t.Serial)
	case t.Elem != nil:
		return fmt.Sprint(kindNames[t.Kind], t.Len, keyOf(t.Elem))
	}
	return kindNames[t.Kind]
}

// titleOf is what to name a type after, such as Ship_list.
func titleOf(t *flat.Type) string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Kind == flat.Array:
		return fmt.Sprint(titleOf(t.Elem), "_array", t.Len)
	case t.Elem != nil:
		return titleOf(t.Elem) + "_" + kindNames[t.Kind]
	}
	return kindNames[t.Kind]
}

// typesIn lists the roots and all that they hold, each once, and after its own parts. A root may be nil.
func typesIn(roots ...*flat.Type) (list []*flat.Type) {
	seen := map[string]bool{}
	var visit func(t *flat.Type)
	visit = func(t *flat.Type) {
		if t == nil || seen[keyOf(t)] {
			return
		}
		seen[keyOf(t)] = true
		visit(t.Elem)
		for _, f := range t.Fields {
			visit(f.Type)
		}
		list = append(list, t)
	}
	for _, root := range roots {
		visit(root)
	}
	return list
}

// parametersOf returns the type of each parameter of each call.
func parametersOf(calls []bridge.Call) (list []*flat.Type) {
	for _, call := range calls {
		for _, f := range call.Parameters.Fields {
			list = append(list, f.Type)
		}
	}
	return list
}

func resultsOf(calls []bridge.Call) (list []*flat.Type) {
	for _, call := range calls {
		list = append(list, call.Result)
	}
	return list
}

// allTypes starts with the world, so that the game's types are read first.
func allTypes(d *bridge.Description) []*flat.Type {
	return typesIn(slices.Concat([]*flat.Type{d.World, d.Input, d.Event, d.Parcel}, parametersOf(d.Calls), resultsOf(d.Calls))...)
}

// entitiesOf returns the keyOf each struct that a table holds.
func entitiesOf(d *bridge.Description) map[string]bool {
	entities := map[string]bool{}
	for _, t := range typesIn(d.World) {
		if t.Kind == flat.Table {
			entities[keyOf(t.Elem)] = true
		}
	}
	return entities
}

func isEmpty(t *flat.Type) bool { return t.Kind == flat.Struct && len(t.Fields) == 0 }

func isList(t *flat.Type) bool { return t.Kind == flat.Array || t.Kind == flat.Slice }

func fieldOf(t *flat.Type, name string) flat.Field {
	return t.Fields[slices.IndexFunc(t.Fields, func(f flat.Field) bool { return f.Name == name })]
}

// namedCall is a call with its index, and its name in a language.
type namedCall struct {
	bridge.Call
	index int
	name  string
}
