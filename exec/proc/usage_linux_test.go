package proc

import (
	"bufio"
	"os/exec"
	"strconv"
	"testing"

	"tasks/taskfs/task"
)

// family runs a perl program whose n processes each print their pid, and then read stdin to its end.
func family(t *testing.T, n int, program string) (processes []task.Process) {
	t.Helper()
	if _, err := exec.LookPath("perl"); err != nil {
		t.Skip("there is no perl")
	}
	cmd := exec.Command("perl", "-e", program+`; syswrite STDOUT, "$$\n"; <STDIN>; 1 while wait > 0`)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stdin.Close()
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	})
	for lines := bufio.NewScanner(stdout); len(processes) < n && lines.Scan(); {
		pid, err := strconv.Atoi(lines.Text())
		if err != nil {
			t.Fatal(err)
		}
		processes = append(processes, task.Process{PID: pid})
	}
	return processes
}

func TestMemoryCountsEachPageOnce(t *testing.T) {
	const fill = `$x = "x"; $x x= 12 << 20;`
	for _, c := range []struct {
		name, program string
		processes     int
		mebibytes     int64
	}{
		{"shared since a fork", fill + "fork; fork", 4, 12},
		{"filled after a fork", "fork;" + fill, 2, 24},
		{"only reserved", `open NULL, "/dev/null"; sysread NULL, $x, 256 << 20`, 1, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			processes := family(t, c.processes, c.program)
			const perlItself = 8
			bytes, _ := MemoryOver(processes, 0)
			if got := bytes >> 20; got < c.mebibytes || got > c.mebibytes+perlItself {
				t.Errorf("they use %d MiB, want %d and a little", got, c.mebibytes)
			}
			if _, over := MemoryOver(processes, (c.mebibytes+perlItself+1)<<20); over {
				t.Error("they are over a limit that has room for them")
			}
		})
	}
}
