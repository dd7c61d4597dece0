// Helpers for the page. Text only ever enters it as textContent.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {HTMLElement} form @param {string} name */
export const field = (form, name) => /** @type {HTMLInputElement} */ (form.querySelector(`[name="${name}"]`));

/** @param {Element} parent @param {string} tag */
export function add(parent, tag, text = "", className = "") {
	const child = parent.appendChild(document.createElement(tag));
	child.textContent = text;
	child.className = className;
	return child;
}

/** Leaves equal text alone, so that a selection in it survives. @param {Element} element @param {string} text */
export function setText(element, text) {
	if (element.textContent !== text) element.textContent = text;
}

const formats = [0, 1, 2, 3].map((digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }));

/** @param {number} value */
export const fixed = (value, digits = 0) => formats[digits].format(value || 0);

/** Gives about three figures. @param {number} value */
export function brief(value) {
	const size = Math.abs(value);
	return fixed(value, size >= 100 || Number.isInteger(value) ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3);
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${fixed(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Keeps a name that is written from right to left from moving the words around it. @param {string} name */
export const isolated = (name) => `\u2068${name}\u2069`;

/** @param {{player: number, name: string}} client */
export const nameOf = ({ player, name }) => `#${player} ${isolated(name)}`;

/** @param {string} name */
export const roomTitle = (name) => name || "(default)";

/** @param {number} s */
export const elapsed = (s) => (s < 120 ? `${s} s` : s < 7200 ? `${Math.floor(s / 60)} min` : `${Math.floor(s / 3600)} h`);

/** @param {string} time */
export const secondsUntil = (time) => Math.max(0, Math.round((Date.parse(time) - Date.now()) / 1000));

/** @param {string} time */
export const secondsSince = (time) => Math.max(0, Math.round((Date.now() - Date.parse(time)) / 1000));
