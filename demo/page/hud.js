// Scores, banners, weapons and chat.

import { element, input, make } from "./dom.js";
import { Scores } from "./scores.js";

const MAX_LINES = 6;

export class Hud {
	/** @type {Map<number, string>} */
	#names = new Map();
	#scores = new Scores((player) => this.nameOf(player), true);
	/** The longest reload of each weapon so far, in seconds. */
	#reloads = [0.01, 0.01, 0.01];

	/** @param {(text: string) => string | null} say Returns what was wrong. */
	constructor(say) {
		const line = input("line");
		element("say").addEventListener("submit", (event) => {
			event.preventDefault();
			const problem = line.value.trim() && say(line.value.trim());
			if (problem) return this.hear(0, problem);
			line.value = "";
			line.blur();
		});
		addEventListener("keydown", (event) => {
			if (event.key === "Escape") line.blur();
			if (event.key === "Enter" && event.target === document.body) {
				event.preventDefault();
				line.focus();
			}
		});
	}

	/** A new connection may be to a new server, whose players have the old one's numbers. */
	forgetNames() {
		this.#names.clear();
	}

	/**
	 * @param {number} player
	 * @param {string} name
	 */
	setName(player, name) {
		if (name) this.#names.set(player, name);
		else this.#names.delete(player);
	}

	/**
	 * Every browser gives a name, and no bot does.
	 * @param {number} player
	 */
	nameOf = (player) => this.#names.get(player) ?? `Bot ${player}`;

	/**
	 * @param {number} player
	 * @param {string} text
	 */
	hear(player, text) {
		const lines = element("lines");
		lines.append(player ? make("li", make("b", make("bdi", this.nameOf(player)), ": "), make("bdi", text)) : make("li", make("i", text)));
		if (lines.childElementCount > MAX_LINES) lines.firstElementChild?.remove();
	}

	/**
	 * @param {import("./game.js").Scene} scene
	 * @param {number} now In milliseconds.
	 */
	show(scene, now) {
		this.#scores.show(scene, now);
		["fire", "laser", "missile"].forEach((id, i) => {
			const wait = scene.reloads[i] ?? 0;
			this.#reloads[i] = Math.max(this.#reloads[i], wait);
			element(id).style.setProperty("--ready", (1 - wait / this.#reloads[i]).toFixed(2));
		});
	}
}
