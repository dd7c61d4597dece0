// Joins the room with Colyseus's own client: node clients.js ADDR PLAYERS INPUTS_PER_SECOND

import { Client } from "@colyseus/sdk";
import { answer } from "./child.js";

const [addr, playersText, inputRateText] = process.argv.slice(2);
const players = Number(playersText);
const inputRate = Number(inputRateText);
const inputMessage = 0;

const counts = { DownPackets: 0, Entities: 0, Looks: 0 };

/** @type {import("@colyseus/sdk").Room[]} */
const rooms = [];
const client = new Client(`ws://${addr}`);
while (rooms.length < players) {
  const room = await client.join("arena");
  room.reconnection.enabled = false;
  room.onStateChange((state) => {
    counts.DownPackets++;
    counts.Looks++;
    counts.Entities += (state.ships?.size ?? 0) + (state.shots?.size ?? 0) + (state.missiles?.size ?? 0);
  });
  rooms.push(room);
}

// The clients take turns through the tick, as Tickahead's bots do. An input is a byte of buttons.
const origin = performance.now();
let sent = 0;
if (inputRate > 0) {
  setInterval(() => {
    for (const due = ((performance.now() - origin) / 1000) * inputRate * players; sent < due; sent++) {
      rooms[sent % players].sendBytes(inputMessage, Uint8Array.of(sent & 63));
    }
  }, 1);
}

await answer("", () => counts);
