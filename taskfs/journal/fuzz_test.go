package journal

import (
	"bytes"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// FuzzJournal decodes any bytes as the body of an entry. What it accepts stays inside the root,
// is written back as it came, and is not read again once a bit of it has flipped.
func FuzzJournal(f *testing.F) {
	seed := func(path string) []byte {
		body := le.AppendUint32(le.AppendUint32(le.AppendUint64([]byte{byte(Put)}, 5), uint32(len(path))), 4)
		return append(body, path+"data"...)
	}
	for _, path := range []string{"tasks/a/b", "../out", "/etc", "", ".", "a/.."} {
		f.Add(append(seed("index/x"), seed(path)...), uint16(200))
	}
	j, err := openFile(filepath.Join(f.TempDir(), fileName), unix.O_RDWR|unix.O_CREAT)
	if err == nil {
		err = j.reset("boot")
	}
	if err != nil {
		f.Fatal(err)
	}
	defer j.Close()
	f.Fuzz(func(t *testing.T, body []byte, bit uint16) {
		ops, ok := decodeOps(body)
		if !ok || len(ops) == 0 {
			return
		}
		for _, o := range ops {
			if !strings.HasPrefix(filepath.Clean("/root/"+o.Path), "/root/") {
				t.Fatalf("the path %q is not inside the root", o.Path)
			}
		}
		size, err := j.begin(ops)
		if err != nil {
			t.Fatal(err)
		}
		stored, _ := j.ReadAt(make([]byte, size), j.end)
		if e, err := j.entryAt(j.end); e == nil || e.committed || e.size != size || !reflect.DeepEqual(e.ops, ops) || !bytes.Equal(stored[entryHeaderSize:], body) {
			t.Fatalf("%+v was read back as %+v, %v", ops, e, err)
		}
		at := int64(bit/8) % size
		if err := j.Write([]byte{stored[at] ^ 1<<(bit%8)}, j.end+at); err != nil {
			t.Fatal(err)
		}
		if e, err := j.entryAt(j.end); err != nil || e != nil && at != entryHeaderSize-1 { // that byte is the commit
			t.Fatalf("with byte %d damaged it reads %+v, %v", at, e, err)
		}
	})
}
