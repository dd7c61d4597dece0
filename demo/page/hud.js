// Scores, banners, weapons and chat.

import { element, input, make, setText } from "./dom.js";
import { colour, ownShip } from "./game.js";

const MAX_LINES = 6, BANNER_MS = 3500;

export class Hud {
	/** @type {Map<number, string>} */
	#names = new Map();
	#shownLeaders = "";
	#banner = { text: "", until: 0 };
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
		const seconds = Math.ceil(scene.secondsLeft);
		setText(element("round"), `Round ${scene.round}`);
		setText(element("clock"), `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`);
		this.#showLeaders(scene);
		for (const { winner, score } of scene.results) {
			const who = winner === scene.me ? "You win" : `${this.nameOf(winner)} wins`;
			this.#banner = { text: winner ? `${who} with ${score}` : "Nobody scored", until: now + BANNER_MS };
		}
		setText(element("banner"), now < this.#banner.until ? this.#banner.text : ownShip(scene)?.health === 0 ? "Shot down" : "");
		["fire", "laser", "missile"].forEach((id, i) => {
			const wait = scene.reloads[i] ?? 0;
			this.#reloads[i] = Math.max(this.#reloads[i], wait);
			element(id).style.setProperty("--ready", (1 - wait / this.#reloads[i]).toFixed(2));
		});
	}

	/** @param {import("./game.js").Scene} scene */
	#showLeaders(scene) {
		const me = ownShip(scene), standings = [...scene.leaders];
		if (me && !standings.some(({ player }) => player === scene.me)) standings.push({ player: scene.me, score: me.score, hue: me.hue });
		const rows = standings.map((standing) => ({ ...standing, name: this.nameOf(standing.player), mine: standing.player === scene.me }));
		if (this.#shownLeaders === (this.#shownLeaders = JSON.stringify(rows))) return;
		element("leaders").replaceChildren(...rows.map(({ name, score, hue, mine }) => {
			const row = make("li", make("bdi", name), String(score));
			row.style.color = colour(hue, 75);
			row.classList.toggle("me", mine);
			return row;
		}));
	}
}
