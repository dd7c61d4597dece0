package generate

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/flat"
)

const (
	// GodotEntry is the Go function that the extension looks for in the client's library.
	GodotEntry = "tickahead_godot_exchange"
	// GodotTypes is the folder that has a script for each of the game's types. Which those are changes with the game.
	GodotTypes = "types"
)

// GodotSystem is a system that an add-on can be built for.
type GodotSystem struct {
	// OS and Arch are as Go names them.
	OS, Arch string
	// features is how Godot names it, and file is the form of a library's name.
	features, file string
}

// GodotSystems lists them. The add-on names the libraries of all, so that one folder can hold several.
var GodotSystems = []GodotSystem{
	{"linux", "amd64", "linux.x86_64", "lib%s.x86_64.so"}, {"linux", "arm64", "linux.arm64", "lib%s.arm64.so"},
	{"windows", "amd64", "windows.x86_64", "%s.x86_64.dll"}, {"windows", "arm64", "windows.arm64", "%s.arm64.dll"},
	{"darwin", "amd64", "macos.x86_64", "lib%s.x86_64.dylib"}, {"darwin", "arm64", "macos.arm64", "lib%s.arm64.dylib"},
}

func (s GodotSystem) library(game, part string) string {
	return fmt.Sprintf(s.file, prefixOf(game)+"_"+part)
}

// GodotAddOn is a game's client for Godot, less its two libraries.
type GodotAddOn struct {
	// Files has the scripts, and the file that tells Godot of the extension.
	Files Files
	// Source is the C of the library Extension, which loads the Go library Client. Those are paths in the add-on.
	Source            []byte
	Extension, Client string
}

// gdLanguage has the names that a game's parts take in GDScript.
//
// Each struct and table is a global class whose name starts with the prefix. An inner class would
// be shorter, but Godot refuses one that has the name of any class of its own or of the user's.
type gdLanguage struct {
	*bridge.Description
	prefix string
	// These are by keyOf. lists has the name of each array and slice in the codec's functions.
	classes, lists map[string]string
	entities       map[string]bool
}

// Godot returns the add-on of a game.
func Godot(d *bridge.Description, system GodotSystem) GodotAddOn {
	g := newGDLanguage(d)
	files := Files{
		prefixOf(d.Name) + ".gdextension": g.manifest(),
		"client.gd":                       g.client(),
		"rules.gd":                        g.rules(),
		"spawner.gd":                      g.spawner(),
		"codec.gd":                        g.codec(),
		"writer.gd":                       g.fill("writer.gd"),
		"entity.gd":                       g.fill("entity.gd"),
		"entities.gd":                     g.fill("entities.gd", "ids", strconv.Itoa(flat.TableIDs)),
		"link.gd": g.fill("link.gd", "layout", fmt.Sprint(d.Layout),
			"open", strconv.Itoa(bridge.OpenCall), "close", strconv.Itoa(bridge.CloseCall)),
	}
	g.addTypes(files)
	client := system.library(d.Name, "client")
	return GodotAddOn{
		Files:     files,
		Source:    g.fill("extension.c", "library", client, "entry", GodotEntry, "shutdown", strconv.Itoa(bridge.ShutdownCall)),
		Extension: "bin/" + system.library(d.Name, "extension"),
		Client:    "bin/" + client,
	}
}

func newGDLanguage(d *bridge.Description) *gdLanguage {
	g := &gdLanguage{Description: d, classes: map[string]string{}, lists: map[string]string{}, entities: entitiesOf(d)}
	g.prefix = pascal(prefixOf(d.Name))
	// Names are taken in lower case, since they are also those of files, on any file system.
	classes := newScope(anyOf("client rules spawner entity entities native"))
	lists := newScope(anyOf(""))
	for _, t := range g.types() {
		switch t.Kind {
		case flat.Array, flat.Slice:
			g.lists[keyOf(t)] = lists.take(snake(titleOf(t)))
		case flat.Struct, flat.Table, flat.Choice:
			name := pascal(snake(titleOf(t)))
			g.classes[keyOf(t)] = g.prefix + name + classes.take(strings.ToLower(name))[len(name):]
		}
	}
	return g
}

// types leaves out the frame and its lists, which the client reads by itself.
func (g *gdLanguage) types() []*flat.Type {
	roots := []*flat.Type{g.World, g.Input}
	for _, choice := range []*flat.Type{g.Event, g.Message} {
		for _, f := range choice.Fields {
			roots = append(roots, f.Type)
		}
	}
	roots = append(roots, fieldOf(g.Frame, "Unconfirmed").Type)
	roots = append(roots, parametersOf(g.Calls)...)
	for _, result := range resultsOf(g.Calls) {
		if result != nil && keyOf(result) != keyOf(g.Frame) {
			roots = append(roots, result)
		}
	}
	return typesIn(roots...)
}

// fill ends the file with one newline, wherever the template's last part stops.
func (g *gdLanguage) fill(name string, pairs ...string) []byte {
	filled := fill("godot/"+name+".txt", append(pairs, "P", g.prefix)...)
	return []byte(strings.TrimRight(string(filled), "\n") + "\n")
}

func (g *gdLanguage) manifest() []byte {
	var libraries, dependencies text
	for _, system := range GodotSystems {
		libraries.line(`%s = "bin/%s"`, system.features, system.library(g.Name, "extension"))
		dependencies.line(`%s = { "bin/%s": "" }`, system.features, system.library(g.Name, "client"))
	}
	return g.fill("extension.gdextension", "libraries", libraries.String(), "dependencies", dependencies.String())
}

func (g *gdLanguage) spawner() []byte {
	var quoted []string
	for _, path := range g.tablePaths(g.World, "") {
		quoted = append(quoted, gdString(path))
	}
	if quoted == nil {
		quoted = []string{`"none"`}
	}
	return g.fill("spawner.gd", "tables", strings.Join(quoted, ", "), "first", quoted[0])
}

// tablePaths returns the way from a value to each of its tables, such as pen.animals or floors[1].
func (g *gdLanguage) tablePaths(t *flat.Type, path string) (paths []string) {
	if !t.HoldsTable() {
		return nil
	}
	switch t.Kind {
	case flat.Table:
		return []string{strings.TrimPrefix(path, ".")}
	case flat.Struct:
		for i, name := range g.fieldNames(t) {
			paths = append(paths, g.tablePaths(t.Fields[i].Type, path+"."+name)...)
		}
	case flat.Array:
		for i := range t.Len {
			paths = append(paths, g.tablePaths(t.Elem, fmt.Sprintf("%s[%d]", path, i))...)
		}
	}
	return paths
}
