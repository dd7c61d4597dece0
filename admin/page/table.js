// A table that can be sorted and filtered. Its rows are updated in place, so that clicks and focus survive.

import { add, fixed, setText } from "./dom.js";

/** The rows beyond this many are reached by sorting or filtering. */
const maxRows = 300;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @template R
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: R) => number|string} value what it sorts by, and by default shows
 * @property {"text"|"text link"|"bar"} [kind] a number, by default
 * @property {number} [digits]
 * @property {(row: R) => string} [text]
 * @property {(row: R) => string} [hint]
 * @property {(row: R) => boolean} [bad]
 */

/**
 * @template R
 * @typedef {object} Options
 * @property {(row: R) => number|string} key
 * @property {Column<R>[]} columns
 * @property {(row: R) => void} [choose]
 * @property {{label: string, run: (row: R) => void, able?: (row: R) => boolean}[]} [actions]
 * @property {{input: HTMLInputElement, count: HTMLElement, text: (row: R) => string}} [filter]
 */

/** @template R */
export class Table {
	/** @type {R[]} */
	#rows = [];
	/** @type {Map<number|string, {element: HTMLElement, row: R}>} */
	#lines = new Map();
	/** @type {{column: Column<R>, sign: number}|undefined} */
	#order;
	/** @type {number|string|undefined} */
	#chosen;
	#options;
	#head;
	#body;

	/** @param {HTMLElement} table @param {Options<R>} options */
	constructor(table, options) {
		this.#options = options;
		this.#head = add(add(table, "thead"), "tr");
		this.#body = add(table, "tbody");
		for (const column of options.columns) {
			const heading = add(this.#head, "th", "", column.kind?.startsWith("text") ? "text" : "");
			if (column.title) add(heading, "button", column.title).onclick = () => this.#sortBy(column, heading);
		}
		if (options.actions) add(this.#head, "th", "", "actions");
		options.filter?.input.addEventListener("input", () => this.#draw(true));
	}

	/** @param {R[]} rows @param {number|string} [chosen] */
	show(rows, chosen) {
		this.#rows = rows;
		this.#chosen = chosen;
		// Rows must not change places under a pointer that is about to kick someone.
		this.#draw(!this.#body.matches(":hover, :has(:focus-visible)"));
	}

	/** @param {Column<R>} column @param {HTMLElement} heading */
	#sortBy(column, heading) {
		const sign = this.#order?.column === column ? -this.#order.sign : column.kind ? 1 : -1;
		this.#order = { column, sign };
		for (const other of this.#head.children) other.removeAttribute("aria-sort");
		heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
		this.#draw(true);
	}

	/** @param {boolean} reorder */
	#draw(reorder) {
		const { key, filter } = this.#options, wanted = filter?.input.value.trim().toLowerCase() ?? "";
		const rows = this.#rows.filter((row) => !wanted || filter?.text(row).toLowerCase().includes(wanted));
		if (!reorder) {
			const places = new Map([...this.#lines.keys()].map((id, place) => [id, place]));
			rows.sort((a, b) => (places.get(key(a)) ?? maxRows) - (places.get(key(b)) ?? maxRows));
		} else if (this.#order) {
			const { column: { value }, sign } = this.#order;
			rows.sort((a, b) => sign * compare(value(a), value(b)));
		}
		const before = this.#lines, shown = rows.slice(0, maxRows), all = this.#rows.length;
		this.#lines = new Map(shown.map((row) => [key(row), { row, element: before.get(key(row))?.element ?? this.#newLine(key(row)) }]));
		for (const [id, { element }] of before) if (!this.#lines.has(id)) element.remove();
		let next = this.#body.firstElementChild;
		for (const [id, { element, row }] of this.#lines) {
			if (element === next) next = next.nextElementSibling;
			else this.#body.insertBefore(element, next);
			element.ariaCurrent = String(id === this.#chosen);
			this.#fill(element, row);
		}
		this.#head.hidden = all === 0;
		if (!filter) return;
		filter.input.hidden = all < 2 && !wanted;
		setText(filter.count, shown.length < all ? `${fixed(shown.length)} of ${fixed(all)}` : fixed(all));
	}

	/** @param {number|string} id */
	#newLine(id) {
		const { columns, choose, actions } = this.#options, element = document.createElement("tr");
		/** @param {(row: R) => void} act */
		const onRow = (act) => (/** @type {Event} */ event) => {
			event.stopPropagation();
			const line = this.#lines.get(id);
			if (line) act(line.row);
		};
		for (const { kind } of columns) add(add(element, "td", "", kind), kind === "text link" ? "button" : "span");
		if (choose) element.onclick = onRow(choose);
		if (actions) {
			const cell = add(element, "td", "", "actions");
			for (const { label, run } of actions) add(cell, "button", label).onclick = onRow(run);
		}
		return element;
	}

	/** @param {HTMLElement} element @param {R} row */
	#fill(element, row) {
		this.#options.columns.forEach((column, i) => {
			const cell = /** @type {HTMLElement} */ (element.children[i]), value = column.value(row);
			if (column.kind === "bar") return cell.style.setProperty("--share", `${100 * Number(value)}%`);
			const text = column.text?.(row) ?? (typeof value === "string" ? value : fixed(value, column.digits));
			setText(cell.children[0], text);
			if (column.kind) cell.title = column.hint?.(row) ?? text;
			if (column.bad) cell.classList.toggle("bad", column.bad(row));
		});
		this.#options.actions?.forEach(({ able }, i) => {
			if (able) element.lastElementChild?.children[i].toggleAttribute("disabled", !able(row));
		});
	}
}

/** @param {number|string} a @param {number|string} b */
const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
