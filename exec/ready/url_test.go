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
