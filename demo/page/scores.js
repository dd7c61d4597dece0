// The round, its leaders and its banners.

import { element, make, setText } from "./dom.js";
import { colour, ownShip } from "./game.js";

const BANNER_MS = 3500;

export class Scores {
	#nameOf;
	#isPlayer;
	#shownLeaders = "";
	#banner = { text: "", until: 0 };

	/**
	 * @param {(player: number) => string} nameOf
	 * @param {boolean} isPlayer Whether the scene's own ship is the user's, and not only followed.
	 */
	constructor(nameOf, isPlayer) {
		this.#nameOf = nameOf;
		this.#isPlayer = isPlayer;
	}

	forgetBanner() {
		this.#banner = { text: "", until: 0 };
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
			const who = this.#isPlayer && winner === scene.me ? "You win" : `${this.#nameOf(winner)} wins`;
			this.#banner = { text: winner ? `${who} with ${score}` : "Nobody scored", until: now + BANNER_MS };
		}
		setText(element("banner"), now < this.#banner.until ? this.#banner.text : ownShip(scene)?.health === 0 ? "Shot down" : "");
	}

	/** @param {import("./game.js").Scene} scene */
	#showLeaders(scene) {
		const me = ownShip(scene), standings = [...scene.leaders];
		if (me && !standings.some(({ player }) => player === scene.me)) standings.push({ player: scene.me, score: me.score, hue: me.hue });
		const rows = standings.map((standing) => ({ ...standing, name: this.#nameOf(standing.player), mine: standing.player === scene.me }));
		if (this.#shownLeaders === (this.#shownLeaders = JSON.stringify(rows))) return;
		element("leaders").replaceChildren(...rows.map(({ name, score, hue, mine }) => {
			const row = make("li", make("bdi", name), String(score));
			row.style.color = colour(hue, 75);
			row.classList.toggle("me", mine);
			return row;
		}));
	}
}
