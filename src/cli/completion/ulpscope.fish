# Completion for fish. The program itself knows the commands, options and values.

function __ulpscope_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -l answer ($program --complete $words[2..] (string trim -c \'\" -- "$typed") 2>/dev/null)
    set -l path (string replace -r -- '^--[^=]*=' '' "$typed")
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    switch "$answer[1]"
        case files
            string join \n -- "$option"(__fish_complete_path "$path")
        case folders
            string join \n -- "$option"(__fish_complete_directories "$path" '')
        case words
            string join \n -- $answer[2..]
    end
end

complete -c ulpscope -f -a '(__ulpscope_complete)'
