package request

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func onlyHome(name string) (string, bool) {
	if name == "HOME" {
		return "/home/a", true
	}
	return "", false
}

const envSample = `# the database
export HOST=db.local # inline
PORT = 5432

  EMPTY= # nothing
COLOUR=#fff
URL=pg://${HOST}:$PORT/app?a=b
CACHE="${XDG:-/tmp}/x $HOME" # c
HASH=$2b$10$abc
RAW='${HOST} \n # "'
TEXT="say \"é\"\n\$HOME C:\dir"
WINDOWS=C:\new\tools
KEY="first
  # second
"
RUN=$(touch x)
log.level=1
PORT=1
`

func TestEnvFileAsSaved(t *testing.T) {
	want := []string{
		"HOST=db.local", "PORT=1", "EMPTY=", "COLOUR=#fff", "URL=pg://db.local:5432/app?a=b", "CACHE=/tmp/x /home/a",
		"HASH=$2b$10$abc", `RAW=${HOST} \n # "`, "TEXT=say \"é\"\n$HOME C:\\dir", `WINDOWS=C:\new\tools`,
		"KEY=first\n  # second\n", "RUN=$(touch x)", "log.level=1",
	}
	crlf := strings.ReplaceAll(envSample, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + crlf)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for form, text := range map[string]string{
		"plain": envSample, "CRLF": crlf, "BOM": "\ufeff" + envSample, "UTF-16": string(wide),
		"CR": strings.ReplaceAll(envSample, "\n", "\r"), "unended": strings.TrimSpace(envSample),
	} {
		if got, err := parseEnvFile([]byte(text), onlyHome); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", form, got, err)
		}
	}
}

func TestEnvFileNamesTheLineAndNotItsText(t *testing.T) {
	for _, line := range []string{
		"secret", "A: secret", "=secret", "1A=secret", "set A=secret", `A="secret`, "A='secret' more", "A=“secret”",
		"A=${secret", "A=${B:?secret}", "A=secret\xe9", "A=secret\x00",
	} {
		_, err := parseEnvFile([]byte("# c\nB='1\n2'\n"+line+"\nC=3\n"), onlyHome)
		if err == nil || !strings.HasPrefix(err.Error(), "line 4: ") || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestEnvFileCannotMultiplyItself(t *testing.T) {
	_, err := parseEnvFile([]byte("A=x\n"+strings.Repeat("A=$A$A\n", 64)), onlyHome)
	if !strings.Contains(fmt.Sprint(err), "longer than") {
		t.Errorf("got %v", err)
	}
}
