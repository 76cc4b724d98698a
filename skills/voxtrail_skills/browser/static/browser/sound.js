// The loudspeaker and the microphone.

import { level } from "./screen.js";

// The voice is measured, so the browser must not improve it.
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
// Chrome and Firefox record Opus, and Safari AAC.
const FORMATS = ["audio/webm;codecs=opus", "audio/ogg;codecs=opus", "audio/mp4"];
const BITS_A_SECOND = 96_000;
const QUIETEST_VOICE = -50; // dBFS, as the server judges it

/** A phone call, a locked screen or an unplugged headset took the sound away. */
export class SoundLost extends Error {}

export class Sound {
  /** When the microphone last heard something as loud as a voice. */
  heardAt = 0;

  /** Call it from a press: no browser lets a page make a sound before one. */
  static async open() {
    const context = new AudioContext();
    context.resume();
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ audio: RAW });
      await context.resume();
      return new Sound(context, stream);
    } catch (error) {
      context.close();
      throw error;
    }
  }

  constructor(context, stream) {
    Object.assign(this, { context, stream });
    this.lost = new Promise((_, reject) => {
      const [track] = stream.getAudioTracks();
      track.onended = track.onmute = () => reject(new SoundLost());
      context.onstatechange = () => context.state === "running" || reject(new SoundLost());
    });
    this.lost.catch(() => {});
    this.awake = navigator.wakeLock?.request("screen").catch(() => null);

    const analyser = new AnalyserNode(context, { fftSize: 4096 });
    this.source = context.createMediaStreamSource(stream);
    this.source.connect(analyser);
    const samples = new Float32Array(analyser.fftSize);
    this.watch = setInterval(() => {
      analyser.getFloatTimeDomainData(samples);
      const decibels = 10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 1e-9) / samples.length);
      if (decibels > QUIETEST_VOICE) this.heardAt = performance.now();
      level(Math.min(Math.max((decibels + 60) / 45, 0), 1));
    }, 100);
  }

  /** The promise's result, unless the sound is lost first. */
  during(promise) {
    return Promise.race([this.lost, promise]);
  }

  async play(bytes) {
    const buffer = await this.context.decodeAudioData(bytes.slice(0));
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.context.destination);
    source.start();
    await this.during(new Promise((resolve) => (source.onended = resolve)));
  }

  tone() {
    const oscillator = new OscillatorNode(this.context, { frequency: 660 });
    oscillator.connect(new GainNode(this.context, { gain: 0.25 })).connect(this.context.destination);
    oscillator.start();
    oscillator.stop(this.context.currentTime + 0.4);
  }

  /** Gives `keep` each chunk's bytes, number and end time. The function returned stops it. */
  record(every, keep) {
    const mimeType = FORMATS.find((format) => MediaRecorder.isTypeSupported(format));
    const recorder = new MediaRecorder(this.stream, { mimeType, audioBitsPerSecond: BITS_A_SECOND });
    const stopped = new Promise((resolve) => (recorder.onstop = resolve));
    let [kept, count] = [Promise.resolve(), 0];
    recorder.ondataavailable = ({ data }) => {
      if (!data.size) return;
      const [number, at] = [count++, performance.now()];
      // As bytes, because Safari cannot always store a Blob.
      kept = kept.then(async () => keep(await data.arrayBuffer(), number, at));
    };
    recorder.start(every);
    return async () => {
      if (recorder.state !== "inactive") recorder.stop();
      await stopped;
      await kept;
    };
  }

  close() {
    clearInterval(this.watch);
    this.stream.getTracks().forEach((track) => track.stop());
    if (this.context.state !== "closed") this.context.close();
    this.awake?.then((lock) => lock?.release());
  }
}
