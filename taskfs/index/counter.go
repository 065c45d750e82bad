package index

import (
	"fmt"
	"strconv"
	"strings"

	"tasks/taskfs/journal"
)

const counterDir = "count"

type counter struct {
	value  int64
	was    int64 // when it was read
	stored bool  // it has a file that can be read
}

// CounterPath is a counter's file, relative to the root.
func CounterPath(name string) string { return Dir + "/" + counterDir + "/" + name }

// CounterText is what that file holds.
func CounterText(value int64) []byte { return fmt.Appendf(nil, "%20d\n", value) }

// Count reads a counter.
func (x *Index) Count(name string) int64 { return x.counter(name).value }

// SetCount changes a counter.
func (x *Index) SetCount(name string, value int64) { x.counter(name).value = value }

// NewCounter starts a counter at 0, without reading the disk.
func (x *Index) NewCounter(name string) { x.counters[name] = &counter{} }

// HasCounter reports whether a counter has a file that can be read.
func (x *Index) HasCounter(name string) bool { return x.counter(name).stored }

func (x *Index) counter(name string) *counter {
	if c := x.counters[name]; c != nil {
		return c
	}
	c := &counter{}
	if data, found := x.read(CounterPath(name)); found {
		value, err := strconv.ParseInt(strings.TrimSpace(string(data)), 10, 64)
		c.value = value
		c.stored = err == nil
	} else if !x.blank {
		c.value = x.impliedCount(name)
	}
	c.was = c.value
	x.counters[name] = c
	return c
}

// impliedCount is the value of a counter that has no file.
func (x *Index) impliedCount(name string) int64 {
	if _, ok := x.rules.CountedFile(name); ok {
		return 1
	}
	return 0
}

func (x *Index) counterOps(name string) []journal.Op {
	c := x.counters[name]
	path := CounterPath(name)
	file, countsFile := x.rules.CountedFile(name)
	switch {
	case countsFile && c.value <= 0: // even a new counter, whose users came and went at once
		return []journal.Op{{Kind: journal.Remove, Path: file}, {Kind: journal.Remove, Path: path}}
	case c.value == c.was:
		return nil
	case c.stored:
		return []journal.Op{{Kind: journal.Patch, Path: path, Data: CounterText(c.value)}}
	case c.value == x.impliedCount(name):
		return nil
	default:
		return []journal.Op{{Kind: journal.Put, Path: path, Data: CounterText(c.value)}}
	}
}
