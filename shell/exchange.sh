# Sends __sg_fields to the daemon. Sets __sg_verb and __sg_text.
__sg_verb=down __sg_nonce=$$.$((__sg_serial = ${__sg_serial-0} + 1)) __sg_clobber=+C __sg_slot=

if builtin . "$__sg_hooks/common/find.sh"; then
  [[ ! -o noclobber ]] || __sg_clobber=-C
  builtin set -C # creating the file claims the slot
  for ((__sg_try = 0; __sg_try < 64; __sg_try++)); do
    __sg_slot=$((10 + ($$ + __sg_try) % 64))
    builtin . "$__sg_hooks/request.sh" >"$__sg_folder/$__sg_slot.q" && break
    __sg_slot=
  done
  builtin set "$__sg_clobber"
fi 2>/dev/null

[[ ! -p $__sg_folder/$__sg_slot.r ]] || builtin . "$__sg_hooks/common/reply.sh" <>"$__sg_folder/$__sg_slot.r"
