# Checks the string of a `zsh -c`, which hook.zsh has put into __sg_fields.
builtin . "$__sg_hooks/exchange.sh"
[[ $__sg_verb == allow ]] || { builtin . "$__sg_hooks/common/follow-up.sh" && __sg_follow_up }
