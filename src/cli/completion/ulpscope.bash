# shellcheck shell=bash
# Completion for bash. The program itself knows the commands, options and values.

_ulpscope() {
  local line=${COMP_LINE:0:COMP_POINT} words=("") piece answer
  # Bash also splits at : and =. What had no space between it is put together again.
  for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    if [[ $line == [[:space:]]* && -n ${words[0]} ]]; then words+=(""); fi
    line=${line#"${line%%[![:space:]]*}"}
    words[-1]+=${line:0:${#piece}}
    line=${line:${#piece}}
  done
  words=("${words[@]//[\'\"]/}")
  mapfile -t answer < <("${1/#\~/$HOME}" --complete "${words[@]:1}" 2>/dev/null | cut -f 1)

  COMPREPLY=()
  case ${answer[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    words)
      # Bash replaces only $2, the end of the word.
      answer=("${answer[@]:1}")
      COMPREPLY=("${answer[@]#"${words[-1]%"$2"}"}")
      ;;
  esac
}

complete -F _ulpscope ulpscope
