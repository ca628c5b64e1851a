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

if [ -e "$WORK/agents/$PABLO_AGENT" ]; then
  . "$WORK/agents/$PABLO_AGENT"
else
  echo "$PABLO_AGENT has looked"
fi
