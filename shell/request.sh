# Prints the request.
builtin printf '%s\0' "$__sg_nonce" "pid=$$" "shell=${__sg_shell-}" "turn=${__sg_turn-}" \
  "hooks=$__sg_hooks" "cwd=${PWD-}" "prompt=${SHELLGUARD_PROMPT-}" "env=HOME=${HOME-}" "env=TMPDIR=${TMPDIR-}" \
  "env=XDG_CONFIG_HOME=${XDG_CONFIG_HOME-}" "env=XDG_DATA_HOME=${XDG_DATA_HOME-}" \
  "env=XDG_STATE_HOME=${XDG_STATE_HOME-}" "env=SHELLGUARD_MODE=${SHELLGUARD_MODE-}" \
  "env=SHELLGUARD_JUDGE=${SHELLGUARD_JUDGE-}" "env=SHELLGUARD_JUDGE_URL=${SHELLGUARD_JUDGE_URL-}" \
  "env=SHELLGUARD_GGUF=${SHELLGUARD_GGUF-}" "env=SHELLGUARD_ALLOWLIST=${SHELLGUARD_ALLOWLIST-}" \
  "env=GIT_DIR=${GIT_DIR-}" "env=GIT_WORK_TREE=${GIT_WORK_TREE-}" "${__sg_fields[@]}"
if [[ -n ${__sg_event+set} ]]; then
  # shellcheck disable=SC2086
  builtin printf event=%s $__sg_event
elif [[ -n ${ZSH_VERSION-} ]]; then
  builtin . "$__sg_hooks/zsh/definitions.zsh"
else
  builtin . "$__sg_hooks/bash/definitions.bash"
fi
[[ -z ${__sg_send_history-}${__sg_wanted-} ]] || __sg_write_extras
builtin printf '\0end\0' || builtin :
