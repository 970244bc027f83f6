// The level meter and the live pitch. Pitch comes from the tracker that scores the take.
import { post } from "./server.js";

const PITCH_EVERY_SECONDS = 0.1;
const PITCH_FROM_SECONDS = 0.6;
const TRACE_SECONDS = 6;
const [LOWEST_HZ, HIGHEST_HZ] = [60, 600];
// Long enough to read.
const HOLD_SECONDS = 1;
const FALL_DB_PER_BLOCK = 1.5;

const element = (id) => document.getElementById(id);

export class LiveView {
  #points = [];
  #askedAt = 0;
  #waiting = false;
  #heardAt = -Infinity;
  #clippedAt = -Infinity;
  #soundAt = -Infinity;

  constructor() {
    element("pitch").textContent = "–";
    element("elapsed").textContent = "0:00";
    element("level").value = element("level").min;
    this.#drawTrace(0);
  }

  /** Whether the level has ever been more than quiet. */
  get heardSound() {
    return this.#soundAt > -Infinity;
  }

  update(recorder, peak) {
    const now = recorder.seconds;
    const seconds = String(Math.floor(now % 60)).padStart(2, "0");
    element("elapsed").textContent = `${Math.floor(now / 60)}:${seconds}`;
    this.#showLevel(now, 20 * Math.log10(peak));
    this.#drawTrace(now);
    if (!this.#waiting && now - this.#askedAt >= PITCH_EVERY_SECONDS) this.#askPitch(recorder);
  }

  #showLevel(now, decibels) {
    const meter = element("level");
    meter.value = Math.max(decibels, meter.value - FALL_DB_PER_BLOCK);
    if (decibels > -0.2) this.#clippedAt = now;
    if (decibels > -40) this.#soundAt = now;
    const word = now - this.#soundAt < HOLD_SECONDS ? "clear" : "quiet";
    element("level-word").textContent = now - this.#clippedAt < HOLD_SECONDS ? "too loud" : word;
  }

  async #askPitch(recorder) {
    const now = (this.#askedAt = recorder.seconds);
    this.#waiting = true;
    // A failure is reported once, when the take is scored.
    const pitch = await post("pitch", recorder.latest(PITCH_FROM_SECONDS))
      .then((response) => response.json())
      .catch(() => null);
    this.#waiting = false;
    this.#points = this.#points.filter(({ at }) => now - at < TRACE_SECONDS);
    this.#points.push({ at: now, hz: pitch?.hz });
    if (pitch) {
      this.#heardAt = now;
      element("pitch").textContent = `${Math.round(pitch.hz)} Hz · ${pitch.note}`;
    } else if (now - this.#heardAt > HOLD_SECONDS) {
      element("pitch").textContent = "–";
    }
  }

  #drawTrace(now) {
    const path = this.#points.map(({ at, hz }, index) => {
      if (!hz) return "";
      const x = 100 * (1 - (now - at) / TRACE_SECONDS);
      const y = (100 * Math.log(HIGHEST_HZ / hz)) / Math.log(HIGHEST_HZ / LOWEST_HZ);
      return this.#points[index - 1]?.hz ? `L${x} ${y}` : `M${x} ${y}h0`;
    });
    element("trace").firstElementChild.setAttribute("d", path.join(""));
  }
}
