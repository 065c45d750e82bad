package vm

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"
)

var guestDir = flag.String("guest", "", "the directory with the guest's kernel and disk, from tools/vm-test")

// guest is the running machine, or nil before the first boot.
var guest *machine

var accelerator = "tcg"

func TestMain(m *testing.M) {
	flag.Parse()
	if *guestDir != "" {
		tryKVM()
	}
	m.Run()
	if guest != nil {
		guest.close()
	}
}

// tryKVM chooses KVM only if the guest boots with it. Inside another virtual machine, /dev/kvm may
// open and yet run nothing.
func tryKVM() {
	cpus, err := os.ReadFile("/proc/cpuinfo")
	if err != nil || !regexp.MustCompile(`\b(vmx|svm)\b`).Match(cpus) {
		return
	}
	guest, err = boot(*guestDir, "kvm", 20*time.Second)
	if err != nil {
		fmt.Println("falling back to emulation:", err)
		return
	}
	accelerator = "kvm"
}

// Under emulation the guest's kernel now and then locks up as it boots. Nothing of tasks runs
// before a login, so booting again hides no fault of ours.
const (
	bootTries   = 3
	bootTimeout = 90 * time.Second
)

// powerOn boots the guest afresh from its disk.
func powerOn(t *testing.T) {
	t.Helper()
	if guest != nil {
		guest.close()
	}
	for range bootTries {
		began := time.Now()
		var err error
		guest, err = boot(*guestDir, accelerator, bootTimeout)
		if err == nil {
			t.Logf("booted with %s in %.0f s", accelerator, time.Since(began).Seconds())
			return
		}
		console, readErr := os.ReadFile(filepath.Join(*guestDir, "console"))
		t.Logf("%v\n%s", errors.Join(err, readErr), console)
	}
	t.Fatalf("the guest did not boot in %d tries", bootTries)
}
