// Sends sound in the order that it was made, and forgets each only once the server has it.

import { config } from "./screen.js";
import { FORBIDDEN, post } from "./server.js";
import * as store from "./store.js";

const PREFIX = `out:${config.visit}:`;

let sending = Promise.resolve();
let last = 0;

/** A record for the store. Call `send` once it has been written. */
export function letter(path, chunks) {
  last = Math.max(last + 1, Date.now());
  return { id: PREFIX + store.ordinal(last), path, chunks };
}

/** Resolves once nothing is left. `onReply` gets each reply, or refusal. */
export function send(onReply = () => {}) {
  sending = sending.catch(() => {}).then(() => drain(onReply));
  return sending;
}

export const isEmpty = async () => (await store.read(PREFIX, 1)).length === 0;

async function drain(onReply) {
  for (;;) {
    const [next] = await store.read(PREFIX, 1);
    if (!next) return;
    const reply = await post(next.path, new Blob(next.chunks), { quietly: true }).catch((refusal) => refusal);
    onReply(reply);
    if (reply.status === FORBIDDEN) throw reply; // kept, for a new link to the same visit
    await store.write([], [next.id]);
  }
}
