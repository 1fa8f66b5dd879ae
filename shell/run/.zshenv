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
else
  # The first command that comes from no file, or the first prompt, marks the end of the start-up files.
  builtin trap 'case $ZSH_EVAL_CONTEXT in file*) ;; *) builtin trap - DEBUG; __sg_after_startup "$@" ;; esac' DEBUG
fi
