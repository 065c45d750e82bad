package crash

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"tasks/exec/engine"
)

// frame is the world at one instant at which the power may go.
type frame struct {
	number int
	point  // what was about to be done
	facts  []fact
	ledger string

	afterFault bool
}

// film tells a story in front of the disk model. There is a frame before each call from
// the act on, and one before a last, imagined sync.
func film(t *testing.T, s story, f fault) (d *disk, frames []frame) {
	c := newClient(t, f)
	d = newDisk(filepath.Join(c.Dir, "disk"))
	t.Cleanup(d.close)
	shoot := func(action, path string) {
		// The ledger is read first: what is in it happened before the frame.
		ledger, file := c.readLedger(), randomName.ReplaceAllString(filepath.Base(path), "X")
		d.film()
		if len(c.referee.trace) > 0 {
			frames = append(frames, frame{d.now, point{action: action, file: file}, slices.Clone(c.facts), ledger, c.referee.victim.PID != 0})
		}
		d.note(action, path)
	}
	c.referee.locked(func() { c.referee.witness = shoot })
	c.tell(s)
	c.audit(s)
	c.referee.locked(func() {
		shoot("sync", "end")
		c.referee.witness = nil
	})
	return d, frames
}

// cut is a power cut.
type cut struct {
	frame
	fortune
}

// cutsOf drops all that is unsynced just before each sync, when that is the most, and lets
// the other fortunes take turns at every frame.
func cutsOf(frames []frame) (drops, others []cut) {
	for _, at := range frames {
		if at.isSync() {
			drops = append(drops, cut{at, allDropped()})
		}
		fortunes := partlyKept(rand.New(rand.NewPCG(*seed, uint64(at.number))))
		others = append(others, cut{at, fortunes[(at.number+int(*seed))%len(fortunes)]})
	}
	return drops, others
}

// endure builds what each cut leaves, boots, and audits.
func endure(t *testing.T, s story, d *disk, cuts []cut, count *atomic.Int64) {
	for _, cut := range cuts {
		t.Run(fmt.Sprintf("%s_%d_%s_%s", cut.name, cut.number, cut.action, cut.file), func(t *testing.T) {
			count.Add(1)
			c := newClient(t, fault{})
			c.dismiss() // so this boot has the machine's own id
			must(t, d.top.restore(filepath.Join(c.Dir, "disk"), cut.number, cut.fortune))
			// The model builds a new directory, which must not be taken for a copy or a backup.
			must(t, os.RemoveAll(filepath.Join(c.Root, "identity.json")))
			c.facts, c.interrupted = slices.Clone(cut.facts), true
			c.write("ledger", cut.ledger)
			c.openGate()
			c.list()
			c.wrapUp(s)
			c.awaitQuiet()
			c.audit(s)
		})
	}
}

func counted(t *testing.T) *atomic.Int64 {
	var cuts atomic.Int64
	t.Cleanup(func() { t.Logf("%d power cuts", cuts.Load()) })
	return &cuts
}

func TestPowerCutAtEveryPoint(t *testing.T) {
	begin(t)
	count := counted(t)
	for _, s := range stories() {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			d, frames := film(t, s, fault{})
			drops, others := cutsOf(frames)
			endure(t, s, d, slices.Concat(sample(drops, 2), sample(others, 2)), count)
		})
	}
}

// endureAfter drops all that is unsynced, at each sync that follows a fault, and reports
// whether the fault's point was reached.
func endureAfter(t *testing.T, s story, f fault, count *atomic.Int64) (struck bool) {
	d, frames := film(t, s, f)
	drops, _ := cutsOf(slices.DeleteFunc(frames, func(f frame) bool { return !f.afterFault }))
	endure(t, s, d, drops, count)
	return len(drops) > 0
}

// A sync that was never made, or that failed, must be made up for by whoever goes on.
func TestPowerCutAfterFault(t *testing.T) {
	begin(t)
	count := counted(t)
	for _, s := range sample(stories(), 2) {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			var faults []fault
			for _, p := range trace(t, s) {
				if p.isSync() || p.action == "spawn" {
					faults = append(faults, fault{p, kill})
				}
				// A supervisor would leave a note, which a reader can see an instant before it is synced.
				if p.isSync() && p.verb != engine.RoleSupervisor {
					faults = append(faults, fault{p, oneEIO})
				}
			}
			for _, f := range sample(faults, 1) {
				t.Run(f.String(), func(t *testing.T) { endureAfter(t, s, f, count) })
			}
		})
	}
}

// A task that starts at once has no synced environment, until it goes back to its queue.
func TestPowerCutAfterRequeue(t *testing.T) {
	begin(t)
	s := story{
		setUp: func(c *client) { c.run("a"); c.awaitStart("a") },
		act: func(c *client) {
			c.run("b")
			c.write("disk/state/root/config.json", `{"owner_limit":1}`) // the config verb would start b first
		},
		then: func(c *client) {
			if status := c.list()["b"].Get("status").Str; status != "queued" {
				c.t.Errorf("b is %s", status)
			}
		},
	}
	if !endureAfter(t, s, fault{point{"run", "spawn", "standby", 1}, kill}, counted(t)) {
		t.Error("the point was not reached")
	}
}

// A commit that its writer never synced must be synced before anyone is shown it.
func TestPowerCutAfterRecovery(t *testing.T) {
	begin(t)
	s := story{
		setUp: func(c *client) { c.run("a", "--queue", "narrow"); c.awaitStart("a") },
		act:   func(c *client) { c.run("b", "--queue", "narrow") },
	}
	if !endureAfter(t, s, fault{point{"run", "sync", "journal", 1}, kill}, counted(t)) {
		t.Error("the point was not reached")
	}
}
