// Draws the arena on the canvas.

import { Effects, line } from "./effects.js";
import { colour, ownShip, TURN } from "./game.js";

/** @typedef {import("./game.js").Point} Point */
/** @typedef {import("./game.js").Scene} Scene */
/** @typedef {import("./game.js").Level} Level */
/** @typedef {import("./game.js").Ship} Ship */

// The server sends what is within 600 units, so the window's corners are about that far away.
const CORNER_DISTANCE = 640;
// A frame after a longer gap is of a tab that was hidden, whose effects are stale.
const MAX_FRAME_SECONDS = 0.5;

const HULL = new Path2D("M16 0L-12 11L-6 0L-12-11Z");
const MISSILE = new Path2D("M9 0L3 3H-5L-8 6V-6L-5-3H3Z");
const DRONE = new Path2D("M9 0L0 9L-9 0L0-9Z");
const POINTER = new Path2D("M6 0L-4 5V-5Z");

const STAR_TILE = 1400;
const STARS = Array.from({ length: 240 }, () => ({ x: Math.random() * STAR_TILE, y: Math.random() * STAR_TILE, depth: 0.1 + 0.4 * Math.random() }));

const stillCamera = matchMedia("(prefers-reduced-motion: reduce)");

export class Field {
	#pen;
	#effects = new Effects();
	#camera = { x: 0, y: 0 };
	/** Half of what the window shows, in world units. */
	#reach = { x: 0, y: 0 };
	#time = 0;

	/** @param {HTMLCanvasElement} canvas */
	constructor(canvas) {
		this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
	}

	/**
	 * @param {Scene} scene
	 * @param {Level} level
	 * @param {(player: number) => string} nameOf
	 * @param {number} seconds Since the last frame.
	 */
	draw(scene, level, nameOf, seconds) {
		const me = ownShip(scene);
		if (me) this.#camera = { x: me.x, y: me.y };
		if (seconds > MAX_FRAME_SECONDS) this.#effects = new Effects();
		else this.#effects.advance(scene, this.#camera, seconds);
		this.#time += seconds;

		this.#aim();
		this.#drawSky();
		this.#drawLevel(level);
		this.#effects.draw(this.#pen);
		this.#drawProjectiles(scene);
		for (const ghost of scene.ghosts) if (ghost.health > 0) this.#drawGhost(ghost);
		for (const ship of scene.ships) {
			if (ship.health > 0) this.#drawShip(ship, ship === me ? "" : nameOf(ship.owner));
		}
	}

	/** Fits the canvas to the window, and puts the pen in world units. */
	#aim() {
		const pen = this.#pen, canvas = pen.canvas, density = Math.min(devicePixelRatio, 2);
		const width = Math.max(1, Math.round(canvas.clientWidth * density)), height = Math.max(1, Math.round(canvas.clientHeight * density));
		if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
		const scale = Math.max(Math.hypot(width, height) / 2 / CORNER_DISTANCE, 0.8 * density);
		const shake = stillCamera.matches ? 0 : this.#effects.shake;
		const x = this.#camera.x + shake * Math.sin(this.#time * 71), y = this.#camera.y + shake * Math.sin(this.#time * 59);
		this.#reach = { x: width / 2 / scale, y: height / 2 / scale };
		pen.resetTransform();
		pen.fillStyle = "#070a16";
		pen.fillRect(0, 0, width, height);
		pen.setTransform(scale, 0, 0, scale, width / 2 - x * scale, height / 2 - y * scale);
		pen.lineJoin = pen.lineCap = "round";
	}

	#drawSky() {
		const pen = this.#pen, { x, y } = this.#camera;
		/** @param {number} v */
		const wrap = (v) => (((v % STAR_TILE) + STAR_TILE) % STAR_TILE) - STAR_TILE / 2;
		pen.fillStyle = "#b8c8ff";
		for (const star of STARS) {
			pen.globalAlpha = 0.15 + star.depth;
			pen.fillRect(x + wrap(star.x - x * star.depth), y + wrap(star.y - y * star.depth), 0.6 + 2.4 * star.depth, 0.6 + 2.4 * star.depth);
		}
		pen.globalAlpha = 1;
	}

	/** @param {Level} level */
	#drawLevel({ cells, cellSize, walls }) {
		const pen = this.#pen, side = cells * cellSize, camera = this.#camera;
		pen.fillStyle = "#2a3c8a1c";
		pen.fillRect(0, 0, side, side);
		pen.fillStyle = "#5f7cff14";
		for (let at = cellSize; at < side; at += cellSize) {
			if (Math.abs(at - camera.x) < this.#reach.x) pen.fillRect(at - 0.5, 0, 1, side);
			if (Math.abs(at - camera.y) < this.#reach.y) pen.fillRect(0, at - 0.5, side, 1);
		}
		pen.beginPath();
		for (const [column, row] of walls) {
			const x = column * cellSize, y = row * cellSize;
			if (this.#shows({ x, y }, 2 * cellSize)) pen.roundRect(x + 1, y + 1, cellSize - 2, cellSize - 2, 5);
		}
		pen.fillStyle = "#151d42";
		pen.fill();
		pen.rect(0, 0, side, side);
		for (const [width, style] of /** @type {const} */ ([[9, "#5470ff22"], [1.5, "#6d86ff"]])) {
			pen.lineWidth = width;
			pen.strokeStyle = style;
			pen.stroke();
		}
	}

	/** @param {Scene} scene */
	#drawProjectiles(scene) {
		const pen = this.#pen, hues = new Map(scene.ships.map((ship) => [ship.owner, ship.hue]));
		for (const drone of scene.drones) this.#drawShape(DRONE, drone, this.#time / 3, 32);
		for (const missile of scene.missiles) this.#drawShape(MISSILE, missile, missile.heading, hues.get(missile.owner) ?? 0);
		for (const shot of scene.shots) {
			const tail = { x: shot.x - 14 * Math.cos(shot.heading * TURN), y: shot.y - 14 * Math.sin(shot.heading * TURN) };
			const hue = hues.get(shot.owner) ?? 0;
			pen.strokeStyle = colour(hue, 60, 0.3);
			line(pen, tail, shot, 8);
			pen.strokeStyle = colour(hue, 85);
			line(pen, tail, shot, 2.5);
		}
	}

	/**
	 * @param {Path2D} shape
	 * @param {Point} at
	 * @param {number} heading
	 * @param {number} hue
	 */
	#drawShape(shape, at, heading, hue) {
		this.#place(at, heading, (pen) => {
			pen.strokeStyle = colour(hue, 60, 0.2);
			pen.lineWidth = 8;
			pen.stroke(shape);
			pen.fillStyle = colour(hue, 24);
			pen.fill(shape);
			pen.strokeStyle = colour(hue, 70);
			pen.lineWidth = 2;
			pen.stroke(shape);
		});
	}

	/** @param {import("./game.js").Body} ghost */
	#drawGhost(ghost) {
		this.#place(ghost, ghost.heading, (pen) => {
			pen.setLineDash([3, 4]);
			pen.strokeStyle = "#ffffffb0";
			pen.lineWidth = 1.3;
			pen.stroke(HULL);
		});
	}

	/**
	 * @param {Ship} ship
	 * @param {string} name Empty for the player's own.
	 */
	#drawShip(ship, name) {
		const pen = this.#pen;
		if (!this.#shows(ship, 16)) return this.#pointAt(ship);
		const forward = ship.vx * Math.cos(ship.heading * TURN) + ship.vy * Math.sin(ship.heading * TURN);
		this.#place(ship, ship.heading, () => {
			pen.fillStyle = "#ffc46b";
			pen.beginPath();
			pen.moveTo(-7, 4);
			pen.lineTo(-8 - Math.max(0, forward) * (0.05 + 0.03 * Math.random()), 0);
			pen.lineTo(-7, -4);
			pen.fill();
		});
		this.#drawShape(HULL, ship, ship.heading, ship.hue);
		for (let i = 0; i < 3; i++) {
			pen.fillStyle = i < ship.health ? colour(ship.hue) : "#ffffff26";
			pen.fillRect(ship.x - 13 + 9 * i, ship.y + 23, 8, 2.5);
		}
		pen.font = "600 10px system-ui, sans-serif";
		pen.textAlign = "center";
		pen.fillStyle = colour(ship.hue, 80);
		pen.fillText(name, ship.x, ship.y - 24, 120);
	}

	/**
	 * Marks the window's edge in the direction of a ship beyond it.
	 * @param {Ship} ship
	 */
	#pointAt(ship) {
		const { x, y } = this.#camera, dx = ship.x - x, dy = ship.y - y;
		const share = Math.min((this.#reach.x - 10) / Math.abs(dx), (this.#reach.y - 10) / Math.abs(dy));
		this.#place({ x: x + dx * share, y: y + dy * share }, Math.atan2(dy, dx) / TURN, (pen) => {
			pen.fillStyle = colour(ship.hue, 65, 0.8);
			pen.fill(POINTER);
		});
	}

	/**
	 * @param {Point} at
	 * @param {number} margin
	 */
	#shows(at, margin) {
		return Math.abs(at.x - this.#camera.x) < this.#reach.x + margin && Math.abs(at.y - this.#camera.y) < this.#reach.y + margin;
	}

	/**
	 * @param {Point} at
	 * @param {number} heading
	 * @param {(pen: CanvasRenderingContext2D) => void} draw
	 */
	#place(at, heading, draw) {
		const pen = this.#pen;
		pen.save();
		pen.translate(at.x, at.y);
		pen.rotate(heading * TURN);
		draw(pen);
		pen.restore();
	}
}
