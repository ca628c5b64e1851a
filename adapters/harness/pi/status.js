// An extension for a person's session. It keeps a file in FOLDER, which pablo defines before it, that says whether pi is working.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export default function (pi) {
  const file = join(FOLDER, process.pid + ".json");
  let procStart = "";
  try {
    procStart = readFileSync("/proc/self/stat", "utf8").split(") ").pop().split(" ")[19];
  } catch {}
  const note = (status) => {
    try {
      writeFileSync(file + ".new", JSON.stringify({ pid: process.pid, procStart, cwd: process.cwd(), status }));
      renameSync(file + ".new", file);
    } catch {} // the session matters more than the board
  };
  let working = false;
  pi.on("session_start", () => note("idle"));
  pi.on("agent_start", () => { working = true; note("busy"); });
  pi.on("agent_end", () => { working = false; note("idle"); });
  pi.on("ui_prompt_start", () => note("waiting"));
  pi.on("ui_prompt_end", () => note(working ? "busy" : "idle"));
  pi.on("session_shutdown", () => rmSync(file, { force: true }));
}
