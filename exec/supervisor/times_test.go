package supervisor_test

import (
	"strings"
	"testing"
	"time"

	"tasks/tools/e2e/harness"
)

func TestALineIsDatedWhenItArrives(t *testing.T) {
	t.Parallel()
	w := harness.NewWorld(t)
	w.Tasks(t, "run", "--id", "echo", "-i", "cat")
	for _, word := range []string{"one", "two", "three"} {
		before := time.Now().Add(-10 * time.Millisecond)
		w.Tasks(t, "msg", "echo", word)
		w.Tasks(t, "wait", "echo", "--until-output", word)
		after := time.Now()
		stamp, _, _ := strings.Cut(w.Tasks(t, "output", "echo", "--timestamps", "--tail", "1").Stdout, " ")
		if at, err := time.Parse(time.RFC3339, stamp); err != nil || at.Before(before) || at.After(after) {
			t.Errorf("%s came between %v and %v, and is dated %s", word, before, after, stamp)
		}
	}
}
