// A Colyseus server with one room: node room.js SCENE PLAYERS plain|deflate|mute

import { createServer } from "node:http";
import { Room, Server, matchMaker } from "@colyseus/core";
import { Encoder, StateView } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { answer } from "./child.js";
import { Scene, State } from "./scene.js";

const [scenePath, playersText, mode] = process.argv.slice(2);
const players = Number(playersText);
const tickRate = 60;
const inputMessage = 0;

// All the views of a tick are encoded into one buffer, which is slow to grow.
Encoder.BUFFER_SIZE = 4 << 20;

const counts = { Ticks: 0, Clients: 0, UpPackets: 0, Snapshots: 0 };

class Arena extends Room {
  state = new State();
  /** @type {StateView[]} */
  #views = [];

  onCreate() {
    const scene = new Scene(scenePath);
    this.autoDispose = false;
    this.onMessageBytes(inputMessage, (client, bytes) => {
      client.userData = bytes[0];
      counts.UpPackets++;
    });
    this.setFixedTimestep(() => {
      if (this.#views.length === players) {
        scene.step(this.state, this.#views);
        this.broadcastPatch();
        counts.Ticks++;
        counts.Snapshots += mode === "plain" ? players : 0;
      }
    }, tickRate);
    // One patch for each step. A timer of its own would fire every 16 ms, not 16.67.
    this.patchRate = null;
  }

  /** @param {import("@colyseus/core").Client} client */
  onJoin(client) {
    client.view = new StateView();
    this.#views.push(client.view);
    counts.Clients++;
    if (mode === "mute") {
      mute(client);
    } else if (mode === "deflate") {
      countOnceWritten(client);
    }
  }

  onLeave() {
    counts.Clients--;
  }
}

/**
 * Throws a client's patches away once they are encoded, as a transport that cost nothing would.
 * @param {import("@colyseus/core").Client} client
 */
function mute(client) {
  const send = client.raw.bind(client);
  client.raw = (bytes, options, done) => {
    if (counts.Ticks === 0) {
      send(bytes, options, done);
    }
  };
}

/**
 * Patches queue for the compressor, so those made and those written can differ.
 * @param {import("@colyseus/core").Client} client
 */
function countOnceWritten(client) {
  const send = client.raw.bind(client), count = (/** @type {unknown} */ error) => error || counts.Snapshots++;
  client.raw = (bytes, options) => send(bytes, options, count);
}

/** @type {Set<import("node:net").Socket>} */
const sockets = new Set();
const http = createServer().on("upgrade", (request) => sockets.add(request.socket));
const server = new Server({
  // Pings would wait behind a backlog of patches, and the room would drop its clients.
  transport: new WebSocketTransport({ server: http, pingInterval: 0, perMessageDeflate: mode === "deflate" && { threshold: 0 } }),
  greet: false,
  gracefullyShutdown: false,
});
server.define("arena", Arena);
await server.listen(0, "127.0.0.1");
await matchMaker.createRoom("arena", {});

const { address, port } = /** @type {import("node:net").AddressInfo} */ (http.address());
await answer(`${address}:${port}`, () => {
  let DownBytes = 0, UpBytes = 0;
  for (const socket of sockets) {
    DownBytes += socket.bytesWritten;
    UpBytes += socket.bytesRead;
  }
  return { ...counts, DownBytes, UpBytes };
});
