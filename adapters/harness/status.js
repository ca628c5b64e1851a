// Keeps a file in FOLDER, which pablo defines before it, that says how a person's session stands. A harness's own hooks follow.
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const file = join(FOLDER, process.pid + ".json");
let procStart = "";
try {
  procStart = readFileSync("/proc/self/stat", "utf8").split(") ").pop().split(" ")[19];
} catch {}

// note takes "busy", "idle", or "waiting" for a permission or an answer.
function note(status, cwd = process.cwd()) {
  if (process.env.PABLO_AGENT) return; // a run that was started from within the session
  try {
    writeFileSync(file + ".new", JSON.stringify({ pid: process.pid, procStart, cwd, status }));
    renameSync(file + ".new", file);
  } catch {} // the session matters more than the board
}

const forget = () => rmSync(file, { force: true });
process.on("exit", forget);

