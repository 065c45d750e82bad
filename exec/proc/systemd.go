package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// systemdTimeout bounds each exchange with systemd.
const systemdTimeout = 10 * time.Second

// busctl makes a call on D-Bus, and returns what it printed. It goes by that alone, since in a
// supervisor the exit status is Reap's.
func busctl(env []string, args ...string) (string, error) {
	path, err := Find("busctl", "/", []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"})
	if err != nil {
		return "", err
	}
	read, write, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer read.Close()
	timeout := "--timeout=" + strconv.Itoa(int(systemdTimeout.Seconds()))
	args = append([]string{"busctl", "--json=short", timeout}, args...)
	pid, err := fork(path, args, &syscall.ProcAttr{Dir: "/", Env: env}, []*os.File{nil, write, write}, forkOptions{anyFileLimit: true})
	write.Close()
	if err != nil {
		return "", err
	}
	reapLater(pid)
	if err := read.SetReadDeadline(time.Now().Add(systemdTimeout + time.Second)); err != nil {
		return "", err
	}
	said, err := io.ReadAll(read)
	if err != nil {
		return "", fmt.Errorf("systemd did not answer: %w", err)
	}
	reply := strings.TrimSpace(string(said))
	if !strings.HasPrefix(reply, "{") {
		return "", &busError{reply}
	}
	return reply, nil
}

// busError is a call that was refused.
type busError struct{ message string }

func (e *busError) Error() string { return "busctl: " + e.message }

// Login is what systemd does to this process when its user logs out.
type Login struct {
	KilledWithSession bool // it is in a login session, whose processes are killed as that ends
	UnderUserManager  bool // it belongs to the user manager, as in a desktop's terminal
	Lingers           bool // the user manager outlives the last session
}

// ErrNoLogind means that nothing here ends processes at a logout.
var ErrNoLogind = errors.New("systemd-logind does not know this user")

// ReadLogin asks systemd-logind.
func ReadLogin() (Login, error) {
	uid := strconv.Itoa(os.Geteuid())
	if _, err := os.Stat("/run/systemd/users/" + uid); err != nil {
		return Login{}, ErrNoLogind
	}
	user, err := logindProperties("/user/_"+uid, "User", "Name", "Linger")
	if err != nil {
		return Login{}, err
	}
	policy, err := logindProperties("", "Manager", "KillUserProcesses", "KillOnlyUsers", "KillExcludeUsers")
	if err != nil {
		return Login{}, err
	}
	cgroup := cgroupOf(os.Getpid())
	return Login{
		KilledWithSession: strings.Contains(cgroup, "/session-") && killsProcessesOf(user["Name"].Str, policy),
		UnderUserManager:  strings.Contains(cgroup, "/user@"),
		Lingers:           user["Linger"].Bool(),
	}, nil
}

func logindProperties(object, kind string, names ...string) (map[string]gjson.Result, error) {
	const service = "org.freedesktop.login1"
	args := []string{"get-property", service, "/org/freedesktop/login1" + object, service + "." + kind}
	reply, err := busctl(os.Environ(), append(args, names...)...)
	if err != nil {
		return nil, err
	}
	properties := map[string]gjson.Result{}
	for i, name := range names { // a line for each
		properties[name] = gjson.Get(reply, ".."+strconv.Itoa(i)+".data")
	}
	return properties, nil
}

// killsProcessesOf applies the rules of logind.conf(5).
func killsProcessesOf(user string, policy map[string]gjson.Result) bool {
	lists := func(setting string) bool {
		for _, name := range policy[setting].Array() {
			if name.Str == user {
				return true
			}
		}
		return false
	}
	switch {
	case lists("KillExcludeUsers"), user == "root" && len(policy["KillExcludeUsers"].Array()) == 0:
		return false
	case len(policy["KillOnlyUsers"].Array()) > 0:
		return lists("KillOnlyUsers")
	}
	return policy["KillUserProcesses"].Bool()
}
