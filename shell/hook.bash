# Loads the hook that suits this bash.
{ __sg_flags=$- && builtin set +ax; } 2>/dev/null

if [[ ${__sg_loaded+set} ]]; then
  [[ ! ${__sg_arm-} ]] || __sg_install
elif [[ $- == *c* ]]; then
  __sg_loaded='' __sg_hooks=$SHELLGUARD_HOOKS
  builtin export BASH_ENV="${BASH_ENV:-$__sg_hooks/child.bash}" # Codex starts one login shell, then plain ones
  __sg_fields=(kind=sandbox "argument=$0" ${1+"${@/#/argument=}"} "line=$BASH_EXECUTION_STRING")
  builtin . "$__sg_hooks/exchange.sh" || builtin :
  [[ $__sg_verb == allow ]] || { builtin . "$__sg_hooks/common/follow-up.sh" && __sg_follow_up; } || builtin exit 126
elif [[ $- == *[is]* || $0 == *"${BASH##*/}" ]]; then # BASH_ENV is read before `s` is set
  builtin . "$SHELLGUARD_HOOKS/bash/lines.bash"
fi

[[ $__sg_flags != *[ax]* ]] || builtin set "-${__sg_flags//[^ax]/}"
