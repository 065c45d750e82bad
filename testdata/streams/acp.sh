# The parts of a stand-in for an ACP agent, which a scenario's script sources. All that the
# stand-in is sent goes to the file heard.

# await TEXT reads until a line holds the text. At the end of its input the stand-in exits.
await() {
	while IFS= read -r heard; do
		printf '%s\n' "$heard" >>"$WORK/heard"
		case $heard in *"$1"*) return ;; esac
	done
	exit 0
}

calls=0
next_call() {
	calls=$((calls + 1))
	await "\"id\":$calls,\"method\""
}

# replay FILE plays a stream that tools/agent-test recorded, and waits wherever the agent did.
replay() {
	next_call
	while IFS= read -r line <&3; do
		case $line in *'"stopReason":"cancelled"'*) await session/cancel ;; esac
		printf '%s\n' "$line" | sed "s|/scenario/repo|$PWD|g"
		case $line in
		*'"method":"session/request_permission"'*) await '"outcome"' ;;
		'{"jsonrpc":"2.0","id":'?',"result"'* | '{"jsonrpc":"2.0","id":'?',"error"'*) next_call ;;
		esac
	done 3<"$STREAMS/$1.jsonl"
}

# The rest is for what no real agent does on demand.
reply() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' $calls "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":%s}}\n' "$1"; }
say() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
end_turn() { reply '{"stopReason":"'"${1:-end_turn}"'"}'; }

# open_session returns when the prompt has come.
open_session() {
	next_call && reply '{"protocolVersion":1}'
	next_call && reply '{"sessionId":"s"}'
	next_call
}

# ask ID KIND TITLE [PATH] asks for a permission, and does not wait.
ask() {
	printf '{"jsonrpc":"2.0","id":"%s","method":"session/request_permission","params":{"sessionId":"s",' "$1"
	printf '"toolCall":{"toolCallId":"%s","kind":"%s","title":"%s","locations":[%s]},"options":[' "$1" "$2" "$3" "${4:+{\"path\":\"$4\"\}}"
	printf '{"optionId":"%s","name":"","kind":"%s"}%s' always allow_always , once allow_once , no reject_once ']}}'
	echo
}
