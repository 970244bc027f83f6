// Records the microphone as uncompressed WAV.

// These would reshape the very qualities that are measured.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const HIGHEST_RATE = 48000;

const ADVICE = {
  NotAllowedError:
    "The microphone is blocked. Allow it for this page, beside the address bar or in your " +
    "system’s privacy settings, and try again.",
  NotFoundError: "No microphone was found. Connect one and try again.",
  NotReadableError: "The microphone is busy. Close other programs that use it and try again.",
};

export class Recorder {
  #blocks = [];
  #length = 0;
  #stream;
  #context;

  /** `onBlock` gets each block's peak, from 0 to 1. `onLost` is called if the microphone goes. */
  static async start(onBlock, onLost) {
    const recorder = new Recorder();
    try {
      await recorder.#open(onBlock, onLost);
    } catch (error) {
      recorder.#close();
      const advice = ADVICE[error.name] ?? `The microphone could not be opened (${error.message}).`;
      throw new Error(`${advice} You can also choose a file.`);
    }
    return recorder;
  }

  get seconds() {
    return this.#length / this.#context.sampleRate;
  }

  latest(seconds) {
    const count = Math.ceil((seconds / this.seconds) * this.#blocks.length);
    return wav(this.#blocks.slice(-count), this.#context.sampleRate);
  }

  /** Releases the microphone, and returns the recording. */
  stop() {
    this.#close();
    return wav(this.#blocks, this.#context.sampleRate);
  }

  async #open(onBlock, onLost) {
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: UNPROCESSED });
    this.#stream.getAudioTracks()[0].onended = onLost;
    this.#context = new AudioContext();
    if (this.#context.sampleRate > HIGHEST_RATE) {
      // A studio rate would reach the size limit long before the time limit.
      this.#context.close();
      this.#context = new AudioContext({ sampleRate: HIGHEST_RATE });
    }
    await this.#context.audioWorklet.addModule("capture.js");
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const capture = new AudioWorkletNode(this.#context, "capture", mono);
    capture.port.onmessage = ({ data }) => {
      if (!this.#stream.active) return;
      this.#blocks.push(Int16Array.from(data, toInteger));
      this.#length += data.length;
      onBlock(data.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0));
    };
    this.#context.createMediaStreamSource(this.#stream).connect(capture);
    await this.#context.resume();
  }

  #close() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    this.#context?.close();
  }
}

function toInteger(sample) {
  return Math.round(Math.max(-1, Math.min(1, sample)) * 32767);
}

function wav(blocks, rate) {
  const bytes = blocks.reduce((sum, block) => sum + block.byteLength, 0);
  const [pcm, channels, bytesPerFrame, bits] = [1, 1, 2, 16];
  const header = [
    "RIFF", Uint32Array.of(36 + bytes), "WAVE",
    "fmt ", Uint32Array.of(16), Uint16Array.of(pcm, channels),
    Uint32Array.of(rate, rate * bytesPerFrame), Uint16Array.of(bytesPerFrame, bits),
    "data", Uint32Array.of(bytes),
  ];
  return new Blob([...header, ...blocks], { type: "audio/wav" });
}
