// The player, and the notice that results are being computed.

function audioOf(element) {
  return element.closest(".player").querySelector("audio");
}

function playFrom(element, seconds) {
  const audio = audioOf(element);
  if (!audio) return;
  audio.currentTime = seconds;
  audio.play();
}

document.addEventListener("click", ({ target, clientX }) => {
  const word = target.closest("[data-start]");
  if (word) playFrom(word, Number(word.dataset.start));
  const wave = target.closest(".wave");
  if (wave) {
    const { left, width } = wave.getBoundingClientRect();
    playFrom(wave, ((clientX - left) / width) * wave.dataset.seconds);
  }
});

for (const audio of document.querySelectorAll(".player audio")) {
  const player = audio.closest(".player");
  const wave = player.querySelector(".wave");
  const follow = () => {
    const now = audio.currentTime;
    wave?.style.setProperty("--played", `${(100 * now) / wave.dataset.seconds}%`);
    for (const word of player.querySelectorAll("[data-start]")) {
      word.classList.toggle("now", !audio.paused && word.dataset.start <= now && now < word.dataset.end);
    }
  };
  const keepUp = () => {
    follow();
    if (!audio.paused) requestAnimationFrame(keepUp);
  };
  audio.addEventListener("play", () => {
    for (const other of document.querySelectorAll("audio")) if (other !== audio) other.pause();
    keepUp();
  });
  audio.addEventListener("seeked", follow);
  audio.addEventListener("error", () => (player.querySelector(".unplayable").hidden = false));
}

// Asks ever more slowly, and stops after some minutes so that it does not keep a login alive.
async function awaitResults(notice) {
  let busy = false;
  document.addEventListener("input", ({ target }) => (busy ||= target.form?.method === "post"));
  // Or the reload would cancel a link that has just been followed.
  addEventListener("beforeunload", () => (busy = true));
  for (let pause = 400; pause < 30_000; pause *= 1.15) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const reply = await fetch(notice.dataset.progress, { redirect: "manual" }).catch(() => null);
    if (!reply?.ok) break;
    if ((await reply.json()).pending) continue;
    // A reload must not take away what someone is typing or hearing.
    busy ||= [...document.querySelectorAll("audio")].some((audio) => !audio.paused);
    if (!busy) return location.replace(location.pathname + location.search);
    break;
  }
  notice.classList.remove("working");
  notice.querySelector("a").hidden = false;
}

document.querySelectorAll("[data-progress]").forEach(awaitResults);
