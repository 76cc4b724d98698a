// The page that asks and listens. The server decides what comes next; this plays, records and sends.

import * as outbox from "./outbox.js";
import { begin, newSound, note, place, press, settle } from "./place.js";
import { config, progress, show, sleep } from "./screen.js";
import { MOVED_ON, post } from "./server.js";
import { SoundLost } from "./sound.js";
import { checkMicrophone, confirmWho, finish, openSound, run, sendAll } from "./steps.js";

const CHUNK = 500;
const LAST_WORD = 300; // a press often comes before the last syllable has ended
const LONGEST_ANSWER = 4 * 60_000; // after which they have probably walked away
const NUDGE_AFTER = 8000;
const STILL_IN_MIND = 2 * 60_000; // an answer can be carried on with after a break this short

const REPEATS = { repeat: "Say the question again", slower: "Speak more slowly" };
const SKIP = { skip: "Skip this question" };
const BREAK = { pause: "Take a break" };

const isAsking = (view) => ["answer", "yes_no"].includes(view?.then);

run(async () => {
  outbox.send().catch(() => {});
  await settle();
  for (;;) {
    if (config.closed) {
      if (place.sounds.length) await press(null);
      if (!config.mayPractise) return finish("Your voice interview", config.closed);
      await sendAll();
    }
    const underWay = (isAsking(place.view) || place.view?.then === "wait") && !place.view.practice;
    const view = await sitting(await (underWay && !config.closed ? comeBack() : welcome()));
    if (view?.then === "end" && !view.practice) return finish("Thank you", view.display);
  }
});

/** Resolves with whether it is to be a practice. */
async function welcome() {
  await note({ view: null });
  progress();
  const pressed = await show({
    title: config.closed ? "Your voice interview" : `Welcome${config.name && ", "}${config.name}`,
    words: config.closed
      ? [config.closed, "You can close this page."]
      : ["A voice will ask you some questions, and record your answers.", "Please sit somewhere quiet, for about fifteen minutes."],
    buttons: config.closed ? {} : { start: "Start" },
    asides: { practice: config.closed ? "Try a short practice" : "Try a short practice first" },
  });
  if (pressed === "practice") return true;
  await confirmWho();
  return false;
}

async function comeBack() {
  progress();
  const paused = place.view.then === "wait";
  const words = ["Your place has been kept.", "It is best to carry on within ten minutes."];
  await show({ title: paused ? "Taking a break" : "Welcome back", words, buttons: { on: "Carry on" } });
  return false;
}

/** From turning the microphone on until turning it off. Gives the last reply. */
async function sitting(practice) {
  const sound = await openSound();
  try {
    if (!place.view) {
      await checkVolume(sound);
      await checkMicrophone(sound);
    }
    if (!canGoOn()) {
      if (isAsking(place.view)) await press(null);
      const wasTheLast = place.view?.then === "end" && place.view.turn;
      if (!wasTheLast) await begin(practice);
    }
    while (place.view) {
      const { view } = place;
      progress([view.practice && "Practice", view.progress].filter(Boolean).join(": "));
      if (place.phase !== "answering") await speak(sound, view);
      if (!isAsking(view)) return view;
      await press(await (view.then === "answer" ? answer(sound, view) : choose(view)));
    }
  } catch (error) {
    if (error.status === MOVED_ON) await note({ view: null });
    else if (!(error instanceof SoundLost)) throw error;
  } finally {
    sound.close();
  }
}

/** Whether a question that was broken off can be taken up just where it was. */
function canGoOn() {
  const { view, phase, at } = place;
  if (!isAsking(view) || Date.now() - at > STILL_IN_MIND) return false;
  if (phase === "playing") return !view.once;
  return !(phase === "answering" && view.seconds);
}

async function checkVolume(sound) {
  const screen = { title: "Let us check the volume", words: ["Use the buttons on your device to make the voice easy to hear."] };
  show(screen);
  const sample = await post("sample");
  for (let pressed = "again"; pressed === "again"; ) {
    show({ ...screen, mood: "listening" });
    await sound.play(sample);
    pressed = await show({ ...screen, buttons: { next: "I can hear it well" }, asides: { again: "Play it again" } });
  }
}

async function speak(sound, view) {
  if (!view.speaks) return;
  show({ title: "One moment" });
  const prompt = await sound.during(post(`prompt/${view.turn}`));
  await note({ phase: "playing" });
  show({ title: "Please listen", words: [view.display], mood: "listening" });
  await sound.play(prompt);
}

/** The button that was pressed, on the screen itself or among its other choices. */
async function withChoices(screen, choices) {
  for (;;) {
    const pressed = await show({ ...screen, asides: { choices: "Repeat, skip or stop" } });
    if (pressed !== "choices") return pressed;
    const chosen = await show({
      title: "What would you like to do?",
      buttons: { back: "Go back to the question" },
      asides: { ...choices, withdraw: "Leave the study" },
    });
    if (chosen !== "back") return chosen;
  }
}

async function choose(view) {
  const screen = { title: view.display, buttons: { yes: "Yes", no: "No" } };
  const pressed = await withChoices(screen, { ...REPEATS, ...BREAK });
  show({ title: "One moment" });
  return pressed;
}

async function answer(sound, view) {
  const resumed = place.sounds.length > 0;
  const stop = sound.record(CHUNK, newSound());
  const started = performance.now();
  // Nobody is hurried; but whoever is waiting for the next question must be shown the button.
  const nudge = setInterval(() => {
    const quiet = performance.now() - Math.max(sound.heardAt, started);
    document.body.classList.toggle("quiet", quiet > NUDGE_AFTER);
  }, 500);
  try {
    note({ phase: "answering" });
    const screen = { title: resumed ? "Please carry on" : "Speak now", mood: "speaking", meter: true };
    const pressing = view.seconds
      ? withChoices({ ...screen, words: [view.display, "Keep going until you hear the tone."] }, { ...SKIP, ...BREAK })
      : withChoices({ ...screen, words: [view.cue || view.display], buttons: { done: "I have finished" } }, { ...REPEATS, ...SKIP, ...BREAK });
    const time = view.seconds ? sleep(view.seconds * 1000) : sleep(LONGEST_ANSWER).then(() => "pause");
    const pressed = await sound.during(Promise.race([pressing, time]));
    show({ title: "One moment" });
    if (pressed) await sleep(LAST_WORD);
    await stop();
    if (!pressed) {
      sound.tone();
      await sleep(700);
    }
    return pressed ?? "done";
  } finally {
    clearInterval(nudge);
    await stop();
  }
}
