# Brings two checkouts of app/ up and down. .ci/steps/stack runs it in a scratch directory.
set -euo pipefail
top=$PWD
trap 'tasks cancel --all >/dev/null' EXIT

same() {
	[ "$2" = "$3" ] || { echo "FAIL: $1: got '$2', want '$3'"; exit 1; }
	echo "ok: $1"
}
field() { tasks status "$1" --field "$2"; }
ids() { for name; do field "$name" task_id; done; }
time_of() { date -d "$(field "$1" "$2")" +%s%N; }
page() { (. ./.env && curl -fsS "$@" "http://127.0.0.1:$WEB_PORT/"); }

# in_order WHAT FIELD NAME... expects the tasks' times not to go back.
in_order() {
	local times
	times=$(for name in "${@:3}"; do time_of "$name" "$2"; done)
	same "$1" "$times" "$(sort -n <<<"$times")"
}

# come_back NAME kills a service's command, and waits until another attempt is ready.
come_back() {
	local attempt
	attempt=$(field "$1" attempt)
	kill -KILL "$(field "$1" pid)"
	timeout 60 sh -c 'until [ "$(tasks status "$0" --field attempt)" -gt "$1" ]; do sleep 0.05; done' "$1" "$attempt"
	tasks wait "$1" --ready --timeout 60
}

# processes_in DIR lists those that work in a directory or below it.
processes_in() { find /proc/[0-9]*/cwd -maxdepth 0 \( -lname "$1" -o -lname "$1/*" \) 2>/dev/null || true; }

# The ports are free only once Python has exited, which $(...) waits for.
read -ra ports <<<"$(python3 -c '
import socket
held = [socket.create_server(("127.0.0.1", 0)) for _ in range(6)]
print(*(s.getsockname()[1] for s in held))')"
for checkout in one two; do
	cp -r app $checkout
	printf 'PGHOST=127.0.0.1\nPGDATABASE=postgres\nPGPORT=%s\nREDIS_PORT=%s\nWEB_PORT=%s\n' "${ports[@]:0:3}" >$checkout/.env
	ports=("${ports[@]:3}")
done

cd "$top/one"
tasks up --timeout 60 >/dev/null
same "the server answers as soon as up returns" "$(page -X POST)" "hello db=1 cache=1"
same "it found both stores at its first attempt" "$(field web attempt)" 1
in_order "they started in order" started_at initdb db migrate web

cd "$top/two"
tasks up --timeout 60 >/dev/null
same "a second checkout has stores of its own" "$(page)" "hello db=0 cache=0"
same "and its own web" "$(field web project)" "$top/two"

cd "$top/one"
before=$(ids initdb db cache migrate web)
come_back db
same "a killed database comes back with its data" "$(page)" "hello db=1 cache=1"
come_back cache
same "a killed cache comes back without" "$(page)" "hello db=1 cache=0"
tasks up --timeout 60 >/dev/null
same "an unchanged up starts nothing" "$(ids initdb db cache migrate web)" "$before"

before=$(ids initdb db cache migrate && field db pid && field cache pid)
sed -i 's/"hello"/"welcome"/' tasks.toml
tasks up --timeout 60 >/dev/null
same "an edited service is restarted" "$(page)" "welcome db=1 cache=0"
same "and no other" "$(ids initdb db cache migrate && field db pid && field cache pid)" "$before"

tasks down >/dev/null
in_order "web stopped before the database" finished_at web db
in_order "and before the cache" finished_at web cache
same "PostgreSQL was shut down cleanly" "$(pg_controldata data | sed -n 's/^Database cluster state: *//p')" "shut down"
cd "$top/two"
same "no process is left" "$(processes_in "$top/one")" ""
same "the other checkout goes on" "$(page -X POST)" "hello db=1 cache=1"

tasks down >/dev/null
cd "$top"
same "no process of that is left either" "$(processes_in "$top/two")" ""
tasks doctor
