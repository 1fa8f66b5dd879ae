# `shellguard run` points ZDOTDIR here. The user's own ZDOTDIR is in force while their start-up files
# are read, and this folder again afterwards, for the shells that this one starts.
typeset -g __sg_run_folder="$ZDOTDIR"
if [[ -n ${SHELLGUARD_ZDOTDIR-} ]]; then ZDOTDIR=$SHELLGUARD_ZDOTDIR; else builtin unset ZDOTDIR; fi
[[ ! -r ${ZDOTDIR-$HOME}/.zshenv ]] || builtin . "${ZDOTDIR-$HOME}/.zshenv"

__sg_after_startup() {
  [[ ${ZDOTDIR-} == "$__sg_run_folder" ]] || builtin export SHELLGUARD_ZDOTDIR="${ZDOTDIR-}"
  builtin export ZDOTDIR="$__sg_run_folder"
  builtin . "$SHELLGUARD_HOOKS/hook.zsh"
}

if [[ ! -o interactive && ! -o login ]]; then
  __sg_after_startup "$@"
elif [[ -n ${ZSH_EXECUTION_STRING+set}${ZSH_SCRIPT-} ]]; then
  # The first command that comes from no start-up file.
  builtin trap '[[ $ZSH_EVAL_CONTEXT == file* ]] || { builtin trap - DEBUG; __sg_after_startup "$@" }' DEBUG
elif [[ -o interactive ]]; then
  builtin sched +0 __sg_after_startup # before the first prompt
else
  builtin . "$SHELLGUARD_HOOKS/hook.zsh"
  preexec_functions+=(__sg_after_startup)
fi
