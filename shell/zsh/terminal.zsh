# Guards an interactive zsh.
builtin . "$__sg_hooks/zsh/lines.zsh"
builtin . "$__sg_hooks/common/terminal.sh"

__sg_before_line() {
  builtin setopt local_options local_traps
  local __sg_interrupted= __sg_unset
  builtin trap '__sg_interrupted=yes' INT QUIT
  __sg_check_line "$3" "kind=$__sg_kind" "typed=$1" "plain=${NO_COLOR-}" &&
    [[ -z $__sg_interrupted ]] && { [[ $__sg_text != *report=* ]] || __sg_must_report=1; return 0 }
  __sg_must_report=1 # the person may have chosen the safer command
  # Only an expansion error makes zsh drop the line.
  builtin unset __sg_unset
  { : ${__sg_unset?} } 2>/dev/null
}

# Puts the hook back if something replaces a list. zshaddhistory runs just before preexec.
__sg_join_lists() {
  typeset -ga precmd_functions zshaddhistory_functions
  __sg_install
  ((${precmd_functions[(Ie)__sg_at_prompt]})) || precmd_functions+=(__sg_at_prompt)
  ((${zshaddhistory_functions[(Ie)__sg_join_lists]})) || zshaddhistory_functions+=(__sg_join_lists)
}

__sg_at_prompt() {
  __sg_join_lists
  __sg_report
}

__sg_join_lists
