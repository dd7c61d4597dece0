package build_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/build/testdata/godot/yard"
	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/test/outside"
	"github.com/tickahead/tickahead/internal/test/zoo"
)

// These tests need no Godot. Those in godot_test.go run what is generated.

func addOnOf[W, I any](t *testing.T, rules tickahead.Game[W, I]) generate.GodotAddOn {
	game, err := bridge.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return generate.Godot(&game.Description, generate.GodotSystems[0])
}

func TestTheAddOnDeclaresEachNameOnce(t *testing.T) {
	member := regexp.MustCompile(`(?m)^(?:static )?(?:var|func|signal|const) (\w+)`)
	for prefix, files := range map[string]generate.Files{"Zoo": addOnOf(t, zoo.Game).Files, "Yard": addOnOf(t, yard.Game).Files} {
		for name, content := range files {
			text := string(content)
			heading, _, _ := strings.Cut(text, "\n")
			if !strings.Contains(heading, generate.Mark) || regexp.MustCompile(`\{\{|%!|secret|audit`).MatchString(text) {
				t.Errorf("%s is not marked, is not filled in, or has what a client is never sent:\n%s", name, text)
			}
			seen := map[string]bool{}
			for _, found := range member.FindAllStringSubmatch(text, -1) {
				if seen[found[1]] {
					t.Errorf("%s declares %s twice", name, found[1])
				}
				seen[found[1]] = true
			}
			for _, found := range regexp.MustCompile(`\b`+prefix+`(\w+)`).FindAllStringSubmatch(text, -1) {
				if class := found[1]; class != "Native" && files["types/"+class+".gd"] == nil && files[strings.ToLower(class)+".gd"] == nil {
					t.Errorf("%s uses %s, which has no script", name, found[0])
				}
			}
		}
	}
}

func TestTheAddOnFollowsTagsAndKeepsClearOfGodotsNames(t *testing.T) {
	files := addOnOf(t, yard.Game).Files
	for name, lines := range map[string][]string{
		"client.gd":        {"signal ready_(id: int)", "signal joined_(value: bool, id: int)", "signal tick_2(", "func send_new() -> Error:", "\tinput.wheel = 0\n\tinput.mouse.x = 0\n\treturn"},
		"spawner.gd":       {`@export_enum("flat", "bodies", "walkers", "mirrors", "nodes", "ants", "crates", "stack")`},
		"types/Client_.gd": {"var script_: int", "var free_: int", "var signal_: int", "var id_: int", "self.heading * 1.74532925"},
		"types/Entity_.gd": {"Vector3(self.at[0], self.at[1], self.at[2])", "Quaternion(self.turn.x, self.turn.y, self.turn.z, self.turn.w)"},
		"types/Walker.gd":  {"Vector3(self.x, self.y, self.z)", "Quaternion(0, sin(self.facing / 2.0), 0, cos("},
		"types/Mirror.gd":  {"Vector3(self.pos_x, self.pos_y, self.pos_z)", ", -sin(self.facing * 1.25663706"},
		"types/Crate.gd":   {"Vector3(self.at.x, self.at.y, 0)"},
		"types/Node.gd":    {"_Pose.YAW"},
	} {
		for _, line := range lines {
			if !strings.Contains(string(files[name]), line) {
				t.Errorf("%s lacks %q:\n%s", name, line, files[name])
			}
		}
	}
}

func TestTheExtensionCompilesWithoutWarnings(t *testing.T) {
	outside.SkipUnderRace(t)
	compilers := []string{compiler(t, "gcc")}
	if mingw, err := exec.LookPath("x86_64-w64-mingw32-gcc"); err == nil {
		compilers = append(compilers, mingw)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "extension.c"), addOnOf(t, zoo.Game).Source, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, cc := range compilers {
		run(t, dir, cc, append(warnings, "-std=c11", "-O2", "-c", "extension.c")...)
	}
}
