// The page that records beside an Echo. It streams what it hears, stamped with the server's time.

import * as outbox from "./outbox.js";
import { config, show } from "./screen.js";
import { post, Refused } from "./server.js";
import { SoundLost } from "./sound.js";
import { checkMicrophone, confirmWho, finish, openSound, run } from "./steps.js";
import * as store from "./store.js";

const PIECE = 5000;
const LONGEST_TAKE = 55 * 60_000;
const CLOCK_READINGS = 5;

run(async () => {
  outbox.send().catch(() => {});
  if (config.closed) return finish("Your voice interview", config.closed);
  await show({
    title: `Welcome${config.name && ", "}${config.name}`,
    words: ["Alexa will ask the questions, and this page will record your answers.", "Put this device beside you, near your Echo."],
    buttons: { start: "Start" },
  });
  await confirmWho();
  for (let first = true; (await sitting(first)) !== "over"; first = false) {
    await show({
      title: "The recording has stopped",
      words: ["Before you go on with Alexa, start it again."],
      buttons: { again: "Record again" },
    });
  }
  await finish("Thank you", "The interview is over, and the recording has stopped.");
});

async function sitting(first) {
  const sound = await openSound();
  try {
    show({ title: "One moment" });
    const offset = await clockOffset();
    const { session, begun } = await post("pair");
    // After a reload Alexa is still talking, and every second counts.
    if (first && !begun) await checkMicrophone(sound);
    showRecording(begun);
    let outcome;
    do outcome = await take(sound, session, offset);
    while (outcome === "broken");
    return outcome;
  } catch (error) {
    if (!(error instanceof SoundLost)) throw error;
  } finally {
    sound.close();
  }
}

/** How far the server's clock is ahead of this one, by the quickest of a few round trips. */
async function clockOffset() {
  const readings = [];
  while (readings.length < CLOCK_READINGS) {
    const sent = Date.now();
    const { now } = await post("clock");
    readings.push({ trip: Date.now() - sent, offset: now - (sent + Date.now()) / 2 });
  }
  return readings.sort((a, b) => a.trip - b.trip)[0].offset;
}

let onScreen;
let stopPressed = () => {};

function showRecording(begun) {
  onScreen = begun;
  const screen = begun
    ? { title: "Recording", words: ["Answer Alexa as usual. Leave this page open: it will stop by itself."] }
    : { title: "Recording. Now say:", words: [`“Alexa, open ${config.invocation}.”`] };
  show({ ...screen, mood: "speaking", meter: true, asides: { stop: "Stop recording" } }).then(() => stopPressed());
}

/** One unbroken recording. Resolves with why it ended: "over", "stopped" or "broken". */
async function take(sound, session, offset) {
  let end, fail;
  const ended = new Promise((resolve, reject) => ([end, fail] = [resolve, reject]));
  stopPressed = () => end("stopped");
  const [wall, started] = [Date.now(), performance.now()];
  const serverTime = (at) => new Date(wall + offset + at - started).toISOString();
  let [previous, broken] = [started, false];

  const onReply = (reply) => {
    if (reply instanceof Refused) return fail(reply);
    if (reply.session !== session) return;
    if (reply.over || reply.idle) end(reply.over ? "over" : "stopped");
    else if (reply.begun && !onScreen) showRecording(true);
  };
  const stop = sound.record(PIECE, async (data, number, at) => {
    // A device that slept has lost sound, so nothing after that would lie where its time says.
    const slept = at - previous > 4 * PIECE || Math.abs(Date.now() - wall - (performance.now() - started)) > 2000;
    broken ||= slept;
    previous = at;
    if (broken || at - started > LONGEST_TAKE) end("broken");
    if (broken) return;
    const label = new URLSearchParams({ session, take: serverTime(started), number, end: serverTime(at) });
    await store.write([outbox.letter(`piece?${label}`, [data])]).catch(fail);
    outbox.send(onReply).catch(fail);
  });
  try {
    return await sound.during(ended);
  } finally {
    stopPressed = () => {};
    await stop();
  }
}
