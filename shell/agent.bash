# A coding agent's hook: bash -p agent.bash PYTHON NO_OPINION AGENT, with the event on standard input.
LC_ALL=C IFS='' && set -f # the event copies several times faster as bytes, and unquoted
__sg_hooks=${0%/*} __sg_event=''

# Only -N reads a pipe in blocks.
if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 401)); then
  read -r -N 1000000000 __sg_event
  __sg_fields=(kind=agent "agent=$3" reads_blocks=yes)
else
  __sg_event=$(cat) __sg_fields=(kind=agent "agent=$3")
fi

. "$__sg_hooks/exchange.sh"
case $__sg_verb in
  allow) printf %s "$2" ;;
  copy) printf %s "$__sg_text" ;;
  *)
    SHELLGUARD_PYTHON=$1 __sg_fields=(kind=agent "agent=$3")
    . "$__sg_hooks/common/follow-up.sh" && __sg_follow_up || exit 2 # a denial, to every agent
    [[ ${__sg_has_printed-} ]] || printf %s "$2"
    ;;
esac
