// The keyboard, and a stick that appears under a finger or the mouse.

import { element } from "./dom.js";
import { TURN } from "./game.js";

/** @typedef {keyof import("./game.js").Buttons} Button */

/** @type {Record<string, Button>} */
const KEYS = {
	ArrowLeft: "left", KeyA: "left", ArrowRight: "right", KeyD: "right", ArrowUp: "thrust", KeyW: "thrust",
	Space: "fire", KeyE: "laser", KeyQ: "missile",
};

// The stick's distances are in pixels, and its angles in turns.
const DEAD_ZONE = 8, THRUST_ZONE = 24, REACH = 44, AIMED = 0.012, THRUST_CONE = 0.2;

export class Controls {
	/** @type {Map<string | number, Button>} By the key or pointer that holds each. */
	#held = new Map();
	/** @type {Set<Button>} So that a tap between two frames counts. */
	#tapped = new Set();
	/** @type {{pointer: number, x: number, y: number, dx: number, dy: number} | null} */
	#stick = null;

	constructor() {
		addEventListener("keydown", (event) => {
			const button = KEYS[event.code];
			if (!button || event.ctrlKey || event.metaKey || event.altKey || takesKeys(event.target)) return;
			event.preventDefault();
			this.#press(event.code, button);
		});
		addEventListener("keyup", (event) => this.#held.delete(event.code));
		for (const button of /** @type {Button[]} */ (["fire", "laser", "missile"])) {
			element(button).addEventListener("pointerdown", (event) => this.#press(event.pointerId, button));
			element(button).addEventListener("contextmenu", (event) => event.preventDefault());
		}
		element("field").addEventListener("pointerdown", (event) => {
			this.#stick ??= { pointer: event.pointerId, x: event.clientX, y: event.clientY, dx: 0, dy: 0 };
			this.#moveStick(event);
		});
		addEventListener("pointermove", (event) => this.#moveStick(event));
		addEventListener("pointerup", (event) => this.#lift(event.pointerId));
		addEventListener("pointercancel", (event) => this.#lift(event.pointerId));
		// The page will not hear of keys that are let go elsewhere.
		addEventListener("blur", () => this.release());
	}

	release() {
		this.#held.clear();
		this.#tapped.clear();
		if (this.#stick) this.#lift(this.#stick.pointer);
	}

	/**
	 * @param {number} heading The ship's, which the stick steers from.
	 * @returns {import("./game.js").Buttons}
	 */
	read(heading) {
		const buttons = { left: false, right: false, thrust: false, fire: false, laser: false, missile: false };
		for (const button of [...this.#held.values(), ...this.#tapped]) buttons[button] = true;
		this.#tapped.clear();
		const { dx, dy } = this.#stick ?? { dx: 0, dy: 0 };
		if (Math.hypot(dx, dy) > DEAD_ZONE) {
			let turn = Math.atan2(dy, dx) / TURN - heading;
			turn -= Math.round(turn);
			buttons.left = turn < -AIMED;
			buttons.right = turn > AIMED;
			buttons.thrust ||= Math.hypot(dx, dy) > THRUST_ZONE && Math.abs(turn) < THRUST_CONE;
		}
		return buttons;
	}

	/**
	 * @param {string | number} holder
	 * @param {Button} button
	 */
	#press(holder, button) {
		this.#held.set(holder, button);
		this.#tapped.add(button);
	}

	/** @param {number} pointer */
	#lift(pointer) {
		this.#held.delete(pointer);
		if (this.#stick?.pointer !== pointer) return;
		this.#stick = null;
		element("stick").hidden = true;
	}

	/** @param {PointerEvent} event */
	#moveStick(event) {
		const stick = this.#stick;
		if (stick?.pointer !== event.pointerId) return;
		stick.dx = event.clientX - stick.x;
		stick.dy = event.clientY - stick.y;
		const shown = Math.min(1, REACH / Math.hypot(stick.dx, stick.dy));
		element("stick").hidden = false;
		Object.assign(element("stick").style, { left: `${stick.x}px`, top: `${stick.y}px` });
		element("knob").style.translate = `${stick.dx * shown}px ${stick.dy * shown}px`;
	}
}

/**
 * A text field keeps its keys, and so does a control that was reached with Tab.
 * @param {EventTarget | null} target
 */
const takesKeys = (target) => target instanceof HTMLElement && target.matches("input:not([type]), :is(#lab, #notice) :focus-visible");
