# Sets __sg_folder. Succeeds if a daemon seems to be there. One from 0.2.0 makes no .ready file.
__sg_folder=/tmp/shellguard-$UID
[[ ${XDG_RUNTIME_DIR-} != /* ]] || __sg_folder=$XDG_RUNTIME_DIR/shellguard
[[ -O $__sg_folder && ! -L $__sg_folder && -p $__sg_folder/bell ]] &&
  IFS=' ' builtin read -r __sg_pid __sg_started <"$__sg_folder/pid" &&
  [[ -e $__sg_folder/$__sg_pid.ready ]] && builtin kill -0 "$__sg_pid"
