package ready

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"tasks/taskfs/task"
)

func TestAnyStatusBelow400Counts(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, err := strconv.Atoi(r.URL.Path[1:])
		if err != nil {
			t.Error(err)
		}
		w.Header().Set("Location", "/500")
		w.WriteHeader(status)
	}))
	defer server.Close()
	for status, want := range map[string]bool{"200": true, "302": true, "404": false, "503": false} {
		check, err := ParseURL(server.URL + "/" + status)
		if err != nil {
			t.Fatal(err)
		}
		err = check.Check(t.Context(), &task.Record{Status: task.Running, Run: &task.Run{}})
		if (err == nil) != want {
			t.Errorf("status %s: %v", status, err)
		}
	}
}

func TestEverySpellingOfLoopbackIsGuarded(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost": true, "LocalHost.": true, "app.localhost": true, "127.0.0.1": true, "0.0.0.0": true,
		"[::]": true, "[::1]": true, "[0:0:0:0:0:0:0:1]": true, "[::1%25lo]": true, "[::ffff:127.0.0.1]": true,
		"notlocalhost": false, "localhost.example": false, "192.0.2.1": false,
	} {
		check, err := ParseURL("http://" + host + ":8080")
		if err != nil {
			t.Fatal(err)
		}
		if guarded := check.port.Number == 8080; guarded != want {
			t.Errorf("%s: guarded is %t", host, guarded)
		}
	}
}
