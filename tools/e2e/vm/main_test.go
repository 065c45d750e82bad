package vm

import (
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

// powerOn boots the guest afresh from its disk.
func powerOn(t *testing.T) {
	t.Helper()
	if guest != nil {
		guest.close()
	}
	began := time.Now()
	var err error
	guest, err = boot(*guestDir, accelerator, replyTimeout)
	if err != nil {
		console, readErr := os.ReadFile(filepath.Join(*guestDir, "console"))
		if readErr != nil {
			t.Error(readErr)
		}
		t.Fatalf("%v\n%s", err, console)
	}
	t.Logf("booted with %s in %.0f s", accelerator, time.Since(began).Seconds())
}
