// One graph over time, with a legend that reads the newest values, or those under the pointer.

import { add, brief, setText } from "./dom.js";

/** @typedef {{label: string, values: (number|null)[]}} Line */

// @ts-expect-error The library's script defines it.
const Plot = /** @type {any} */ (uPlot);
const font = "10px system-ui, sans-serif";
const compact = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });

/** @param {string} name */
const themed = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** @param {number} index */
const colour = (index) => themed("--series").split(" ")[index];

/** @param {number} seconds */
const ago = (seconds) => (seconds === 0 ? "now" : seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`);

export class Chart {
	/** @type {any} */
	#plot;
	/** @type {Line[]} */
	#lines = [];
	#span = 60;
	#stacked;
	#box;
	#legend;

	/** @param {HTMLElement} parent @param {{id: string, title: string, unit: string, stacked?: boolean}} options */
	constructor(parent, { id, title, unit, stacked = false }) {
		const figure = add(parent, "figure", "", "card");
		figure.id = `chart-${id}`;
		add(add(figure, "h3", `${title} `), "small", unit);
		this.#stacked = stacked;
		this.#box = add(figure, "div", "", "plot");
		this.#legend = add(figure, "div", "", "legend");
		new ResizeObserver(() => this.#box.clientWidth && this.#plot?.setSize(this.#size())).observe(this.#box);
		matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#plot && this.#build());
	}

	/** @param {number[]} times in seconds, up to 0 @param {Line[]} lines @param {number} span in seconds */
	show(times, lines, span) {
		const labels = (/** @type {Line[]} */ of) => of.map((line) => line.label).join();
		const same = labels(lines) === labels(this.#lines);
		this.#lines = lines;
		this.#span = span;
		if (!same) this.#build();
		let columns = lines.map((line) => line.values);
		if (this.#stacked) {
			const sums = times.map(() => 0);
			columns = columns.map((column) => column.map((value, i) => (value === null ? null : (sums[i] += value))));
		}
		// The last is drawn on top, which suits both the first line and the lowest layer.
		this.#plot.setData([times, ...columns.reverse()]);
		this.#read();
	}

	#size() {
		return { width: this.#box.clientWidth, height: this.#box.clientHeight };
	}

	#build() {
		const data = this.#plot?.data.length === this.#lines.length + 1 ? this.#plot.data : [[], ...this.#lines.map(() => [])];
		this.#plot?.destroy();
		this.#legend.replaceChildren();
		const series = this.#lines.map(({ label }, i) => {
			const entry = add(this.#legend, "span");
			add(entry, "i").style.background = colour(i);
			entry.append(label);
			add(entry, "b");
			return { stroke: colour(i), fill: this.#stacked ? colour(i) : undefined, width: this.#stacked ? 0 : 1.5, points: { show: false } };
		});
		const axis = { font, stroke: themed("--dim"), grid: { stroke: themed("--line"), width: 1 }, ticks: { show: false }, gap: 3 };
		/** @type {(plot: unknown, min: number|null, max: number|null) => number[]} */
		const fromZero = (_, min, max) => (min || max ? [Math.min(0, 1.1 * (min ?? 0)), Math.max(0, 1.1 * (max ?? 0))] : [0, 1]);
		/** @param {(value: number) => string} format */
		const labelled = (format) => (/** @type {unknown} */ _, /** @type {number[]} */ splits) => splits.map(format);
		this.#plot = new Plot({
			...this.#size(),
			padding: [6, 12, 0, 0],
			legend: { show: false },
			cursor: { y: false, drag: { x: false, y: false }, points: { show: false }, sync: { key: "time" } },
			scales: { x: { time: false, range: () => [-this.#span, 0] }, y: { range: fromZero } },
			axes: [
				{ ...axis, size: 18, space: 44, incrs: [10, 15, 30, 60, 120, 300], values: labelled((v) => ago(Math.abs(v))) },
				{ ...axis, size: 36, space: 22, values: labelled((v) => compact.format(v || 0)) },
			],
			series: [{}, ...series.reverse()],
			hooks: { setCursor: [() => this.#read()] },
		}, data, this.#box);
	}

	#read() {
		this.#lines.forEach(({ values }, i) => {
			const value = values.at(this.#plot?.cursor.idx ?? -1);
			setText(this.#legend.children[i].children[1], value == null ? "–" : brief(value));
		});
	}
}
