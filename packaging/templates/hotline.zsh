#compdef hotline

_hotline_events() {
	local -a events=(${=$(_call_program events $hotline list --raw-dump 2>/dev/null)})
	compadd "$@" -a events
}

# The words are a command to run, unless the first is still being typed as an option.
_hotline_run() {
	[[ $CURRENT != 1 || $PREFIX != -* ]] && _normal
}

# The words begin with a command's name.
_hotline_dispatch() {
	if ((CURRENT == 1)) || [[ $CURRENT == 2 && $words[1] == help ]]; then
		_hotline_commands
	elif (($+functions[_hotline_command_$words[1]])); then
		_hotline_command_$words[1]
	fi
}

# @GENERATED@
local hotline=$words[1]
_hotline_command_
