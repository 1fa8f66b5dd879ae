# Checks the string of an `sh -c`, for the script that stands in for sh: bash -p check-sh.bash PYTHON STRING NAME ARG…
__sg_hooks=${0%/*/*}
__sg_fields=(kind=sandbox "pid=$PPID" prompt=never "line=$2")
for __sg_word in "${@:3}"; do __sg_fields+=("argument=$__sg_word"); done
. "$__sg_hooks/exchange.sh"
[[ $__sg_verb != allow ]] || exit 0
export -n LC_ALL # it was set only to start this bash sooner
SHELLGUARD_PYTHON=$1
. "$__sg_hooks/common/follow-up.sh" && __sg_follow_up
