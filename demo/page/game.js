// What package demo/wasm gives the page. Places are in world units, headings in
// turns, and hues in 256ths of the colour wheel.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {owner: number, heading: number}} Body */
/** @typedef {Body & {vx: number, vy: number, hue: number, health: number, score: number}} Ship */
/** @typedef {{player: number, score: number, hue: number}} Standing */

/**
 * One frame. The last three lists are the events since the frame before.
 * @typedef {object} Scene
 * @property {number} me
 * @property {boolean} complete
 * @property {number} round
 * @property {number} secondsLeft
 * @property {number} layout Changes when the walls do.
 * @property {number[]} reloads The seconds until the gun, the laser and the missile are ready.
 * @property {Standing[]} leaders
 * @property {Ship[]} ships
 * @property {Ship[]} ghosts The player's ship as the server last sent it.
 * @property {Body[]} shots
 * @property {Body[]} missiles
 * @property {Point[]} drones
 * @property {(Point & {fatal: boolean})[]} explosions
 * @property {{from: Point, to: Point}[]} beams
 * @property {{winner: number, score: number}[]} results
 */

/** @typedef {{cells: number, cellSize: number, walls: [number, number][]}} Level */
/** @typedef {{left: boolean, right: boolean, thrust: boolean, fire: boolean, laser: boolean, missile: boolean}} Buttons */
/** @typedef {{delay: number, jitter: number, loss: number, rate: number, prediction: boolean, interpolation: boolean, smoothing: boolean}} Settings */

/**
 * Those of the last second.
 * @typedef {object} Measures
 * @property {string} transport
 * @property {number} ping
 * @property {number} jitter
 * @property {number} dsync
 * @property {number} delay
 * @property {number} localCorrection
 * @property {number} remoteCorrection
 * @property {number} lateInputs
 * @property {number} entities
 */

/**
 * @typedef {object} Listener
 * @property {() => void} joined
 * @property {(end: string, reason: string) => void} ended The join has failed, or the connection is over.
 * @property {(player: number, name: string) => void} named
 * @property {(player: number, text: string) => void} heard Player 0 is the server.
 */

/**
 * All but join do nothing, and return null, until the listener has heard `joined`.
 * @typedef {object} Game
 * @property {(name: string, listener: Listener) => void} join
 * @property {(buttons: Buttons) => string | null} frame Returns a Scene as JSON.
 * @property {() => string} level Returns a Level as JSON.
 * @property {() => Measures | null} measures
 * @property {(picture: ImageData) => void} overlay Draws the lagometer and the net graph.
 * @property {(settings: Settings) => string | null} set Returns what was wrong, as do the next two.
 * @property {(text: string) => string | null} say
 * @property {(name: string) => string | null} rename
 * @property {() => void} leave
 */

/** @returns {Game} Once the wasm has started. */
export const game = () => Reflect.get(globalThis, "arena");

/**
 * @param {number} hue
 * @param {number} [lightness]
 * @param {number} [opacity]
 */
export function colour(hue, lightness = 65, opacity = 1) {
	// Blue looks darker than the rest.
	const lift = 12 * Math.max(0, Math.cos(((hue - 172) / 256) * TURN)) ** 4;
	return `hsl(${(hue * 360) / 256} 90% ${lightness + lift}% / ${opacity})`;
}

/** @param {Scene} scene */
export const ownShip = (scene) => scene.ships.find((ship) => ship.owner === scene.me);

/** A turn, in radians. */
export const TURN = 2 * Math.PI;
