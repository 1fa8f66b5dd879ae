# Guards a zsh that reads its commands from a pipe.
builtin . "$__sg_hooks/zsh/lines.zsh"

__sg_before_line() {
  builtin setopt local_options no_local_traps
  typeset -g __sg_refused=
  __sg_check_line "$3" kind=sandbox can_ask=yes && return 0
  __sg_refused=yes
  # In a DEBUG trap, setting errexit means "skip this command".
  builtin trap 'if [[ -n $__sg_refused && $ZSH_EVAL_CONTEXT != *shfunc* ]]; then builtin setopt errexit; fi' DEBUG
}
