package cli_test

import (
	"encoding/json"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/tickahead/tickahead/client"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/stats"
)

type seat struct{ Address, Token, Room string }

func takeSeat(t *testing.T, lobbyURL, body string) (s seat) {
	t.Helper()
	status, answer := request(t, "POST", strings.TrimSuffix(lobbyURL, "/")+"/lobby/join", body)
	if err := json.Unmarshal([]byte(answer), &s); err != nil || status != http.StatusOK {
		t.Fatalf("a join gives %d %s", status, answer)
	}
	return s
}

func TestServeIsFoundThroughItsLobbyUntilItStops(t *testing.T) {
	lobby := start(t, lobbyLine+"--secret "+lobbySecret)
	url := lobby.awaitURL("listening")
	served, addr := serve(t, "--lobby "+url+" --lobby-secret "+lobbySecret+" --public-address 127.0.0.1 --region eu --label map=ice --seats-only")
	lobby.awaitLog("server listed", 1)
	given := takeSeat(t, url, `{"game": "walk", "region": "eu", "labels": {"map": "ice"}}`)
	testkit.Join(t, given.Address, client.Config{Token: given.Token})
	_, err := testkit.Dial(t, testkit.NewGame(), addr, client.Config{})
	testkit.WantEnd(t, err, stats.Unauthorized)
	served.interrupt()
	served.exits(0)
	lobby.awaitLog("takes no more joins", 1)
	lobby.interrupt()
	lobby.exits(0)
	start(t, brief+" --lobby "+url).exits(2, "--lobby-secret")
	start(t, brief+" --lobby "+url+" --lobby-secret short").exits(2, "16 to 256")
}

func TestServeHasTheLobbysRoutesForItsOwnRooms(t *testing.T) {
	served := startLine(t, bundled(t), "serve --listen 127.0.0.1:0 --web 127.0.0.1:0 --rooms-on-demand --password swordfish")
	url := served.awaitURL("serving the page")
	given := takeSeat(t, url, `{"game": "walk", "private": true}`)
	testkit.Join(t, given.Address, client.Config{Token: given.Token, Password: "swordfish"})
	testkit.Join(t, given.Address, client.Config{Room: "ours", Password: "swordfish"})
	var list string
	testkit.Eventually(t, "both players in the list", func() bool {
		_, list = request(t, "GET", url+"lobby/servers", "")
		return strings.Contains(list, `"players":2`)
	})
	if strings.Contains(list, "ours") || strings.Contains(list, given.Room) {
		t.Errorf("the list names a room that it should not: %s", list)
	}
	served.interrupt()
	served.exits(0)
}

func TestBotsJoinThroughALobby(t *testing.T) {
	served := startLine(t, bundled(t), "serve --listen 127.0.0.1:0 --web 127.0.0.1:0 --rooms-on-demand --max-players 2")
	url := served.awaitURL("serving the page")
	wantEnds(t, start(t, "bots --json --count 3 --duration 200ms "+url).exits(0).report(3), "left", "left", "left")
	start(t, "bots --mode 1v1 127.0.0.1:1").exits(2, "not a lobby's URL")
	served.interrupt()
	served.exits(0)
}

func TestBotsNameTheLobbyWhenItIsSilent(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = silent.Close() })
	start(t, "bots --timeout 200ms http://"+silent.Addr().String()).exits(1, "check that the lobby is up")
}
