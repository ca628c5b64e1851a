#!/bin/sh
# Every agent of the stories. It records its call, then does what the story's agents/NAME says.
mkdir -p "$WORK/calls"
attempt=1
until mkdir "$WORK/calls/$PABLO_AGENT-$attempt" 2>/dev/null; do
  [ -d "$WORK/calls" ] || exit 1
  attempt=$((attempt + 1))
done
call=$WORK/calls/$PABLO_AGENT-$attempt
cat >"$call/prompt"
env >"$call/env"
echo $PPID >"$call/supervisor"
echo $$ >"$call/pid"

hold() {
  while [ -d "$WORK" ] && [ ! -e "$WORK/release" ]; do sleep 0.1; done
}

# Ends a phase of a workflow, with a summary and the envelope's other fields.
ok() { printf 'Here it is.\n{"status": "ok", "summary": "%s", %s}\n' "$1" "$2"; }
blocked() { printf '{"status": "blocked", "summary": "%s"}\n' "$1"; }

if [ -e "$WORK/agents/$PABLO_AGENT" ]; then
  . "$WORK/agents/$PABLO_AGENT"
else
  echo "$PABLO_AGENT has looked"
fi
