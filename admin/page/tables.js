// The page's tables. A figure is marked when it is outside the healthy range in the manual.

import * as controls from "./controls.js";
import { byId, fixed, inputById, setText } from "./dom.js";
import { Table } from "./table.js";

/** @typedef {import("./api.js").Client} Client */
/** @typedef {import("./api.js").Room} Room */
/** @typedef {import("./api.js").Bits} Bits */

/** @template R @param {string} id @param {(row: R) => string} text */
const filterOf = (id, text) => ({ input: inputById(`${id}-filter`), count: byId(`${id}-count`), text });

/** @param {string} name */
export const roomTitle = (name) => name || "(default)";

/** @param {(room: Room) => void} choose @returns {Table<Room>} */
export const newRooms = (choose) => new Table(byId("rooms"), {
	key: (/** @type {Room} */ r) => r.name,
	choose,
	filter: filterOf("rooms", (/** @type {Room} */ r) => roomTitle(r.name)),
	columns: [
		{ title: "Room", kind: "text link", value: (r) => roomTitle(r.name) },
		{ title: "Players", value: (r) => r.players, text: (r) => `${r.players}/${r.max_players}` },
		{ title: "CPU", value: (r) => r.load, text: (r) => `${fixed(100 * r.load)}%`, bad: (r) => r.load > 0.5 },
	],
});

/** @param {string} title @param {string} key @returns {import("./table.js").Column<Client>} */
const figure = (title, key, { digits = 0, scale = 1, healthy = Infinity } = {}) => ({ title, digits, value: (c) => scale * c[key], bad: (c) => c[key] > healthy });

/** @param {number} s */
const elapsed = (s) => (s < 120 ? `${s} s` : s < 7200 ? `${Math.floor(s / 60)} min` : `${Math.floor(s / 3600)} h`);

/** @param {(client: Client) => void} choose @returns {Table<Client>} */
export const newClients = (choose) => new Table(byId("clients"), {
	key: (/** @type {Client} */ c) => c.player,
	choose,
	filter: filterOf("clients", (/** @type {Client} */ c) => `#${c.player} ${c.name} ${c.account ?? ""} ${c.address ?? ""}`),
	columns: [
		{ title: "#", value: (c) => c.player, text: (c) => String(c.player) },
		{
			title: "Name", kind: "text link", value: (c) => c.name || "(no name)",
			hint: (c) => [c.name, c.account && `Account: ${c.account}`, c.address ?? "In the server's process"].filter(Boolean).join("\n"),
		},
		{ title: "Time", value: (c) => c.seconds, text: (c) => elapsed(c.seconds) },
		figure("Ping\nms", "ping", { digits: 1, healthy: 100 }),
		figure("Jitter\nms", "jitter", { digits: 1, healthy: 10 }),
		figure("Loss\nup %", "loss_up", { digits: 1, scale: 100, healthy: 0.02 }),
		figure("Loss\ndown %", "loss_down", { digits: 1, scale: 100, healthy: 0.02 }),
		figure("Dsync\nms", "dsync"),
		figure("Margin\nms", "margin", { healthy: 50 }),
		figure("Local\ncorr.", "local", { digits: 1 }),
		figure("Remote\ncorr.", "remote", { digits: 1 }),
		{ ...figure("Late\ninputs", "late"), bad: (c) => c.late_rate > 0 },
		{ ...figure("Base\nresets", "resets"), bad: (c) => c.reset_rate > 0 },
		figure("Held\nback", "held"),
		figure("Snap.\nbytes", "snapshot", { healthy: 1100 }),
		figure("Down\nkB/s", "down", { digits: 1, scale: 1e-3 }),
		figure("Up\nkB/s", "up", { digits: 1, scale: 1e-3 }),
		figure("Entities", "entities"),
	],
	actions: [{ label: "Offset", run: controls.forceOffset }, { label: "Kick", run: controls.kick }, { label: "Ban", run: controls.ban, able: (c) => !!c.address }],
});

/** @type {Table<import("./api.js").Ban>} */
export const bans = new Table(byId("bans"), {
	key: (/** @type {import("./api.js").Ban} */ b) => b.addresses,
	filter: filterOf("bans", (/** @type {import("./api.js").Ban} */ b) => `${b.addresses} ${b.reason}`),
	columns: [
		{ title: "Addresses", kind: "text", value: (b) => b.addresses, hint: (b) => b.reason },
		{ title: "Left", value: (b) => (b.until ? Date.parse(b.until) : Infinity), text: (b) => (b.until ? elapsed(Math.max(0, Math.round((Date.parse(b.until) - Date.now()) / 1000))) : "∞") },
	],
	actions: [{ label: "Lift", run: controls.unban }],
});

/** @type {Table<Bits & {share: number, bar: number}>} */
const bits = new Table(byId("bits"), {
	key: (/** @type {Bits & {share: number, bar: number}} */ b) => b.part,
	columns: [
		{ title: "Part", kind: "text", value: (b) => b.part },
		{ title: "Bytes a packet", digits: 2, value: (b) => b.per_packet / 8 },
		{ title: "Share", value: (b) => b.share, text: (b) => `${fixed(100 * b.share, 1)}%` },
		{ title: "", kind: "bar", value: (b) => b.bar },
		{
			title: "", kind: "text",
			value: ({ unstepped, saved_by_doubling: saved = 0 }) => (unstepped ? "Give it a step" : saved >= 0.4 ? `Twice the step saves ${fixed(saved / 8, 2)}` : ""),
		},
	],
});

/** @param {Bits[]} parts the largest first @param {number|undefined} player */
export function showBits(parts, player) {
	const total = parts.reduce((sum, b) => sum + b.per_packet, 0);
	bits.show(parts.map((b) => ({ ...b, share: b.per_packet / total, bar: b.per_packet / parts[0].per_packet })));
	setText(byId("bits-total"), total ? `${fixed(total / 8, 1)} in the mean packet${player ? ` to #${player}` : ""}, without its headers` : "No packet has been sampled");
}

/** @type {Table<[string, number]>} */
const counts = new Table(byId("counts"), {
	key: (/** @type {[string, number]} */ [name]) => name,
	columns: [{ title: "Count", kind: "text", value: ([name]) => name.replaceAll("_", " ") }, { title: "Total", value: ([, count]) => count }],
});

const alwaysCounted = ["ticks", "skipped_ticks", "rewinds", "joins", "reconnects"];
const faults = ["bad_values", "full_tables", "dropped_events", "clamped_inputs", "refused_commands", "bad_messages"];

/** @param {import("./api.js").Server} server */
export function showCounts(server) {
	/** @type {(prefix: string, of: Record<string, number>) => [string, number][]} */
	const prefixed = (prefix, of) => Object.entries(of).map(([name, count]) => [prefix + name, count]);
	const own = [...alwaysCounted, ...faults.filter((key) => server[key] > 0)].map((key) => /** @type {[string, number]} */ ([key, server[key]]));
	counts.show([...own, ...prefixed("ended: ", server.ends), ...prefixed("dropped: ", server.dropped_packets)]);
}
