# Completion of hotline for fish.

set -g __hotline_options_with_values
set -g __hotline_runners
set -g __hotline_runners_after_dashes
set -g __hotline_file_readers

# Prints the command's name, which is empty if there is none yet, and then "options", "operands" or "command" for
# what may be typed at the cursor. After "command" come the words of that command so far.
function __hotline_position
    set -l words (commandline -opc)[2..]
    set -l name ''
    set -l expected options
    while set -q words[1]
        if test $expected = options; and contains -- $words[1] --
            set expected operands
            contains -- $name $__hotline_runners $__hotline_runners_after_dashes; and set expected command
        else if test $expected = options; and string match -q -- '-*' $words[1]
            contains -- $name:$words[1] $__hotline_options_with_values; and set -e words[1]
        else if test -z $name
            contains -- $words[1] help; or set name $words[1]
            set expected options
        else if test $expected = command; or contains -- $name $__hotline_runners
            set expected command
            break
        end
        set -e words[1]
    end
    printf '%s\n' $name $expected $words
end

function __hotline_takes_options_of -a name
    set -l position (__hotline_position)
    test "$position[1] $position[2]" = "$name options"
end

function __hotline_takes_name
    test -z (__hotline_position)[1]
end

function __hotline_takes_files
    set -l position (__hotline_position)
    contains -- $position[1] $__hotline_file_readers
end

function __hotline_complete_command
    set -l position (__hotline_position)
    set -l token (commandline -ct)
    if test $position[2] = command
        or begin
            contains -- $position[1] $__hotline_runners; and not string match -q -- '-*' $token
        end
        complete -C (string join ' ' -- (string escape -- $position[3..]) "$token")
    end
end

function __hotline_events
    set -l hotline (commandline -opc)[1]
    $hotline list --raw-dump 2>/dev/null | string split -n ' '
end

function __hotline_files
    __fish_complete_path (commandline -ct | string replace -r -- '^(.*,|--[^=]*=)' '')
end

# Offers what a command prints, after the part of a list that has been typed.
function __hotline_list
    set -l earlier (commandline -ct | string replace -r -- '^--[^=]*=' '' | string match -r -- '^.*,')
    printf '%s\n' "$earlier"($argv)
end

complete -c hotline -f -a '(__hotline_complete_command)'
complete -c hotline -n __hotline_takes_files -F
# @GENERATED@
