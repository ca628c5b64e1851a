// An extension that calls the note of ../status.js, which pablo puts before it.
export default function (pi) {
  let working = false;
  pi.on("session_start", () => note("idle"));
  pi.on("agent_start", () => { working = true; note("busy"); });
  const settle = () => { working = false; note("idle"); };
  pi.on("agent_settled", settle);
  // An older pi has no such event. A newer one may go on from here, to try again or to compact.
  pi.on("agent_end", (_, ctx) => {
    setTimeout(() => {
      try {
        if (ctx.isIdle()) settle();
      } catch {} // its session has been replaced
    }, 100).unref();
  });
  pi.on("ui_prompt_start", () => note("waiting"));
  pi.on("ui_prompt_end", () => note(working ? "busy" : "idle"));
  pi.on("session_shutdown", forget);
}
