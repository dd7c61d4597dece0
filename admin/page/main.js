// Asks the admin each second, one round at a time, and shows what it says.

import { call, Refusal, setToken } from "./api.js";
import { nameOf, onSubmit, showCommands, showSettings, target } from "./controls.js";
import { brief, byId, counted, field, inputById, isolated, setText } from "./dom.js";
import * as graphs from "./graphs.js";
import { bans, newClients, newRooms, roomTitle, showBits, showCounts } from "./tables.js";

const gapMs = 1000;

/** @type {import("./api.js").Client[]} */
let connected = [];
/** The room whose past and commands are shown. @type {string|undefined} */
let shownRoom;
/** Set when the user has changed something, which calls for another round at once. */
let outdated = false;
let wake = () => {};

const roomInURL = () => new URLSearchParams(location.hash.slice(1)).get("room") ?? "";
const rooms = newRooms((room) => (location.hash = String(new URLSearchParams({ room: room.name }))));
const clients = newClients((c) => choose(c.player === target.player ? undefined : c));

function refresh() {
	outdated = true;
	wake();
}

/** @param {import("./api.js").Client|undefined} client */
function choose(client) {
	target.player = client?.player;
	byId("everyone").hidden = !client;
	if (client) setText(byId("everyone"), `✕ ${nameOf(client)}`);
	redraw();
	refresh();
}

function redraw() {
	clients.show(connected, target.player);
	graphs.draw(target.player, Number(inputById("span").value));
}

/** @param {string} text @param {boolean} bad */
function showState(text, bad) {
	setText(byId("state"), text);
	byId("state").classList.toggle("bad", bad);
}

/** @returns {Promise<string[]>} the open rooms */
async function showServer() {
	const [overview, banned] = await Promise.all([call("rooms"), call("bans")]);
	/** @type {{ready: boolean, totals: import("./api.js").Server, rooms: import("./api.js").Room[]}} */
	const { ready, totals, rooms: open } = overview, { down_bytes: down, up_bytes: up } = totals.measures;
	byId("login").hidden = true;
	byId("main").hidden = false;
	setText(byId("title"), totals.name || totals.game);
	document.title = `${totals.name || totals.game} · Tickahead`;
	showState(ready ? "Live" : "Not taking joins", !ready);
	setText(byId("totals"), [totals.game, counted(totals.players, "player"), counted(open.length, "room"), `${brief(down.mean / 1000)} kB/s down`, `${brief(up.mean / 1000)} kB/s up`].join(" · "));
	rooms.show(open, roomInURL());
	bans.show(banned.bans);
	return open.map((room) => room.name);
}

/** @param {string} room */
async function showRoom(room) {
	const ofPlayer = room === shownRoom && connected.some((c) => c.player === target.player) ? target.player : undefined;
	const [live, settings, parts, fresh] = await Promise.all([
		call("live", { room }),
		call("settings", { room }),
		call("bits", ofPlayer ? { room, player: String(ofPlayer) } : { room }).catch(() => ({ bits: [] })), // the player may just have left
		room === shownRoom ? undefined : call("commands", { room }),
	]);
	/** @type {import("./api.js").Live} */
	const { server } = live;
	connected = live.clients;
	if (fresh) {
		target.room = shownRoom = room;
		graphs.forget();
		showCommands(fresh.commands);
		target.player = undefined;
		byId("everyone").hidden = true;
	}
	setText(byId("room-name"), room ? `Room ${isolated(room)}` : "Default room");
	setText(byId("room-summary"), `${server.players} of ${server.max_players} players · ${brief(server.measures.ticks.mean)} of ${brief(1000 / server.tick_ms)} ticks a second`);
	graphs.record(live);
	redraw();
	showSettings(settings);
	showBits(parts.bits, ofPlayer);
	showCounts(server);
}

async function round() {
	const open = await showServer(), room = roomInURL(), closed = !open.includes(room);
	document.body.classList.toggle("stale", closed);
	if (!closed) return showRoom(room);
	shownRoom = target.player = undefined;
	target.room = room; // so that no form acts on the room that was shown before
	setText(byId("room-name"), `The room ${isolated(roomTitle(room))} is not open`);
	setText(byId("room-summary"), "Choose one from the list.");
}

/** @param {unknown} error @returns {boolean} whether to ask again unprompted */
function showFailure(error) {
	const needsToken = error instanceof Refusal && error.status === 401;
	document.body.classList.add("stale");
	graphs.interrupt();
	if (needsToken) {
		showState("Signed out", true);
		byId("main").hidden = true;
		byId("login").hidden = false;
		field(byId("login"), "token").focus();
	} else {
		showState(error instanceof Refusal ? error.message : "No answer; trying again", true);
		console.warn(error);
	}
	return !needsToken;
}

target.changed = refresh;
addEventListener("hashchange", refresh);
byId("everyone").onclick = () => choose(undefined);
byId("span").onchange = redraw;
onSubmit(byId("login"), async () => {
	const token = field(byId("login"), "token");
	setToken(token.value.trim());
	await call("bans");
	token.value = "";
});

for (;;) {
	const began = performance.now();
	outdated = false;
	const again = await round().then(() => true, showFailure);
	if (outdated) continue;
	await new Promise((resolve) => {
		wake = () => resolve(undefined);
		if (again) setTimeout(resolve, began + gapMs - performance.now());
	});
}
