package option

import (
	"maps"
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// Kind is the type of an option's value.
type Kind int

// The kinds of value.
const (
	KindText Kind = iota
	KindSwitch
	KindNumber
	KindDuration
	KindSize
	KindFile // the name of a file that is read
	KindList
	KindMap
)

// Value parses text and stores it in a variable.
type Value struct {
	Kind Kind
	set  func(text string) error
	put  func(key, text string) error // for a map
	// Clear, which a text, a file, a list and a map have, takes back all that the variable holds.
	Clear func()
	// Choices is the words that it takes, for a shell to offer, if it takes only a few.
	Choices []string
}

// Repeats reports whether giving the option again adds to it.
func (v Value) Repeats() bool { return v.Kind == KindList || v.Kind == KindMap }

// Func is a value that a function stores. Use MapFunc for a map.
func Func(kind Kind, set func(text string) error) Value { return Value{Kind: kind, set: set} }

// MapFunc is a map whose entries come as KEY=VALUE to set, or from an object to put.
func MapFunc(set func(text string) error, put func(key, text string) error) Value {
	return Value{Kind: KindMap, set: set, put: put}
}

// Parsed is a single value with a parser of its own.
func Parsed[T any](kind Kind, variable *T, parse func(string) (T, error)) Value {
	v := Func(kind, func(text string) error {
		value, err := parse(text)
		if err != nil {
			return err
		}
		*variable = value
		return nil
	})
	if kind != KindText && kind != KindFile {
		return v
	}
	return Clearing(variable, v)
}

// Clearing lets a value be cleared, to its variable's zero.
func Clearing[T any](variable *T, v Value) Value {
	v.Clear = func() { *variable = *new(T) }
	return v
}

// Switch is on or off.
func Switch(variable *bool) Value { return Parsed(KindSwitch, variable, units.ParseBool) }

// Text is any text.
func Text[S ~string](variable *S) Value {
	return Parsed(KindText, variable, func(text string) (S, error) { return S(text), nil })
}

// Word is text that is not blank.
func Word[S ~string](variable *S) Value { return Parsed(KindText, variable, NotBlank) }

// Number is a decimal integer from least to most.
func Number[N ~int | ~int64](variable *N, least, most int) Value {
	return Parsed(KindNumber, variable, func(text string) (N, error) {
		n, err := units.ParseInt(text, least, most)
		return N(n), err
	})
}

// Duration is a length of time.
func Duration(variable *units.Duration) Value {
	return Parsed(KindDuration, variable, units.ParseDuration)
}

// Size is a number of bytes.
func Size(variable *units.Size) Value { return Parsed(KindSize, variable, units.ParseSize) }

// List adds each value to a slice. It never writes to an array that a copy may share.
func List[T any](list *[]T, parse func(string) (T, error)) Value {
	return Clearing(list, Func(KindList, func(text string) error {
		value, err := parse(text)
		if err != nil {
			return err
		}
		*list = append(slices.Clip(*list), value)
		return nil
	}))
}

// Map adds each KEY=VALUE to a map. It never writes to a map that a copy may share.
func Map(variable *map[string]string) Value {
	owned := false
	put := func(key, text string) error {
		if key == "" {
			return errNotEntry("=" + text)
		}
		if !owned || *variable == nil {
			own := map[string]string{}
			maps.Copy(own, *variable)
			*variable = own
			owned = true
		}
		(*variable)[key] = text
		return nil
	}
	set := func(entry string) error {
		key, text, found := strings.Cut(entry, "=")
		if !found {
			return errNotEntry(entry)
		}
		return put(key, text)
	}
	return Clearing(variable, MapFunc(set, put))
}

func errNotEntry(text string) error {
	return fault.Invalidf("%s is not KEY=VALUE", textutil.Quote(text))
}

// NotBlank refuses text that is only white space.
func NotBlank[S ~string](text string) (S, error) {
	if strings.TrimSpace(text) == "" {
		return "", fault.Invalidf("the value is blank")
	}
	return S(text), nil
}
