//go:build !race

package page_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	cdppage "github.com/chromedp/cdproto/page"

	"github.com/tickahead/tickahead/demo/page"
	"github.com/tickahead/tickahead/internal/test/chromium"
	"github.com/tickahead/tickahead/internal/test/outside"
	"github.com/tickahead/tickahead/internal/test/testkit"
)

// A build, a server and a browser each take seconds, so all the cases share them.
func TestTheDemo(t *testing.T) {
	dir, bundle := buildClient(t)
	d := startDemo(t, bundle)
	t.Run("TheClientIsUnder2MegabytesGzipped", func(t *testing.T) { checkSize(t, d) })
	t.Run("TheScriptsAgreeWithTheGeneratedTypes", func(t *testing.T) { checkTypes(t, dir) })
	t.Run("Chromium", func(t *testing.T) {
		browser := chromium.Start(t)
		run := func(name string, check func(*testing.T, *demo, *chromium.Browser)) {
			t.Run(name, func(t *testing.T) { check(t, d, browser) })
		}
		run("KeysFlyTheServersShipOverEachTransport", keysFly)
		run("ASecondTabIsASecondPlayerWhoseWordsStayText", secondTab)
		run("AFrozenTabComesBack", frozenTab)
		run("OnAPhone", onAPhone)
		run("TheKeysGoBackToTheGame", keysGoBack)
		run("EachFigureAgreesWithItsControl", figuresAgree)
		run("TypedTextIsNeverLost", textIsNeverLost)
		run("SettingsOutliveThePage", settingsOutliveThePage)
		run("AnOutageLosesNothing", outage)
		t.Run("AFullServerSaysSo", func(t *testing.T) { fullServer(t, browser, bundle) })
		t.Run("TwoTabsMeetThroughAnInviteLink", func(t *testing.T) { tabsMeet(t, browser, bundle) })
		t.Run("ATabPlaysThroughRestartsAndAReload", func(t *testing.T) { playsThroughRestarts(t, browser, bundle) })
		t.Run("Replay", func(t *testing.T) { replays(t, browser, bundle) })

		// Both browsers are to see the server stop.
		last := open(t, browser, d.url, unpainted)
		last.Await(playing)
		t.Run("Firefox", func(t *testing.T) { inFirefox(t, d) })
		d.stop()
		last.Await(`/shut down.*\n.*Start the server/.test(` + notice + `)`)
	})
}

func checkSize(t *testing.T, d *demo) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, d.url+"/sdk/client.wasm", nil)
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	sent, _ := io.ReadAll(response.Body)
	unzipped, err := gzip.NewReader(bytes.NewReader(sent))
	if err != nil {
		t.Fatalf("%s: %v: %.1000s", response.Status, err, sent)
	}
	wasm, err := io.ReadAll(unzipped)
	t.Logf("%d bytes, and %d gzipped", len(wasm), len(sent))
	if err != nil || !bytes.HasPrefix(wasm, []byte("\x00asm")) || len(sent) >= 2_000_000 {
		t.Errorf("the client begins %.4q, and is %d bytes gzipped: %v", wasm, len(sent), err)
	}
}

// checkTypes is given a folder that has the client as sdk.
func checkTypes(t *testing.T, dir string) {
	tsc := outside.Program(t, "there is no tsc; install typescript, or name it in $TEST_TSC", os.Getenv("TEST_TSC"), "tsc")
	config, err := os.ReadFile("../jsconfig.json")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "jsconfig.json"), config, 0o600)
	}
	if err == nil {
		err = os.CopyFS(filepath.Join(dir, "page"), page.Files)
	}
	if err != nil {
		t.Fatal(err)
	}
	if out, err := exec.CommandContext(t.Context(), tsc, "--project", filepath.Join(dir, "jsconfig.json")).CombinedOutput(); err != nil {
		t.Errorf("tsc: %v:\n%s", err, out)
	}
}

func keysFly(t *testing.T, d *demo, browser *chromium.Browser) {
	goodbyes := flyOverEachTransport(t, d, func(url, before string) (anyTab, func()) {
		tab := browser.Open(url, before)
		return tab, tab.Close
	})
	if goodbyes == 0 {
		t.Error("no page said goodbye as it went")
	}
}

// flyOverEachTransport returns how many of the pages left the game as they went. A browser need not
// send a page's last packet, and Firefox cannot tell a page that it is not being reloaded. The ship then waits.
func flyOverEachTransport(t *testing.T, d *demo, open func(url, before string) (tab anyTab, closeTab func())) (goodbyes int) {
	for _, way := range []struct{ url, before, transport string }{
		// On a busy machine WebSocket could win the race.
		{d.url, painted + "delete globalThis.WebSocket", "WebTransport"},
		{d.behindFirewall(t).url, unpainted, "WebSocket"},
		{d.url, unpainted + "delete globalThis.WebTransport", "WebSocket"},
	} {
		tab, closeTab := open(way.url, way.before)
		player := playerOf(tab)
		want(t, tab, `$("#transport").textContent`, "over "+way.transport)
		fly(t, d, tab)
		want(t, tab, `performance.getEntriesByType("resource").map(r => r.name).filter(url => !url.startsWith(location.origin))`, "")
		tab.Navigate("about:blank")
		d.awaitEnd(t, player)
		if _, tells := tab.(*chromium.Tab); tells && d.heardGoodbye(player) {
			goodbyes++
			testkit.Eventually(t, "the ship to go with its page", func() bool { return d.ship(player).Owner == 0 })
		}
		closeTab()
	}
	return goodbyes
}

// A player's words, which would be elements if the page took them for markup.
const markupName, markupLine = "<img src=x>", "<b onclick=x>hi</b> &amp;"

func awaitWordsAsText(t *testing.T, tab anyTab) {
	tab.Await(`$("#lines li")?.textContent == ` + strconv.Quote(markupName+": "+markupLine))
	want(t, tab, `$$("img, [onclick]").length`, "0")
}

func secondTab(t *testing.T, d *demo, browser *chromium.Browser) {
	first := open(t, browser, d.url, unpainted+withLab)
	first.Await(playing)
	write(first, "name", markupName)
	press(first, "\r")
	first.Await(`$("#leaders .me bdi").textContent == ` + strconv.Quote(markupName))
	second := open(t, browser, d.url, unpainted)
	if playerOf(second) == playerOf(first) {
		t.Error("both tabs are one player")
	}
	fly(t, d, second)
	second.Await(`$$("#leaders li:not(.me) bdi").some((name) => name.textContent == ` + strconv.Quote(markupName) + `)`)

	call(first, cdppage.BringToFront, struct{}{})
	say(first, markupLine)
	awaitWordsAsText(t, second)
}

// fullServer has a demo of its own, since a tab that was closed in the other can hold a place, and give it up at any time.
func fullServer(t *testing.T, browser *chromium.Browser, bundle []byte) {
	d := startDemo(t, bundle)
	for range places {
		if _, err := d.dial(t); err != nil {
			t.Fatal(err)
		}
	}
	open(t, browser, d.url, unpainted).Await(`/full.*\n.*Wait for someone to leave/.test(` + notice + `)`)
}

// A frozen tab runs nothing at all, as on a phone, so the server drops its connection.
func frozenTab(t *testing.T, d *demo, browser *chromium.Browser) {
	tab := open(t, browser, d.url, unpainted)
	before := playerOf(tab)
	become := func(state cdppage.SetWebLifecycleStateState) {
		call(tab, cdppage.SetWebLifecycleState, cdppage.SetWebLifecycleStateParams{State: state})
	}
	turning := func() bool {
		heading := d.ship(before).Heading
		time.Sleep(300 * time.Millisecond)
		return d.ship(before).Heading != heading
	}
	tab.Key("ArrowRight", true)
	testkit.Eventually(t, "the key to turn the ship", turning)
	become(cdppage.SetWebLifecycleStateStateFrozen)
	d.awaitEnd(t, before)
	joins := strings.Count(d.String(), "msg=joined")
	become(cdppage.SetWebLifecycleStateStateActive)
	// Nothing else shows a headless tab again.
	call(tab, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	testkit.Eventually(t, "the page to reconnect", func() bool { return strings.Count(d.String(), "msg=joined") > joins })
	tab.Await(playing)
	say(tab, "back")
	tab.Await(`$("#lines li")`)
	if now := playerOf(tab); now != before {
		t.Fatalf("player %d is back as %d", before, now)
	}
	// Inputs from before the freeze may be stepped after the connection's end, so
	// the ship need not be as it was then. Once new inputs arrive, it must come to rest.
	fly(t, d, tab)
	testkit.Eventually(t, "the key that was held to stop turning the ship", func() bool { return !turning() })
}
