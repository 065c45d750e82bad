# Completion of tasks for bash. It does not need the bash-completion package.

_tasks() {
	local rest=${COMP_LINE:0:COMP_POINT} words=() word i
	# Bash splits words at = and : too, so join those with no space between them.
	for ((i = 0; i <= COMP_CWORD; i++)); do
		if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then
			words+=("")
			rest=${rest#"${rest%%[![:space:]]*}"}
		fi
		word=${rest:0:${#COMP_WORDS[i]}}
		rest=${rest:${#word}}
		words[${#words[@]} - 1]+=${word//[\\\"\']/}
	done

	# Bash replaces only $2, the part after the last = or :.
	local current=${words[${#words[@]} - 1]} part=${2//[\\\"\']/} kind
	local lead=${current%"$part"} quote=${COMP_LINE:COMP_POINT-${#2}-1:1}
	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r word _; do
			word=${word#"$lead"}
			case $quote in
			\') word=${word//\'/\'\\\'\'} ;;
			\") word=${word//\\/\\\\} word=${word//\$/\\\$} word=${word//\`/\\\`} word=${word//\"/\\\"} ;;
			*) printf -v word %q "$word" && word=${word//\\,/,} ;;
			esac
			COMPREPLY+=("$word")
		done
	} < <(command "${1/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)

	case $kind in
	files) kind=file ;;
	dirs) kind=directory ;;
	programs) kind=command ;;
	*) return ;;
	esac
	compopt -o filenames 2>/dev/null
	while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -A "$kind" -- "$part")
}

complete -F _tasks tasks
