package proc

// macOS has no timer slack to pass on.

func relaxedEnv() []string { return nil }

func passOnSlack(bool) (restore func()) { return func() {} }
