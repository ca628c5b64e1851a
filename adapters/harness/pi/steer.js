// An extension that steers pi with the lines that pablo adds to a file, each a message as a JSON string.
import { readFileSync } from "node:fs";

export default function (pi) {
  let taken = 0;
  // pi waits for this after each step's tools, and then asks the model with what has been queued.
  pi.on("turn_end", async ({ message }) => {
    if (message.stopReason === "error" || message.stopReason === "aborted") return;
    const lines = readFileSync(process.env.PABLO_MESSAGES, "utf8").split("\n").slice(taken, -1);
    if (lines.length === 0) return;
    taken += lines.length;
    // One at a time, each would wait for another step.
    pi.sendMessage({ customType: "pablo", content: lines.map((line) => JSON.parse(line)).join("\n\n"), details: { count: lines.length }, display: true }, { deliverAs: "steer" });
  });
}
