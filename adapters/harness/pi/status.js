// An extension that calls the note of ../status.js, which pablo puts before it.
export default function (pi) {
  let working = false;
  pi.on("session_start", () => note("idle"));
  pi.on("agent_start", () => { working = true; note("busy"); });
  pi.on("agent_end", () => { working = false; note("idle"); });
  pi.on("ui_prompt_start", () => note("waiting"));
  pi.on("ui_prompt_end", () => note(working ? "busy" : "idle"));
  pi.on("session_shutdown", forget);
}
