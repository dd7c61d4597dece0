// Asks the admin each second, one round at a time, and shows what it says. Whatever the operator
// changes abandons the round in progress, so that an answer from before the change is never shown.

import { call, Refusal, setToken } from "./api.js";
import { resetControls, showChosen, showSettings } from "./controls.js";
import { brief, byId, counted, field, fixed, inputById, isolated, nameOf, roomTitle, setText } from "./dom.js";
import { actions, Form } from "./form.js";
import * as graphs from "./graphs.js";
import { shown } from "./room.js";
import "./sleepers.js";
import { bans, clearBitsAndCounts, newClients, newLinks, newRooms, showBits, showCounts } from "./tables.js";

/** @typedef {import("./api.js").Client} Client */
/** @typedef {import("./api.js").Room} Room */

const gapMs = 1000;
/** The figures are marked as old after this long without an answer. */
const staleMs = 2500;

/** @type {Client[]} */
let connected = [];
/** The room that the operator has asked for. */
let wantedRoom = "";
/** The player to choose as soon as that room is shown. @type {import("./api.js").RoomLink|undefined} */
let wantedPlayer;
let inProgress = new AbortController();
let staleTimer = 0;

const refresh = () => inProgress.abort();
const roomInURL = () => new URLSearchParams(location.hash.slice(1)).get("room") ?? "";
const rooms = newRooms((room) => goTo(room.name));
const links = newLinks((link) => goTo(link.room, link));
const clients = newClients((c) => {
	choose(c.player === shown.player?.player ? undefined : c.player);
	refresh();
});

/** @param {string} room @param {import("./api.js").RoomLink} [player] */
function goTo(room, player) {
	if (room !== roomInURL()) location.hash = String(new URLSearchParams({ room }));
	if (room !== wantedRoom) clearRoom(headingOf(room), "Loading…");
	wantedRoom = room;
	wantedPlayer = player;
	refresh();
}

/** @param {string} room */
const headingOf = (room) => (room ? `Room ${isolated(room)}` : "Default room");

/** Leaves nothing of the last room to look at or act on. @param {string} heading @param {string} summary */
function clearRoom(heading, summary) {
	shown.run = undefined;
	connected = [];
	graphs.forget();
	clients.clear();
	clearBitsAndCounts();
	resetControls({});
	choose(undefined);
	setText(byId("room-name"), heading);
	setText(byId("room-summary"), summary);
}

/** @param {number|undefined} player */
function choose(player) {
	shown.player = connected.find((c) => c.player === player);
	byId("everyone").hidden = !shown.player;
	setText(byId("everyone"), shown.player ? `✕ ${nameOf(shown.player)}` : "");
	showChosen();
	redraw();
}

function redraw() {
	clients.show(connected, shown.player?.player);
	graphs.draw(shown.player?.player, Number(inputById("span").value));
}

/** @param {string} text @param {boolean} bad */
function showState(text, bad) {
	setText(byId("state"), text);
	byId("state").classList.toggle("bad", bad);
}

/** @param {string} why */
function showStale(why) {
	clearTimeout(staleTimer);
	document.body.classList.add("stale");
	graphs.interrupt();
	showState(why, true);
}

function expectAnswer() {
	clearTimeout(staleTimer);
	// A browser slows the timers of a hidden tab, so there a late round says nothing of the server.
	staleTimer = setTimeout(() => (document.hidden ? expectAnswer() : showStale("No answer; these figures are old")), staleMs);
}

/** @param {AbortSignal} signal @returns {Promise<{ready: boolean, open: Room[]}>} */
async function showServer(signal) {
	const find = inputById("links-find").value.trim();
	/** @type {[{ready: boolean, totals: import("./api.js").Server, rooms: Room[]}, {bans: import("./api.js").Ban[]}, import("./api.js").Links]} */
	const [{ ready, totals, rooms: open }, banned, worst] = await Promise.all([call("rooms", {}, { signal }), call("bans", {}, { signal }), call("live/links", { find }, { signal })]);
	signal.throwIfAborted();
	expectAnswer();
	const { down_bytes: down, up_bytes: up } = totals.measures;
	byId("login").hidden = true;
	byId("main").hidden = false;
	setText(byId("title"), totals.name || totals.game);
	document.title = `${totals.name || totals.game} · Tickahead`;
	setText(byId("totals"), [totals.game, counted(totals.players, "player") + andBots(totals.bots), counted(open.length, "room"), `${brief(down.mean / 1000)} kB/s down`, `${brief(up.mean / 1000)} kB/s up`].join(" · "));
	rooms.show(open.map((room) => ({ ...room, unhealthy: worst.unhealthy[room.run] ?? 0 })), wantedRoom);
	bans.show(banned.bans);
	links.show(worst.links);
	setText(byId("links-count"), `${fixed(worst.links.length)} of ${fixed(worst.found)}${find ? " found" : ""}`);
	return { ready, open };
}

/** @param {number} count */
const andBots = (count) => (count ? ` and ${counted(count, "bot")}` : "");

/** @param {import("./api.js").Run} run @param {AbortSignal} signal */
async function showRoom(run, signal) {
	const player = shown.player?.player;
	/** @type {[import("./api.js").Live, Record<string, number|string|null>, {bits: import("./api.js").Bits[]}, {commands: Record<string, unknown>}|undefined]} */
	const [live, settings, parts, fresh] = await Promise.all([
		call("live", run, { signal }),
		call("settings", run, { signal }),
		call("bits", player ? { ...run, player: String(player) } : run, { signal }).catch(() => ({ bits: [] })), // the player may just have left
		shown.run ? undefined : call("commands", run, { signal }),
	]);
	signal.throwIfAborted();
	const { server } = live;
	connected = live.clients;
	if (fresh) {
		shown.run = run;
		resetControls(fresh.commands);
	}
	setText(byId("room-name"), headingOf(run.room));
	setText(byId("room-summary"), `${server.players} of ${server.max_players} players${andBots(server.bots)} · ${brief(server.measures.ticks.mean)} of ${brief(1000 / server.tick_ms)} ticks a second`);
	graphs.record(live);
	if (wantedPlayer?.run === run.run) choose(wantedPlayer.player);
	else if (player && !connected.some((c) => c.player === player)) choose(undefined);
	else redraw();
	wantedPlayer = undefined;
	showSettings(settings);
	showBits(parts.bits, player);
	showCounts(server);
}

/** @param {AbortSignal} signal */
async function round(signal) {
	const { ready, open } = await showServer(signal);
	const room = open.find(({ name }) => name === wantedRoom);
	if (room) {
		if (shown.run && shown.run.run !== room.run) clearRoom(headingOf(room.name), "It has started again. Loading…");
		await showRoom({ room: room.name, run: room.run }, signal);
	} else {
		clearRoom(`The room ${isolated(roomTitle(wantedRoom))} is not open`, "Choose one from the list.");
	}
	expectAnswer();
	document.body.classList.remove("stale");
	showState(ready ? "Live" : "Not taking joins", !ready);
}

/** @param {unknown} error @returns {boolean} whether to ask again unprompted */
function showFailure(error) {
	if (error instanceof Refusal && error.status === 401) {
		showStale("Signed out");
		byId("main").hidden = true;
		byId("login").hidden = false;
		field(byId("login"), "token").focus();
		return false;
	}
	showStale(error instanceof Refusal ? error.message : "No answer; trying again");
	console.warn(error);
	return true;
}

actions.addEventListener("change", refresh);
addEventListener("hashchange", () => roomInURL() !== wantedRoom && goTo(roomInURL()));
byId("span").onchange = redraw;
byId("everyone").onclick = () => {
	choose(undefined);
	refresh();
};
byId("links-find").oninput = () => {
	links.clear();
	refresh();
};
new Form(byId("login"), async () => {
	const token = field(byId("login"), "token");
	setToken(token.value.trim());
	await call("bans");
	token.value = "";
});

wantedRoom = roomInURL();
clearRoom(headingOf(wantedRoom), "Loading…");
expectAnswer();
for (;;) {
	const began = performance.now();
	inProgress = new AbortController();
	const { signal } = inProgress;
	const again = await round(signal).then(() => true, (error) => signal.aborted || showFailure(error));
	if (signal.aborted) continue;
	await new Promise((resolve) => {
		signal.onabort = resolve;
		if (again) setTimeout(resolve, began + gapMs - performance.now());
	});
}
