package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"outrigger/xila"
)

func TestTellsARepositoryFromAPage(t *testing.T) {
	for body, want := range map[string]int{"ref: refs/heads/main\n": 1, "<html>": 0} {
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			io.WriteString(w, body)
		}))
		run, err := prober{}.Probe(xila.Target{URL: site.URL})
		site.Close()
		if err != nil || run.Status == xila.RunError || len(run.Findings) != want {
			t.Errorf("%q: got %+v, %v", body, run, err)
		}
	}
}
