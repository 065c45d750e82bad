package proc

import "testing"

// BenchmarkListenerIDs is what the start of every command pays for wait --until-port.
func BenchmarkListenerIDs(b *testing.B) {
	for b.Loop() {
		ListenerIDs()
	}
}
