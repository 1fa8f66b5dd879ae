while { __sg_pause "$?" "$_"; } 2>/dev/null && __sg_next_command; do builtin eval "$__sg_command"; done 0>&217 217>&-
{ __sg_pause "$?" "$_" && \exec <"$__sg_hooks/bash/piped-loop.bash"; } 2>/dev/null
# The second line starts this file again, after a `break` or an error that abandons the loop.
# With `0<&217`, bash would let background jobs read the commands.
