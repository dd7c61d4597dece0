//go:build godot

// These tests need Godot 4, as $GODOT or on the PATH: go test -tags godot -run Godot ./internal/sdk/build

package build_test

import (
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/internal/sdk/build/testdata/godot/yard"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/internal/test/zoo"
	"github.com/tickahead/tickahead/internal/tool/starter/game/rules"
	"github.com/tickahead/tickahead/server"
)

var godotFault = regexp.MustCompile(`(?m)^(?:SCRIPT ERROR|ERROR|WARNING|FAILED|Unicode).*`)

// godot runs it without a display. It must log each of the expected errors, and no other.
func godot(t *testing.T, project string, expected []string, args ...string) string {
	t.Helper()
	name := os.Getenv("GODOT")
	if name == "" {
		name = "godot"
	}
	out := run(t, project, name, append([]string{"--headless"}, args...)...)
	for _, fault := range godotFault.FindAllString(out, -1) {
		if !slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(fault, text) }) {
			t.Fatalf("Godot logs %q:\n%s", fault, out)
		}
	}
	for _, text := range expected {
		if !strings.Contains(out, text) {
			t.Errorf("Godot does not log %q", text)
		}
	}
	return out
}

// newProject adds the game's add-on to a project, and imports that.
func newProject[W, I any](t *testing.T, game tickahead.Game[W, I], project, script string) {
	t.Helper()
	args := []string{"sdk", filepath.Join(project, "addons", game.Name), "--lang=godot"}
	if status := (cli.Program[W, I]{Game: game}).Run(t.Context(), args, t.Output(), t.Output()); status != 0 {
		t.Fatalf("sdk exits with %d", status)
	}
	importProject(t, project, game.Name, script)
}

// importProject adds a script to a project that has the game's add-on, and has the editor open and close it.
func importProject(t *testing.T, project, game, script string) {
	t.Helper()
	copyFile(t, "testdata/godot/check.gd", project)
	copyFile(t, "testdata/godot/"+script, project)
	// Godot can crash as it quits just after it has found any new extension (godotengine/godot#111048), so this lists ours.
	list := fmt.Appendf(nil, "res://addons/%s/%[1]s.gdextension\n", game)
	if err := os.CopyFS(project, fstest.MapFS{".godot/extension_list.cfg": {Data: list}}); err != nil {
		t.Fatal(err)
	}
	godot(t, project, nil, "--import")
}

func emptyProject(t *testing.T) string {
	project := t.TempDir()
	copyFile(t, "testdata/godot/project.godot", project)
	return project
}

func listen[W, I any](t *testing.T, game tickahead.Game[W, I]) string {
	srv, err := server.Listen(game, server.Config{Addr: testkit.Loopback})
	if err != nil {
		t.Fatal(err)
	}
	testkit.Start(t.Context(), t, srv)
	return srv.Addr().String()
}

// godotHandlers are the usual ones, but they kick on request, and expect U+FFFD in place of a zero.
func (m *match) godotHandlers(log *slog.Logger) []server.Handler {
	return []server.Handler{server.PerRoom(func(room server.Host) []server.Handler {
		letter := func() zoo.Letter {
			m.mu.Lock()
			defer m.mu.Unlock()
			return zoo.NewLetter(m.friend)
		}
		return []server.Handler{
			server.OnMessage(zoo.Word, func(s server.Sender, from tickahead.PlayerID, word string) {
				switch word {
				case "kick me":
					_ = room.Kick(from, "as you wish")
				case "write to me":
					_ = s.Send(zoo.Post.With(letter()), from)
				}
				log.Info(word)
			}),
			server.OnMessage(zoo.Post, func(s server.Sender, from tickahead.PlayerID, got zoo.Letter) {
				want := strings.ReplaceAll(fmt.Sprint(letter()), "\x00", "\ufffd")
				_ = s.Send(zoo.Word.With(fmt.Sprint("letter ", fmt.Sprint(got) == want)), from)
			}),
			server.OnMessage(zoo.File, func(s server.Sender, from tickahead.PlayerID, file []byte) {
				_ = s.Send(zoo.Word.With(fmt.Sprint("file ", len(file), " ", file[len(file)-1])), from)
			}),
		}
	})}
}

func TestGodotPlaysTheSameWorldAsGo(t *testing.T) {
	project := emptyProject(t)
	newProject(t, zoo.Game, project, "zoo.gd")
	m := &match{worlds: map[string]string{}, password: "sesame"}
	m.serve(t, program{Game: zoo.Game, Handlers: m.godotHandlers}, "--password", m.password)
	misuse := []string{"the client panicked", "i8 is 128", "not an ID", "has 3 elements", "static functions", "SnapshotRate", "4097 by 1", "64 hexadecimal"}
	m.compare(t, godot(t, project, misuse, "--script", "zoo.gd", "--", m.address))

	godot(t, project, nil, "--script", "zoo.gd", "--", m.address, "endings")
	m.awaitLog(t, `(last words)`)
	// Players 1 and 3 are Go's and the kicked one. None of the others is left to time out.
	for _, player := range []string{"2", "4", "5", "6"} {
		m.awaitLog(t, `player=`+player+` end=(left)`)
	}
}

func TestGodotFindsAServerAndReconnects(t *testing.T) {
	project := emptyProject(t)
	newProject(t, zoo.Game, project, "lobby.gd")
	godot(t, project, nil, "--script", "lobby.gd", "--", lobbyURL(t))
}

func TestGodotPlacesScenesByTheirTags(t *testing.T) {
	project := emptyProject(t)
	newProject(t, yard.Game, project, "yard.gd")
	t.Log(godot(t, project, nil, "--script", "yard.gd", "--", listen(t, yard.Game)))
}

func TestGodotsExamplePlaysTheStarter(t *testing.T) {
	project := t.TempDir()
	for _, name := range []string{"project.godot", "main.tscn", "main.gd", "coin.tscn", "coin.gd", "player.tscn", "player.gd"} {
		copyFile(t, "../../../examples/godot/"+name, project)
	}
	newProject(t, rules.Game, project, "coins.gd")
	godot(t, project, nil, "--script", "coins.gd", "--", listen(t, rules.Game))
	godot(t, project, nil, "--editor", "--quit-after", "60")
}

func TestGodotsAddOnBuildsForWindows(t *testing.T) {
	if _, err := exec.LookPath("x86_64-w64-mingw32-gcc"); err != nil {
		t.Skip("there is no MinGW")
	}
	bin := filepath.Join(writeSDK(t, "--lang=godot", "--target=windows/amd64"), "bin")
	for library, entry := range map[string]string{"zoo_extension.x86_64.dll": "tickahead_extension", "zoo_client.x86_64.dll": "tickahead_godot_exchange"} {
		if out := run(t, bin, "x86_64-w64-mingw32-objdump", "-p", library); !strings.Contains(out, "] "+entry+"\n") || strings.Contains(out, "DLL Name: lib") {
			t.Errorf("%s does not export %s, or needs a library of MinGW's:\n%.3000s", library, entry, out)
		}
	}
}
