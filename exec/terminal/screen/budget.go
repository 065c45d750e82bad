package screen

import (
	"bytes"
	"math/bits"
	"time"
	"unicode/utf8"
)

// budget rations the emulator's work, so that a flood is not held to its pace. Work is counted
// in cells erased, which take about 10 ns each.
//
// When the budget is low, output only changes modes and colours, and is not drawn. Half of it is
// kept for the newest output, so the end of a flood, which is what stays on a screen, is drawn.
type budget struct {
	spent    int
	refilled time.Time
}

const (
	fullBudget      = 40_000_000
	refillPerSecond = 10_000_000
	// reserveStep is how much more may be spent each time that the undrawn output halves.
	reserveStep = fullBudget / 2 / reserveSteps
	// reserveSteps doublings of a byte make more output than ever waits.
	reserveSteps = 22

	costOfCharacter = 6
)

func (b *budget) refill() {
	now := time.Now()
	earned := min(now.Sub(b.refilled).Seconds()*refillPerSecond, fullBudget)
	b.spent = max(b.spent-int(earned), 0)
	b.refilled = now
}

// allows reports whether to draw what has this many bytes of output after it.
func (b *budget) allows(following int) bool {
	return b.spent < fullBudget-reserveStep*bits.Len(uint(following))
}

func (b *budget) spend(cost int) { b.spent += cost }

// skipText passes over filtered output up to the next sequence. It stops sooner, so that the
// budget is asked again as the end nears.
func skipText(output []byte) []byte {
	n := len(output)/8 + 1
	if sequence := bytes.IndexByte(output[:n], esc); sequence >= 0 {
		return output[sequence:]
	}
	for n < len(output) && !utf8.RuneStart(output[n]) {
		n++
	}
	return output[n:]
}
