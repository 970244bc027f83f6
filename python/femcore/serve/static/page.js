// Holds the takes, which the server never keeps, and asks the server to draw them.
import { LiveView } from "./live.js";
import { Recorder } from "./recorder.js";
import { post } from "./server.js";
import settings from "./settings.js";

const NEARLY_SILENT =
  "The microphone was silent or nearly so. Check that it is not muted, and that the browser " +
  "uses the right one.";

const element = (id) => document.getElementById(id);

/** Each has a `record` as in the saved file, and a `player` unless it was loaded from one. */
let takes = [];
let recorder = null;
let live = null;
let drawings = 0;
let queue = Promise.resolve();

function scores(chosen = takes) {
  return JSON.stringify({
    format: settings.format,
    version: settings.version,
    goal: element("has-goal").checked ? element("goal").valueAsNumber : null,
    hide_score: element("hide-score").checked,
    numbered: element("numbered").checked,
    takes: chosen.map((take) => take.record),
  });
}

function today() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
}

function say(text) {
  element("status").textContent = text;
}

function complain(text) {
  const problem = element("problem");
  problem.textContent += (problem.textContent && "\n") + text;
  say("");
  problem.scrollIntoView({ block: "nearest" });
}

function clearMessages() {
  element("problem").textContent = "";
  say("");
}

/** Runs jobs in turn, so that takes keep their order. */
function attempt(failure, job, advice = "") {
  queue = queue.then(job).catch((error) => complain(`${failure}: ${error.message}. ${advice}`));
}

function showOptions() {
  const goal = element("goal").valueAsNumber;
  const text = `${goal > 0 ? "+" : ""}${goal.toFixed(1)}`.replace("-", "−");
  element("goal-value").textContent = text;
  element("goal").setAttribute("aria-valuetext", text);
  element("goal-slider").hidden = !element("has-goal").checked;
  element("goal-options").hidden = element("hide-score").checked;
  element("download").disabled = element("save").disabled = !takes.length;
}

async function draw() {
  showOptions();
  const [drawing, drawn] = [++drawings, [...takes]];
  const html = await (await post("results", scores(drawn))).text();
  if (drawing !== drawings) return;
  const results = element("results");
  const opened = [...results.querySelectorAll("details[open]")].map(({ id }) => id);
  results.innerHTML = html; // The server has escaped everything that came from a user or a file.
  for (const id of opened) element(id)?.setAttribute("open", "");
  for (const slot of results.querySelectorAll(".controls")) {
    addControls(slot, drawn[slot.dataset.take - 1], `take ${slot.dataset.take}`);
  }
  element("empty").hidden = drawn.length > 0;
}

function redraw() {
  draw().catch((error) => {
    // What is shown may be what the user has just asked to hide.
    element("results").replaceChildren();
    clearMessages();
    complain(`Your takes are kept, but could not be drawn: ${error.message}.`);
  });
}

function addControls(slot, take, name) {
  const remove = Object.assign(document.createElement("button"), { textContent: "Remove" });
  remove.setAttribute("aria-label", `Remove ${name}`);
  remove.onclick = () => {
    if (!confirm(`Remove ${name} from this page?`)) return;
    takes = takes.filter((other) => other !== take);
    if (take.player) URL.revokeObjectURL(take.player.src);
    element("outcome").focus({ preventScroll: true });
    say("The take is removed.");
    redraw();
  };
  take.player?.setAttribute("aria-label", `Replay ${name}`);
  slot.append(...[take.player, remove].filter(Boolean));
}

function requireRoom(count) {
  if (takes.length + count > settings.mostTakes) {
    throw new Error(`the page holds up to ${settings.mostTakes} takes`);
  }
}

function requireSize(file, megabytes) {
  if (file.size > megabytes * 1e6) throw new Error(`it is larger than ${megabytes} MB`);
}

function addTake(audio, name, advice) {
  const job = async () => {
    requireRoom(1);
    requireSize(audio, settings.mostMegabytes);
    say("Listening to the take…");
    const record = { ...(await (await post("take", audio)).json()), name, date: today() };
    const player = Object.assign(new Audio(URL.createObjectURL(audio)), { controls: true });
    // femcore reads some formats that browsers cannot play.
    player.onerror = () => (player.hidden = true);
    takes.push({ record, player, unsaved: true });
    await draw();
    say(`Take ${takes.length} is ready.`);
    element("results").querySelector(".facts")?.scrollIntoView({ block: "nearest" });
  };
  attempt(`${name ? `“${name}”` : "That take"} was not scored`, job, advice);
}

function loadScores(file) {
  attempt(`“${file.name}” was not loaded`, async () => {
    requireSize(file, settings.mostSavedMegabytes);
    const saved = await (await post("scores", file)).json();
    const held = new Set(takes.map(({ record }) => JSON.stringify(record)));
    const added = saved.takes.filter((record) => !held.has(JSON.stringify(record)));
    requireRoom(added.length);
    takes = [...added.map((record) => ({ record })), ...takes];
    takes.sort((a, b) => (a.record.date ?? "").localeCompare(b.record.date ?? ""));
    // Loading never reveals what is hidden.
    element("hide-score").checked ||= saved.hide_score;
    element("numbered").checked ||= saved.numbered;
    if (saved.goal !== null && !element("has-goal").checked) {
      element("has-goal").checked = true;
      element("goal").value = saved.goal;
    }
    await draw();
    say(`Loaded ${added.length} ${added.length === 1 ? "take" : "takes"}.`);
  });
}

function addFiles(files) {
  clearMessages();
  for (const file of files) {
    if (file.type === "application/json") loadScores(file);
    else addTake(file, file.name.toWellFormed());
  }
}

function offer(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

function showRecording(on) {
  element("record").textContent = on ? "Stop" : "Record";
  element("recorder").classList.toggle("recording", on);
  element("live").hidden = !on;
}

async function startRecording() {
  clearMessages();
  for (const { player } of takes) player?.pause();
  say("Waiting for the microphone…");
  element("record").setAttribute("aria-disabled", "true");
  live = new LiveView();
  const onBlock = (peak) => {
    if (!recorder) return;
    live.update(recorder, peak);
    if (recorder.seconds > settings.mostMinutes * 60 - 1) stopRecording();
  };
  try {
    recorder = await Recorder.start(onBlock, stopRecording);
    showRecording(true);
    say("Recording. Press Stop when you have finished.");
  } catch (error) {
    complain(error.message);
  }
  element("record").removeAttribute("aria-disabled");
}

function stopRecording() {
  if (!recorder) return;
  const audio = recorder.stop();
  recorder = null;
  showRecording(false);
  addTake(audio, "", live.heardSound ? "" : NEARLY_SILENT);
}

function onChoice(button, input, use) {
  element(button).onclick = () => element(input).click();
  element(input).onchange = ({ target }) => {
    use([...target.files]);
    target.value = ""; // so that the same file can be chosen again
  };
}

element("record").onclick = ({ currentTarget }) => {
  if (recorder) stopRecording();
  else if (!currentTarget.hasAttribute("aria-disabled")) startRecording();
};
onChoice("choose", "audio-files", addFiles);
onChoice("load", "scores-file", (files) => {
  clearMessages();
  files.forEach(loadScores);
});
element("download").onclick = () =>
  attempt("The report was not made", async () => {
    offer(await (await post("report", scores())).blob(), `voice-report-${today()}.html`);
  });
element("save").onclick = () => {
  // Without the server, so that scores can be saved even after it has stopped.
  offer(new Blob([scores()], { type: "application/json" }), `voice-scores-${today()}.json`);
  for (const take of takes) take.unsaved = false;
};
for (const id of ["hide-score", "numbered", "has-goal", "goal"]) element(id).onchange = redraw;
element("goal").oninput = showOptions;

addEventListener("dragover", (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  addFiles([...event.dataTransfer.files]);
});
addEventListener("beforeunload", (event) => {
  if (recorder || takes.some((take) => take.unsaved)) event.preventDefault();
});

element("limits").textContent = `${settings.mostMinutes} minutes and ${settings.mostMegabytes} MB`;
showOptions();
