package request

import (
	"golang.org/x/sys/unix"

	"tasks/exec/output"
	"tasks/exec/proc"
	"tasks/exec/ready"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/units"
)

func retryOptions(s *task.Spec) option.Set {
	retries := func(text string) (int, error) {
		n, err := units.ParseInt(text, 0, task.MaxRetries)
		s.ZeroRetries = n == 0
		return n, err
	}
	backoff := func(text string) (units.Duration, error) {
		d, err := units.ParseDuration(text)
		s.ZeroBackoff = d == 0
		return d, err
	}
	return option.Set{
		{Name: "restart", Arg: "WHEN", Usage: "make it a service, run again on-failure or always", Details: "The pause doubles from the backoff (1s) to a minute. Only a stop, or its retries if given, end it.", Value: option.Parsed(option.KindText, &s.Restart, task.ParseRestartPolicy)},
		{Name: "retries", Arg: "N", Usage: "retry this many times if it fails", Value: option.Parsed(option.KindNumber, &s.Retries, retries)},
		{Name: "backoff", Arg: "DURATION", Usage: "pause between attempts", Value: option.Parsed(option.KindDuration, &s.Backoff, backoff)},
	}
}

func readyOptions(c *task.ReadyCheck) option.Set {
	return option.Set{
		{Name: "ready-port", Arg: "PORT", Usage: "it is ready once this loopback port accepts connections", Value: option.Number(&c.Port, 1, ready.MaxPort)},
		{Name: "ready-output", Arg: "REGEX", Usage: "it is ready once its output matches", Value: checkedText(&c.Output, output.ParsePattern)},
		{Name: "ready-url", Arg: "URL", Usage: "it is ready once this answers with a status below 400", Value: checkedText(&c.URL, ready.ParseURL)},
		{Name: "ready-cmd", Arg: "LINE", Usage: "it is ready once this shell line succeeds", Value: option.Word(&c.Cmd)},
		{Name: "ready-timeout", Arg: "DURATION", Usage: "fail an attempt that is not ready after this long", Value: option.Duration(&c.Timeout)},
	}
}

// checkedText is text that the supervisor parses again when it needs it.
func checkedText[T any](variable *string, parse func(string) (T, error)) option.Value {
	return option.Parsed(option.KindText, variable, func(text string) (string, error) {
		_, err := parse(text)
		return text, err
	})
}

func parseStopSignal(text string) (int, error) {
	sig, err := proc.ParseSignal(text)
	if sig == unix.SIGSTOP || sig == unix.SIGCONT {
		return 0, fault.Invalidf("%s cannot end a process", proc.SignalName(sig)).Hintf("write a signal such as INT or QUIT")
	}
	return int(sig), err
}
