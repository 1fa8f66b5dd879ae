# Checks each line that a long-lived zsh reads. The file that loads this one defines __sg_before_line.
builtin . "$__sg_hooks/common/follow-up.sh"
typeset -g __sg_shell=$$.$RANDOM __sg_turn=0

# Takes the line as preexec has it, with its aliases expanded, and then more fields for the request.
__sg_check_line() {
  local __sg_aliases_expanded=
  # Text that is parsed only as it runs still has its aliases.
  [[ $1 == *([\$\<\>=]\(|\`|eval)* ]] || __sg_aliases_expanded=yes
  ((++__sg_turn))
  __sg_check "${@:2}" "line=$1"
}

__sg_install() {
  typeset -ga preexec_functions
  preexec_functions=(__sg_before_line ${preexec_functions:#__sg_before_line})
}
__sg_install
