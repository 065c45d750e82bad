package project_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tasks/exec/project"
	"tasks/taskfs/fault"
)

// read writes files, given as names and texts, and reads the first as a project's.
func read(t *testing.T, files ...string) ([]*project.Entry, error) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		if err := os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return project.Read(project.File{Dir: dir, Name: files[0]})
}

func mustRead(t *testing.T, files ...string) []*project.Entry {
	t.Helper()
	entries, err := read(t, files...)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	const a = "[tasks.a]\ncommand = 'x'\n"
	for _, c := range []struct{ file, text, want string }{
		{"tasks.toml", a + "\nredy_port = 1", `line 4: unknown key "redy_port"`},
		{"tasks.toml", a + "restart = 'always'\n[tasks.b]\ncommand = 'y'\nafter = 'a'", `line 6: after waits for "a" to complete`},
		{"tasks.toml", a + "[task.b]", `line 3: unknown key "task"`},
		{"tasks.toml", a + "[tasks.a.evn]\nA = 1", `line 3: unknown key "evn"`},
		{"tasks.toml", a + "env.A.B = 1", `line 3: unknown key "tasks.a.env.A.B"`},
		{"tasks.toml", a + "after = 'b'", `line 3: the project has no task "b"`},
		{"tasks.toml", a + "after_any = 'a'", "line 3: the dependencies form a cycle: a -> a"},
		{"tasks.toml", a + "after_ready = ['b']\n[tasks.b]\ncommand = 'y'\nafter = 'a'", "line 3: the dependencies form a cycle: a -> b -> a"},
		{"tasks.toml", a + "grace = 'soon'", "line 3: --grace: "},
		{"tasks.toml", a + "after = [['a']]", "line 3: after: a value must be"},
		{"tasks.toml", a + "name = 'b'", "line 3: name cannot be set here"},
		{"tasks.toml", a + "\n[tasks.a]\n\ntty = true", "line 4: it is not valid TOML"},
		{"tasks.toml", a + "cwd = src\n", "line 3: it is not valid TOML"},
		{"tasks.toml", a + "[tasks.b]\ntty = true", `line 3: "b" has no command`},
		{"tasks.toml", a + "[[tasks.b]]", "line 3: a table takes one pair of brackets"},
		{"tasks.toml", "[tasks]\nweb = 'x'", `line 2: "web" must be a table`},
		{"tasks.toml", "# nothing", "defines no task"},
		{"Procfile", "a: x\n\nnpm start", "line 3: it is not NAME: COMMAND"},
		{"Procfile", "a: x\nb:", `line 2: "b" has no command`},
		{"Procfile", "a: x\na: y", `line 2: "a" is already defined, on line 1`},
		{"Procfile", "a: x \\\n  --flag", "line 1: it ends in a backslash"},
		{"Procfile", "", "defines no task"},
	} {
		_, err := read(t, c.file, c.text)
		if err == nil || !strings.Contains(err.Error(), c.want) || fault.CodeOf(err) != fault.Invalid {
			t.Errorf("%q: got %v, want bad input: %s", c.text, err, c.want)
		}
	}
}

func definitions(entries []*project.Entry) (all []string) {
	for _, entry := range entries {
		all = append(all, entry.Name+" "+entry.CommandLine()+" "+entry.Project.Definition)
	}
	return all
}

func TestFilesAsSavedReadLikeCleanOnes(t *testing.T) {
	for _, c := range []struct {
		file, clean string
		saved       []string
	}{
		{"Procfile", "web: a :1\nworker: b\n", []string{
			"\ufeffweb: a :1\r\nworker: b",
			"web: a :1\rworker: b\r",
			"# comment\n\n  web :\ta :1  \nworker:\u00a0b\n\x1a",
		}},
		{"tasks.toml", "[tasks.web]\ncommand = 'a'\nidle_timeout = 1000\nenv = {A = 1, B = 2}\n", []string{
			"\ufeff[tasks.web]\r\ncommand = 'a'\r\nidle_timeout = 1_000\r\nenv.A = '1'\r\nenv.B = 2",
			"```toml\n[tasks.web]\ncommand = 'a'\nidle_timeout = 1000\nenv = {A = 1, B = 2}\n```\n",
			"[tasks.web]\nIdle-Timeout = '1000'\ncommand = \"a\" # why\n[tasks.web.env]\nB = 2\nA = 1\n",
		}},
	} {
		want := definitions(mustRead(t, c.file, c.clean))
		for _, text := range c.saved {
			if got := definitions(mustRead(t, c.file, text)); !slices.Equal(got, want) {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestPortsAreCountedAsInForeman(t *testing.T) {
	for _, c := range []struct {
		caller, dotEnv string
		first          int
	}{{"", "", 5000}, {"7000", "", 7000}, {"7000", "PORT=3000", 3000}} {
		t.Setenv("PORT", c.caller)
		entries := mustRead(t, "Procfile", "a: x\n# b: x\nc: x", ".env", c.dotEnv)
		if entries[0].WantedPort != c.first || entries[1].WantedPort != c.first+100 {
			t.Errorf("%+v: got %d and %d", c, entries[0].WantedPort, entries[1].WantedPort)
		}
	}
}

func TestATakenPortIsPassedOver(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	taken := listener.Addr().(*net.TCPAddr).Port
	entry := mustRead(t, "Procfile", "a: x", ".env", fmt.Sprint("PORT=", taken))[0]
	promised := project.Ports{taken + 1: true}
	if err := promised.Assign(entry, nil); err != nil {
		t.Fatal(err)
	}
	if port := entry.Project.Port; port < taken+2 || string(entry.Env[len(entry.Env)-1]) != fmt.Sprint("PORT=", port) {
		t.Errorf("with %d and the next taken, it got %d and %q", taken, port, entry.Env)
	}
}
