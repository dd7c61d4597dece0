//go:build !js

package admin_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tickahead/tickahead/admin"
	"github.com/tickahead/tickahead/internal/test/testkit"
	"github.com/tickahead/tickahead/server"
	"github.com/tickahead/tickahead/stats"
)

func TestThePageActsOnWhatItShows(t *testing.T) {
	runCases(t, testkit.Loopback, aRestartVoidsDialogsAndTheChosenPlayer, nothingFollowsToTheNextRoom, theTickBelongsToItsPlayer)
}

func TestThePageActsOnceAndOnlyAsAsked(t *testing.T) {
	runCases(t, testkit.Loopback, aCommandIsSentOnce, onlyEditsAreSent, aSleeperIsDiscardedOnlyOnceThatIsConfirmed)
}

func aRestartVoidsDialogsAndTheChosenPlayer(d *dashboard) {
	other := newRig(d.TB, admin.Config{})
	d.walk("bob", "")
	other.walk("eve", "")
	d.show("", 1)
	servers := []*rig{d.rig, other}
	names := []string{"bob", "eve"}
	for i, button := range []string{kickButton, banButton, offsetButton} {
		d.click(row(1) + ".name button")
		d.click("#command [name=targeted]")
		d.click(row(1) + button)
		d.awaitUsable("#dialog-do")
		d.route(servers[(i+1)%2].handler, 0)
		d.awaitText(row(1)+".name", names[(i+1)%2])
		d.awaitParts("#dialog-title", "#1 "+names[i%2])
		d.click("#dialog-do")
		d.awaitParts("#confirm output", "has started again")
		d.wantTrue(element("#everyone") + ".hidden && !" + element("[name=targeted]") + ".checked")
		d.click("#dialog-cancel")
	}
	for _, r := range servers {
		if c := r.Report().Clients[0]; c.End != stats.Connected || len(r.Bans()) > 0 || strings.Contains(r.logged(), `msg="admin action"`) {
			d.Errorf("%s is %s, and the log is:\n%s", c.Name, c.End, r.logged())
		}
	}
}

func nothingFollowsToTheNextRoom(d *dashboard) {
	duel := d.open("duel")
	d.walk("ann", "")
	d.walk("bob", "duel")
	d.show("", 1)
	d.submit("#rates", "[name=max_byte_rate]", "5")
	d.awaitParts("#rates output", "“Max bytes/s” is 5")
	d.submit("#command", "textarea", `{"Num`)
	d.awaitParts("#command output", "not JSON")
	d.wantPosts(`rates?room= {"max_byte_rate":5}`)

	// An action is on its way as the operator changes rooms, and at once sends two more.
	d.route(d.handler, 200*time.Millisecond)
	send := func(form string) string { return element(form) + ".requestSubmit()" }
	d.Eval("[" + send("#rates") + "," + element(roomButton(2)) + ".click()," + send("#command") + "," + send("#offset") + "]")
	d.awaitText(row(1)+".name", "bob")
	d.awaitParts("#notice-text", "In the room (default)", "is 5")
	d.awaitValue("#rates [name=max_byte_rate]", "")
	d.awaitValue("#command textarea", `{"Number":0,"Title":""}`)
	d.wantTrue(`[...document.querySelectorAll("aside output")].every(output => output.textContent == "")`)
	d.submit("#command", "textarea", `{"Number":7,"Title":"caves"}`)
	d.awaitOrder(order{level: level{7, "caves"}})
	d.wantPosts(`rates?room= {"max_byte_rate":5}`, `command?room=duel {"name":"load","players":[],"value":{"Number":7,"Title":"caves"}}`)

	d.Must(duel.Close(""))
	d.awaitText("#room-name", "The room duel is not open")
	d.wantTrue(`!document.querySelector("#room tbody tr, fieldset :enabled") && [...document.querySelectorAll(".legend b")].every(b => b.textContent == "–")`)
}

func theTickBelongsToItsPlayer(d *dashboard) {
	d.walk("ann", "")
	d.walk("bob", "")
	d.show("", 2)
	const box = "#command [name=targeted]"
	d.click(row(1) + ".name button")
	d.awaitText("#command-player", "For #1 ann")
	d.click(box)
	d.click(row(2) + ".name button")
	d.awaitText("#command-player", "For #2 bob")
	d.wantTrue("!" + element(box) + ".checked")
	d.click(box)
	d.submit("#command", "textarea", `{"Number":2}`)
	d.awaitText("#command output", "Done, for #2 bob.")
	d.awaitOrder(order{2, level{Number: 2}})
	d.click("#everyone")
	d.wantTrue("!" + element(box) + ".checked && !" + element(box) + ".checkVisibility()")

	d.click(row(2) + ".name button")
	d.click(box)
	d.Must(d.Kick(2, ""))
	d.Await("!" + element(box) + ".checked && !" + element(box) + ".checkVisibility()")
}

func aCommandIsSentOnce(d *dashboard) {
	const button = "#command button"
	const sent = `command?room= {"name":"load","players":[],"value":{"Number":0,"Title":""}}`
	d.show("", 0)
	x, y := d.pointAt(button)
	d.Do(chromedp.MouseClickXY(x, y))
	d.awaitOrder(order{})
	d.awaitUsable(button) // even the slowest double click is one action
	d.Do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	d.wantTrue(element(button) + `.ariaBusy == "false"`)
	d.wantPosts(sent)

	resume := d.hang()
	// The page's own timer is the measure, since a busy machine delays the two alike.
	d.Eval(`setTimeout(() => globalThis.stateAfter3s = ` + textOf("#state") + `, 3000)`)
	d.Do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y))
	d.awaitParts("#command output", "may still happen")
	d.wantTrue(element(button) + `.ariaBusy == "true"`)
	d.Await("globalThis.stateAfter3s")
	d.awaitParts("#state", "No answer")
	wantIn(d.TB, d.Eval("stateAfter3s"), "No answer")
	resume()
	d.awaitParts("#command output", "Done")
	d.awaitText("#state", "Live")
	d.wantPosts(sent)

	d.route(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), 0)
	d.click(button)
	d.awaitParts("#command output", "The server did not answer. The action may still happen")
}

func onlyEditsAreSent(d *dashboard) {
	d.walk("ann", "")
	d.show("", 1)
	d.fill("#rates [name=max_snapshot_rate]", "20")
	d.Must(d.SetRates(server.Rates{MaxByteRate: 9000}))
	d.awaitValue("#rates [name=max_byte_rate]", "9000")
	d.click("#rates button")
	d.wantPosts(`rates?room= {"max_snapshot_rate":20}`)

	d.click(row(1) + offsetButton)
	d.submit("#confirm", "[name=offset_ms]", "33")
	d.Await("!" + element("#dialog") + ".open")
	d.click(row(1) + offsetButton)
	d.click("#dialog-do")
	d.Await("!" + element("#dialog") + ".open")
	d.wantPosts(`offset?room= {"player":1,"offset_ms":33}`, `offset?room= {"player":1,"offset_ms":33}`)

	d.click(row(1) + kickButton)
	d.submit("#confirm", "[name=reason]", strings.Repeat("я", 65))
	d.awaitText("#reason-bytes.bad", "130 of 128 bytes")
	d.submit("#confirm", "[name=reason]", strings.Repeat("я", 64))
	d.awaitText("#clients-count", "0")
	d.wantPosts(`kick?room= {"player":1,"reason":"` + strings.Repeat("я", 64) + `"}`)
}

func aSleeperIsDiscardedOnlyOnceThatIsConfirmed(d *dashboard) {
	const name, first = `<img src=x onerror=alert(1)> & a long name`, "#sleepers tbody tr:first-child "
	d.rig = newRigOf(d.TB, admin.Config{}, server.Config{Addr: testkit.Loopback, State: d.TempDir(), Persist: true})
	d.route(d.handler, 0)
	for _, name := range []string{name, "cellar"} {
		room, err := d.OpenRoom(name, server.RoomConfig{CloseWhenEmpty: time.Millisecond})
		if err != nil {
			d.Fatal(err)
		}
		testkit.Await(d.TB, "the room to sleep", room.Done())
	}
	d.show("", 0)
	d.click("#sleepers-card summary")
	d.awaitText("#sleepers-count", "2")
	d.fill("#sleepers-filter", "img")
	d.awaitText(first+".text", name)
	d.click(first + ".actions button")
	d.awaitText("#dialog-title", "Discard the room "+name+"?")
	d.wantTrue(`document.activeElement.id == "dialog-cancel" && !document.querySelector("img")`)
	d.click("#dialog-cancel")
	d.wantPosts()
	d.click(first + ".actions button")
	d.click("#dialog-do")
	d.awaitText("#sleepers-count", "0 of 1")
	d.wantPosts(`discard-room?room= {"name":"` + name + `"}`)
	if asleep := d.SleepingRooms(); len(asleep) != 1 || asleep[0].Name != "cellar" {
		d.Errorf("%v sleep", asleep)
	}
}
