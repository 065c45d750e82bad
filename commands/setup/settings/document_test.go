package settings

import (
	"slices"
	"strings"
	"testing"
)

// Each row appends "x" to the list a.b.list, and then sets a.b.key.
func TestEdits(t *testing.T) {
	for _, row := range []struct {
		format       Format
		before, want string
	}{
		{TOML{}, "", "[a.b]\nlist = [\"x\"]\nkey = \"v\"\n"},
		{TOML{}, "\ufeffn = nan # c\r\n", "\ufeffn = nan # c\r\n\r\n[a.b]\r\nlist = [\"x\"]\r\nkey = \"v\"\r\n"},
		{TOML{}, "[a.b.c]\nn = 1", "[a.b.c]\nn = 1\n\n[a.b]\nlist = [\"x\"]\nkey = \"v\"\n"},
		{TOML{}, "[ a . 'b' ] # c\n[z]\n", "[ a . 'b' ] # c\nlist = [\"x\"]\nkey = \"v\"\n[z]\n"},
		{TOML{}, "[a.b]\nkey='old' # c\nlist = [\n 'w', # d\n]\n", "[a.b]\nkey=\"v\" # c\nlist = [\n 'w', \"x\", # d\n]\n"},
		{TOML{}, "[a.b]\nlist = [ # c\n]\n", "[a.b]\nlist = [\"x\" # c\n]\nkey = \"v\"\n"},
		{TOML{}, "[a]\nb.n = 1\nz = 2\n", "[a]\nb.n = 1\nb.list = [\"x\"]\nb.key = \"v\"\nz = 2\n"},
		{TOML{}, "a.z = 1\n", "a.z = 1\n\n[a.b]\nlist = [\"x\"]\nkey = \"v\"\n"},
		{TOML{}, "a = {}\n", "a = { b.key = \"v\", b.list = [\"x\"]}\n"},
		{TOML{}, "[a]\nb = { list = ['w'] }\n", "[a]\nb = { key = \"v\", list = ['w', \"x\"] }\n"},
		{TOML{}, "s = '''\n[a.b]\n'''\n", "s = '''\n[a.b]\n'''\n\n[a.b]\nlist = [\"x\"]\nkey = \"v\"\n"},

		{JSON{}, "\n", "{\n  \"a\": {\n    \"b\": {\n      \"list\": [\n        \"x\"\n      ],\n      \"key\": \"v\"\n    }\n  }\n}\n"},
		{JSON{}, `{"a":1,"a":{"b":{"key":null,"list":[]}}} // c`, "{\"a\":1,\"a\":{\"b\":{\"key\":\"v\",\"list\":[\n  \"x\"\n]}}} // c"},
		{JSON{}, `{"a":{"b":{"key":"v","list":[1e999,]}}}`, "{\"a\":{\"b\":{\"key\":\"v\",\"list\":[1e999,\n  \"x\"\n]}}}"},
		{
			JSON{}, "\ufeff{\"a\":{\"b\":{\r\n\t\"list\": [1 /* ] */] // c\r\n}}}",
			"\ufeff{\"a\":{\"b\":{\r\n\t\"list\": [1, /* ] */\r\n\t\t\"x\"\r\n\t], // c\r\n\t\"key\": \"v\"\r\n}}}",
		},
	} {
		got, err := editSample(row.format, row.before)
		if err != nil || got.String() != row.want {
			t.Errorf("%q became\n%q, %v; want\n%q", row.before, got, err, row.want)
		}
	}
}

func editSample(format Format, text string) (*Document, error) {
	d, err := Parse(format, text)
	if err != nil {
		return nil, err
	}
	if err := Append(d, Path{"a", "b", "list"}, "x"); err != nil {
		return nil, err
	}
	return d, Set(d, Path{"a", "b", "key"}, "v")
}

func TestRefusals(t *testing.T) {
	for _, row := range []struct {
		format     Format
		text, want string
	}{
		{TOML{}, "a = 1", "a holds a value of an unexpected kind"},
		{TOML{}, "[[a]]", "a holds"},
		{TOML{}, "a.b.list = 'w'", "a.b.list holds"},
		{TOML{}, "\n[a", "line 2"},
		{JSON{}, "[]", "not a table"},
		{JSON{}, `{"a":{"b":{"list":{}}}}`, "a.b.list holds"},
		{JSON{}, "\xff\xfe{\x00}\x00", "line 1"},
		{JSON{}, strings.Repeat("[", 1<<20), "more than"},
	} {
		if _, err := editSample(row.format, row.text); err == nil || !strings.Contains(err.Error(), row.want) {
			t.Errorf("%.40q: got %v, want %q", row.text, err, row.want)
		}
	}
}

// FuzzEdits checks that an edit either fails or reads back.
func FuzzEdits(f *testing.F) {
	f.Add(true, "[a]\nb = { n = [{m = 'w'}] } # c\n[[z]]\n")
	f.Add(false, `{"a": {"b": null, "z": [1] /* c */}}`)
	f.Fuzz(func(t *testing.T, isTOML bool, text string) {
		var format Format = JSON{}
		if isTOML {
			format = TOML{}
		}
		d, err := editSample(format, text)
		if err != nil {
			return
		}
		key, err := Get[string](d, Path{"a", "b", "key"})
		if err != nil || key != "v" {
			t.Fatalf("the key is %q, %v in %q", key, err, d)
		}
		list, err := Get[[]any](d, Path{"a", "b", "list"})
		if err != nil || !slices.Contains(list, "x") {
			t.Fatalf("the list is %v, %v in %q", list, err, d)
		}
	})
}
