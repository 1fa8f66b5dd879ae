# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034
# A coding agent's hook: bash -p agent.bash PYTHON NO_OPINION AGENT, with the agent's event on standard
# input. NO_OPINION is the reply that leaves the decision to the agent, for when no checker answers.
__sg_hooks=${0%/*} SHELLGUARD_PYTHON=$1 __sg_event=''
LC_ALL=C # bash copies bytes several times faster than characters

# -N reads in blocks, where other forms of `read` take a byte at a time.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 401)); then
  read -r -N 1000000000 __sg_event
else
  __sg_event=$(cat)
fi

__sg_fields=(kind=agent "agent=$3" "event=$__sg_event")
. "$__sg_hooks/exchange.sh"
# Every agent takes exit status 2 as a denial.
[[ $__sg_verb == allow ]] || { . "$__sg_hooks/follow-up.sh" && __sg_follow_up; } || exit 2
[[ -n ${__sg_has_printed-} ]] || printf %s "$2"
