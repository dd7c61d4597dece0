// Reads a trace, whose format ../codec/trace.go gives, and finds each field's cheapest lossless type.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/**
 * @typedef {Map<number, number[]>} Rows each entity's values, by its id
 * @typedef {{name: string, width: number, snapshots: Rows[]}} Kind
 * @typedef {{index: number, type: string, scale: number, changes: number}} Field
 *   A value is sent times scale, which makes whole numbers of floats that lie on a grid.
 */

/**
 * @param {string} path
 * @returns {Kind[]}
 */
export function readTrace(path) {
  const file = readFileSync(path);
  const text = (file[0] === 0x1f ? gunzipSync(file) : file).toString();
  const [header, ...lines] = text.split("\n").map((line) => line.trim()).filter(Boolean).map((line) => JSON.parse(line));
  const bits = new Uint32Array(1), float = new Float32Array(bits.buffer);
  return Object.keys(header.kinds).map((name) => {
    /** @type {{type: string}[]} */
    const fields = header.kinds[name];
    /** @type {(row: number[]) => [number, number[]]} */
    const entry = ([id, ...values]) => [id, values.map((value, i) => {
      bits[0] = value;
      return fields[i].type === "float32" ? float[0] : value;
    })];
    return { name, width: fields.length, snapshots: lines.map((line) => new Map(line[name].map(entry))) };
  });
}

/**
 * Returns a kind's fields, those that change most first.
 * @param {Kind} kind
 * @returns {Field[]}
 */
export function chooseFields({ width, snapshots }) {
  /** @type {number[][]} */
  const sent = Array.from({ length: width }, () => []);
  snapshots.forEach((rows, at) => rows.forEach((row, id) => {
    const before = snapshots[at - 1]?.get(id);
    row.forEach((value, i) => value !== (before?.[i] ?? 0) && sent[i].push(value));
  }));
  return sent
    .map((values, index) => ({ index, changes: values.length, ...cheapestType(values) }))
    .sort((a, b) => b.changes - a.changes);
}

/** @type {[type: string, bytes: number, least: number, most: number][]} */
const integers = [
  ["uint8", 1, 0, 2 ** 8 - 1], ["int8", 1, -(2 ** 7), 2 ** 7 - 1],
  ["uint16", 2, 0, 2 ** 16 - 1], ["int16", 2, -(2 ** 15), 2 ** 15 - 1],
  ["int32", 4, -(2 ** 31), 2 ** 31 - 1],
];
const scales = Array.from({ length: 17 }, (_, power) => 2 ** power);

/** @param {number[]} values */
function cheapestType(values) {
  const scale = scales.find((s) => values.every((v) => v * s === ((v * s) | 0)));
  const scaled = values.map((v) => v * (scale ?? 1));
  const fixed = scale && integers.find(([, , least, most]) => scaled.every((v) => v >= least && v <= most));
  const [type, bytes] = fixed || ["float32", 4];
  const varying = scaled.reduce((sum, v) => sum + numberBytes(v), 0);
  return { type: varying < bytes * values.length ? "number" : type, scale: scale ?? 1 };
}

/**
 * The size of a value of the type "number", which is MessagePack's.
 * @param {number} v
 */
function numberBytes(v) {
  if (!Number.isInteger(v)) return 5;
  if (v >= -32 && v < 2 ** 7) return 1;
  if (v >= -(2 ** 7) && v < 2 ** 8) return 2;
  return v >= -(2 ** 15) && v < 2 ** 16 ? 3 : 5;
}
