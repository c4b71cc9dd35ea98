// The controls of the Try it page. The server draws the transcript, the tool calls and the day.

import { newRequestKey, refresh, send } from "./app.js";
import { BrowserCall } from "./browser_call.js";
import { ownKey } from "./own_key.js";

const MICROPHONE_PROBLEMS = {
  NotAllowedError: "The browser was not allowed to use the microphone. Allow it beside the address, then call again.",
  NotFoundError: "No microphone was found.",
};
const element = (id) => document.getElementById(id);
const chat = element("chat");
let call = null;
let isSending = false;
let unanswered = null; // a message that got no answer: its words, and how many of ours the transcript had before it

const showLatest = () => element("transcript").scrollTo(0, element("transcript").scrollHeight);
const showStatus = (text) => (element("call-status").textContent = text);
const explain = (error) => MICROPHONE_PROBLEMS[error.name] ?? "The microphone could not be started.";
// A failed refresh is made up for by the next poll.
const update = () => refresh().catch(() => false);

function follow(conversation) {
  chat.elements.conversation.value = conversation;
  history.replaceState(null, "", `/try?conversation=${conversation}`);
  return update();
}

const ownMessages = () => [...element("transcript").querySelectorAll(".mine")];

function showProblem(text) {
  element("chat-problem").hidden = !text;
  element("chat-problem").textContent = text;
}

async function refusal(response) {
  if (response.status === 401) return "You have been signed out, so that was not sent. Reload the page to sign in.";
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return page.querySelector("#problem, #refusal p")?.textContent ?? "That was refused. Reload the page and try again.";
}

function arrived(typed) {
  unanswered = null;
  showProblem("");
  chat.elements.request_key.value = newRequestKey();
  if (chat.elements.text.value.startsWith(typed)) chat.elements.text.value = chat.elements.text.value.slice(typed.length);
}

// The transcript is the judge of whether an unanswered message arrived.
function lookForUnanswered() {
  if (unanswered && ownMessages().length > unanswered.before) arrived(unanswered.typed);
}

async function say(event) {
  event.preventDefault();
  const form = new FormData(chat, event.submitter);
  const typed = form.has("example") ? "" : form.get("text");
  if (isSending || !(form.get("example") ?? typed).trim()) return;
  isSending = true;
  const before = ownMessages().length;
  const response = await send(chat.action, [...form, ...Object.entries(ownKey() ?? {})]);
  const conversation = response?.ok && new URL(response.url).searchParams.get("conversation");
  isSending = false;
  if (conversation) {
    arrived(typed);
    await follow(conversation);
  } else if (response && response.status < 500) {
    showProblem(await refusal(response));
  } else {
    unanswered = { typed, before };
    showProblem("No answer came, so that may or may not have arrived. Sending it again is safe.");
    await update();
    lookForUnanswered();
  }
}

function showControls(isCalling) {
  for (const id of ["mute", "hang-up", "keypad"]) element(id).hidden = !isCalling;
  element("call").hidden = chat.hidden = isCalling;
  element("mute").textContent = "Mute";
  element(isCalling ? "hang-up" : "call").focus();
}

async function dial() {
  if (!navigator.mediaDevices) return showStatus("Browsers allow the microphone only on an https address or localhost.");
  const dialled = (call = new BrowserCall());
  showControls(true);
  showStatus("Calling…");
  dialled.addEventListener("conversation", ({ detail }) => follow(detail));
  dialled.addEventListener("speaking", ({ detail }) => {
    showStatus(detail ? "Speaking" : "Your turn");
    if (detail) update();
  });
  dialled.addEventListener("end", ({ detail }) => {
    showControls(false);
    showStatus(detail || "The call has ended.");
    update();
  });
  await dialled.start(ownKey()).catch((error) => dialled.end(explain(error)));
}

async function toggleMute({ target }) {
  const mutes = target.textContent === "Mute";
  target.textContent = mutes ? "Unmute" : "Mute";
  if (mutes) call.mute();
  else await call.unmute().catch((error) => call.end(explain(error)));
}

chat.addEventListener("submit", say);
element("transcript").addEventListener("live", showLatest);
element("transcript").addEventListener("live", lookForUnanswered);
element("call")?.addEventListener("click", dial);
element("mute")?.addEventListener("click", toggleMute);
element("hang-up")?.addEventListener("click", () => call.end());
element("keypad")?.addEventListener("click", ({ target }) => target.value && call.press(target.value));
showLatest();
