# A coding agent's hook: bash -p agent.bash PYTHON NO_OPINION AGENT [ROLE], with the event on standard input.
# With a ROLE it is sourced, and returns only if no checker can be reached.
LC_ALL=C IFS='' && set -f # the event copies several times faster as bytes, and unquoted
__sg_hooks=${BASH_SOURCE%/*} __sg_event=''

# Only -N reads a pipe in blocks.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 401)); then
  read -r -N 1000000000 __sg_event
  __sg_fields=(kind=agent "agent=$3" "role=${4-}" reads_blocks=yes)
else
  __sg_event=$(cat) __sg_fields=(kind=agent "agent=$3" "role=${4-}")
fi

. "$__sg_hooks/exchange.sh"
case $__sg_verb in
  allow) printf %s "$2" ;;
  copy) printf %s "$__sg_text" ;;
  *)
    export -n LC_ALL # a daemon may start from here
    SHELLGUARD_PYTHON=$1 __sg_fields=(kind=agent "agent=$3" "role=${4-}")
    # Status 2 is a denial to every agent. It would also throw away the prompt that a report is about.
    . "$__sg_hooks/common/follow-up.sh" && __sg_follow_up || [[ ${4-} == *report ]] || exit 2
    [[ $__sg_verb != down || -z ${4-} ]] || return 0
    [[ ${__sg_has_printed-} ]] || printf %s "$2"
    ;;
esac
exit 0
