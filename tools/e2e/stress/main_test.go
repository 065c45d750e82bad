// Package stress holds the tests of admission under load: many callers, and many tasks.
package stress

import (
	"os"
	"testing"

	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
