// One screen at a time: a heading, a few words and, as a rule, one button.

const byId = (id) => document.getElementById(id);
// A hand that shakes presses twice, and the second press must not land on the next screen.
const SETTLE = 400;

export const config = JSON.parse(byId("config").textContent);
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

/** Resolves with the key of the button that is pressed. `buttons` and `asides` map keys to labels. */
export function show({ title, words = [], buttons = {}, asides = {}, mood = "", meter = false }) {
  document.body.className = mood;
  byId("title").textContent = title;
  byId("words").replaceChildren(...words.filter(Boolean).map((line) => element("p", line)));
  byId("meter").hidden = !meter;
  byId("title").focus({ preventScroll: true });
  scrollTo(0, 0);
  return new Promise((resolve) => {
    const fill = (id, labels) => {
      const made = Object.entries(labels).map(([key, label]) =>
        Object.assign(element("button", label), { disabled: true, onclick: () => resolve(key) }),
      );
      byId(id).replaceChildren(...made);
      sleep(SETTLE).then(() => made.forEach((button) => (button.disabled = false)));
    };
    fill("buttons", buttons);
    fill("asides", asides);
  });
}

export const progress = (words = "") => (byId("progress").textContent = words);
export const level = (share) => (byId("meter").firstElementChild.style.width = `${share * 100}%`);

export function trouble(words) {
  if (byId("trouble").textContent !== words) byId("trouble").textContent = words;
}
