! builtin shopt -q expand_aliases || { builtin printf aliases= && builtin alias; }
[[ ${__sg_omits_functions-} ]] || {
  builtin printf '\0functions='
  builtin compgen -A function -X '_*' || builtin enable compgen || builtin declare -F # a minimal bash has none
}
