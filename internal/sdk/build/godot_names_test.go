//go:build godot

package build_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/build/testdata/godot/yard"
	"github.com/tickahead/tickahead/internal/sdk/flat"
	"github.com/tickahead/tickahead/internal/sdk/generate"
)

type godotName struct{ Name string }

// godotsNames asks Godot for the names that a script could clash with.
func godotsNames(t *testing.T) (members, constants []string) {
	dir := t.TempDir()
	godot(t, dir, nil, "--dump-extension-api")
	var api struct {
		Functions []godotName                    `json:"utility_functions"`
		Builtin   []godotName                    `json:"builtin_classes"`
		Enums     []struct{ Values []godotName } `json:"global_enums"`
		Classes   []struct {
			Name                         string
			Methods, Properties, Signals []godotName
		}
	}
	text, err := os.ReadFile(filepath.Join(dir, "extension_api.json"))
	if err == nil {
		err = json.Unmarshal(text, &api)
	}
	if err != nil {
		t.Fatal(err)
	}
	lower, upper := api.Functions, api.Builtin
	for _, enum := range api.Enums {
		upper = append(upper, enum.Values...)
	}
	for _, class := range api.Classes {
		if slices.Contains([]string{"Object", "RefCounted", "Node", "Resource", "Script", "GDScript"}, class.Name) {
			lower = slices.Concat(lower, class.Methods, class.Properties, class.Signals)
		}
		upper = append(upper, godotName{class.Name})
	}
	for _, n := range lower {
		members = append(members, n.Name)
	}
	for _, n := range upper {
		constants = append(constants, n.Name)
	}
	// The dump lacks GDScript's own functions, and has none of the add-on's variables.
	members = append(members, strings.Fields("char len load ord range convert print_debug type_exists value made list first count i id")...)
	slices.Sort(members)
	return slices.Compact(members), constants
}

// Each name is that of a field, an event, a command, a function and a parameter.
func TestGodotTakesAGameWithEachOfItsOwnNames(t *testing.T) {
	members, constants := godotsNames(t)
	game, err := bridge.New(yard.Game, bridge.Function{Name: "Double", Parameters: []string{"n"}, Value: yard.Double})
	if err != nil {
		t.Fatal(err)
	}
	d := &game.Description
	double := d.Calls[len(d.Calls)-1]
	number := double.Result
	for _, name := range members {
		field := flat.Field{Name: name, Type: number}
		for _, holder := range []*flat.Type{d.World, d.World.Fields[0].Type.Elem, d.Event, d.Parcel} {
			holder.Fields = append(holder.Fields, field)
		}
		parameters := *double.Parameters
		parameters.Fields = []flat.Field{field}
		d.Calls = append(d.Calls, bridge.Call{Name: name, Role: bridge.Rule, Parameters: &parameters, Result: number})
	}
	for _, name := range constants {
		d.Constants = append(d.Constants, bridge.Constant{Name: name, Kind: flat.Int, Value: "1"})
	}

	project := emptyProject(t)
	addOn := generate.Godot(d, generate.GodotSystems[0])
	files := fstest.MapFS{"extension.c": {Data: addOn.Source}, "addons/yard/bin/.gdignore": {}}
	for name, content := range addOn.Files {
		files["addons/yard/"+name] = &fstest.MapFile{Data: content}
	}
	if err := os.CopyFS(project, files); err != nil {
		t.Fatal(err)
	}
	run(t, project, compiler(t, "gcc"), "-shared", "-fPIC", "extension.c", "-o", "addons/yard/"+addOn.Extension)
	importProject(t, project, "yard", "names.gd")
	out := godot(t, project, nil, "--script", "names.gd", "--", "")
	if !strings.Contains(out, fmt.Sprintln(len(d.Parcel.Fields), "kinds are sent")) {
		t.Errorf("of %d kinds:\n%s", len(d.Parcel.Fields), out)
	}
}
