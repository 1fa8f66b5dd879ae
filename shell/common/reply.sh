builtin printf %s "$__sg_slot" 1<>"$__sg_folder/bell"
# That wakes the daemon, which works while the shell parses the rest. Standard input is the slot's FIFO:
# opened for both reading and writing, a FIFO never blocks.
while IFS=' ' builtin read -r -t 2 __sg_for __sg_said __sg_text && [[ $__sg_for == "$__sg_nonce" ]]; do
  [[ $__sg_said != copy ]] || builtin read -r -N "$__sg_text" __sg_text # it came with this line
  [[ $__sg_said == wait && -z ${__sg_interrupted-} ]] || { __sg_verb=$__sg_said && break; }
  [[ -z $__sg_text ]] || builtin printf '%b\n' "$__sg_text" >&2
done
