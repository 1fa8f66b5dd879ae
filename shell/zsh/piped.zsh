# Guards a zsh that reads its commands from a pipe.
builtin . "$__sg_hooks/zsh/lines.zsh"

__sg_before_line() {
  typeset -g __sg_refused=
  __sg_check_line "$3" kind=sandbox || __sg_refused=yes
}

# The DEBUG trap. Setting errexit there means "skip this command".
typeset -g __sg_skip_command='if [[ -n ${__sg_refused-} && $ZSH_EVAL_CONTEXT != *shfunc* ]]; then
  builtin setopt errexit
fi'
