package option

import "testing"

func TestIsTypo(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"gpus", "gpu"}: true, {"GPU", "gpu"}: true, {"gup", "gpu"}: true, {"gp", "gpu"}: true,
		{"edfault", "default"}: true, {"long_jobs", "long-jobs"}: true,
		{"gpu1", "gpu0"}: false, {"gpu2", "gpu"}: false, {"a", "b"}: false, {"ci", "cd"}: false,
		{"train", "trace"}: false, {"build", "bundle"}: false,
	} {
		if got := IsTypo(pair[0], pair[1]); got != want {
			t.Errorf("IsTypo(%q, %q) = %v", pair[0], pair[1], got)
		}
	}
}
