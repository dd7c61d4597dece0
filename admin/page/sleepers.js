// The list of sleeping rooms. It can be long, so it is asked for only while it is unfolded, and not each second.

import { call } from "./api.js";
import { brief, byId, elapsed, inputById, secondsSince, setText } from "./dom.js";
import { actions } from "./form.js";
import { discard } from "./questions.js";
import { Table } from "./table.js";

/** @typedef {import("./api.js").Sleeper} Sleeper */

const gapMs = 10_000;
const card = /** @type {HTMLDetailsElement} */ (byId("sleepers-card"));
let inProgress = new AbortController();

/** @type {Table<Sleeper>} */
const table = new Table(byId("sleepers"), {
	key: (/** @type {Sleeper} */ s) => s.name,
	filter: { input: inputById("sleepers-filter"), count: byId("sleepers-count"), text: (/** @type {Sleeper} */ s) => s.name },
	columns: [
		{ title: "Room", kind: "text", value: (s) => s.name },
		{ title: "Asleep", value: (s) => secondsSince(s.since), text: (s) => elapsed(secondsSince(s.since)) },
		{ title: "kB", value: (s) => s.bytes, text: (s) => brief(s.bytes / 1000) },
	],
	actions: [{ label: "Discard", run: discard }],
});

async function refresh() {
	inProgress.abort();
	setText(byId("sleepers-error"), "");
	if (!card.open) {
		table.clear();
		setText(byId("sleepers-count"), "");
		return;
	}
	inProgress = new AbortController();
	const { signal } = inProgress;
	try {
		const { rooms } = await call("sleeping-rooms", {}, { signal });
		if (!signal.aborted) table.show(rooms);
	} catch (error) {
		if (!signal.aborted) setText(byId("sleepers-error"), /** @type {Error} */ (error).message);
	}
}

card.ontoggle = refresh;
actions.addEventListener("change", refresh);
setInterval(refresh, gapMs);
