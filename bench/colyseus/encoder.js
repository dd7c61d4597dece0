// Runs @colyseus/schema's encoder on a trace: node encoder.js TRACE

import { Decoder, Encoder, schema } from "@colyseus/schema";
import * as colyseus from "@colyseus/schema";
import { chooseFields, readTrace } from "./trace.js";

/** @typedef {import("./trace.js").Field} Field */
/** @typedef {import("./trace.js").Rows} Rows */

// The types are known only at run time.
const t = /** @type {any} */ (colyseus.t);

// A schema has room for 63 fields. The last holds the rest, which change least.
const fieldsPerSchema = 62;

Encoder.BUFFER_SIZE = 4 << 20;

const kinds = readTrace(process.argv[2]).map((kind, number) => {
  const fields = chooseFields(kind).filter((field) => field.changes > 0);
  const names = fields.map((field) => `f${field.index}`);
  return { ...kind, key: `k${number}`, fields, names, Entity: define(fields, `Kind${number}`) };
});
const State = schema(Object.fromEntries(kinds.map((kind) => [kind.key, t.map(kind.Entity)])), "State");
const snapshots = kinds[0].snapshots.length;

/**
 * @param {Field[]} fields
 * @param {string} name
 * @returns {new () => any}
 */
function define(fields, name) {
  const shape = Object.fromEntries(fields.slice(0, fieldsPerSchema).map((field) => [`f${field.index}`, t[field.type]()]));
  if (fields.length > fieldsPerSchema) {
    shape.rest = t.ref(define(fields.slice(fieldsPerSchema), name + "Rest"));
  }
  return schema(shape, name);
}

/**
 * Returns the part of an entity that has the field at that position.
 * @param {any} entity
 * @param {number} position
 * @returns {any}
 */
function holder(entity, position) {
  return position < fieldsPerSchema ? entity : holder(entity.rest, position - fieldsPerSchema);
}

/**
 * A field that has only ever been zero is left unset, and costs nothing.
 * @param {any} state
 * @param {number} at
 */
function apply(state, at) {
  for (const { key, snapshots, fields, names, Entity } of kinds) {
    const map = state[key], rows = snapshots[at], earlier = snapshots[at - 1];
    earlier?.forEach((_, id) => rows.has(id) || map.delete(id.toString(36)));
    rows.forEach((row, id) => {
      const before = earlier?.get(id);
      const entity = before ? map.get(id.toString(36)) : new Entity();
      fields.forEach(({ index, scale }, position) => {
        if (row[index] !== (before?.[index] ?? 0)) {
          holder(entity, position)[names[position]] = row[index] * scale;
        }
      });
      if (!before) {
        map.set(id.toString(36), entity);
      }
    });
  }
}

/**
 * @param {any} decoded
 * @param {number} at
 */
function check(decoded, at) {
  for (const { name, key, snapshots, fields, names } of kinds) {
    const same = (decoded[key]?.size ?? 0) === snapshots[at].size && [...snapshots[at]].every(([id, row]) => {
      const entity = decoded[key].get(id.toString(36));
      return fields.every(({ index, scale }, position) => (holder(entity, position)[names[position]] ?? 0) === row[index] * scale);
    });
    if (!same) {
      throw new Error(`snapshot ${at}: the kind ${name} did not decode to what was encoded`);
    }
  }
}

/**
 * Only the encoder's own calls are timed, not the setters that track changes for it.
 * @param {(patch: Uint8Array, at: number) => void} [watch]
 */
function encodeTrace(watch) {
  const state = new State(), encoder = new Encoder(state);
  let bytes = 0, milliseconds = 0;
  for (let at = 0; at < snapshots; at++) {
    apply(state, at);
    const start = performance.now();
    const patch = encoder.encode();
    encoder.discardChanges();
    milliseconds += performance.now() - start;
    bytes += patch.length;
    watch?.(patch, at);
  }
  return { bytes_per_snapshot: bytes / snapshots, encode_ns_per_snapshot: (milliseconds * 1e6) / snapshots };
}

// The pass that proves the types lossless also warms up the compiler.
const decoder = new Decoder(new State());
encodeTrace((patch, at) => {
  decoder.decode(patch);
  check(decoder.state, at);
});
process.stdout.write(JSON.stringify(encodeTrace()) + "\n");
