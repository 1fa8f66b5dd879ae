# Loads the hook for a long-lived bash.
__sg_loaded='' __sg_hooks=$SHELLGUARD_HOOKS
builtin . "$__sg_hooks/common/follow-up.sh"
__sg_shell=$$.$RANDOM __sg_is_old=''
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || __sg_is_old=yes

if [[ $- == *i* ]]; then
  builtin . "$__sg_hooks/common/terminal.sh"
  # shellcheck source=terminal.bash
  builtin . "$__sg_hooks/bash/${__sg_is_old:+old-}terminal.bash"
else
  builtin . "$__sg_hooks/bash/piped.bash"
fi
