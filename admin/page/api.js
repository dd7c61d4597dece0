// Calls the admin. The token lasts as long as the tab, and travels only in a header.

/** @typedef {{now: number, mean: number, max: number}} Measure */
/**
 * @typedef {{name: string, game: string, tick_ms: number, players: number, max_players: number,
 *   dropped_packets: Record<string, number>, ends: Record<string, number>,
 *   measures: Record<string, Measure> & {phases: Record<string, Measure>}} & Record<string, number>} Server
 */
/** @typedef {{player: number, name: string, account?: string, address?: string} & Record<string, number>} Client */
/** @typedef {{server: Server, clients: Client[]}} Live */
/** @typedef {{name: string, players: number, max_players: number, load: number}} Room */
/** @typedef {{addresses: string, reason: string, until?: string}} Ban */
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
 * Gets a route, or with a body posts to it.
 * @param {string} route @param {Record<string, string>} query @param {string} [body] @returns {Promise<any>}
 */
export async function call(route, query = {}, body) {
	const token = sessionStorage.getItem(tokenKey);
	const response = await fetch(`api/${route}?${new URLSearchParams(query)}`, {
		method: body ? "POST" : "GET",
		body,
		headers: token ? { Authorization: `Bearer ${token}` } : {},
		signal: AbortSignal.timeout(patienceMs),
	});
	if (response.ok) return response.json();
	const answer = await response.json().catch(() => ({ error: `the answer was ${response.status}` }));
	throw new Refusal(response.status, answer.error);
}
