package cli_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/lobby"
	"github.com/tickahead/tickahead/server"
)

const (
	lobbyLine   = "lobby --listen 127.0.0.1:0 "
	lobbySecret = "0123456789abcdef"
)

// awaitURL returns the URL in the log's line with that message.
func (c *command) awaitURL(message string) string {
	c.t.Helper()
	c.awaitLog(message, 1)
	return regexp.MustCompile(message + `"? url=(\S+)`).FindStringSubmatch(c.stderr.String())[1]
}

func request(t *testing.T, method, url, body string) (status int, answer string) {
	r, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	r.Close = true
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer func() { _ = response.Body.Close() }()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(text)
}

// announce runs a server that announces itself until the test ends.
func announce(t *testing.T, url, secret string) {
	config := server.Config{NewRoom: func(context.Context, string) (server.RoomConfig, error) { return server.RoomConfig{}, nil }}
	host, err := lobby.NewHost(testkit.NewGame(), &config, lobby.HostConfig{Lobby: url, Secret: secret})
	if err != nil {
		t.Fatal(err)
	}
	go host.Run(t.Context(), testkit.Serve(t, testkit.NewGame(), config))
}

func TestTheLobbySeatsPlayersAndAnswersItsQueueAsItStops(t *testing.T) {
	t.Setenv("TICKAHEAD_SECRET", lobbySecret)
	served := start(t, lobbyLine+"--mode doubles=2v2 --metrics 127.0.0.1:0")
	url := served.awaitURL("listening")
	announce(t, url, lobbySecret)
	served.awaitLog("server listed", 1)

	given := takeSeat(t, url, `{"game": "walk"}`)
	testkit.Join(t, given.Address, client.Config{Token: given.Token})

	queued := make(chan int)
	go func() {
		status, _ := request(t, "POST", url+"/lobby/queue", `{"game": "walk", "mode": "doubles", "party": 2}`)
		queued <- status
	}()
	testkit.Eventually(t, "the ticket in the metrics", func() bool {
		_, metrics := request(t, "GET", served.awaitURL("serving the metrics"), "")
		return strings.Contains(metrics, "tickahead_lobby_tickets 1\n")
	})
	served.interrupt()
	if status := testkit.Await(t, "the queue's answer", queued); status != http.StatusAccepted || strings.Contains(served.exits(0).stderr.String(), lobbySecret) {
		t.Errorf("the status is %d, and the log:\n%s", status, &served.stderr)
	}
}

func TestTheLobbyKeepsItsSecretInItsStateFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	file := filepath.Join(dir, "lobby.secret")
	line := lobbyLine + "--state " + dir
	start(t, line+" --duration 1ms").exits(0, "lobby.secret")
	secret, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	// An editor saves it again.
	if err := os.WriteFile(file, []byte("\ufeff"+strings.TrimSpace(string(secret))+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	served := start(t, line)
	announce(t, served.awaitURL("listening"), string(secret))
	served.awaitLog("server listed", 1)
	served.interrupt()
	served.exits(0)

	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	start(t, line).exits(1, "lobby.secret", "16 to 256")
}

func TestTheLobbyKeepsTheNamesOfSavedRoomsUntilTheirServerIsRetired(t *testing.T) {
	dir := t.TempDir()
	kept := fmt.Sprintf(`{"format": 1, "servers": [{"id": "GONE", "game": "walk", "address": "gone.invalid:1", "key": "%064d", "heard": %q, "rooms": {"town": 1}}]}`,
		0, time.Now().Format(time.RFC3339))
	if err := os.WriteFile(filepath.Join(dir, "saved-rooms.json"), []byte(kept), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{{"", "unavailable"}, {" --retired GONE", "no_server"}} {
		served := start(t, lobbyLine+"--secret "+lobbySecret+" --state "+dir+c[0])
		if _, answer := request(t, "POST", served.awaitURL("listening")+"/lobby/join", `{"game": "walk", "server": "GONE", "room": "town"}`); !strings.Contains(answer, c[1]) {
			t.Errorf("with %q a join gives %s", c[0], answer)
		}
		served.interrupt()
		served.exits(0)
	}
}

func TestTheLobbysWrongFlagsAreNamedWithoutTheirSecrets(t *testing.T) {
	const good = "--secret " + lobbySecret + " "
	for flags, cause := range map[string]string{
		"--secret hunter2hunter2":                      "16 to 256",
		"--store redis://:hunter2hunter2@127.0.0.1:1":  "the same secret",
		good + "--store http://:hunter2hunter2@store/": "redis://",
		good + "--mode duel":                           "--mode",
		good + "--mode big=200v200":                    "256 players",
		good + "--origin example.com":                  "--origin",
		good + "--trusted-proxy 10.0.0.1/8":            "--trusted-proxy",
		good + "--metrics localhost":                   "--metrics",
		good + "--agones-allocator allocator":          "--agones-allocator",
		good + "--agones-ca ca.crt":                    "need --agones-allocator",
	} {
		if log := start(t, lobbyLine+flags).exits(2, cause).stderr.String(); strings.Contains(log, "hunter2") {
			t.Errorf("%s logs its secret:\n%s", flags, log)
		}
	}
	start(t, lobbyLine+"--duration 1ms").exits(0, "give --secret or --state")
}

func TestAGameCanGiveItsLobbyALogin(t *testing.T) {
	p := program{Game: testkit.NewGame(), ConfigureLobby: func(config *lobby.Config) error {
		config.Login = func(*http.Request) (lobby.Identity, error) { return lobby.Identity{}, server.Refusal("log in first") }
		return nil
	}}
	served := startLine(t, p, lobbyLine+"--secret "+lobbySecret)
	if status, answer := request(t, "POST", served.awaitURL("listening")+"/lobby/join", `{"game": "walk"}`); status != http.StatusUnauthorized {
		t.Errorf("a join gives %d %s", status, answer)
	}
	served.interrupt()
	served.exits(0)
}
