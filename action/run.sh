#!/usr/bin/env bash
# Turns the action's inputs into a command line. Each input becomes exactly one argument, whatever
# characters it holds.
set -euo pipefail
# shellcheck source=action/common.sh
source "$GITHUB_ACTION_PATH/action/common.sh"

args=("$INPUT_COMMAND")

# Refuses the input $1 unless the command is one of $2. Ignoring it would hide a mistake.
only_for() {
  [[ " $2 " == *" $INPUT_COMMAND "* ]] || fail "The input '$1' is not for the command '$INPUT_COMMAND'."
}

# `option` and `switch` take an input's name, its value, and the commands that accept it.
option() {
  if [[ -n $2 ]]; then
    only_for "$1" "$3"
    args+=("--$1=$2")
  fi
}

switch() {
  case "$2" in
    true | True | TRUE)
      only_for "$1" "$3"
      args+=("--$1")
      ;;
    false | False | FALSE | '') ;;
    *) fail "The input '$1' must be true or false." ;;
  esac
}

case "$INPUT_COMMAND" in
  ci) ;;
  affected) INPUT_OUT=${INPUT_OUT:-playcal-plan} ;;
  integrity) args+=(--gate) ;; # the step fails only if the config says `integrity.damage: fail`
  publish) [[ -n $INPUT_REPORT ]] || fail "The command 'publish' needs the input 'report'." ;;
  *) fail "The input 'command' must be ci, affected, integrity or publish." ;;
esac

option config "$INPUT_CONFIG" 'ci affected integrity publish'
option out "$INPUT_OUT" 'ci affected'
option base "$INPUT_BASE" 'ci affected integrity'
option head "$INPUT_HEAD" 'ci affected integrity'
switch all "$INPUT_ALL" 'ci affected integrity'
option project "$INPUT_PROJECT" 'affected integrity'
option granularity "$INPUT_GRANULARITY" affected
option shards "$INPUT_SHARDS" affected
option plan "$INPUT_PLAN" ci
option report-id "$INPUT_REPORT_ID" ci
switch dry-run "$INPUT_DRY_RUN" 'ci publish'
if [[ -n $INPUT_REPORT ]]; then
  only_for report publish
  args+=(-- "$INPUT_REPORT")
fi

code=0
playcal-ci "${args[@]}" || code=$?
echo "exit-code=$code" >>"$GITHUB_OUTPUT"
# playcal-ci sets the verdict itself, unless it stopped too early, for example on a wrong argument.
if [[ $INPUT_COMMAND == ci && $code -gt 1 ]] && ! grep -q '^verdict=' "$GITHUB_OUTPUT"; then
  echo verdict=error >>"$GITHUB_OUTPUT"
fi
exit "$code"
