// Requests are safe to repeat, so each is tried until the server has answered.

import { sleep, trouble } from "./screen.js";

export const FORBIDDEN = 403;
export const MOVED_ON = 409;
const NOT_READY = 202;
const SLOWEST_BYTES_A_MILLISECOND = 8;

export class Refused extends Error {
  constructor(status, message) {
    super(message ?? "Something went wrong. Please speak to your study team.");
    this.status = status;
  }
}

/** The reply, as JSON or as the bytes of a sound. `quietly` shows nothing while it is retried. */
export async function post(path, body, { quietly = false } = {}) {
  for (let tries = 1; ; tries++) {
    let notice = "The connection is down. Nothing is lost, and we will carry on when it is back.";
    try {
      const patience = 20_000 * Math.min(tries, 6) + (body?.size ?? 0) / SLOWEST_BYTES_A_MILLISECOND;
      const response = await fetch(path, { method: "POST", body, signal: AbortSignal.timeout(patience) });
      const { status } = response;
      if (status === NOT_READY) {
        notice = "Getting the questions ready. This can take a few minutes.";
      } else if (response.ok) {
        const isSound = response.headers.get("Content-Type").startsWith("audio/");
        const reply = await (isSound ? response.arrayBuffer() : response.json());
        if (!quietly) trouble("");
        return reply;
      } else if (status < 500 && status !== 408 && status !== 429) {
        if (!quietly) trouble("");
        throw new Refused(status, (await response.json().catch(() => ({}))).message);
      }
    } catch (error) {
      if (error instanceof Refused) throw error;
    }
    if (!quietly && tries > 1) trouble(notice);
    await sleep(Math.min(1000 * tries, 4000));
  }
}
