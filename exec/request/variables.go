package request

import (
	"slices"
	"strings"

	"tasks/taskfs/fault"
	"tasks/taskfs/textutil"
)

// variables stores -e and --env-file. -e wins, in whichever order they come.
type variables struct {
	env       *[]textutil.Bytes
	fromFiles *[]int
	files     Files
	explicit  []string // the names that -e has set
}

func (v *variables) add(entries ...string) {
	*v.env = slices.Concat(*v.env, textutil.Strings[textutil.Bytes](entries)) // the lines of a batch share the array
}

func (v *variables) set(entry string) error {
	name, _, _ := strings.Cut(entry, "=")
	v.explicit = append(v.explicit, name)
	v.add(entry)
	return nil
}

func (v *variables) put(name, value string) error {
	if strings.Contains(name, "=") {
		return fault.Invalidf("a key holds =").Hintf(`write {"NAME":"VALUE"}`)
	}
	return v.set(name + "=" + value)
}

func (v *variables) read(file string) error {
	entries, err := v.files.ReadEnvFile(file)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(v.explicit, name)
	})
	*v.fromFiles = slices.Clip(*v.fromFiles) // shared, as env is
	for i := range entries {
		*v.fromFiles = append(*v.fromFiles, len(*v.env)+i)
	}
	v.add(entries...)
	return nil
}
