# shellcheck shell=bash source-path=SCRIPTDIR
# Loads the hook that suits this bash. Every bash script reads this file, so it stays small.
{ __sg_trace=${-//[^x]/} && builtin set +x; } 2>/dev/null

# The name of the shell stands in for the `s` flag, which is not set yet while BASH_ENV is read.
if [[ -z ${__sg_loaded+set} && ($- == *[cis]* || ${0##*[/-]} == "${BASH##*/}") ]]; then
  __sg_loaded='' __sg_hooks=$SHELLGUARD_HOOKS __sg_python=${SHELLGUARD_PYTHON-} __sg_is_old=''
  ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || __sg_is_old=yes

  __sg_describe_shell() {
    builtin printf 'dialect=bash\0functions='
    if [[ -n ${__sg_arm-} ]]; then builtin compgen -A function -X '_*'; else builtin declare -F; fi
    builtin printf '\0aliases='
    ! builtin shopt -q expand_aliases || builtin alias
    builtin printf '\0history='
    [[ -z ${__sg_send_history-} ]] || HISTTIMEFORMAT='' builtin history 1
    builtin printf '\0'
  }
  __sg_list_exported() { builtin compgen -e; }
  builtin . "$__sg_hooks/exchange.sh"

  case $- in
    *c*)
      __sg_check kind=sandbox "argument=$0" ${1+"${@/#/argument=}"} "line=$BASH_EXECUTION_STRING" ||
        builtin exit 126
      ;;
    *i*)
      builtin . "$__sg_hooks/terminal.sh"
      # shellcheck source=terminal.bash
      builtin . "$__sg_hooks/${__sg_is_old:+old-}terminal.bash"
      ;;
    *) builtin . "$__sg_hooks/piped.bash" ;;
  esac
elif [[ -n ${__sg_arm-} ]]; then
  __sg_install
fi

[[ -z $__sg_trace ]] || builtin set -x
