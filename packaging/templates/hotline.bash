# shellcheck shell=bash
# Completion of hotline for bash. It needs bash-completion.

# Sets `operands` and `options` for a command, or for hotline itself if the name is empty. Each option gives
# where its value goes, whether that is one or a list, and what to offer for it.
_hotline_describe() {
	operands=nothing options=()
	case $1 in
	# @GENERATED@
	esac
}

# Usage: _hotline_offer one|list KIND [CHOICE...]
_hotline_offer() {
	local earlier=
	if [[ $1 == list && $cur == *,* ]]; then
		earlier=${cur%,*}, cur=${cur##*,}
	fi
	case $2 in
	files) _filedir ;;
	folders) _filedir -d ;;
	processes) _pids ;;
	users) mapfile -t COMPREPLY < <(compgen -u -- "$cur") ;;
	events) mapfile -t COMPREPLY < <(compgen -W "$("${words[0]}" list --raw-dump 2>/dev/null)" -- "$cur") ;;
	choices) mapfile -t COMPREPLY < <(compgen -W "${*:3}" -- "$cur") ;;
	esac
	COMPREPLY=("${COMPREPLY[@]/#/"$earlier"}")
	__ltrim_colon_completions "$earlier$cur"
}

# Sets `takes` to the description of the value that may follow the word $1, such as --input or -ni.
_hotline_value_after() {
	local i
	takes=(none)
	if [[ $1 == --* ]]; then
		read -ra takes <<<"${options[$1]-none}"
		return
	fi
	for ((i = 1; i < ${#1}; i++)); do
		[[ ${takes[0]} == none ]] || { takes=(none) && return; }
		read -ra takes <<<"${options[-${1:i:1}]-none}"
	done
}

# Completes the command that begins at words[$1]. bash's own list of words is also split at = and :.
_hotline_complete_command() {
	local before offset=0 joined=
	printf -v before %s "${words[@]:0:$1}"
	while ((${#joined} < ${#before})); do
		joined+=${COMP_WORDS[offset++]}
	done
	_command_offset "$offset"
}

_hotline() {
	# shellcheck disable=SC2034 # _init_completion sets them all.
	local cur prev words cword
	_init_completion -n =: || return

	local -A options
	local operands command='' after_dashes='' takes=(none) word i
	_hotline_describe ''
	for ((i = 1; i < cword; i++)); do
		word=${words[i]}
		if [[ ${takes[0]} == next || (${takes[0]} == optional && $word != -*) ]]; then
			takes=(none)
		elif [[ -z $after_dashes && $word == -- ]]; then
			after_dashes=yes takes=(none)
			operands=${operands%-after-dashes}
		elif [[ -z $after_dashes && $word == -?* ]]; then
			_hotline_value_after "$word"
		elif [[ -z $command && $word != help ]]; then
			command=$word after_dashes=
			_hotline_describe "$command"
		elif [[ $operands == command ]]; then
			break
		fi
	done

	if ((i < cword)); then
		_hotline_complete_command "$i"
	elif [[ ${takes[0]} == next || (${takes[0]} == optional && $cur != -*) ]]; then
		_hotline_offer "${takes[@]:1}"
	elif [[ -z $after_dashes && $cur == --*=* ]]; then
		_hotline_value_after "${cur%%=*}"
		cur=${cur#*=}
		_hotline_offer "${takes[@]:1}"
	elif [[ -z $after_dashes && $cur == -* ]]; then
		_hotline_offer one choices "${!options[@]}"
	elif [[ $operands == command ]]; then
		_hotline_complete_command "$i"
	else
		read -ra takes <<<"$operands"
		_hotline_offer one "${takes[@]}"
	fi
}

complete -F _hotline hotline
