# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154,SC2034
# Guards a bash that reads its commands from a pipe.
builtin . "$__sg_hooks/follow-up.sh"
builtin . "$__sg_hooks/stepwise.bash"
__sg_kind=sandbox

# Before bash 5.1, HISTCMD reads 1 in a trap until history is switched on again.
__sg_mark_history() {
  builtin set -o history
  __sg_mark=$HISTCMD
}

# History is kept in memory only, and must miss no line.
__sg_keep_history() {
  HISTFILE='' HISTCONTROL='' HISTIGNORE='' HISTSIZE=2
  builtin export -n HISTFILE HISTCONTROL HISTIGNORE HISTSIZE
  builtin shopt -s cmdhist lithist
  __sg_mark_history
  __sg_line_checked=''
}

__sg_before_command() {
  # The rest of the start-up files, or a script on a bash that cannot tell it from a pipe that early.
  if [[ $- != *s* || -z ${__sg_reading-} && ${#BASH_SOURCE[@]} != 1 ]]; then
    [[ ${FUNCNAME[1]-} != main ]] || __sg_stand_down
    return 0
  fi
  __sg_reading=yes
  if ! [[ -o history && ${HISTFILE-}${HISTCONTROL-}${HISTIGNORE-}${HISTSIZE-} == 2 ]]; then
    __sg_keep_history
  fi
  __sg_check_step
}

__sg_stand_down() {
  builtin trap - DEBUG
  builtin set +T +o history
}

__sg_keep_history || builtin :; __sg_trap_commands __sg_before_command
