package cli_test

import (
	"bufio"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tickahead/tickahead"
	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/testkit"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
)

// saveTime, in the environment, makes the test binary a game's program, whose saves take that long.
const saveTime = "CLI_TEST_SAVE_TIME"

var departed = tickahead.NewServerEvent[struct{ Player tickahead.PlayerID }]("departed")

func savingGame() testkit.Game {
	game := testkit.NewGame()
	step := game.Step
	game.Uses = tickahead.Uses{departed}
	game.Step = func(w *testkit.World, t *tickahead.Tick[testkit.World, testkit.Input]) {
		step(w, t)
		for p := range t.Left() {
			departed.Emit(t, struct{ Player tickahead.PlayerID }{p})
		}
	}
	return game
}

func runIfProgram() {
	if slow, err := time.ParseDuration(os.Getenv(saveTime)); err == nil {
		program{Game: savingGame(), Handlers: func(logger *slog.Logger) []server.Handler {
			return []server.Handler{server.On(departed, func(e struct{ Player tickahead.PlayerID }) {
				time.Sleep(slow)
				logger.Info("saved", "player", e.Player)
			})}
		}}.Main()
	}
}

// serveProcess starts serve as a process, whose interrupt is SIGTERM, and joins it.
func serveProcess(t *testing.T, flags string, env ...string) (c *command, addr string, player *testkit.Client) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send SIGTERM")
	}
	t.Parallel()
	c = &command{t: t, args: strings.Fields("serve --json --listen " + testkit.Loopback + " " + flags), status: make(chan int, 1)}
	process := exec.CommandContext(t.Context(), os.Args[0], c.args...)
	process.Env, process.Stdout, process.Stderr = append(append(os.Environ(), saveTime+"=100ms", "GORACE=atexit_sleep_ms=0"), env...), &c.stdout, &c.stderr
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	c.interrupt = func() { _ = process.Process.Signal(syscall.SIGTERM) }
	go func() {
		_ = process.Wait()
		c.status <- process.ProcessState.ExitCode()
	}()
	addr = c.awaitAddress()
	player, err := testkit.Dial(t, savingGame(), addr, client.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return c, addr, player
}

func TestSIGTERMTellsThePlayersAndSavesAll(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "match")
	served, _, player := serveProcess(t, "--record "+recording)
	served.interrupt()
	testkit.AwaitEnd(t, player, stats.ServerClosed)
	wantEnds(t, served.exits(0, "saved player=1").report(1), "server_closed")
	startProgram(t, program{Game: savingGame()}, "replay", "info", "--json", recording).exits(0).prints(`"complete": true`)
}

func TestServeStopsInGoodOrderWhenItsLogsReaderHasGone(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send SIGTERM")
	}
	process := exec.CommandContext(t.Context(), os.Args[0], "serve", "--listen", testkit.Loopback)
	process.Env = append(os.Environ(), saveTime+"=0s", "GORACE=atexit_sleep_ms=0")
	log, err := process.StderrPipe()
	if err == nil {
		err = process.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(log).ReadString('\n')
	if err = errors.Join(err, log.Close(), process.Process.Signal(syscall.SIGTERM), process.Wait()); err != nil {
		t.Errorf("after %q it ended with %v", line, err)
	}
}

func TestDrainLetsAMatchFinish(t *testing.T) {
	sidecar, port := standIn(t)
	served, addr, player := serveProcess(t, "--drain 1h", "AGONES_SDK_HTTP_PORT="+port)
	served.interrupt()
	served.awaitLog("draining", 1)
	_, err := testkit.Dial(t, savingGame(), addr, client.Config{})
	testkit.WantEnd(t, err, stats.ServerClosed)
	snapshots, pings := player.Stats().Snapshots, sidecar.Calls("/health")
	testkit.Play(t, player, testkit.Input{}, "play and pings to go on", func() bool {
		return player.Stats().Snapshots > snapshots+10 && sidecar.Calls("/health") > pings
	})
	_ = player.Close()
	wantEnds(t, served.exits(0, "saved player=1").report(1), "left")
	if sidecar.State() != "Shutdown" {
		t.Errorf("it leaves its fleet as %s", sidecar.State())
	}
}

func TestDrainHasItsLimit(t *testing.T) {
	served, _, player := serveProcess(t, "--drain 50ms")
	served.interrupt()
	testkit.AwaitEnd(t, player, stats.ServerClosed)
	served.exits(0, "draining", "saved player=1")
}

func TestASecondSignalHurries(t *testing.T) {
	served, _, player := serveProcess(t, "--drain 1h")
	served.interrupt()
	served.awaitLog("draining", 1)
	served.interrupt()
	testkit.AwaitEnd(t, player, stats.ServerClosed)
	served.exits(0, "saved player=1")
}

func TestAThirdSignalDoesNotWaitForHandlers(t *testing.T) {
	served, _, _ := serveProcess(t, "--drain 1h", saveTime+"=1h")
	for _, logged := range []string{"draining", "hurrying"} {
		served.interrupt()
		served.awaitLog(logged, 1)
	}
	served.interrupt()
	served.exits(-1) // by the signal
}
