// Reads the controls and draws. The game itself is in the folder rules.

/**
 * @typedef {{X: number, Y: number, Aim: number}} Shot
 * @typedef {Shot & {Owner: number, Team: number, Health: number, Hero: {Name: string, Kills: number}}} Soldier
 * @typedef {{me: number, world: {Soldiers: Record<string, Soldier>}, shots: Shot[]}} Scene
 */

const LOADER = "./loader.js"; // the server adds it to this folder
const RADIUS = 18;
const RANGE = 300;
const TRAIL_MS = 200;
const COLOURS = ["#aaa", "#f77", "#6af"];

/** @type {Record<string, any>} What the page and wasm/main.go share. */
const shared = globalThis;
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const notice = /** @type {HTMLElement} */ (document.querySelector("[role=status]"));
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

shared.playerName = new URLSearchParams(location.search).get("name") ?? "guest";
shared.say = (/** @type {string} */ text) => (notice.textContent = text);

const keys = new Set();
let mouse = { x: 0, y: 0 };
let aim = 0;
let clicked = false;
/** @type {(Shot & {until: number})[]} */
let trails = [];

addEventListener("keydown", (e) => {
  keys.add(e.code);
  if (e.code === "Digit1" || e.code === "Digit2") shared.enlist?.(Number(e.code.at(-1)));
});
addEventListener("keyup", (e) => keys.delete(e.code));
addEventListener("blur", () => keys.clear());
canvas.addEventListener("pointermove", (e) => (mouse = { x: e.offsetX, y: e.offsetY }));
canvas.addEventListener("pointerdown", () => (clicked = true));

/** @param {string} less @param {string} more */
const axis = (less, more) => Number(keys.has(more)) - Number(keys.has(less));

/** @param {number} now */
function frame(now) {
  const scene = shared.nextFrame?.(axis("KeyA", "KeyD"), axis("KeyW", "KeyS"), aim, clicked);
  clicked = false;
  if (scene) draw(JSON.parse(scene), now);
  requestAnimationFrame(frame);
}

/** @param {Scene} scene @param {number} now */
function draw({ me, world, shots }, now) {
  const soldiers = Object.values(world.Soldiers);
  pen.fillStyle = "#10141f";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (const mine of soldiers.filter((s) => s.Owner === me)) {
    aim = Math.atan2(mouse.y - mine.Y, mouse.x - mine.X);
    disc(mine, RANGE, "#232c48");
  }
  trails = [...trails.filter((trail) => now < trail.until), ...shots.map((shot) => ({ ...shot, until: now + TRAIL_MS }))];
  for (const trail of trails) ray(trail, RANGE, "#ffd24a");
  pen.font = "14px sans-serif";
  pen.textAlign = "center";
  for (const s of soldiers) {
    disc(s, RADIUS, COLOURS[s.Team]);
    ray(s, 1.5 * RADIUS, "#fff");
    pen.fillText(`${s.Hero.Name} ${s.Hero.Kills} ${"♥".repeat(s.Health)}`, s.X, s.Y - 1.7 * RADIUS);
  }
}

/** @param {Shot} at @param {number} radius @param {string} colour */
function disc({ X, Y }, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(X, Y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** @param {Shot} from @param {number} length @param {string} colour */
function ray({ X, Y, Aim }, length, colour) {
  pen.strokeStyle = colour;
  pen.beginPath();
  pen.moveTo(X, Y);
  pen.lineTo(X + length * Math.cos(Aim), Y + length * Math.sin(Aim));
  pen.stroke();
}

try {
  const { load } = await import(LOADER);
  await load(shared.say);
  shared.say("");
  requestAnimationFrame(frame);
} catch (error) {
  shared.say(error instanceof Error ? error.message : String(error));
}

export {};
