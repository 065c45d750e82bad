package commands_test

import (
	"os"
	"testing"

	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }
