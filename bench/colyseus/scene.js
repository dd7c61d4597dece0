// Plays a recorded arena match into Colyseus's state. ../scene.go has the layout.

import { readFileSync } from "node:fs";
import { schema, t } from "@colyseus/schema";

// Numbers are whole steps of the arena's grids, in the narrowest types that hold them.
const Ship = schema({
  owner: t.uint8(), x: t.uint16(), y: t.uint16(), heading: t.uint16(),
  vx: t.int16(), vy: t.int16(), health: t.uint8(), score: t.uint16(), hue: t.uint8(),
}, "Ship");
const Projectile = schema({ owner: t.uint8(), x: t.uint16(), y: t.uint16(), heading: t.uint16() }, "Projectile");

export const State = schema({
  ships: t.map(Ship).view(),
  shots: t.map(Projectile).view(),
  missiles: t.map(Projectile).view(),
}, "State");

/** @typedef {import("@colyseus/schema").StateView} StateView */
/** @typedef {import("@colyseus/schema").MapSchema<any>} Entities */

export class Scene {
  #at = 0;
  #words;
  /** @type {({entity: any, map: Entities} | undefined)[]} */
  #slots = [];

  /** @param {string} path */
  constructor(path) {
    this.#words = new Int32Array(new Uint8Array(readFileSync(path)).buffer);
  }

  /**
   * Applies the next tick. Colyseus's setters ignore values that have not changed.
   * @param {InstanceType<typeof State>} state
   * @param {StateView[]} views one for each player
   */
  step(state, views) {
    if (this.#at === this.#words.length) {
      throw new Error("the recorded scene has run out");
    }
    this.#moveShips(state.ships);
    this.#moveProjectiles(state.shots);
    this.#moveProjectiles(state.missiles);
    for (let n = this.#next(); n > 0; n--) {
      views[this.#next()].add(this.#slots[this.#next()]?.entity);
    }
    for (let n = this.#next(); n > 0; n--) {
      views[this.#next()].remove(this.#slots[this.#next()]?.entity);
    }
    for (let n = this.#next(); n > 0; n--) {
      const slot = this.#next();
      this.#slots[slot]?.map.delete(keyOf(slot));
      this.#slots[slot] = undefined;
    }
  }

  /** @param {Entities} map */
  #moveShips(map) {
    for (let n = this.#next(); n > 0; n--) {
      const ship = this.#entity(map, Ship);
      ship.owner = this.#next();
      ship.x = this.#next();
      ship.y = this.#next();
      ship.heading = this.#next();
      ship.vx = this.#next();
      ship.vy = this.#next();
      ship.health = this.#next();
      ship.score = this.#next();
      ship.hue = this.#next();
    }
  }

  /** @param {Entities} map */
  #moveProjectiles(map) {
    for (let n = this.#next(); n > 0; n--) {
      const projectile = this.#entity(map, Projectile);
      projectile.owner = this.#next();
      projectile.x = this.#next();
      projectile.y = this.#next();
      projectile.heading = this.#next();
    }
  }

  /**
   * Reads a slot and returns its entity, which is made if it is new.
   * @template T
   * @param {Entities} map
   * @param {new () => T} Kind
   * @returns {T}
   */
  #entity(map, Kind) {
    const slot = this.#next();
    let held = this.#slots[slot];
    if (!held) {
      held = this.#slots[slot] = { entity: new Kind(), map };
      map.set(keyOf(slot), held.entity);
    }
    return held.entity;
  }

  #next() {
    return this.#words[this.#at++];
  }
}

/** @param {number} slot */
function keyOf(slot) {
  return slot.toString(36);
}
