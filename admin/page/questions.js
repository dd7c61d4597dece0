// The actions that ask first. Each keeps the run of the room that it was opened in, and acts on no other.

import { call } from "./api.js";
import { ask } from "./dialog.js";
import { byId, counted, elapsed, field, fixed, isolated, nameOf, roomTitle, secondsSince, secondsUntil } from "./dom.js";
import { act, shownRun } from "./room.js";

/** @typedef {import("./api.js").Client} Client */
/** @typedef {import("./api.js").Ban} Ban */

/** @param {Client} c */
export function kick(c) {
	const run = shownRun();
	const subject = `Kick ${nameOf(c)}`;
	ask(subject, () => ({
		title: `${subject}?`, lines: ["The player can join again."], verb: "Kick", fields: { reason: "" },
		send: ({ reason }) => act(run, "kick", { player: c.player, reason }),
	}));
}

/** @param {Client} c */
export function forceOffset(c) {
	const run = shownRun();
	const title = `Force the offset of ${nameOf(c)}`;
	ask(title, async () => {
		// The row may be from before the last change.
		const { clients } = /** @type {import("./api.js").Live} */ (await call("live", run));
		const now = clients.find(({ player }) => player === c.player);
		if (!now) throw new Error("The player has left.");
		return {
			title, lines: ["How much more than its ping it runs ahead by. Leave it empty to let the client choose."],
			verb: "Set", fields: { offset_ms: String(now.offset ?? "") },
			send: ({ offset_ms: ms }) => act(run, "offset", { player: c.player, offset_ms: ms === "" ? null : Number(ms) }),
		};
	});
}

/** @param {Ban} ban */
const termsOf = ({ until, reason }) => `${until ? `for ${elapsed(secondsUntil(until))} more` : "until it is lifted"}${reason ? ` (${isolated(reason)})` : ""}`;

/** @param {string[]} items the first few @param {number} count of all */
const listed = (items, count) => items.join(", ") + (count > items.length ? `, and ${fixed(count - items.length)} more` : "");

/** @param {import("./api.js").BanPreview} preview */
function describeBan({ addresses, first, last, kicked, kicked_count: kickedCount, replaced, overlapping, overlapping_count: overlappingCount }) {
	const lines = [];
	const warnings = [];
	const isIPv6 = first.includes(":");
	const bits = Number(addresses.split("/")[1]);
	const size = 2n ** BigInt((isIPv6 ? 128 : 32) - bits);
	const range = first === last ? `It keeps out the one address ${first}.` : `It keeps out ${isIPv6 ? "all" : size.toLocaleString("en")} addresses from ${first} to ${last}.`;
	if (bits === 0) warnings.push(`${range} That is everyone on ${isIPv6 ? "IPv6" : "IPv4"}.`);
	else if (bits < (isIPv6 ? 48 : 24)) warnings.push(range);
	else lines.push(range);
	const players = kicked.map((link) => `${nameOf(link)} in ${isolated(roomTitle(link.room))}`);
	if (kickedCount === 0) lines.push("Nobody in any room is connected from there.");
	else warnings.push(`It kicks ${counted(kickedCount, "player")}: ${listed(players, kickedCount)}.`);
	if (replaced) warnings.push(`It is already banned ${termsOf(replaced)}. This replaces that ban.`);
	if (overlappingCount) lines.push(`Bans that overlap it, and stay: ${listed(overlapping.map((ban) => `${ban.addresses} ${termsOf(ban)}`), overlappingCount)}.`);
	return { lines, warnings };
}

/**
 * Bans the range that the dialog shows. A ban that exists keeps its reason and its end, unless they are edited.
 * @param {string} typed @param {string} who the start of the title @param {Record<string, string>} run
 */
function askToBan(typed, who, run) {
	ask(`Ban ${who}${typed}`, async () => {
		const preview = /** @type {import("./api.js").BanPreview} */ (await call("live/ban", { addresses: typed }));
		const { addresses, replaced } = preview;
		byId("same-end").hidden = !replaced?.until;
		const sameEnd = replaced?.until ? "same" : "0";
		return {
			title: `Ban ${who}${addresses}?`, ...describeBan(preview), verb: replaced ? "Replace the ban" : "Ban",
			fields: { reason: replaced?.reason ?? "", duration_s: replaced ? sameEnd : "3600" },
			send({ reason, duration_s: chosen }) {
				const seconds = chosen === "same" ? Math.max(1, secondsUntil(replaced?.until ?? "")) : Number(chosen);
				return call("ban", run, { body: JSON.stringify({ addresses, reason, duration_s: seconds }) });
			},
		};
	});
}

/** @param {Client} c */
export const ban = (c) => askToBan(c.subscriber ?? "", `${nameOf(c)}, at `, shownRun());

/** @param {Ban} lifted */
export function unban(lifted) {
	const subject = `Lift the ban of ${lifted.addresses}`;
	ask(subject, () => ({
		title: `${subject}?`, lines: [`It is banned ${termsOf(lifted)}.`], verb: "Lift",
		send: () => call("unban", {}, { body: JSON.stringify({ addresses: lifted.addresses }) }),
	}));
}

/** @param {import("./api.js").Sleeper} room */
export function discard({ name, since }) {
	const subject = `Discard the room ${isolated(name)}`;
	ask(subject, () => ({
		title: `${subject}?`, lines: [`It has been asleep for ${elapsed(secondsSince(since))}.`], verb: "Discard it",
		warnings: ["Its save is deleted for good. The next room of that name starts with a new world."],
		send: () => call("discard-room", {}, { body: JSON.stringify({ name }) }),
	}));
}

byId("ban").onsubmit = (event) => {
	event.preventDefault();
	askToBan(field(byId("ban"), "addresses").value, "", {});
};

byId("close-room").onclick = () => {
	const run = shownRun();
	const subject = `Close the room ${isolated(run.room)}`;
	ask(subject, () => ({
		title: `${subject}?`, lines: ["Its match ends, and its players are disconnected. If it has a save, that is deleted."], verb: "Close it", fields: { reason: "" },
		send: ({ reason }) => act(run, "close-room", { reason }),
	}));
};
