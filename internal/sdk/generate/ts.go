package generate

import (
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

// The files of a TypeScript package that are not generated here, since Go's toolchain gives them.
const (
	WasmName    = "client.wasm"
	SupportName = "wasm_exec.js"
)

var (
	// A property can be a keyword. It cannot be one that every object has, since that is never left out.
	isObjectMember = anyOf("constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf")
	// isTSGlobal is true of the names that index.d.ts declares or uses.
	isTSGlobal = anyOf(`AbortSignal ArrayLike Binder BufferSource ClientError End Entity Error Game Given Id ImageData Iterable
		IterableIterator ListedLabels ListedServer ListOptions LoadOptions Off Omit Options Playback Promise Readonly Reconnect Record Rules Scene Symbol Table Uint8Array URL`)
	isJSKeyword = anyOf(`arguments await break case catch class const continue debugger default delete do else enum eval export extends
		false finally for function if implements import in instanceof interface let new null package private protected public return
		static super switch this throw true try typeof var void while with yield`)
)

// typeScript has the names that a game's parts take in TypeScript.
type typeScript struct {
	*bridge.Description
	// names and entities are by keyOf. An entity's own id has that name, so no field may.
	names    map[string]string
	entities map[string]bool
	// kinds has the names of the events, commands and messages, which share one scope.
	kinds map[string]string
}

// TypeScript returns an npm package, less the two files above.
func TypeScript(d *bridge.Description) Files {
	ts := newTypeScript(d)
	files := Files{"package.json": ts.manifest(), "index.js": ts.index(), "index.d.ts": ts.declarations(), "types.js": ts.types()}
	names, _ := fs.Glob(sources, "runtime/*.js") // the pattern is valid, and its files are embedded
	for _, name := range names {
		script, _ := sources.ReadFile(name)
		files[strings.TrimPrefix(name, "runtime/")] = append([]byte("// "+Mark+"\n\n"), script...)
	}
	return files
}

func newTypeScript(d *bridge.Description) *typeScript {
	ts := &typeScript{Description: d, names: map[string]string{}, entities: entitiesOf(d), kinds: map[string]string{}}
	types := newScope(isTSGlobal)
	all := allTypes(d)
	// Structs choose first, since only their names are seen.
	for _, isStruct := range []bool{true, false} {
		for _, t := range all {
			if (t.Kind == flat.Struct) == isStruct {
				ts.names[keyOf(t)] = types.take(pascal(titleOf(t)))
			}
		}
	}
	kinds := newScope(isObjectMember)
	for _, choice := range []*flat.Type{d.Event, d.Parcel} {
		for _, f := range choice.Fields {
			ts.kinds[f.Name] = kinds.take(camel(f.Name))
		}
	}
	return ts
}

func (ts *typeScript) nameOf(t *flat.Type) string { return ts.names[keyOf(t)] }

// fieldNames returns the names of a struct's fields, or of a choice's cases.
func (ts *typeScript) fieldNames(t *flat.Type) (names []string) {
	fields := newScope(func(name string) bool { return isObjectMember(name) || name == "id" && ts.entities[keyOf(t)] })
	for _, f := range t.Fields {
		if t.Kind == flat.Choice {
			names = append(names, ts.kinds[f.Name])
		} else {
			names = append(names, fields.take(camel(f.Name)))
		}
	}
	return names
}

func parameterNames(call bridge.Call) (names []string) {
	parameters := newScope(isJSKeyword)
	for _, f := range call.Parameters.Fields {
		names = append(names, parameters.take(camel(f.Name)))
	}
	return names
}

func (ts *typeScript) callsOf(role bridge.Role) (calls []namedCall) {
	members := newScope(isObjectMember)
	for i, call := range ts.Calls {
		if call.Role == role {
			name := camel(call.Name)
			if name == "then" { // await would call it
				name += "_"
			}
			calls = append(calls, namedCall{call, i, members.take(name)})
		}
	}
	return calls
}

// constants returns each one's name and literal, with the format between them.
func (ts *typeScript) constants(format string) string {
	var out text
	names := newScope(isObjectMember)
	for _, c := range ts.Constants {
		out.line(format, names.take(camel(c.Name)), tsLiteral(c))
	}
	return out.String()
}

func (ts *typeScript) manifest() []byte {
	name := strings.ReplaceAll(prefixOf(ts.Name), "_", "-") + "-client"
	return fill("package.json", "name", name, "description", quote(fmt.Sprintf("The client of the game %q. %s", ts.Name, Mark)))
}

func (ts *typeScript) index() []byte {
	return fill("index.js.txt", "constants", ts.constants("  %s: %s,"), "layout", strconv.FormatUint(uint64(ts.Layout), 10),
		"events", ts.caseList(ts.Event), "messages", ts.caseList(ts.Message), "parcels", ts.caseList(ts.Parcel))
}

func (ts *typeScript) caseList(choice *flat.Type) string {
	return quote(append([]string{}, ts.fieldNames(choice)...))
}
