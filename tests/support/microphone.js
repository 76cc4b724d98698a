// A microphone that hears a faint room, and whatever a test passes to `say`.
(() => {
  let room;
  const openRoom = () => {
    const context = new AudioContext({ latencyHint: "playback" });
    const air = context.createGain();
    const hiss = new AudioBuffer({ length: 96000, sampleRate: 48000 });
    hiss.getChannelData(0).forEach((_, i, all) => (all[i] = (Math.random() - 0.5) / 1000));
    const source = new AudioBufferSourceNode(context, { buffer: hiss, loop: true });
    source.connect(air);
    source.start();
    return { context, air };
  };

  navigator.mediaDevices.getUserMedia = async () => {
    room ??= openRoom();
    return room.air.connect(room.context.createMediaStreamDestination()).stream;
  };

  window.say = async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const source = new AudioBufferSourceNode(room.context, { buffer: await room.context.decodeAudioData(bytes.buffer) });
    source.connect(room.air);
    source.start();
    await new Promise((resolve) => (source.onended = resolve));
  };

  // Nobody is listening to the page's own voice, so it may as well hurry.
  const start = AudioBufferSourceNode.prototype.start;
  AudioBufferSourceNode.prototype.start = function () {
    if (this.context !== room?.context && !this.loop) this.playbackRate.value = 16;
    start.call(this);
  };
})();
