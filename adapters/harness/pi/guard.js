// An extension that applies the rules of ../guard.js, which pablo puts before it.

// A line of grep's output begins with its file, and then ":12: " for a match or "-12- " for its surroundings.
function isFromSecret(line) {
  return [...line.matchAll(/[:-]\d+[:-] /g)].some(({ index }) => isSecret(line.slice(0, index)));
}

export default function (pi) {
  pi.on("tool_call", ({ toolName, input }) => {
    if (toolName === "bash") return;
    const reason = refusal(input.path ?? ".", toolName === "edit" || toolName === "write");
    if (reason) return { block: true, reason };
  });
  pi.on("tool_result", ({ toolName, content, isError }) => {
    if (toolName !== "grep" || isError) return;
    const lines = content.flatMap(({ text }) => text.split("\n")).filter((line) => !isFromSecret(line));
    return { content: [{ type: "text", text: lines.join("\n").trim() || "No matches found" }], details: {} };
  });
}
