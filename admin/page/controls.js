// The forms that steer a room, and the dialog that confirms what cannot be undone.

import { call } from "./api.js";
import { add, byId, field, isolated, setText } from "./dom.js";

/** @typedef {import("./api.js").Client} Client */

/** What the forms act on, and what they call once they have. */
export const target = { room: "", player: /** @type {number|undefined} */ (undefined), changed() {} };

const dialog = /** @type {HTMLDialogElement} */ (byId("dialog")), confirmation = /** @type {HTMLFormElement} */ (byId("confirm"));
const settingForms = ["rewind-window", "offset", "rates"].map(byId), commandForm = byId("command");
const doneMs = 3000;

/** @param {HTMLElement} form @param {string} text */
function say(form, text, bad = false) {
	const output = /** @type {HTMLElement} */ (form.querySelector("output"));
	output.textContent = text;
	output.className = bad ? "bad" : "";
	if (!bad) setTimeout(() => output.className || output.replaceChildren(), doneMs);
}

/** Runs act when the form is sent, and shows in it how that went. @param {HTMLElement} form @param {() => Promise<unknown>} act */
export function onSubmit(form, act) {
	form.onsubmit = async (event) => {
		event.preventDefault();
		try {
			await act();
			delete form.dataset.edited;
			say(form, "Done.");
			target.changed();
		} catch (error) {
			say(form, /** @type {Error} */ (error).message, true);
		}
	};
}

/** @param {string} action @param {object} body */
const post = (action, body, room = target.room) => call(action, { room }, JSON.stringify(body));

/** @param {HTMLElement} form @param {string} name */
const numberIn = (form, name) => (field(form, name).value === "" ? null : Number(field(form, name).value));

/** @param {{title: string, text: string, verb: string, action: string, fields: string[], body?: object}} what */
function ask({ title, text, verb, action, fields, body }) {
	const room = target.room;
	confirmation.reset();
	say(confirmation, "");
	setText(byId("dialog-title"), title);
	setText(byId("dialog-text"), text);
	setText(byId("dialog-do"), verb);
	for (const label of confirmation.querySelectorAll("label")) label.hidden = !fields.includes(label.dataset.field ?? "");
	onSubmit(confirmation, async () => {
		const given = fields.map((name) => [name, name === "reason" ? field(confirmation, name).value : numberIn(confirmation, name)]);
		await post(action, { ...body, ...Object.fromEntries(given) }, room);
		dialog.close();
	});
	dialog.showModal();
}

/** @param {Client} c */
export const nameOf = (c) => `#${c.player} ${isolated(c.name)}`;

/** @param {Client} c */
export const kick = (c) => ask({ title: `Kick ${nameOf(c)}?`, text: "The player can join again.", verb: "Kick", action: "kick", fields: ["reason"], body: { player: c.player } });

/** @param {Client} c */
export const forceOffset = (c) => ask({
	title: `Force the offset of ${nameOf(c)}`, text: "How much more than its ping it runs ahead by. Leave it empty to let the client choose.",
	verb: "Set", action: "offset", fields: ["offset_ms"], body: { player: c.player },
});

/** @param {string} who @param {object} body */
const askToBan = (who, body) => ask({
	title: `Ban ${who}?`, text: "Everyone at that address is kicked from every room, and kept out.", verb: "Ban", action: "ban", fields: ["reason", "duration_s"], body,
});

/** @param {Client} c */
export const ban = (c) => askToBan(`${nameOf(c)}, at ${c.address?.replace(/:\d+$/, "")}`, { player: c.player });

/** @param {import("./api.js").Ban} lifted */
export function unban({ addresses }) {
	ask({ title: `Lift the ban of ${addresses}?`, text: "", verb: "Lift", action: "unban", fields: [] });
	onSubmit(confirmation, () => call("unban", {}, JSON.stringify({ addresses })).then(() => dialog.close()));
}

/** Fills the forms that are not being edited. @param {Record<string, number|string|null>} settings */
export function showSettings(settings) {
	for (const form of settingForms.filter((f) => !f.dataset.edited)) {
		for (const input of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))) {
			const value = settings[input.name], text = String((form.id === "rates" ? value || null : value) ?? "");
			if (input.value !== text) input.value = text;
		}
	}
	byId("close-room").hidden = target.room === "";
	byId("command-target").hidden = target.player === undefined;
}

/** Starts afresh, for a room with these commands and their zero values. @param {Record<string, unknown>} commands */
export function showCommands(commands) {
	for (const form of settingForms) delete form.dataset.edited;
	const chooser = field(commandForm, "command"), value = field(commandForm, "value");
	chooser.replaceChildren();
	for (const name of Object.keys(commands)) add(chooser, "option", name).setAttribute("value", name);
	chooser.onchange = () => {
		value.value = JSON.stringify(commands[chooser.value] ?? null);
		value.hidden = value.value === "{}";
	};
	chooser.dispatchEvent(new Event("change"));
	byId("commands-card").hidden = chooser.children.length === 0;
}

for (const form of settingForms) {
	form.oninput = () => (form.dataset.edited = "yes");
	onSubmit(form, () => {
		const inputs = [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("[name]"))], empty = form.id === "rates" ? 0 : null;
		return post(form.id, Object.fromEntries(inputs.map(({ name, type, value }) => [name, type === "number" ? numberIn(form, name) ?? empty : value])));
	});
}

onSubmit(commandForm, () => {
	const value = field(commandForm, "value").value, name = field(commandForm, "command").value;
	const players = field(commandForm, "targeted").checked && target.player ? [target.player] : [];
	JSON.parse(value); // Only to check it. It is sent as typed, since parsing rounds large integers.
	return call("command", { room: target.room }, `{"name":${JSON.stringify(name)},"players":[${players}],"value":${value}}`);
});

byId("ban").onsubmit = (event) => {
	event.preventDefault();
	const addresses = field(byId("ban"), "addresses").value;
	askToBan(addresses, { addresses });
};
byId("close-room").onclick = () => ask({
	title: `Close the room ${isolated(target.room)}?`, text: "Its match ends, and its players are disconnected.", verb: "Close it", action: "close-room", fields: ["reason"],
});
byId("dialog-cancel").onclick = () => dialog.close();
