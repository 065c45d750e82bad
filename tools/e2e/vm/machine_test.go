package vm

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// replyTimeout bounds a shutdown and each script. No test that passes waits it out.
const replyTimeout = 3 * time.Minute

// With norandmaps, qemu translates a shared library once, and not anew for each process.
const kernelOptions = "root=/dev/nvme0n1 rw console=ttyS0 quiet panic=-1 mitigations=off norandmaps systemd.getty_auto=no"

var errOff = errors.New("the guest is off")

// machine is one boot of the guest. It talks to guest/usr/local/sbin/control.
type machine struct {
	qemu     *exec.Cmd
	requests io.Writer
	port     *os.File
	replies  *bufio.Reader
}

// boot starts the kernel and disk in dir, and returns when the guest takes logins.
func boot(dir, accelerator string, timeout time.Duration) (*machine, error) {
	// Killing qemu loses the guest's memory, but not the host's cache, so the host need not sync.
	// setpriv has qemu killed if the tests die first.
	qemu := exec.Command("setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64",
		"-accel", accelerator, "-smp", "2", "-m", "1G",
		"-nodefaults", "-nic", "none", "-display", "none", "-no-reboot",
		"-kernel", "kernel", "-append", kernelOptions,
		"-drive", "id=disk,file=disk,format=raw,if=none,cache=unsafe", "-device", "nvme,drive=disk,serial=disk",
		"-serial", "file:console",
		"-chardev", "stdio,id=control,signal=off",
		"-device", "virtio-serial", "-device", "virtserialport,chardev=control,nr=1")
	qemu.Dir = dir
	qemu.Stderr = os.Stderr
	requests, err := qemu.StdinPipe()
	if err != nil {
		return nil, err
	}
	port, guestEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	qemu.Stdout = guestEnd
	err = qemu.Start()
	guestEnd.Close()
	if err != nil {
		port.Close()
		return nil, err
	}
	m := &machine{qemu: qemu, requests: requests, port: port, replies: bufio.NewReader(port)}
	if err := m.readReply(timeout, func(string) {}); err != nil {
		m.close()
		return nil, fmt.Errorf("booting with %s: %w", accelerator, err)
	}
	return m, nil
}

// stream runs a bash script as root, and passes on each line of its stdout as it arrives.
func (m *machine) stream(script string, each func(line string)) error {
	if _, err := io.WriteString(m.requests, script+"\x00"); err != nil {
		return err
	}
	return m.readReply(replyTimeout, each)
}

// readReply gives errOff once qemu has gone and all that it sent has been read. It cuts the power
// of a guest that is late, whose next reply could not be trusted.
func (m *machine) readReply(timeout time.Duration, each func(line string)) error {
	if err := m.port.SetReadDeadline(time.Now().Add(timeout)); err != nil {
		return err
	}
	for {
		line, err := m.replies.ReadString('\n')
		if errors.Is(err, io.EOF) {
			return errOff
		}
		if err != nil {
			m.cutPower()
			return fmt.Errorf("no reply within %v: %w", timeout, err)
		}
		line = strings.TrimSuffix(line, "\n")
		if exit, last := strings.CutPrefix(line, "#exit "); last {
			return exitError(exit)
		}
		each(line)
	}
}

func exitError(exit string) error {
	status, encoded, _ := strings.Cut(exit, " ")
	if status == "0" {
		return nil
	}
	stderr, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	return fmt.Errorf("exit status %s\n%s", status, stderr)
}

// shutDown has systemd reboot the guest, at which qemu exits.
func (m *machine) shutDown() error {
	err := m.stream("systemctl reboot; exec sleep infinity", func(string) {})
	if !errors.Is(err, errOff) {
		return fmt.Errorf("the guest did not shut down: %w", err)
	}
	return nil
}

func (m *machine) cutPower() {
	_ = m.qemu.Process.Kill() // fails only if it has already gone
}

func (m *machine) close() {
	m.cutPower()
	_ = m.qemu.Wait() // it was killed, or has told stderr why it ended
	m.port.Close()
}
