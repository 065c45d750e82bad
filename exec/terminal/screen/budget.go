package screen

import (
	"bytes"
	"math/bits"
	"strings"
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
	adrift   bool // output has been passed over, and none has placed the cursor since
}

const (
	fullBudget      = 40_000_000
	refillPerSecond = 10_000_000
	// reserveStep is how much more may be spent each time that the undrawn output halves.
	reserveStep = fullBudget / 2 / reserveSteps
	// reserveSteps doublings of a byte make more output than ever waits.
	reserveSteps = 22

	costOfCharacter = 6

	// longestFrame is how far to look for output that places the cursor.
	longestFrame = 1024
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

// admits reports whether to draw the start of some output. After a gap, drawing goes on only where
// the cursor is placed, if that is soon: half a frame, at a stale column, would stay on the screen.
func (b *budget) admits(output []byte) bool {
	if !b.allows(len(output)) {
		b.adrift = true
	} else if b.adrift {
		b.adrift = nextPlacing(output) > 0
	}
	return !b.adrift
}

// nextPlacing is where the cursor's column is next set, or -1 if that is not within longestFrame.
func nextPlacing(output []byte) int {
	for at := 0; at < min(len(output), longestFrame); {
		t := scan(output[at:])
		if t.kind == control && t.final == '\r' || t.kind == csi && strings.IndexByte("GHf", t.final) >= 0 {
			return at
		}
		at += len(t.raw)
	}
	return -1
}

func (b *budget) spend(cost int) { b.spent += cost }

// skipText passes over filtered output up to the next sequence. It stops sooner, so that the
// budget is asked again as the end nears.
func (b *budget) skipText(output []byte) []byte {
	if b.allows(len(output)) { // it is only adrift
		return output[len(scan(output).raw):]
	}
	n := len(output)/8 + 1
	if sequence := bytes.IndexByte(output[:n], esc); sequence >= 0 {
		return output[sequence:]
	}
	for n < len(output) && !utf8.RuneStart(output[n]) {
		n++
	}
	return output[n:]
}
