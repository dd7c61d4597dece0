// The panel that spoils the link, turns the remedies off, and shows the measures.

import { element, input, make, setText } from "./dom.js";

/** @type {Record<string, (value: string) => string>} */
const SLIDERS = { delay: (v) => `${v} ms`, jitter: (v) => `±${v} ms`, loss: (v) => `${v}%`, rate: (v) => `${v}/s` };

/** @type {Record<string, Record<string, number>>} */
const PRESETS = {
	"As it is": { delay: 0, jitter: 0, loss: 0, rate: 60 },
	Overseas: { delay: 150, jitter: 5, loss: 1, rate: 60 },
	Mobile: { delay: 90, jitter: 30, loss: 5, rate: 20 },
	Awful: { delay: 300, jitter: 50, loss: 15, rate: 10 },
};

/** @type {[string, string, (m: import("./game.js").Measures) => string][]} A label, its explanation and its value. */
const MEASURES = [
	["Ping, jitter", "The round trip to the server", (m) => `${m.ping.toFixed(0)} ± ${m.jitter.toFixed(0)} ms`],
	["Predicted ahead", "How far ships and shots are ahead of the snapshots (dsync)", (m) => `${(-m.dsync).toFixed(0)} ms`],
	["Interpolated behind", "How far drones and missiles trail the snapshots", (m) => `${m.delay.toFixed(0)} ms`],
	["Corrections: you, others", "How far a snapshot moves a ship, in world units", (m) => `${m.localCorrection.toFixed(1)}, ${m.remoteCorrection.toFixed(1)}`],
	["Late inputs", "Those that came too late for the server to rewind", (m) => m.lateInputs.toFixed(0)],
	["Entities in sight", "The server sends no others", (m) => String(m.entities)],
];

const TRANSPORTS = /** @type {Record<string, string>} */ ({ webtransport: "WebTransport", websocket: "WebSocket" });

export class Lab {
	#values = MEASURES.map(() => make("dd"));
	#ping = make("span");
	#transport = Object.assign(make("span"), { id: "transport" });
	#panel = /** @type {HTMLDetailsElement} */ (element("lab"));
	#overlay = /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (element("overlay")).getContext("2d"));
	#picture = new ImageData(this.#overlay.canvas.width, this.#overlay.canvas.height);

	/** @param {() => void} changed */
	constructor(changed) {
		const lab = this.#panel;
		lab.open = innerWidth > 900 && innerHeight > 480;
		const apply = () => {
			for (const [id, format] of Object.entries(SLIDERS)) setText(/** @type {HTMLElement} */ (input(id).nextElementSibling), format(input(id).value));
			changed();
		};
		lab.addEventListener("input", (event) => event.target !== input("name") && apply());
		// After a click the keys go back to the ship.
		lab.addEventListener("click", (event) => {
			if (event.detail > 0) setTimeout(() => document.activeElement !== input("name") && /** @type {HTMLElement} */ (document.activeElement).blur());
		});
		for (const [name, values] of Object.entries(PRESETS)) {
			element("presets").appendChild(make("button", name)).addEventListener("click", () => {
				for (const [id, value] of Object.entries(values)) input(id).valueAsNumber = value;
				apply();
			});
		}
		MEASURES.forEach(([label, title], i) => element("measures").append(Object.assign(make("dt", label), { title }), this.#values[i]));
		element("summary").append(this.#ping, this.#transport);
		queueMicrotask(apply);
	}

	/** @returns {import("./game.js").Settings} */
	get settings() {
		return {
			delay: input("delay").valueAsNumber, jitter: input("jitter").valueAsNumber, loss: input("loss").valueAsNumber / 100, rate: input("rate").valueAsNumber,
			prediction: input("prediction").checked, interpolation: input("interpolation").checked, smoothing: input("smoothing").checked,
		};
	}

	get showsGhost() {
		return input("ghost").checked;
	}

	/** @param {(picture: ImageData) => void} draw Is called only if the panel is open. */
	showOverlay(draw) {
		if (!this.#panel.open) return;
		draw(this.#picture);
		this.#overlay.putImageData(this.#picture, 0, 0);
	}

	/** @param {import("./game.js").Measures} measures */
	show(measures) {
		setText(this.#ping, `${measures.ping.toFixed(0)} ms`);
		setText(this.#transport, ` over ${TRANSPORTS[measures.transport]}`);
		MEASURES.forEach(([, , value], i) => setText(this.#values[i], value(measures)));
	}
}
