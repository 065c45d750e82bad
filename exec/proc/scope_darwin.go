package proc

import (
	"context"
	"os"
)

// awaitCgroupEvent is never reached: CheckScopes finds no user manager on macOS.
func awaitCgroupEvent(ctx context.Context, _ *os.File) { pauseBeforeLooking(ctx) }
