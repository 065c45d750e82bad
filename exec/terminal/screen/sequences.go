package screen

// The fixed sequences that are sent to terminals.
const (
	beginUpdate = "\x1b[?2026h" // the terminal shows nothing until endUpdate
	endUpdate   = "\x1b[?2026l"
	endLink     = "\x1b]8;;\x1b\\"

	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	hideCursor    = "\x1b[?25l"
	showCursor    = "\x1b[?25h"
	plainCursor   = "\x1b[0 q"

	autoWrap       = "\x1b[?7h"
	noWrap         = "\x1b[?7l"
	noMargins      = "\x1b[r" // it also moves the cursor
	noInsert       = "\x1b[4l"
	noReverseVideo = "\x1b[?5l"
	plainStyle     = "\x1b[m"
	plainKeys      = "\x1b>\x1b[?1l" // the keypad, and the cursor keys

	// noReports turns off the mouse, focus reports and bracketed paste.
	noReports = "\x1b[?9l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?1015l\x1b[?2004l"

	// EnterAlternate and LeaveAlternate switch screens. Both start with SwitchScreens.
	EnterAlternate = SwitchScreens + "h"
	LeaveAlternate = SwitchScreens + "l"
	SwitchScreens  = "\x1b[?1049"
)

// Reset undoes all that filtered output can have set in a terminal, but for the alternate screen.
// The cursor stays where it is.
const Reset = endUpdate + endLink + softReset + noReverseVideo + noReports + plainCursor

// softReset is DECSTR, spelled out.
const softReset = saveCursor + noMargins + restoreCursor + plainStyle + noInsert + plainKeys + autoWrap + showCursor
