// Calls the admin. The token lasts as long as the tab, and travels only in a header.

/** @typedef {{now: number, mean: number, max: number}} Measure */
/**
 * @typedef {{name: string, game: string, tick_ms: number, players: number, bots: number, max_players: number,
 *   dropped_packets: Record<string, number>, ends: Record<string, number>,
 *   measures: Record<string, Measure> & {phases: Record<string, Measure>}} & Record<string, number>} Server
 */
/**
 * @typedef {{player: number, name: string, account?: string, bot?: boolean, address?: string, subscriber?: string,
 *   unhealthy?: string[]} & Record<string, number>} Link
 */
/** @typedef {Link & {offset?: number, served_by?: string, served_why?: string}} Client */
/** @typedef {{room: string, run: string}} Run A room, from its opening to its end. A player's number holds within one. */
/** @typedef {Link & Run} RoomLink */
/** @typedef {{links: RoomLink[], found: number, unhealthy: Record<string, number>}} Links */
/** @typedef {{server: Server, clients: Client[]}} Live */
/** @typedef {{name: string, run: string, players: number, bots: number, max_players: number, load: number}} Room */
/** @typedef {{name: string, since: string, bytes: number}} Sleeper */
/** @typedef {{addresses: string, reason: string, until?: string}} Ban */
/**
 * @typedef {{addresses: string, first: string, last: string, kicked: RoomLink[], kicked_count: number,
 *   replaced?: Ban, overlapping: Ban[], overlapping_count: number}} BanPreview
 */
/** @typedef {{part: string, per_packet: number, unstepped?: boolean, saved_by_doubling?: number}} Bits */

const tokenKey = `tickahead token ${location.pathname}`;
const patienceMs = 15_000;

export class Refusal extends Error {
	/** @param {number} status @param {string} text */
	constructor(status, text) {
		super(text);
		this.status = status;
	}
}

/** @param {string} token */
export function setToken(token) {
	if (!/^[!-~]+$/.test(token)) throw new Error("a token is ASCII, with no spaces");
	sessionStorage.setItem(tokenKey, token);
}

/**
 * Gets a route, or with a body posts to it. Its errors are fit to show. A Refusal is the admin's own answer.
 * @param {string} route @param {Record<string, string>} query @param {{body?: string, signal?: AbortSignal}} options
 * @returns {Promise<any>}
 */
export async function call(route, query = {}, { body, signal } = {}) {
	const token = sessionStorage.getItem(tokenKey);
	const timeout = AbortSignal.timeout(patienceMs);
	const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, {
		method: body ? "POST" : "GET",
		body,
		headers: token ? { Authorization: `Bearer ${token}` } : {},
		signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
	}).catch(() => undefined);
	const answer = await response?.json().catch(() => undefined);
	if (response?.ok && answer) return answer;
	if (response && response.status >= 400 && response.status < 500) throw new Refusal(response.status, answer?.error ?? `the answer was ${response.status}`);
	if (response && answer?.error && response.status !== 504) throw new Refusal(response.status, answer.error);
	// The request may have arrived, and be waiting in a server or a room that is stuck.
	const cause = response?.status === 504 && answer?.error ? "The room is stuck." : "The server did not answer.";
	throw new Error(body ? `${cause} The action may still happen, so look before you send it again.` : cause);
}
