# Loads the hook that suits this zsh.

# The functions that a file defines keep these options, whatever the user sets.
__sg_load() { builtin emulate zsh -o no_aliases -o no_xtrace -c "builtin . ${(q)__sg_hooks}/zsh/$1" }

if [[ -z ${__sg_loaded+set}${ZSH_SCRIPT-} ]]; then
  typeset -g __sg_loaded= __sg_hooks="$SHELLGUARD_HOOKS"
  typeset -g +x __sg_loaded # under allexport, children would take themselves for hooked
  if [[ -n ${ZSH_EXECUTION_STRING+set} ]]; then
    __sg_fields=(kind=sandbox "argument=$ZSH_ARGZERO" "${@/#/argument=}" "line=$ZSH_EXECUTION_STRING")
    __sg_load command.zsh || builtin exit 126
  elif [[ -o interactive ]]; then
    __sg_load terminal.zsh
  else
    __sg_load piped.zsh
  fi
elif [[ -n ${__sg_shell-} ]]; then
  __sg_install
fi
