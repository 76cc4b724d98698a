// Where the interview has got to. Every change is stored before it is acted on.

import * as outbox from "./outbox.js";
import { config } from "./screen.js";
import { FORBIDDEN, MOVED_ON, post, Refused } from "./server.js";
import * as store from "./store.js";

const ID = `place:${config.visit}:`;
const chunksOf = (key) => `chunk:${key}:`;

/**
 * view: the server's latest reply. phase: "", "playing" or "answering".
 * sounds: keys of what has been recorded since. request: sent, and not yet answered.
 */
export let place = (await store.read(ID, 1))[0] ?? { id: ID, sounds: [] };

export async function note(changes, records = [], removed = []) {
  place = { ...place, ...changes, at: Date.now() };
  await store.write([place, ...records], removed);
}

/** A function that keeps the chunks of one more recording of the answer in hand. */
export function newSound() {
  const key = crypto.randomUUID();
  return async (data, number) => {
    if (place.view.practice) return;
    const sounds = [...new Set([...place.sounds, key])];
    await note({ sounds }, [{ id: chunksOf(key) + store.ordinal(number), data }]);
  };
}

export function begin(practice) {
  return request("begin", { practice, timezone: Intl.DateTimeFormat().resolvedOptions().timeZone });
}

/** With no button, it tells the server that the question was broken off. */
export const press = (button) => request("press", { after: place.view.turn, button, sounds: place.sounds });

async function request(path, body) {
  await note({ request: { path, body: JSON.stringify({ id: crypto.randomUUID(), ...body }) } });
  await settle();
}

/** Sends the request that is waiting, if any, and then the sounds that it announced. */
export async function settle() {
  if (!place.request) return;
  const reply = await post(place.request.path, place.request.body).catch((refusal) => refusal);
  const refused = reply instanceof Refused;
  if (refused && reply.status === FORBIDDEN && place.sounds.length) throw reply; // kept for a new link
  const letters = [];
  for (const key of refused ? [] : place.sounds) {
    const chunks = await store.read(chunksOf(key));
    letters.push(outbox.letter(`sound/${key}`, chunks.map((chunk) => chunk.data)));
  }
  const next = { view: refused ? null : reply, phase: "", sounds: [], request: null };
  await note(next, letters, place.sounds.map(chunksOf));
  outbox.send().catch(() => {}); // a link that is gone shows at the next press
  if (refused && reply.status !== MOVED_ON) throw reply;
}
