// Joins the match, and runs the frames.

import { Controls } from "./controls.js";
import { element, input, setText } from "./dom.js";
import { Field } from "./field.js";
import { game, ownShip } from "./game.js";
import { Hud } from "./hud.js";
import { Lab } from "./lab.js";
import { load } from "./loader.js";

const CALLSIGNS = ["Comet", "Nova", "Quasar", "Vega", "Orbit", "Pulsar", "Zenith", "Lyra", "Photon", "Halo"];
const MEASURE_MS = 250;

/** @type {Record<string, string>} What to do, by how the connection ended. */
const ADVICE = {
	server_full: "Wait for someone to leave.",
	server_closed: "Start the server again first.",
	wrong_game: "The server has another version of the game, which a new try will load.",
};

/** @typedef {"loading" | "joining" | "playing" | "ended"} State */
/** @type {State} */
let state = "loading";
/** @type {{layout: number, level: import("./game.js").Level} | null} */
let known = null;
let heading = 0, lastFrame = 0, lastMeasures = 0;
/** Set when the tab hides, until it has played again. A frozen tab cannot keep its connection alive. */
let wasHidden = false;

const field = new Field(/** @type {HTMLCanvasElement} */ (element("field")));
const controls = new Controls();
const hud = new Hud((text) => (state === "playing" ? game().say(text) : "You are not connected."));
const lab = new Lab(() => state === "playing" && warn(game().set(lab.settings)));
const name = input("name");

/** @param {string | null} problem */
function warn(problem) {
	if (problem) hud.hear(0, problem);
}

/**
 * @param {State} next
 * @param {string} [text]
 */
function enter(next, text = "") {
	state = next;
	element("notice").hidden = next === "playing";
	element("retry").hidden = next !== "ended";
	setText(element("notice-text"), text);
}

function join() {
	enter("joining", "Joining…");
	hud.forgetNames();
	known = null;
	game().join(name.value, {
		joined() {
			enter("playing");
			warn(game().set(lab.settings));
		},
		ended(end, reason) {
			const slept = state === "playing" && wasHidden && end !== "kicked";
			wasHidden = false;
			if (slept) join();
			else enter("ended", `${reason[0].toUpperCase()}${reason.slice(1)}.\n${ADVICE[end] ?? ""}`);
		},
		named: (player, called) => hud.setName(player, called),
		heard: (player, text) => hud.hear(player, text),
	});
}

/** @param {number} now */
function frame(now) {
	requestAnimationFrame(frame);
	const seconds = (now - lastFrame) / 1000;
	lastFrame = now;
	const json = state === "playing" && game().frame(controls.read(heading));
	if (!json) return;
	const scene = /** @type {import("./game.js").Scene} */ (JSON.parse(json));
	heading = ownShip(scene)?.heading ?? 0;
	if (known?.layout !== scene.layout) known = { layout: scene.layout, level: JSON.parse(game().level()) };
	if (!lab.showsGhost) scene.ghosts = [];
	field.draw(scene, known.level, hud.nameOf, seconds);
	hud.show(scene, now);
	lab.showOverlay(game().overlay);
	const measures = now - lastMeasures > MEASURE_MS && game().measures();
	if (measures) {
		lastMeasures = now;
		lab.show(measures);
	}
}

name.value = name.defaultValue = `${CALLSIGNS[Math.floor(Math.random() * CALLSIGNS.length)]} ${10 + Math.floor(Math.random() * 90)}`;
name.addEventListener("change", () => {
	name.value = name.value.trim() || name.defaultValue;
	name.blur();
	if (state === "playing") warn(game().rename(name.value));
});
element("retry").addEventListener("click", () => location.reload());

const SETTLE_MS = 3000;
let settling = 0;
document.addEventListener("visibilitychange", () => {
	clearTimeout(settling);
	if (!document.hidden) {
		settling = setTimeout(() => (wasHidden = false), SETTLE_MS);
		return;
	}
	wasHidden = true;
	controls.release();
});
addEventListener("pagehide", () => state === "playing" && game().leave());
addEventListener("pageshow", (event) => event.persisted && state === "playing" && join());

try {
	await load((text) => enter("loading", text));
	join();
	requestAnimationFrame(frame);
} catch (error) {
	enter("ended", error instanceof Error ? error.message : String(error));
}
