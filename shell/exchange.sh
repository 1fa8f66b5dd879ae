# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2154
# One request to the daemon and its reply, with builtins alone, for bash and zsh.
# shellguard/daemon/wire.py describes the format. Every name starts with __sg_, because the daemon
# may ask for the value of any other.

# Takes the request's KEY=VALUE fields. Succeeds if the line may run.
__sg_check() {
  builtin local __sg_verb='' __sg_text='' __sg_wanted=''
  __sg_exchange "$@"
  [[ $__sg_verb != allow ]] || return 0
  [[ -n ${__sg_can_follow_up-} ]] || builtin . "$__sg_hooks/follow-up.sh"
  __sg_follow_up "$@"
}

__sg_write_request() {
  builtin printf '%s\0' "$__sg_nonce" "pid=$$" "shell=${__sg_shell-}" "turn=${__sg_turn-}" \
    "hooks=$__sg_hooks" "cwd=${PWD-}" "env=HOME=${HOME-}" "env=TMPDIR=${TMPDIR-}" \
    "env=XDG_CONFIG_HOME=${XDG_CONFIG_HOME-}" "env=XDG_DATA_HOME=${XDG_DATA_HOME-}" \
    "env=XDG_STATE_HOME=${XDG_STATE_HOME-}" "env=SHELLGUARD_MODE=${SHELLGUARD_MODE-}" \
    "env=SHELLGUARD_JUDGE=${SHELLGUARD_JUDGE-}" "env=SHELLGUARD_JUDGE_URL=${SHELLGUARD_JUDGE_URL-}" \
    "env=SHELLGUARD_GGUF=${SHELLGUARD_GGUF-}" "env=SHELLGUARD_ALLOWLIST=${SHELLGUARD_ALLOWLIST-}" "$@"
  __sg_describe_shell
  [[ -z $__sg_wanted ]] || __sg_write_wanted
  builtin printf 'end\0' || builtin :
}

# Sets __sg_folder, and succeeds if a daemon of this user's seems to be there.
__sg_find_daemon() {
  builtin local __sg_pid __sg_started
  __sg_folder=/tmp/shellguard-$UID
  [[ ${XDG_RUNTIME_DIR-} != /* ]] || __sg_folder=$XDG_RUNTIME_DIR/shellguard
  [[ -O $__sg_folder && ! -L $__sg_folder && -p $__sg_folder/bell ]] && {
    IFS=' ' builtin read -r __sg_pid __sg_started <"$__sg_folder/pid" && builtin kill -0 "$__sg_pid"
  } 2>/dev/null
}

# Sets __sg_verb and __sg_text.
__sg_exchange() {
  builtin local __sg_nonce="$$.$((__sg_serial = ${__sg_serial-0} + 1))" __sg_folder __sg_slot __sg_tries
  builtin local __sg_clobber=+C __sg_for __sg_said
  __sg_verb=down
  __sg_find_daemon || return 0

  # Under noclobber, creating the file claims the slot.
  [[ ! -o noclobber ]] || __sg_clobber=-C
  builtin set -C
  for ((__sg_tries = 0; __sg_tries < 64; __sg_tries++)); do
    __sg_slot=$((10 + ($$ + __sg_tries) % 64))
    { __sg_write_request "$@" >"$__sg_folder/$__sg_slot.q"; } 2>/dev/null && break
  done
  builtin set "$__sg_clobber"
  [[ $__sg_tries != 64 && -p $__sg_folder/$__sg_slot.r ]] || return 0

  # Opened for both reading and writing, a FIFO never blocks.
  {
    builtin printf %s "$__sg_slot" 1<>"$__sg_folder/bell"
    while IFS=' ' builtin read -r -t 2 __sg_for __sg_said __sg_text && [[ $__sg_for == "$__sg_nonce" ]]; do
      [[ $__sg_said == wait ]] || { __sg_verb=$__sg_said && break; }
      [[ -z ${__sg_interrupted-} ]] || break
      [[ -z $__sg_text ]] || builtin printf '%b\n' "$__sg_text" >&2
    done
  } <>"$__sg_folder/$__sg_slot.r"
}
