# shellcheck disable=SC2016,SC2064
# Guards a bash that reads its commands from a pipe.
builtin . "$__sg_hooks/bash/stepwise.bash"
__sg_kind=sandbox __sg_has_dropped='' __sg_is_reading='' __sg_command_number='' __sg_escape='\#'

__sg_before_command() {
  # Either the rest of the start-up files, or a script that bash could not yet tell from a pipe.
  if [[ -z $__sg_is_reading && ($- != *s* || ${#BASH_SOURCE[@]} != 1) ]]; then
    [[ ${FUNCNAME[1]-} != main ]] || __sg_stand_down
    return 0
  fi
  __sg_is_reading=yes
  if [[ -z $__sg_is_old && ${__sg_escape@P} != "$__sg_command_number" ]]; then
    __sg_command_number=${__sg_escape@P} __sg_line_checked=''
  fi
  [[ -o history && ${HISTFILE-}${HISTCONTROL-}${HISTIGNORE-}${HISTSIZE-} == 2 ]] || __sg_keep_history
  if [[ -n $__sg_has_dropped && -z $__sg_line_checked ]] && builtin set -o history && ((HISTCMD == __sg_mark)); then
    builtin printf '%s\n' 'shellguard: this line is hidden from history, so it cannot be checked.' >&9
  elif __sg_check_step; then
    return 0
  fi
  __sg_drop_line
}

# Surplus arguments to `shift` are one of the few errors that make bash give up all that it has read,
# and then read on. After that, BASH_COMMAND never changes again.
__sg_drop_line() {
  __sg_has_dropped=yes
  [[ -n $__sg_is_old ]] || __sg_refused_status || builtin shift 1 1
  builtin exit 126
}

__sg_refused_status() { return 126; }

# Before bash 5.1, HISTCMD reads 1 in a trap until history is switched on again.
__sg_mark_history() {
  builtin set -o history
  __sg_mark=$HISTCMD
}

# History is kept in memory only, and must miss no line.
__sg_keep_history() {
  builtin local __sg_size="${HISTSIZE-0}"
  HISTFILE='' HISTCONTROL='' HISTIGNORE='' HISTSIZE=2
  builtin export -n HISTFILE HISTCONTROL HISTIGNORE HISTSIZE
  builtin shopt -s cmdhist lithist
  [[ $__sg_size != 0 && -n $__sg_mark ]] || __sg_mark_history
  [[ -z $__sg_is_old ]] || __sg_line_checked=''
}

__sg_stand_down() {
  builtin trap - DEBUG
  builtin set +T +o history
}

__sg_start() {
  __sg_keep_history
  [[ $- == *s* ]] || __sg_mark=none # under BASH_ENV, HISTCMD already has the first line's number
  builtin set -T
}

# Passing "$_" leaves $_ as it was. The first redirect fails in a shell that has closed standard error.
__sg_trap='{ __sg_before_command "$_"; } 9>&2 2>/dev/null || __sg_before_command "$_" 9>/dev/null'

# This is one line, because history takes in all that follow it.
__sg_start && builtin trap "$__sg_trap" DEBUG
