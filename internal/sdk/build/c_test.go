package build_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tickahead/tickahead/cli"
	"github.com/tickahead/tickahead/internal/sdk/bridge"
	"github.com/tickahead/tickahead/internal/sdk/generate"
	"github.com/tickahead/tickahead/internal/test/outside"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/internal/test/zoo"
	"github.com/tickahead/tickahead/internal/tool/starter/game/rules"
	"github.com/tickahead/tickahead/server"
)

func compiler(t *testing.T, name string) string {
	if runtime.GOOS != "linux" {
		t.Skip("the test's programs are built as on Linux")
	}
	return outside.Program(t, "there is no "+name+"; install it", name)
}

var warnings = []string{"-Wall", "-Wextra", "-pedantic", "-Werror"}

func TestCPlaysTheSameWorldAsGo(t *testing.T) {
	gcc, gxx := compiler(t, "gcc"), compiler(t, "g++")
	dir := writeSDK(t, "--lang", "c")
	if files, _ := os.ReadDir(dir); len(files) != 3 {
		t.Errorf("it wrote %v", files)
	}
	if header, _ := os.ReadFile(filepath.Join(dir, "zoo_client.h")); strings.Contains(string(header), "secret") || strings.Contains(string(header), "audit") {
		t.Error("the header has what a client is never sent")
	}
	checkLinkedByName(t, filepath.Join(dir, "libzoo_client.so"))
	run(t, dir, gxx, append(warnings, "-std=c++11", "-fsyntax-only", "-x", "c++", "-include", "cerrno", "zoo_client.h")...)
	for _, name := range []string{"play", "lobby"} {
		copyFile(t, "testdata/"+name+".c", dir)
		run(t, dir, gcc, append(warnings, "-std=c99", name+".c", "-o", name, "-L.", "-lzoo_client", "-Wl,-rpath,$ORIGIN")...)
	}
	run(t, dir, "./lobby", lobbyURL(t))

	m := serve(t, nil)
	m.compare(t, run(t, dir, "./play", m.address, testkit.Silent(t).LocalAddr().String()))
}

// checkLinkedByName fails if a program that is linked by the library's path would need that very path to start.
func checkLinkedByName(t *testing.T, path string) {
	library, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = library.Close() }()
	if names, err := library.DynString(elf.DT_SONAME); !slices.Equal(names, []string{filepath.Base(path)}) {
		t.Errorf("the library calls itself %q: %v", names, err)
	}
}

func TestTheLibrarysCCompilesWithoutWarningsAndNeedsLittleStack(t *testing.T) {
	outside.SkipUnderRace(t)
	gcc := compiler(t, "gcc")
	rules := zoo.Game
	rules.Name = "tickahead" // which is also in the library's own names
	game, err := bridge.New(rules, bridge.Function{Name: "Weigh", Parameters: []string{"cargo"}, Value: zoo.Weigh})
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "client.c"), generate.C(&game.Description).Source, 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, dir, gcc, append(warnings, "-Wframe-larger-than=8192", "-std=c11", "-c", "client.c")...)
}

func TestTheCExamplePlaysTheStarter(t *testing.T) {
	outside.SkipUnderRace(t)
	gcc := compiler(t, "gcc")
	dir := t.TempDir()
	starter := cli.Program[rules.World, rules.Input]{Game: rules.Game}
	if status := starter.Run(t.Context(), []string{"sdk", dir, "--lang=c"}, t.Output(), t.Output()); status != 0 {
		t.Fatalf("sdk exits with %d", status)
	}
	copyFile(t, "../../../examples/c/coins.c", dir)
	run(t, dir, gcc, append(warnings, "-std=c11", "coins.c", "-o", "coins", "-L.", "-lcoins_client", "-Wl,-rpath,$ORIGIN")...)

	srv, err := server.Listen(rules.Game, server.Config{Addr: testkit.Loopback})
	if err != nil {
		t.Fatal(err)
	}
	testkit.Start(t.Context(), t, srv)
	// A player can start on a coin or two, and so stop before it hears of any.
	out := run(t, dir, "./coins", srv.Addr().String(), "1")
	if !regexp.MustCompile(`I stop with [1-6] coins and 0 wins`).MatchString(out) {
		t.Errorf("it has printed:\n%s", out)
	}
}
