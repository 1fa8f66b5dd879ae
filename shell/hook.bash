# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154
# Loads the hook that suits this bash. Every bash script and `bash -c` parses this file, so it stays small.
{ __sg_flags=$- && builtin set +ax; } 2>/dev/null

# The name of the shell stands in for the `s` flag, which is not set yet while BASH_ENV is read.
if [[ ${__sg_loaded+set} ]]; then
  [[ ! ${__sg_arm-} ]] || __sg_install
elif [[ $- == *c* ]]; then
  __sg_loaded='' __sg_hooks=$SHELLGUARD_HOOKS
  __sg_fields=(kind=sandbox "argument=$0" ${1+"${@/#/argument=}"} "line=$BASH_EXECUTION_STRING")
  builtin . "$__sg_hooks/exchange.sh" || builtin :
  [[ $__sg_verb == allow ]] || { builtin . "$__sg_hooks/follow-up.sh" && __sg_follow_up; } || builtin exit 126
elif [[ $- == *[is]* || ${0##*[/-]} == "${BASH##*/}" ]]; then
  builtin . "$SHELLGUARD_HOOKS/lines.bash"
fi

[[ $__sg_flags != *[ax]* ]] || builtin set "-${__sg_flags//[^ax]/}"
