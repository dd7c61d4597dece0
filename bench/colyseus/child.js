// The child's side of the suite's protocol, which ../child.go describes.

import { createInterface } from "node:readline";

// Standard output is the protocol's, and Colyseus logs with these.
console.log = console.info = console.debug = console.error;

/** @param {unknown} value */
function tellParent(value) {
  process.stdout.write(JSON.stringify(value) + "\n");
}

/**
 * Says that the child is ready, gives readings until it is to end, and exits.
 * @param {string} addr
 * @param {() => Record<string, number>} count
 */
export async function answer(addr, count) {
  tellParent(addr);
  for await (const _ of createInterface({ input: process.stdin })) {
    const { user, system } = process.cpuUsage();
    tellParent({ ...count(), CPU: (user + system) * 1000, Elapsed: Math.round(performance.now() * 1e6) });
  }
  process.exit(0);
}
