// What both pages do before and after the interview.

import * as outbox from "./outbox.js";
import { config, progress, show, sleep } from "./screen.js";
import { Refused } from "./server.js";
import { Sound } from "./sound.js";

const MICROPHONE_PATIENCE = 12_000;

/** Runs a page, in one window only: the newest, since an old one is easily forgotten. */
export function run(main) {
  if (!(navigator.locks && navigator.mediaDevices && window.MediaRecorder && AbortSignal.timeout)) {
    const words = ["Please open your link in an up-to-date Chrome, Safari or Firefox, or speak to your study team."];
    return show({ title: "This browser cannot record", words });
  }
  const held = () => main().catch(failed).then(() => new Promise(() => {}));
  navigator.locks.request(`visit-${config.visit}`, { steal: true }, held).catch(() => location.replace("?moved"));
}

async function failed(error) {
  progress();
  if (error instanceof Refused) return show({ title: "We have to stop here", words: [error.message] });
  reportError(error);
  await show({
    title: "Something went wrong",
    words: ["If it happens again, please speak to your study team."],
    buttons: { again: "Try again" },
  });
  location.reload();
}

/** Two people may share a tablet. */
export async function confirmWho() {
  if (!config.name) return;
  const title = `Are you ${config.name}?`;
  if ((await show({ title, buttons: { yes: "Yes", no: "No" } })) === "no") {
    throw new Refused(0, `This link is only for ${config.name}. Everyone in the study has their own.`);
  }
}

/** Call it straight after a press. */
export async function openSound() {
  for (;;) {
    show({ title: "Please allow the microphone", words: ["If a question about it appears, choose Allow."] });
    try {
      return await Sound.open();
    } catch (error) {
      const advice =
        error.name === "NotAllowedError"
          ? "Tap the small symbol beside the address at the top, and set Microphone to Allow."
          : "Check that one is plugged in, and that no call or other program is using it.";
      await show({ title: "We cannot use the microphone", words: [advice], buttons: { again: "Try again" } });
    }
  }
}

export async function checkMicrophone(sound) {
  for (let tries = 1; !(await hearsVoice(sound)); tries++) {
    const pressed = await show({
      title: "We could not hear you",
      words: ["Move a little closer, and check that nothing covers the microphone."],
      buttons: { again: "Try again" },
      asides: tries > 1 ? { anyway: "Go on anyway" } : {},
    });
    if (pressed === "anyway") return;
  }
  await show({ title: "We can hear you well", buttons: { next: "Next" } });
}

async function hearsVoice(sound) {
  const words = ["Say this out loud:", "“Hello, I am ready to begin.”"];
  show({ title: "Let us check the microphone", words, mood: "speaking", meter: true });
  const start = performance.now();
  let [loud, last] = [0, sound.heardAt];
  while (performance.now() - start < MICROPHONE_PATIENCE) {
    await sound.during(sleep(100));
    if (sound.heardAt !== last) [loud, last] = [loud + 1, sound.heardAt];
    // More than a tap on the screen, and then long enough for them to have finished.
    if (loud >= 5 && performance.now() - last > 700) break;
  }
  return loud >= 5;
}

export async function sendAll() {
  progress();
  if (!(await outbox.isEmpty())) {
    show({
      title: "Sending your answers",
      words: ["Please leave this page open until it says that you can close it.", "It needs the internet."],
    });
    await outbox.send();
  }
}

/** The last screen, which comes only when the server has everything. */
export async function finish(title, words) {
  await sendAll();
  show({ title, words: [words, "You can close this page."] });
}
