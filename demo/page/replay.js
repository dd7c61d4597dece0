// Plays a recording. The server steps it, and this asks for one frame at a time.

import { element, input, setText } from "./dom.js";
import { Field } from "./field.js";
import { Scores } from "./scores.js";

/** @typedef {import("./game.js").Scene} Scene */
/** @typedef {import("./game.js").Level} Level */
/** @typedef {{ticks: number, tick_ns: number, complete: boolean}} Info */
/** @typedef {{players: number[], differs?: number, scene: {now: Scene, level?: Level}}} Frame */

// A longer gap between frames is of a tab that was hidden, in which the replay waits.
const MAX_FRAME_SECONDS = 0.2;
const SKIP_SECONDS = 5;

const field = new Field(/** @type {HTMLCanvasElement} */ (element("field")));
/** Names are messages, which a recording does not hold. @param {number} player */
const nameOf = (player) => `Player ${player}`;
const scores = new Scores(nameOf, false);
const scrubber = input("scrubber"), speed = input("speed"), follow = /** @type {HTMLSelectElement} */ (element("follow"));

/** @type {Info} */
let info = { ticks: 0, tick_ns: 1e9, complete: true };
/** In ticks, with a fraction. */
let at = 0;
let playing = true, dragging = false, jumped = true, stale = true, followed = "", listed = "";
/** @type {{layout: number, level: Level} | null} */
let known = null;

/** @param {string} path */
async function get(path) {
	const response = await fetch(path).catch(() => {
		throw new Error("The server does not answer. Start it again with --replay.");
	});
	if (response.status === 404) throw new Error("This server has no recording. Start it with demo --replay FILE.");
	if (!response.ok) throw new Error(await response.text());
	return response.json();
}

/** @param {number} ticks */
function clock(ticks) {
	const seconds = Math.floor((ticks * info.tick_ns) / 1e9 + 1e-3);
	return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

/** @param {number} tick */
function jump(tick) {
	at = Math.min(Math.max(Math.round(tick), 0), info.ticks);
	jumped = stale = true;
}

/** @param {boolean} on */
function play(on) {
	if (on && at >= info.ticks) jump(0);
	if (!on) at = Math.ceil(at); // so that a still picture is of one tick
	playing = on;
	stale = true;
	setText(element("play"), on ? "Pause" : "Play");
}

/**
 * @param {number[]} players
 * @param {number} me
 */
function listPlayers(players, me) {
	if (listed === (listed = `${players} ${me}`)) return;
	follow.replaceChildren(...players.map((player) => new Option(nameOf(player), String(player), false, player === me)));
	follow.hidden = players.length === 0;
}

/** @param {number} seconds Of the match, since the last frame. */
async function show(seconds) {
	const shown = at, afterJump = jumped;
	const query = new URLSearchParams({ at: String(shown), follow: followed, layout: String(known?.layout ?? "") });
	if (afterJump) query.set("jump", "");
	jumped = stale = false;
	const { players, differs, scene: { now, level } } = /** @type {Frame} */ (await get(`replay/frame?${query}`));
	if (level) known = { layout: now.layout, level };
	if (afterJump) scores.forgetBanner();
	// The field drops its effects after a gap of over half a second.
	if (known) field.draw(now, known.level, nameOf, afterJump ? 1 : Math.min(seconds, 0.4));
	scores.show(now, (shown * info.tick_ns) / 1e6);
	listPlayers(players, now.me);
	if (differs) setText(element("remark"), `From about tick ${differs}, this build does not step as the match did. Run replay verify.`);
	if (!dragging && !jumped) scrubber.value = String(Math.ceil(shown));
	setText(element("position"), `${clock(shown)} / ${clock(info.ticks)} · tick ${Math.ceil(shown)}`);
	element("notice").hidden = true;
}

async function run() {
	info = await get("replay/info");
	scrubber.max = String(info.ticks);
	if (!info.complete) setText(element("remark"), "This recording has no proper end. All that can be read is here.");
	for (let last = performance.now(); ; ) {
		await new Promise(requestAnimationFrame);
		const now = performance.now(), moving = playing && !dragging && !jumped;
		const seconds = moving ? Math.min((now - last) / 1000, MAX_FRAME_SECONDS) * Number(speed.value) : 0;
		last = now;
		at = Math.min(at + (seconds * 1e9) / info.tick_ns, info.ticks);
		if (moving && at === info.ticks) play(false);
		if (moving || stale) await show(seconds);
	}
}

element("play").addEventListener("click", () => play(!playing));
element("retry").addEventListener("click", () => location.reload());
scrubber.addEventListener("input", () => jump(scrubber.valueAsNumber));
scrubber.addEventListener("pointerdown", () => (dragging = true));
for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (dragging = false));
follow.addEventListener("change", () => {
	followed = follow.value;
	stale = true;
});
addEventListener("resize", () => (stale = true));
addEventListener("keydown", (event) => {
	const way = { ArrowLeft: -1, ArrowRight: 1 }[event.code];
	if (event.target instanceof HTMLSelectElement || event.ctrlKey || event.metaKey || event.altKey) return;
	if (way) {
		if (!event.shiftKey) play(false);
		jump(at + way * (event.shiftKey ? (SKIP_SECONDS * 1e9) / info.tick_ns : 1));
	} else if (event.code === "Space" && !(event.target instanceof HTMLButtonElement)) play(!playing);
	else return;
	event.preventDefault();
});

run().catch((error) => {
	element("notice").hidden = element("retry").hidden = false;
	setText(element("notice-text"), error instanceof Error ? error.message : String(error));
});
