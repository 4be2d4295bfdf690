#compdef ulpscope
# Completion for zsh. The program itself knows the commands, options and values.

local -a answer
answer=("${(@f)$(${~words[1]} --complete "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

case $answer[1] in
  files) compset -P '--[^=]#='; _files ;;
  folders) compset -P '--[^=]#='; _files -/ ;;
  words)
    # For _describe, a colon begins the description.
    answer=("${(@)answer[2,-1]//:/\\:}")
    answer=("${(@)answer/$'\t'/:}")
    _describe ulpscope answer
    ;;
  *) return 1 ;;
esac
