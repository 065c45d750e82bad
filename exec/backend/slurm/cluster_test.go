package slurm_test

import (
	"os"
	"testing"

	"tasks/tools/e2e/harness"
)

// cluster is the directory of the scratch cluster that tools/slurm-test has started.
func cluster() string { return os.Getenv("SLURM_TEST_CLUSTER") }

func TestMain(m *testing.M) {
	if cluster() == "" {
		os.Exit(m.Run())
	}
	os.Exit(harness.Main(m))
}

func TestCluster(t *testing.T) {
	if cluster() == "" {
		t.Skip("needs a cluster: run tools/slurm-test")
	}
	harness.Scripts(t, "../../../testdata/slurm", "SLURM_CONF="+cluster()+"/slurm.conf", "UNSHARED="+cluster()+"/unshared")
}
