# shellcheck shell=bash
# Completes from bench's own help, so that it cannot fall behind.

_bench() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command=("${COMP_WORDS[1]}") choices=
  [[ ${COMP_WORDS[1]} == baseline ]] && command+=("${COMP_WORDS[2]}")

  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help | awk '/^  [a-z]/ { print $1 }' | uniq)
  elif [[ $COMP_CWORD == 2 && $before == baseline ]]; then
    choices=$("$program" baseline --help | awk '/^  baseline/ { print $2 }')
  elif [[ $before == --net ]]; then
    choices=$("$program" list | awk 'NR > 1 && NF == 0 { exit } NR > 1 && /^[^ ]/ { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("$program" help "${command[@]}" 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u)
  elif [[ $before =~ ^--[a-z-]+$ ]]; then
    choices=$("$program" help "${command[@]}" 2>/dev/null |
      grep -oE -m1 -- "$before [a-z0-9-]+(\|[a-z0-9-]+)+" | cut -d' ' -f2 | tr '|' ' ')
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _bench bench
